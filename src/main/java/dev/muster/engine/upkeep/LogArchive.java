package dev.muster.engine.upkeep;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.muster.engine.runtime.KeptLogs;
import dev.muster.engine.runtime.ReplicaInstance;
import dev.muster.engine.runtime.ReplicaRuntime;
import dev.muster.model.Digests;
import dev.muster.model.ProblemException;
import dev.muster.model.ResourceOwner;
import dev.muster.model.plan.LogQuery;
import dev.muster.model.report.LogLine;
import dev.muster.support.Failures;
import dev.muster.support.Json;
import dev.muster.support.SafeFiles;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStreamWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the logs of replicas that have gone, as a compressed file for each. */
public final class LogArchive implements KeptLogs {
  private static final Logger LOG = LoggerFactory.getLogger(LogArchive.class);
  private static final int MOST_LINES = 20_000;
  private static final int MOST_CHARACTERS = 8 << 20;
  private static final long MOST_BYTES = 32 << 20;
  private static final int MOST_FILES = 500;
  private static final Duration KEPT_FOR = Duration.ofDays(7);

  /**
   * A replica that was only stopped can be made anew at its next start, which loses its log too.
   */
  private record Header(
      String service, int slot, String revision, String instance, boolean removed) {}

  private final Path folder;

  public LogArchive(Path folder) {
    this.folder = folder;
  }

  @Override
  public void keep(ReplicaRuntime runtime, ReplicaInstance instance, boolean removed) {
    try {
      Path own = folderOf(instance.owner());
      Path ofStopped = own.resolve(Digests.ofParts(instance.id()).substring(0, 20));
      Collection<LogLine> lines = lastLines(runtime, instance);
      if (!lines.isEmpty()) {
        SafeFiles.privateDirectory(folder);
        SafeFiles.privateDirectory(own);
        SafeFiles.write(
            ofStopped,
            compressed(
                new Header(
                    instance.service(),
                    instance.slot(),
                    instance.revision(),
                    instance.id(),
                    removed),
                lines));
        if (removed) {
          // A later process of the same revision and slot has the same id.
          Files.move(
              ofStopped,
              own.resolve(Digests.ofParts(instance.id(), instance.run()).substring(0, 24)),
              StandardCopyOption.REPLACE_EXISTING);
        }
        trim(own);
      }
    } catch (IOException | ProblemException e) {
      LOG.warn(
          "cannot keep the log of {} of {}: {}",
          instance.service(),
          instance.owner().module(),
          Failures.reason(e));
    }
  }

  @Override
  public List<Log> of(ResourceOwner owner, List<ReplicaInstance> present) {
    List<Log> logs = new ArrayList<>();
    for (File file : oldestFirst(folderOf(owner))) {
      try (BufferedReader reader = open(file)) {
        Header header = Json.read(reader.readLine().getBytes(UTF_8), Header.class);
        if (header.removed()
            || present.stream().noneMatch(each -> each.id().equals(header.instance()))) {
          logs.add(
              new Log(
                  header.service(), header.slot(), header.revision(), lines -> read(file, lines)));
        }
      } catch (IOException e) {
        LOG.warn("cannot read {}: {}", file, Failures.reason(e));
      }
    }
    return logs;
  }

  @Override
  public void purge(ResourceOwner owner) {
    try {
      SafeFiles.deleteTree(folderOf(owner));
    } catch (IOException e) {
      throw Failures.cannot("delete the logs of " + owner.module(), e);
    }
  }

  /** Also for the modules that have left the node. */
  void trimAll() throws IOException {
    for (File each : oldestFirst(folder)) {
      trim(each.toPath());
    }
  }

  private static Collection<LogLine> lastLines(ReplicaRuntime runtime, ReplicaInstance instance) {
    Deque<LogLine> lines = new ArrayDeque<>();
    AtomicInteger characters = new AtomicInteger();
    runtime.logs(
        instance,
        new LogQuery(MOST_LINES, null, false),
        line -> {
          lines.add(line);
          characters.addAndGet(line.text().length());
          while (characters.get() > MOST_CHARACTERS) {
            characters.addAndGet(-lines.removeFirst().text().length());
          }
        });
    return lines;
  }

  private static byte[] compressed(Header header, Collection<LogLine> lines) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (Writer out = new OutputStreamWriter(new GZIPOutputStream(bytes), UTF_8)) {
      out.append(Json.text(header)).append('\n');
      for (LogLine line : lines) {
        out.append(Json.text(line)).append('\n');
      }
    }
    return bytes.toByteArray();
  }

  private static void read(File file, Consumer<LogLine> lines) {
    try (BufferedReader reader = open(file)) {
      reader
          .lines()
          .skip(1)
          .forEach(line -> lines.accept(Json.read(line.getBytes(UTF_8), LogLine.class)));
    } catch (IOException | UncheckedIOException e) {
      throw Failures.cannot("read " + file, e);
    }
  }

  private static BufferedReader open(File file) throws IOException {
    return new BufferedReader(
        new InputStreamReader(
            new GZIPInputStream(new ByteArrayInputStream(Files.readAllBytes(file.toPath()))),
            UTF_8));
  }

  private static synchronized void trim(Path own) throws IOException {
    long bytes = 0;
    int files = 0;
    for (File file : oldestFirst(own).reversed()) {
      bytes += file.length();
      if (bytes > MOST_BYTES
          || ++files > MOST_FILES
          || System.currentTimeMillis() - file.lastModified() > KEPT_FOR.toMillis()) {
        Files.deleteIfExists(file.toPath());
      }
    }
  }

  /** Leaves out the files that are being written. */
  private static List<File> oldestFirst(Path parent) {
    return Stream.of(requireNonNullElse(parent.toFile().listFiles(), new File[0]))
        .filter(file -> file.getName().matches("\\p{XDigit}+"))
        .map(file -> Map.entry(file, file.lastModified()))
        .sorted(Map.Entry.comparingByValue())
        .map(Map.Entry::getKey)
        .toList();
  }

  private Path folderOf(ResourceOwner owner) {
    return folder.resolve(
        Digests.ofParts(owner.module().org(), owner.module().name(), owner.installation())
            .substring(0, 20));
  }
}
