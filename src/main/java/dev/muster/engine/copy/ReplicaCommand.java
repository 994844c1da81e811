package dev.muster.engine.copy;

import static dev.muster.model.ProblemCode.COPY_FAILED;

import dev.muster.engine.runtime.ReplicaInstance;
import dev.muster.engine.runtime.ReplicaRuntime;
import dev.muster.engine.tasks.TaskRun;
import dev.muster.model.Bytes;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.plan.ModuleCommandTask;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.report.TaskResult;
import dev.muster.model.wiring.PerConsumerPlaceholder;
import dev.muster.support.Randoms;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** One of a service's own commands, in one of its replicas. {@code name} is its key in the file. */
record ReplicaCommand(
    String name,
    ModuleCommandTask task,
    ServicePlan plan,
    ReplicaInstance replica,
    ReplicaRuntime runtime) {
  static ReplicaCommand of(
      String name,
      List<String> command,
      ServicePlan plan,
      ReplicaInstance replica,
      DataLocator locator) {
    return new ReplicaCommand(
        name,
        new ModuleCommandTask(
            Randoms.id(),
            replica.owner(),
            plan.name(),
            command,
            new TreeMap<>(),
            Bytes.EMPTY,
            new TreeMap<>(),
            Duration.ZERO,
            null),
        plan,
        replica,
        locator.runtimeOf(replica.runtime()));
  }

  ReplicaCommand forGrant(String grant) {
    return with(
        task.withEnvironment(new TreeMap<>(Map.of(PerConsumerPlaceholder.NAME.variable, grant))));
  }

  /** As a {@code rotate} hook gets its values. */
  ReplicaCommand rotating(Bytes old, Bytes value) {
    return with(
        task.withInput(value)
            .withFiles(new TreeMap<>(Map.of(ModuleCommandTask.PREVIOUS_FILE, old))));
  }

  void run(InputStream in, OutputStream out) {
    require(new TaskRun(task, replica, runtime, List.of(plan)).perform(in, out));
  }

  void run() {
    require(attempt());
  }

  boolean succeeds() {
    return attempt().state() == TaskResult.State.SUCCEEDED;
  }

  private TaskResult attempt() {
    return new TaskRun(task, replica, runtime, List.of(plan)).perform();
  }

  private ReplicaCommand with(ModuleCommandTask other) {
    return new ReplicaCommand(name, other, plan, replica, runtime);
  }

  private void require(TaskResult result) {
    if (result.state() == TaskResult.State.SUCCEEDED) {
      return;
    }
    if (result.state() == TaskResult.State.UNKNOWN) {
      boolean interrupted = Thread.interrupted();
      try {
        runtime.kill(replica, TaskRun.mark(task.owner(), task.id()));
      } catch (ProblemException e) {
        // The replica has ended, and the command with it.
      } finally {
        if (interrupted) {
          Thread.currentThread().interrupt();
        }
      }
    }
    throw Problem.of(COPY_FAILED, "the " + name + " command " + result.ending(plan.name()))
        .withLogs(result.lines())
        .exception();
  }
}
