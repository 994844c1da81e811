package dev.muster.support;

import static dev.muster.model.ProblemCode.INTERRUPTED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.function.Predicate.not;

import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs a tool to its end. If the thread is interrupted or the time is up, the tool is ended. */
public final class Subprocess {
  private static final int LAST_LINES = 20;
  private static final Duration TO_CLEAN_UP = Duration.ofSeconds(5);

  /** Feeds a tool and reads its standard output. It runs on a thread of its own. */
  @FunctionalInterface
  public interface Exchange {
    void with(InputStream output, OutputStream input) throws IOException;
  }

  /** {@code errors} are the last lines of standard error. The exit code is -1 after a timeout. */
  public record Result(int exit, List<String> errors) {
    public String lastError() {
      return errors.isEmpty() ? "exit code " + exit : errors.getLast();
    }
  }

  private Subprocess() {}

  /** For a tool that takes no input. Its standard output goes to {@code sink}. */
  public static Result run(ProcessBuilder tool, @Nullable Duration limit, OutputStream sink)
      throws IOException {
    return run(tool, limit, sink, _ -> false);
  }

  /** The same. The tool is also ended at an error line that is {@code fatal}. */
  public static Result run(
      ProcessBuilder tool, @Nullable Duration limit, OutputStream sink, Predicate<String> fatal)
      throws IOException {
    return run(
        tool,
        limit,
        (Exchange)
            (output, input) -> {
              input.close();
              output.transferTo(sink);
            },
        fatal);
  }

  public static Result run(ProcessBuilder tool, @Nullable Duration limit, Exchange exchange)
      throws IOException {
    return run(tool, limit, exchange, _ -> false);
  }

  private static Result run(
      ProcessBuilder tool, @Nullable Duration limit, Exchange exchange, Predicate<String> fatal)
      throws IOException {
    Process process = tool.start();
    // Reading a pipe blocks its thread, which must not be a carrier of virtual threads.
    Executor threads = Thread.ofPlatform().daemon()::start;
    FutureTask<List<String>> errors = new FutureTask<>(() -> lastLines(process, fatal));
    FutureTask<Boolean> exchanged =
        new FutureTask<>(() -> {
          try {
            exchange.with(process.getInputStream(), process.getOutputStream());
            return true;
          } catch (IOException | RuntimeException e) {
            end(process);
            throw e;
          }
        });
    threads.execute(errors);
    threads.execute(exchanged);
    try {
      boolean late = limit != null && !process.waitFor(limit);
      if (late) {
        end(process);
      }
      int exit = process.waitFor();
      exchanged.get();
      return new Result(late ? -1 : exit, errors.get());
    } catch (ExecutionException e) {
      if (e.getCause() instanceof ProblemException known) {
        throw known;
      }
      throw new IOException(e);
    } catch (InterruptedException e) {
      end(process);
      Thread.currentThread().interrupt();
      throw Problem.of(INTERRUPTED, "it was interrupted").exception(e);
    }
  }

  private static void end(Process process) {
    List<ProcessHandle> all =
        Stream.concat(Stream.of(process.toHandle()), process.descendants()).toList();
    all.forEach(ProcessHandle::destroy);
    Polling.uninterruptibly(
        TO_CLEAN_UP, () -> all.stream().allMatch(each -> ProcessId.of(each.pid()).isEmpty()));
    all.forEach(ProcessHandle::destroyForcibly);
  }

  private static List<String> lastLines(Process process, Predicate<String> fatal)
      throws IOException {
    Deque<String> lines = new ArrayDeque<>();
    try (BufferedReader reader =
        new BufferedReader(new InputStreamReader(process.getErrorStream(), UTF_8))) {
      reader
          .lines()
          .map(String::strip)
          .filter(not(String::isEmpty))
          .forEach(line -> {
            lines.add(line);
            if (fatal.test(line)) {
              process.toHandle().destroy();
            }
            if (lines.size() > LAST_LINES) {
              lines.remove();
            }
          });
    }
    return List.copyOf(lines);
  }
}
