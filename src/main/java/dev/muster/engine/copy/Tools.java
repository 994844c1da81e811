package dev.muster.engine.copy;

import static dev.muster.model.ProblemCode.DISK_FULL;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.muster.engine.host.TaskProcessKiller;
import dev.muster.model.Problem;
import dev.muster.model.Words;
import dev.muster.support.ProcessUser;
import dev.muster.support.Subprocess;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * Starts the system tools that copy data.
 *
 * @param mark is in the environment of each, so that the next engine can end those that this one
 *     leaves
 */
record Tools(String mark) {
  private static final String VARIABLE = "MUSTER_DATA_TOOL";

  /** What a copy leaves free, so that it does not take the last space from a running database. */
  private static final long RESERVE = 256L << 20;

  Map<String, String> variables() {
    return Map.of(VARIABLE, mark);
  }

  void killLeftovers() {
    TaskProcessKiller.kill(VARIABLE + "=" + mark);
  }

  ProcessBuilder command(List<String> words) {
    ProcessBuilder tool = new ProcessBuilder(words);
    tool.environment().keySet().retainAll(List.of("PATH"));
    tool.environment().putAll(variables());
    return tool;
  }

  /** Files may come and go meanwhile, so it is an estimate. */
  long sizeOf(Path path) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    Subprocess.Result result =
        Subprocess.run(command(List.of("du", "-s", "-B1", "--", path.toString())), null, out);
    String size = out.toString(UTF_8).split("\\s", 2)[0];
    if (size.isEmpty()) {
      throw new IOException(result.lastError());
    }
    return Long.parseLong(size);
  }

  /** Writes the file system that has this path to its disk. */
  void flush(Path path) throws IOException {
    output(List.of("sync", "-f", "--", path.toString()));
  }

  /** Restored data can have folders that even their owner may not write to. */
  void delete(Path tree) throws IOException {
    if (Files.exists(tree, LinkOption.NOFOLLOW_LINKS)) {
      if (!ProcessUser.isRoot()) {
        output(List.of("chmod", "-R", "u+rwX", "--", tree.toString()));
      }
      output(List.of("rm", "-rf", "--one-file-system", "--", tree.toString()));
    }
  }

  static void requireRoom(Path folder, long bytes) throws IOException {
    long free = Files.getFileStore(folder).getUsableSpace();
    if (free < bytes + RESERVE) {
      throw Problem.of(
              DISK_FULL,
              "the copy needs %s in %s, which has %s free"
                  .formatted(Words.size(bytes + RESERVE), folder, Words.size(free)))
          .withHint("Free some space and try again.")
          .exception();
    }
  }

  /** Fails unless the tool succeeds. */
  String output(List<String> words) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    Subprocess.Result result = Subprocess.run(command(words), null, out);
    if (result.exit() != 0) {
      throw new IOException(result.lastError());
    }
    return out.toString(UTF_8);
  }
}
