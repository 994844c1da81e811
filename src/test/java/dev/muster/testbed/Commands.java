package dev.muster.testbed;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.muster.support.SafeFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Runs programs for tests, each within a time limit. */
public final class Commands {
  public static final Duration LIMIT = Duration.ofMinutes(2);

  private Commands() {}

  /** How a program ended, and what it printed. */
  public record Result(List<String> command, int exit, String out, String err) {
    /** The standard output, stripped, of a program that has to have succeeded. */
    public String orFail() {
      if (exit != 0) {
        throw new AssertionError(command + " exited with " + exit + ":\n" + out + err);
      }
      return out.strip();
    }
  }

  /** Runs a program that has to succeed, and returns its standard output. */
  public static String output(String... command) {
    return run(List.of(command)).orFail();
  }

  public static Result run(List<String> command) {
    return run(command, Map.of(), "", LIMIT);
  }

  /** Runs a program with {@code environment} added to this one's. */
  public static Result run(
      List<String> command, Map<String, String> environment, String input, Duration limit) {
    try {
      // Files, since a daemon that the program leaves behind would hold a pipe open.
      Path folder = Files.createTempDirectory("muster-command");
      try {
        return run(command, environment, Files.writeString(folder.resolve("in"), input), limit);
      } finally {
        SafeFiles.deleteTree(folder);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new AssertionError("interrupted while running " + command, e);
    }
  }

  /** Starts a server, whose output is appended to {@code log}. */
  public static Process start(List<String> command, Path log) {
    try {
      return new ProcessBuilder(command)
          .redirectErrorStream(true)
          .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()))
          .start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Asks a server to end, and kills it if it has not within a minute. */
  public static void stop(Process server) {
    server.destroy();
    server.onExit().completeOnTimeout(server, 1, TimeUnit.MINUTES).join();
    server.destroyForcibly().onExit().join();
  }

  /**
   * Writes a program. Another process does it, since a child of this JVM could inherit the open
   * file, and the kernel runs no file that is open for writing.
   */
  public static void writeProgram(Path program, String script) {
    run(List.of("install", "-D", "/dev/stdin", program.toString()), Map.of(), script, LIMIT)
        .orFail();
  }

  public static List<String> join(List<String> prefix, String... words) {
    return Stream.concat(prefix.stream(), Stream.of(words)).toList();
  }

  public static String read(Path file) {
    try {
      return new String(Files.readAllBytes(file), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Result run(
      List<String> command, Map<String, String> environment, Path in, Duration limit)
      throws IOException, InterruptedException {
    Path out = in.resolveSibling("out");
    Path err = in.resolveSibling("err");
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .redirectInput(in.toFile())
            .redirectOutput(out.toFile())
            .redirectError(err.toFile());
    builder.environment().putAll(environment);
    Process process = builder.start();
    if (!process.waitFor(limit)) {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      process.destroyForcibly();
      throw new AssertionError(command + " ran over " + limit + ":\n" + read(out) + read(err));
    }
    return new Result(command, process.exitValue(), read(out), read(err));
  }
}
