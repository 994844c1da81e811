package dev.muster.engine.jobs;

import dev.muster.engine.data.DataLossGuard;
import dev.muster.engine.reconcile.StartRequestFactory;
import dev.muster.engine.runtime.NodeRuntimes;
import dev.muster.engine.runtime.ReplicaInstance;
import dev.muster.engine.runtime.ReplicaRuntime;
import dev.muster.engine.runtime.ReplicaStartRequest;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.ResourceOwner;
import dev.muster.model.plan.DataMount;
import dev.muster.model.plan.LogQuery;
import dev.muster.model.plan.ModuleWorkload;
import dev.muster.model.plan.ServicePlan;
import dev.muster.support.Failures;
import dev.muster.support.PolledTask;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Does what may block for a run, off the engine's loop. A run is an ordinary container or process,
 * so it outlives the engine.
 */
public record RunActions(
    NodeRuntimes runtimes,
    DataLossGuard data,
    Consumer<ModuleWorkload> repair,
    Executor executor,
    Runnable wake) {
  private static final Logger LOG = LoggerFactory.getLogger(RunActions.class);
  private static final int LAST_LINES = 200;
  private static final int LONGEST_LINE = 2_000;
  private static final int MOST_CHARACTERS = 16 * 1024;

  /** {@code failure} is null after a success. */
  record Result(@Nullable Problem failure, List<String> output) {}

  /** Does all that can fail before a start. A prune may have taken an image or a network. */
  PolledTask<Result> create(ResourceOwner owner, ServicePlan plan) {
    return perform(() -> {
      data.requireSoleUse(owner, plan);
      try {
        runtimeOf(plan).create(launch(owner, plan));
      } catch (ProblemException e) {
        repair.accept(new ModuleWorkload(owner, new TreeMap<>(Map.of(plan.name(), plan))));
        runtimeOf(plan).create(launch(owner, plan));
      }
      data.requireData(owner, plan);
      runtimes.network().awaitRules(owner, plan, true);
    });
  }

  PolledTask<Result> start(ResourceOwner owner, ServicePlan plan) {
    return perform(() -> {
      runtimeOf(plan).start(launch(owner, plan));
      if (!DataMount.of(plan).isEmpty()) {
        data.update(owner, List.of());
      }
    });
  }

  PolledTask<Result> stop(ReplicaInstance instance, ServicePlan plan) {
    return perform(() -> runtimeOf(plan).stop(instance, plan.shape()));
  }

  PolledTask<Result> remove(ReplicaInstance instance) {
    return perform(() -> runtimes.of(instance.runtime()).remove(instance));
  }

  PolledTask<Result> readOutput(ReplicaInstance instance) {
    return attempt(() -> {
      List<String> lines = new ArrayList<>();
      runtimes
          .of(instance.runtime())
          .logs(
              instance,
              new LogQuery(LAST_LINES, null, false),
              line -> lines.add(shortened(line.text())));
      while (lines.stream().mapToInt(String::length).sum() > MOST_CHARACTERS) {
        lines.removeFirst();
      }
      return lines;
    });
  }

  private static String shortened(String line) {
    return line.length() <= LONGEST_LINE
        ? line
        : line.substring(0, LONGEST_LINE / 2)
            + " [...] "
            + line.substring(line.length() - LONGEST_LINE / 2);
  }

  private ReplicaStartRequest launch(ResourceOwner owner, ServicePlan plan) {
    return StartRequestFactory.of(
        owner, runtimes.shipments().placed(owner, plan), 1, runtimes.instancesOf(owner));
  }

  private ReplicaRuntime runtimeOf(ServicePlan plan) {
    return runtimes.of(plan.shape().runtime());
  }

  private PolledTask<Result> perform(Runnable work) {
    return attempt(() -> {
      work.run();
      return List.of();
    });
  }

  private PolledTask<Result> attempt(Supplier<List<String>> work) {
    return PolledTask.start(
        executor,
        () -> {
          try {
            return new Result(null, work.get());
          } catch (RuntimeException | StackOverflowError | LinkageError e) {
            if (!(e instanceof ProblemException)) {
              LOG.error("cannot run a job", e);
            }
            return new Result(Failures.problems("run the job", e).getFirst(), List.of());
          }
        },
        wake);
  }
}
