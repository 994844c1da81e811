package dev.muster.engine.host;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** The exit code and the output of a system tool. */
public record CommandOutput(int exit, String output) {
  private static final Duration TIMEOUT = Duration.ofMinutes(2);
  private static final Duration START_TIMEOUT = Duration.ofSeconds(30);

  public static CommandOutput run(List<String> words) throws IOException {
    return run(words, "");
  }

  /** Runs it in the C locale, and kills it if it hangs. */
  public static CommandOutput run(List<String> words, String input) throws IOException {
    ProcessBuilder builder = new ProcessBuilder(words).redirectErrorStream(true);
    builder.environment().put("LC_ALL", "C");
    builder.environment().remove("LANGUAGE");
    Process process = builder.start();
    var _ =
        process
            .onExit()
            .orTimeout(TIMEOUT.toSeconds(), TimeUnit.SECONDS)
            .exceptionally(_ -> process.destroyForcibly());
    Thread.startVirtualThread(() -> write(process, input));
    try (InputStream output = process.getInputStream()) {
      String text = new String(output.readAllBytes(), UTF_8).strip();
      return new CommandOutput(process.onExit().join().exitValue(), text);
    }
  }

  /** The output of a command that has to succeed. */
  public static String output(List<String> words) throws IOException {
    return run(words).orFail(words.getFirst());
  }

  /**
   * Starts a program that puts itself in the background, with no environment, in the log's folder.
   */
  public static void startDaemon(List<String> words, Path log) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(words)
            .directory(requireNonNull(log.getParent()).toFile())
            .redirectInput(new File("/dev/null"))
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    builder.environment().clear();
    Process starter = builder.start();
    try {
      if (!starter.waitFor(START_TIMEOUT) || starter.exitValue() != 0) {
        starter.destroyForcibly();
        throw new IOException(Files.readString(log).strip());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException("interrupted", e);
    }
  }

  public String orFail(String program) throws IOException {
    if (exit != 0) {
      throw new IOException(program + " exited with code " + exit + ": " + output);
    }
    return output;
  }

  private static void write(Process process, String input) {
    try (OutputStream in = process.getOutputStream()) {
      in.write(input.getBytes(UTF_8));
    } catch (IOException ended) {
      // Its exit code says why it read no more.
    }
  }
}
