package dev.muster.controller.wiring;

import dev.muster.controller.core.ChangeSignal;
import dev.muster.controller.core.ConditionUpdater;
import dev.muster.controller.core.ControlLoop;
import dev.muster.controller.nodes.NodeRegistry;
import dev.muster.controller.state.CachingOtherModulesLookup;
import dev.muster.controller.state.WiringUpdater;
import dev.muster.model.ClockReading;
import dev.muster.model.Problem;
import dev.muster.model.ResourceOwner;
import dev.muster.model.network.NetworkReport;
import dev.muster.model.plan.DemandsOnProvider;
import dev.muster.model.report.AssignmentHealth;
import dev.muster.model.report.NodeReport;
import dev.muster.model.report.OfferedPortStatus;
import dev.muster.model.report.OrderProgress;
import dev.muster.model.report.TaskResult;
import dev.muster.model.state.LastReport;
import dev.muster.model.state.Node;
import dev.muster.model.state.NodeState;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.planner.network.WiredTraffic;
import dev.muster.planner.wiring.demands.ConsumerValuesPlanner;
import dev.muster.planner.wiring.demands.PortAccessAndValuesPlanner;
import dev.muster.planner.wiring.demands.TrafficPlanner;
import dev.muster.planner.wiring.links.FactAndCheckCommands;
import dev.muster.store.Store;
import dev.muster.store.Tx;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Stores bindings, redeploys modules with new facts, runs grants' commands and opens provided
 * ports. It does little when nothing that it reads has changed.
 */
public final class WiringLoop implements ControlLoop {
  private static final long RETRY_MILLIS = 60_000;

  /** All that a step depends on. While it stays the same, there is nothing to do. */
  private record Observed(
      long edition,
      List<NodeSeen> nodes,
      List<Optional<List<OfferedPortStatus>>> providers,
      List<Optional<OrderProgress>> routed,
      List<Optional<AssignmentHealth>> health) {}

  private record NodeSeen(
      Node node,
      NodeState.Reach reach,
      Optional<List<TaskResult>> tasks,
      Optional<NetworkReport> network) {
    static NodeSeen of(NodeState node) {
      Optional<NodeReport> report = Optional.ofNullable(node.lastReport().report());
      return new NodeSeen(
          node.node(), node.reach(), report.map(NodeReport::tasks), node.lastReport().network());
    }
  }

  private final Store store;
  private final NodeRegistry registry;
  private final ChangeSignal signal;

  private List<ResourceOwner> providers = List.of();
  private List<ResourceOwner> routed = List.of();
  private @Nullable Observed seen;
  private @Nullable WiredTraffic traffic;
  private long retryAt = ClockReading.NEVER;

  public WiringLoop(Store store, NodeRegistry registry, ChangeSignal signal) {
    this.store = store;
    this.registry = registry;
    this.signal = signal;
  }

  /** The connections between modules; empty until a step has worked them out. */
  public Optional<WiredTraffic> traffic() {
    return Optional.ofNullable(traffic);
  }

  @Override
  public long step(ClockReading now, List<Problem> troubles) {
    NodeStatesSnapshot fleet = registry.fleet();
    long edition = store.read(tx -> tx.wiring().edition());
    Observed observed = observe(edition, fleet);
    boolean retry = now.millis() >= retryAt;
    if (edition == 0 || (observed.equals(seen) && !retry)) {
      return retryAt;
    }
    List<Problem> failures = new ArrayList<>();
    attempt(
        failures,
        "resolve the wiring",
        tx -> {
          WiringUpdater.resolve(tx, now.wall());
          new ConsumerRedeployer(tx, fleet, false, now.wall()).submitDue();
        });
    attempt(
        failures,
        "update the grants",
        tx -> {
          boolean failing =
              new GrantStepRunner(tx, new CachingOtherModulesLookup(tx, fleet), now.wall())
                  .advance(retry);
          retryAt =
              !failing
                  ? ClockReading.NEVER
                  : retry || retryAt == ClockReading.NEVER ? now.millis() + RETRY_MILLIS : retryAt;
        });
    attempt(failures, "open the provided ports", tx -> open(tx, fleet, now.wall()));
    troubles.addAll(failures);
    seen = failures.isEmpty() ? observed : null;
    if (store.read(tx -> tx.wiring().edition()) != edition) {
      signal.changedAndWake();
    }
    return failures.isEmpty() ? retryAt : ClockReading.NEVER;
  }

  private void attempt(List<Problem> troubles, String what, Consumer<Tx> work) {
    ControlLoop.attempt(what, troubles, () -> store.update(work));
  }

  private void open(Tx tx, NodeStatesSnapshot fleet, Instant now) {
    CachingOtherModulesLookup meshView = new CachingOtherModulesLookup(tx, fleet);
    Set<DemandsOnProvider> stored = new HashSet<>(tx.demands().all());
    ConsumerValuesPlanner values = new ConsumerValuesPlanner(meshView, fleet, null);
    List<DemandsOnProvider> wanted = PortAccessAndValuesPlanner.demands(meshView, fleet, values);
    ConditionUpdater.replace(tx, "with", values.conditions(wanted, now), now);
    ConditionUpdater.replace(
        tx, "queries", FactAndCheckCommands.conditions(wanted, fleet, now), now);
    traffic = TrafficPlanner.ofMesh(meshView, fleet);
    routed = wanted.stream().map(DemandsOnProvider::owner).toList();
    Set<DemandsOnProvider> kept = new HashSet<>(wanted);
    stored.stream()
        .filter(old -> !kept.contains(old))
        .forEach(old -> tx.demands().delete(old.owner()));
    wanted.stream().filter(demand -> !stored.contains(demand)).forEach(tx.demands()::save);
    providers =
        meshView.topology().parties().stream()
            .filter(party -> !party.declared().provides().isEmpty())
            .flatMap(party ->
                party.nodes().stream()
                    .map(node ->
                        new ResourceOwner(
                            tx.mesh().id(), node, party.module(), party.installation())))
            .toList();
  }

  private Observed observe(long edition, NodeStatesSnapshot fleet) {
    Function<ResourceOwner, LastReport> report = owner -> fleet.node(owner.node()).lastReport();
    return new Observed(
        edition,
        edition == 0 ? List.of() : fleet.nodes().values().stream().map(NodeSeen::of).toList(),
        providers.stream()
            .map(owner -> report.apply(owner).progressOf(owner).map(OrderProgress::offerings))
            .toList(),
        routed.stream().map(owner -> report.apply(owner).progressOf(owner)).toList(),
        Stream.concat(providers.stream(), routed.stream())
            .map(owner -> report.apply(owner).healthOf(owner).map(AssignmentHealth::timeless))
            .toList());
  }
}
