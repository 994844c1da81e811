package dev.muster.controller.nodes;

import static dev.muster.model.ProblemCode.REPOSITORY_FAILED;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.muster.link.stream.StreamEnd;
import dev.muster.model.Bytes;
import dev.muster.model.Digests;
import dev.muster.model.Problem;
import dev.muster.model.StreamPart;
import dev.muster.model.data.Repository;
import dev.muster.model.plan.NodeCallRequest;
import dev.muster.support.Failures;
import dev.muster.support.Json;
import dev.muster.support.SafeFiles;
import dev.muster.support.StreamParts;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Answers restic's REST protocol from a folder, laid out as restic itself lays one out. */
record RepositoryFolder(Path root) {
  private static final Pattern PATH =
      Pattern.compile("/(?:(config)|(data|keys|locks|snapshots|index)/([0-9a-f]{64})?)?");

  private record Listed(String name, long size) {}

  boolean serve(NodeCallRequest.RepositoryFile request, StreamEnd stream) throws IOException {
    Matcher path = PATH.matcher(request.path());
    if (!path.matches()) {
      throw new IOException("that is no file of a repository");
    }
    // Writing below a disk that is not mounted would fill the one beneath, and look like a backup.
    if (!Files.exists(root.resolveSibling(Repository.MESH_PART).resolve("config"))) {
      throw Problem.of(
              REPOSITORY_FAILED,
              "the repository's folder "
                  + root.getParent()
                  + " is gone from the controller's machine, or is empty")
          .withHint("Bring its disk back. To start anew there, run `muster repo add` again.")
          .exception();
    }
    String type = path.group(2);
    String name = path.group(3);
    Path file =
        path.group(1) != null
            ? root.resolve("config")
            : name == null
                ? null
                : root.resolve(type)
                    .resolve(type.equals("data") ? name.substring(0, 2) : "")
                    .resolve(name);
    if (request.method().equals("POST")) {
      try {
        receive(file, name, stream);
      } catch (IOException e) {
        throw Problem.of(
                REPOSITORY_FAILED,
                "cannot write to the repository's folder "
                    + root.getParent()
                    + " on the controller's machine: "
                    + Failures.reason(e))
            .withHint("Check its disk and its free space.")
            .exception(e);
      }
      reply(stream, 200, 0);
    } else if (file == null) {
      byte[] listing = Json.bytes(list(root.resolve(requireNonNullElse(type, "locks"))));
      reply(stream, 200, listing.length);
      StreamParts.output(StreamPart.Lane.OUT, stream::send).write(listing);
    } else if (!Files.exists(file)) {
      reply(stream, 404, 0);
    } else if (request.method().equals("DELETE")) {
      Files.deleteIfExists(file);
      reply(stream, 200, 0);
    } else {
      send(file, request, stream);
    }
    return true;
  }

  private void receive(@Nullable Path file, @Nullable String hash, StreamEnd stream)
      throws IOException {
    InputStream body = StreamParts.input(() -> stream.receive().data(), () -> {});
    if (file == null) {
      body.transferTo(OutputStream.nullOutputStream());
      for (String type : List.of("data", "keys", "locks", "snapshots", "index")) {
        Files.createDirectories(SafeFiles.privateDirectory(root).resolve(type));
      }
      return;
    }
    Path draft = Files.createTempFile(root, "upload-", null);
    try {
      MessageDigest digest = Digests.sha256();
      try (OutputStream out =
          new DigestOutputStream(
              new BufferedOutputStream(Files.newOutputStream(draft), 1 << 18), digest)) {
        body.transferTo(out);
      }
      if (hash == null ? Files.exists(file) : !hash.equals(Digests.hex(digest))) {
        throw new IOException(
            "an upload is incomplete, or would replace the repository's configuration");
      }
      Files.createDirectories(requireNonNull(file.getParent()));
      SafeFiles.putInPlace(draft, file);
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  private static void send(Path file, NodeCallRequest.RepositoryFile request, StreamEnd stream)
      throws IOException {
    try (FileChannel content = FileChannel.open(file)) {
      long rest = content.size() - request.offset();
      if (rest < Math.max(0, request.length())) {
        reply(stream, 416, 0);
        return;
      }
      long bytes = request.length() < 0 ? rest : request.length();
      reply(stream, 200, bytes);
      InputStream in = Channels.newInputStream(content.position(request.offset()));
      for (long left = request.method().equals("GET") ? bytes : 0;
          left > 0;
          left -= StreamPart.MAX_BYTES) {
        stream.send(
            new StreamPart(
                StreamPart.Lane.OUT,
                Bytes.of(in.readNBytes((int) Math.min(left, StreamPart.MAX_BYTES)))));
      }
    }
  }

  private static List<Listed> list(Path folder) throws IOException {
    try (Stream<Path> files = Files.find(folder, 2, (_, file) -> file.isRegularFile())) {
      return files
          .map(file -> new Listed(String.valueOf(file.getFileName()), file.toFile().length()))
          .toList();
    } catch (NoSuchFileException e) {
      return List.of();
    }
  }

  private static void reply(StreamEnd stream, int status, long bytes) {
    stream.send(
        StreamParts.json(
            StreamPart.Lane.OUT, new NodeCallRequest.RepositoryFile.Reply(status, bytes)));
  }
}
