package dev.muster.engine.tasks;

import static dev.muster.model.ProblemCode.*;

import dev.muster.engine.runtime.CapturedStdio;
import dev.muster.engine.runtime.ReplicaInstance;
import dev.muster.engine.runtime.ReplicaRuntime;
import dev.muster.engine.runtime.Stdio;
import dev.muster.model.Bytes;
import dev.muster.model.Digests;
import dev.muster.model.Problem;
import dev.muster.model.ProblemCode;
import dev.muster.model.ResourceOwner;
import dev.muster.model.plan.ExecOrRunCommand;
import dev.muster.model.plan.ModuleCommandTask;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.report.TaskResult;
import dev.muster.model.report.TaskResult.State;
import dev.muster.support.Failures;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One run of a task in one replica. */
public final class TaskRun {
  private static final Logger LOG = LoggerFactory.getLogger(TaskRun.class);
  private static final int LAST_LINES = 5;
  private static final int LONGEST_LINE = 1_000;
  private static final int KEPT_BYTES = 16 * 1024;
  private static final Pattern SECRET_NAME =
      Pattern.compile("(?i)(PASS(WORD|WD|PHRASE)?|SECRET|TOKEN|KEY)$");

  /** A shorter value is a switch such as "yes", and masking it would garble the output. */
  private static final int SHORTEST_MASKED = 4;

  private static final int UNDECODABLE = 0xFFFD;

  /** The problems that say that a command has not begun. */
  private static final List<ProblemCode> NEVER_BEGAN =
      List.of(
          COMMAND_NOT_EXECUTABLE,
          COMMAND_NOT_FOUND,
          MISSING_COMMAND,
          MISSING_DIRECTORY,
          INVALID_VALUE,
          NOT_RUNNING,
          REPLICA_GONE);

  private final ModuleCommandTask task;
  private final ReplicaInstance replica;
  private final ReplicaRuntime runtime;
  private final CapturedStdio stdio;
  private final List<ServicePlan> plans;
  private final List<String> sensitive;

  /** {@code plans} are all the plans that the replica's secrets may come from. */
  public TaskRun(
      ModuleCommandTask task,
      ReplicaInstance replica,
      ReplicaRuntime runtime,
      List<ServicePlan> plans) {
    this.task = task;
    this.replica = replica;
    this.runtime = runtime;
    this.stdio = new CapturedStdio(task.input(), KEPT_BYTES);
    this.plans = plans;
    this.sensitive = sensitive(task, plans);
  }

  /** The mark that identifies a task's files and processes. */
  public static String mark(ResourceOwner owner, String id) {
    return Digests.ofParts(owner.mesh(), owner.node(), id).substring(0, 32);
  }

  /** Blocks, and never throws. */
  public TaskResult perform() {
    return perform(stdio);
  }

  /** The same, for a command that reads or prints bulk data. */
  public TaskResult perform(InputStream in, OutputStream out) {
    return perform(stdio.redirected(in, out));
  }

  private TaskResult perform(Stdio streams) {
    String mark = mark(task.owner(), task.id());
    boolean begun = false;
    try {
      SortedMap<String, String> environment = new TreeMap<>(task.environment());
      if (!task.files().isEmpty()) {
        environment.putAll(runtime.writeTaskFiles(replica, mark, task.files()));
      }
      environment.put(ReplicaRuntime.TASK_VARIABLE, mark);
      begun = true;
      int exit =
          runtime.exec(
              replica,
              new ExecOrRunCommand(task.command(), null, environment, null, null, true, null),
              streams);
      return result(exit == 0 ? State.SUCCEEDED : State.FAILED, exit, output());
    } catch (RuntimeException e) {
      List<Problem> why = Failures.problems("run a command", e);
      boolean unknown = begun && NEVER_BEGAN.stream().noneMatch(why.getFirst()::is);
      return result(
          unknown ? State.UNKNOWN : State.FAILED,
          null,
          why.stream().map(Problem::message).toList());
    } finally {
      deleteTaskFiles(mark);
    }
  }

  /** As {@link #perform}, for a command that prints a fact. White space at its end is dropped. */
  TaskResult readFact() {
    TaskResult result = perform();
    if (result.state() != State.SUCCEEDED) {
      return result;
    }
    String fact = stdio.wholeOutput().map(String::stripTrailing).orElse(null);
    if (fact == null) {
      return noFact("it printed more than " + KEPT_BYTES / 1024 + " KiB");
    }
    if (fact.indexOf(0) >= 0 || fact.indexOf(UNDECODABLE) >= 0) {
      return noFact("what it printed is not text");
    }
    if (secretsOf(plans)
        .map(String::strip)
        .anyMatch(secret -> !secret.isEmpty() && fact.contains(secret))) {
      return noFact("it printed a secret, and facts are shown");
    }
    return new TaskResult(task.id(), result.state(), replica.slot(), 0, List.of(), fact);
  }

  private TaskResult noFact(String why) {
    return result(State.FAILED, 0, List.of(why));
  }

  TaskResult timedOut() {
    return result(State.TIMED_OUT, null, output());
  }

  private void deleteTaskFiles(String mark) {
    try {
      if (!task.files().isEmpty()) {
        runtime.deleteTaskFiles(replica, mark);
      }
    } catch (RuntimeException e) {
      LOG.warn("cannot delete the files of a task: {}", Failures.reason(e));
    }
  }

  /** Drops the first line of truncated output, since it may begin within a secret. */
  private List<String> output() {
    List<String> lines = stdio.lastLines(LAST_LINES + 1);
    return lines.size() > LAST_LINES || stdio.hasDropped()
        ? lines.stream().skip(1).toList()
        : lines;
  }

  private TaskResult result(State state, @Nullable Integer exit, List<String> lines) {
    List<String> masked =
        lines.stream()
            .map(line ->
                sensitive.stream().reduce(line, (text, value) -> text.replace(value, "***")))
            .map(line -> line.substring(0, Math.min(line.length(), LONGEST_LINE)))
            .toList();
    return new TaskResult(task.id(), state, replica.slot(), exit, masked);
  }

  /** The text to mask: each line of each value, longest first, since one may contain another. */
  private static List<String> sensitive(ModuleCommandTask task, List<ServicePlan> plans) {
    Stream<String> passwords =
        task.environment().entrySet().stream()
            .filter(entry -> entry.getKey().endsWith("PASSWORD"))
            .map(Map.Entry::getValue);
    Stream<String> variables =
        plans.stream()
            .flatMap(plan -> plan.shape().environment().entrySet().stream())
            .filter(entry -> SECRET_NAME.matcher(entry.getKey()).find())
            .map(Map.Entry::getValue)
            .filter(value -> value.length() >= SHORTEST_MASKED);
    Stream<String> contents =
        Stream.concat(Stream.of(task.input()), task.files().values().stream()).map(Bytes::text);
    return Stream.of(passwords, variables, contents, secretsOf(plans))
        .flatMap(values -> values)
        .flatMap(String::lines)
        .map(String::strip)
        .filter(value -> !value.isEmpty())
        .distinct()
        .sorted(Comparator.comparingInt(String::length).reversed())
        .toList();
  }

  private static Stream<String> secretsOf(List<ServicePlan> plans) {
    return plans.stream()
        .flatMap(plan -> plan.secrets().values().stream())
        .map(secret -> secret.value().text());
  }
}
