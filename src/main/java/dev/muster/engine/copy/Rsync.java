package dev.muster.engine.copy;

import static dev.muster.model.ProblemCode.COPY_FAILED;
import static dev.muster.model.ProblemCode.TOOL_MISSING;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.muster.engine.host.ProgramFinder;
import dev.muster.link.stream.StreamEnd;
import dev.muster.model.Bytes;
import dev.muster.model.PersistentDataItem;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.StreamPart;
import dev.muster.model.data.DataItem;
import dev.muster.support.Failures;
import dev.muster.support.ProcessUser;
import dev.muster.support.StreamParts;
import dev.muster.support.Subprocess;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/** Copies a file or a folder exactly: with owners, modes, links, holes and extended attributes. */
record Rsync(Tools tools, Path scratch) {
  private static final List<String> EXACT =
      List.of(
          "rsync",
          "--archive",
          "--hard-links",
          "--acls",
          "--xattrs",
          "--sparse",
          "--numeric-ids",
          "--delete",
          "--modify-window=-1");

  /** Files that changed or vanished while they were read. */
  private static final List<Integer> CHANGED_MEANWHILE = List.of(23, 24);

  /**
   * Otherwise a container could replace a folder with a symbolic link, and have the host's files
   * copied.
   */
  private static final List<String> WITHOUT_FOLLOWING_LINKS =
      List.of(
          "unshare",
          "--mount",
          "sh",
          "-c",
          "mount --bind -o ro,nosymfollow -- \"$0\" \"$0\" && exec \"$@\"");

  /** rsync reaches its peer through a program. This one joins it to the engine's pipes. */
  private static final List<String> OVER_OWN_PIPES =
      List.of("sh", "-c", "exec \"$@\" 3<&0 4>&1 >&2 </dev/null", "sh");

  /** rsync waits for it to end, so it ends with what the peer sends. */
  private static final String BRIDGE = "--rsh=sh -c 'exec 5<&0; cat <&5 >&4 2>&- & exec cat <&3'";

  /** The other node can only read, and nothing outside the folder. */
  private static final String SERVER =
      """
      reverse lookup = no
      log file = /dev/null
      [data]
      path = %MUSTER_SOURCE%
      read only = yes
      numeric ids = yes
      munge symlinks = no
      """;

  static void requireInstalled() {
    if (ProgramFinder.firstRunnable(ProgramFinder.places(System.getenv(), "rsync")).isEmpty()) {
      throw Problem.of(TOOL_MISSING, "rsync is not installed")
          .withHint("Backups and moves need it on each node that has data.")
          .exception();
    }
  }

  /** With {@code live}, the source is being written to, and a later pass completes the copy. */
  void copy(Path from, Path to, DataItem item, boolean live) throws IOException {
    requireInstalled();
    String source = from + (Files.isDirectory(from) ? "/" : "");
    if (Files.notExists(to)) {
      // cp leaves the bytes to the kernel, or shares them. rsync mends whatever it gets wrong.
      reading(from, item, List.of("cp", "-aT", "--reflink=auto", "--", source, to.toString()));
    }
    List<String> words = new ArrayList<>(EXACT);
    words.addAll(List.of("--", source, to.toString()));
    check(reading(from, item, words), item, live);
  }

  private Subprocess.Result reading(Path from, DataItem item, List<String> command)
      throws IOException {
    List<String> words = new ArrayList<>();
    if (item.kind() != PersistentDataItem.Kind.FOLDER) {
      words.addAll(WITHOUT_FOLLOWING_LINKS);
      words.add(from.toString());
    }
    words.addAll(command);
    return Subprocess.run(tools.command(words), null, OutputStream.nullOutputStream());
  }

