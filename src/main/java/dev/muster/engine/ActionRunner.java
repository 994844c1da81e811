package dev.muster.engine;

import dev.muster.engine.data.DataLossGuard;
import dev.muster.engine.host.InboundAddressFinder;
import dev.muster.engine.reconcile.Action;
import dev.muster.engine.reconcile.ActionResult;
import dev.muster.engine.runtime.NodeRuntimes;
import dev.muster.engine.runtime.ReplicaInstance;
import dev.muster.engine.runtime.ReplicaRuntime;
import dev.muster.engine.runtime.ReplicaStartRequest;
import dev.muster.engine.supplies.WorkloadPreparer;
import dev.muster.model.PersistentDataItem;
import dev.muster.model.ProblemException;
import dev.muster.model.ResourceOwner;
import dev.muster.model.plan.DataMount;
import dev.muster.model.plan.LogQuery;
import dev.muster.model.plan.ModuleWorkload;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.spec.Port;
import dev.muster.model.spec.RuntimeKind;
import dev.muster.support.Failures;
import dev.muster.support.PolledTask;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.concurrent.Executor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the reconciler's actions concurrently, off the engine's loop. */
record ActionRunner(
    NodeRuntimes runtimes,
    WorkloadPreparer preparer,
    DataLossGuard data,
    Executor executor,
    Runnable wake) {
  private static final Logger LOG = LoggerFactory.getLogger(ActionRunner.class);
  private static final int LAST_LINES = 20;
  private static final int LONGEST_LINE = 1_000;

  record Underway(Action action, PolledTask<ActionResult> work) {}

  Underway start(Action action) {
    return new Underway(action, PolledTask.start(executor, () -> attempt(action), wake));
  }

  private ActionResult attempt(Action action) {
    try {
      return perform(action);
    } catch (RuntimeException | StackOverflowError | LinkageError e) {
      String name = action.getClass().getSimpleName();
      if (e instanceof ProblemException) {
        LOG.warn("{} failed: {}", name, e.getMessage());
      } else {
        LOG.error("{} failed", name, e);
      }
      return ActionResult.failed(action, Failures.problems("carry out the plan", e));
    }
  }

  private ActionResult perform(Action action) {
    switch (action) {
      case Action.Prepare prepare -> preparer.prepare(prepare.workload());
      case Action.Create create -> create(placed(create.launch()));
      case Action.Start start -> launch(start);
      case Action.GiveName name ->
          runtimes.of(name.launch().service().shape().runtime()).giveName(name.launch());
      case Action.Deliver files ->
          runtimes.of(files.instance().runtime()).deliver(files.instance(), files.plan());
      case Action.Stop stop -> {
        ReplicaRuntime runtime = runtimes.of(stop.instance().runtime());
        if (stop.instance().running()) {
          runtime.stop(stop.instance(), stop.shape());
        }
        runtimes.logs().keep(runtime, stop.instance(), stop.remove());
        if (stop.remove()) {
          runtime.remove(stop.instance());
        }
      }
      case Action.ReadLogs read -> {
        return new ActionResult(action, List.of(), lastLines(read.instance()), List.of());
      }
      case Action.Tidy tidy -> {
        tidy(tidy);
        return listData(action, tidy.owner(), tidy.runtimes());
      }
      case Action.ListData list -> {
        return listData(action, list.owner(), list.runtimes());
      }
    }
    return ActionResult.done(action);
  }

  private void create(ReplicaStartRequest launch) {
    data.requireSoleUse(launch.owner(), launch.service());
    runtimes.of(launch.service().shape().runtime()).create(launch);
  }

  private void launch(Action.Start start) {
    ReplicaStartRequest launch = placed(start.launch());
    ResourceOwner owner = launch.owner();
    ServicePlan service = launch.service();
    if (start.repair()) {
      preparer.repair(new ModuleWorkload(owner, new TreeMap<>(Map.of(service.name(), service))));
    }
    boolean mounts = !DataMount.of(service).isEmpty();
    if (mounts) {
      // Volumes cannot be removed once the container exists, so the next check stays true.
      create(launch);
    }
    data.requireData(owner, service);
    runtimes.network().awaitRules(owner, service, start.proven());
    runtimes.of(service.shape().runtime()).start(launch);
    if (mounts) {
      // Docker makes a bind's missing source only now.
      data.update(owner, List.of());
    }
  }

  private ReplicaStartRequest placed(ReplicaStartRequest launch) {
    ServicePlan service = onOwnAddresses(launch.service());
    return launch.withService(runtimes.shipments().placed(launch.owner(), service));
  }

  /** The node's address may be a DNS name or a router's, but a port needs a local one. */
  private static ServicePlan onOwnAddresses(ServicePlan service) {
    List<Port> ports = new ArrayList<>();
    for (Port port : service.shape().ports()) {
      String host = port.hostIp();
      if (host != null
          && service.offered().stream().anyMatch(offered -> host.equals(offered.meshAddress()))) {
        try {
          port =
              new Port(
                  port.target(),
                  port.published(),
                  InboundAddressFinder.receiving(host).getHostAddress(),
                  port.protocol(),
                  port.appProtocol());
        } catch (IOException e) {
          throw Failures.cannot("find this machine's address for " + host, e);
        }
      }
      ports.add(port);
    }
    return service.with(service.shape().withPorts(ports.stream().distinct().toList()));
  }

  private List<String> lastLines(ReplicaInstance instance) {
    List<String> lines = new ArrayList<>();
    runtimes
        .of(instance.runtime())
        .logs(
            instance,
            new LogQuery(LAST_LINES, null, false),
            line ->
                lines.add(line.text().substring(0, Math.min(line.text().length(), LONGEST_LINE))));
    return lines;
  }

  private ActionResult listData(Action action, ResourceOwner owner, SortedSet<RuntimeKind> used) {
    List<PersistentDataItem> listed = runtimes.data(owner, used);
    data.update(owner, listed);
    return new ActionResult(action, List.of(), List.of(), listed);
  }

  private void tidy(Action.Tidy tidy) {
    if (tidy.purge()) {
      runtimes
          .dataTools()
          .kept(tidy.owner())
          .forEach(kept -> runtimes.dataTools().delete(tidy.owner(), kept));
    }
    for (RuntimeKind kind : tidy.runtimes()) {
      ReplicaRuntime runtime = runtimes.of(kind);
      try {
        runtime.tidy(tidy.owner(), tidy.inUse());
      } catch (ProblemException e) {
        if (tidy.inUse().isEmpty()) {
          throw e;
        }
        LOG.warn("cannot tidy up after {}: {}", tidy.owner().module(), e.getMessage());
      }
      if (tidy.purge()) {
        runtime.purge(tidy.owner());
      }
    }
    runtimes.shipments().tidy(tidy.owner(), tidy.inUse(), tidy.purge());
    if (tidy.purge()) {
      data.forget(tidy.owner(), _ -> true);
      runtimes.logs().purge(tidy.owner());
    }
  }
}
