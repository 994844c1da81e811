package dev.muster.engine.copy;

import static dev.muster.model.ProblemCode.COPY_FAILED;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.muster.engine.runtime.ReplicaInstance;
import dev.muster.model.Bytes;
import dev.muster.model.Problem;
import dev.muster.model.plan.ModuleWorkload;
import dev.muster.support.LibcFunction;
import dev.muster.support.Polling;
import dev.muster.support.Randoms;
import dev.muster.support.SafeFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.FunctionDescriptor;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Stops a module's writers for a moment. Three things thaw them: the end of the work, a watchdog
 * that outlives the engine, and the next engine, from the journal.
 */
final class Freezer {
  static final Duration LIMIT = Duration.ofSeconds(30);

  private static final int SIGCONT = 18;
  private static final int SIGSTOP = 19;
  private static final Duration TO_STOP = Duration.ofSeconds(5);

  /** Docker's default interval and timeout, after which a check has passed again. */
  private static final Duration TO_RECOVER = Duration.ofSeconds(60);

  private static final LibcFunction KILL =
      new LibcFunction("kill", "", FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_INT));

  /** Waits until its input closes or the time is up, and thaws all in the journal. */
  private static final String WATCHDOG = "timeout \"$0\" cat >/dev/null; kill -CONT $(cat \"$1\")";

  /** What is done while they are frozen. */
  interface Work {
    void run() throws IOException;
  }

  private final DataLocator locator;
  private final Path journals;

  /** By instance, until when its failed checks are excused. */
  private final Map<String, Long> excused = new ConcurrentHashMap<>();

  Freezer(DataLocator locator, Path journals) throws IOException {
    this.locator = locator;
    this.journals = SafeFiles.privateDirectory(journals);
    try (Stream<Path> left = Files.list(journals)) {
      for (Path journal : left.toList()) {
        Pattern.compile("\\d+")
            .matcher(Files.readString(journal))
            .results()
            .forEach(pid -> KILL.attempt(Integer.parseInt(pid.group()), SIGCONT));
        Files.delete(journal);
      }
    }
  }

  boolean wasJustFrozen(ReplicaInstance instance) {
    Long until = excused.get(instance.id());
    return until != null && until - System.nanoTime() > 0;
  }

  /** Whether the writers stood still for all of the work. If not, it has to be done again. */
  boolean whileFrozen(ModuleWorkload workload, Collection<String> writers, Work work)
      throws IOException {
    List<ReplicaInstance> replicas = locator.running(workload, writers);
    Path journal = journals.resolve(Randoms.id());
    SafeFiles.write(journal, new byte[0]);
    // It has no mark, so that the next engine does not end it as a leftover.
    Process watchdog =
        new ProcessBuilder(
                "setsid",
                "sh",
                "-c",
                WATCHDOG,
                Long.toString(LIMIT.toSeconds()),
                journal.toString())
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .redirectError(ProcessBuilder.Redirect.DISCARD)
            .start();
    SequencedSet<Long> frozen = new LinkedHashSet<>();
    excuse(workload, replicas, LIMIT);
    try {
      if (!freeze(replicas, frozen, journal)) {
        return false;
      }
      work.run();
      return watchdog.isAlive()
          && frozen.stream().allMatch(Freezer::standsStill)
          && frozen.containsAll(processesOf(locator.running(workload, writers)));
    } finally {
      // Children first, so that no parent sees one stopped.
      frozen.reversed().forEach(pid -> KILL.attempt(pid.intValue(), SIGCONT));
      excuse(workload, replicas, Duration.ZERO);
      Files.deleteIfExists(journal);
      watchdog.getOutputStream().close();
    }
  }

  /** A process may fork until it has stopped, so this goes on until it finds no new one. */
  private boolean freeze(List<ReplicaInstance> replicas, SequencedSet<Long> frozen, Path journal)
      throws IOException {
    for (List<Long> found = processesOf(replicas);
        !frozen.containsAll(found);
        found = processesOf(replicas)) {
      frozen.addAll(found);
      SafeFiles.write(
          journal,
          frozen.stream().map(String::valueOf).collect(Collectors.joining(" ")).getBytes(UTF_8));
      found.forEach(pid -> KILL.attempt(pid.intValue(), SIGSTOP));
      if (!Polling.uninterruptibly(TO_STOP, () -> frozen.stream().allMatch(Freezer::standsStill))) {
        return false;
      }
    }
    return true;
  }

  private List<Long> processesOf(List<ReplicaInstance> replicas) {
    List<Long> all = new ArrayList<>();
    for (ReplicaInstance replica : replicas) {
      List<Long> own = locator.storageOf(replica.runtime()).processesOf(replica);
      if (own.isEmpty()) {
        throw Problem.of(
                COPY_FAILED,
                "cannot freeze " + replica.service() + ": its processes are not to be found")
            .exception();
      }
      all.addAll(own);
    }
    return all;
  }

  private void excuse(ModuleWorkload workload, List<ReplicaInstance> replicas, Duration frozenFor) {
    excused.values().removeIf(until -> until - System.nanoTime() < 0);
    for (ReplicaInstance replica : replicas) {
      Duration recovery =
          Optional.ofNullable(workload.services().get(replica.service()))
              .map(plan -> plan.shape().healthCheck())
              .map(check ->
                  requireNonNullElse(check.interval(), TO_RECOVER.dividedBy(2))
                      .plus(requireNonNullElse(check.timeout(), TO_RECOVER.dividedBy(2))))
              .orElse(TO_RECOVER);
      excused.put(replica.id(), System.nanoTime() + frozenFor.plus(recovery).toNanos());
    }
  }

  /** Whether each of its threads has stopped or ended. One in the middle of a write has not. */
  private static boolean standsStill(long pid) {
    try (Stream<Path> threads = Files.list(Path.of("/proc/" + pid + "/task"))) {
      return threads
          .flatMap(thread -> SafeFiles.readIfPossible(thread.resolve("stat")).stream())
          .map(Bytes::text)
          .allMatch(stat -> "TtZX".indexOf(stat.charAt(stat.lastIndexOf(')') + 2)) >= 0);
    } catch (IOException | UncheckedIOException ended) {
      return true;
    }
  }
}