  /**
   * Copies from the other end of a stream. The last pass compares the checksum of every file.
   *
   * @param file its name, if the item is a single file
   */
  void pull(StreamEnd stream, @Nullable String file, Path to, DataItem item, boolean live)
      throws IOException {
    requireInstalled();
    List<String> words = new ArrayList<>(OVER_OWN_PIPES);
    words.addAll(EXACT);
    if (!live) {
      words.add("--checksum");
    }
    if (ProcessUser.isRoot() && Files.exists(to) && !hasHardLinks(to)) {
      // Writes only the changed blocks. Not with hard links, where it would change the other names'
      // content too.
      words.add("--inplace");
    }

    words.addAll(
        List.of(
            "--compress",
            "--compress-level=1",
            "--protect-args",
            "--blocking-io",
            BRIDGE,
            "--",
            "node::data/" + requireNonNullElse(file, ""),
            to.toString()));
    CompletableFuture<StreamPart> last = new CompletableFuture<>();
    Subprocess.Result result = Subprocess.run(tools.command(words), null, relay(stream, last));
    // The sender's result must be a success too: it fails if the data changed during the copy.
    try {
      StreamParts.result(last.get(), Boolean.class);
    } catch (InterruptedException | ExecutionException e) {
      throw Failures.cannot("copy " + item.subject(), requireNonNullElse(e.getCause(), e));
    }
    check(result, item, live);
  }

  /** Serves one {@link #pull}. */
  void serve(StreamEnd stream, Path from) throws IOException {
    requireInstalled();
    Path config = Files.createTempFile(scratch, "rsyncd", ".conf");
    try {
      Files.writeString(
          config,
          SERVER
              + (ProcessUser.isRoot()
                  ? "use chroot = yes\nuid = 0\ngid = 0\n"
                  : "use chroot = no\n"));
      ProcessBuilder server =
          tools.command(List.of("rsync", "--server", "--daemon", "--config=" + config, "."));
      server
          .environment()
          .put("MUSTER_SOURCE", String.valueOf(Files.isDirectory(from) ? from : from.getParent()));
      Subprocess.run(server, null, relay(stream, new CompletableFuture<>()));
    } finally {
      Files.deleteIfExists(config);
    }
  }

  private boolean hasHardLinks(Path tree) throws IOException {
    return !tools
        .output(List.of("find", tree.toString(), "-type", "f", "-links", "+1", "-print", "-quit"))
        .isEmpty();
  }

  /** Joins a tool's pipes to a stream. An empty part ends the other side's input. */
  private static Subprocess.Exchange relay(StreamEnd stream, CompletableFuture<StreamPart> last) {
    return (output, input) -> {
      Thread.ofPlatform().daemon().start(() -> feed(stream, input, last));
      byte[] buffer = new byte[StreamPart.MAX_BYTES];
      for (int count = 0; count >= 0; ) {
        count = output.read(buffer);
        try {
          stream.send(new StreamPart(StreamPart.Lane.OUT, Bytes.of(buffer, 0, Math.max(count, 0))));
        } catch (ProblemException ended) {
          // The reading side finds the reason, and ends the tool by closing its input.
          output.transferTo(OutputStream.nullOutputStream());
          return;
        }
      }
    };
  }

  private static void feed(
      StreamEnd stream, OutputStream input, CompletableFuture<StreamPart> last) {
    try (PrintStream tool = new PrintStream(input, true, UTF_8)) {
      StreamPart part = stream.receive();
      for (; !StreamParts.isLast(part); part = stream.receive()) {
        if (part.data().size() == 0) {
          tool.close();
        } else {
          // It drops what a tool that has ended no longer takes.
          tool.writeBytes(part.data().toArray());
        }
      }
      last.complete(part);
    } catch (RuntimeException e) {
      last.completeExceptionally(e);
    }
  }

  private static void check(Subprocess.Result result, DataItem item, boolean live) {
    if (result.exit() != 0 && !(live && CHANGED_MEANWHILE.contains(result.exit()))) {
      throw Problem.of(
              COPY_FAILED,
              "cannot copy "
                  + item.subject()
                  + ": "
                  + result.errors().stream().findFirst().orElse(result.lastError()))
          .exception();
    }
  }
}
