package dev.muster.planner.wiring.demands;

import dev.muster.model.ModuleId;
import dev.muster.model.access.HostPort;
import dev.muster.model.network.Flow;
import dev.muster.model.network.PlannedFlow;
import dev.muster.model.plan.PortReachability;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.model.wiring.ProviderLink;
import dev.muster.model.wiring.ResolvedWiring;
import dev.muster.planner.network.WiredTraffic;
import dev.muster.planner.wiring.links.LinksInUse;
import dev.muster.planner.workload.ModulePlanningContext;
import dev.muster.planner.workload.OtherModulesLookup;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedSet;
import java.util.function.BinaryOperator;

/** Lists the connections between modules that their links and routes call for. */
public final class TrafficPlanner {
  private final OtherModulesLookup meshView;
  private final RouteUpstreams upstreams;
  private final Map<Flow, WiredTraffic.Wanted> flows = new LinkedHashMap<>();
  private final SequencedSet<WiredTraffic.Direct> direct = new LinkedHashSet<>();

  private TrafficPlanner(OtherModulesLookup meshView, NodeStatesSnapshot fleet) {
    this.meshView = meshView;
    this.upstreams = new RouteUpstreams(meshView, fleet);
  }

  public static WiredTraffic ofMesh(OtherModulesLookup meshView, NodeStatesSnapshot fleet) {
    TrafficPlanner planner = new TrafficPlanner(meshView, fleet);
    meshView.topology().parties().forEach(party -> planner.add(meshView.of(party.module())));
    return planner.result();
  }

  /** Those of one module, if it ran with these inputs. */
  static WiredTraffic of(ModulePlanningContext context, DeploymentInputs inputs) {
    TrafficPlanner planner = new TrafficPlanner(context.meshView(), context.fleet());
    planner.addLinks(context.module(), inputs.wired(), false, PlannedFlow.State.IN_USE);
    planner.upstreams.of(context, inputs).forEach(planner::add);
    return planner.result();
  }

  private void add(OtherModulesLookup.Neighbour module) {
    ModuleState state = module.state();
    List<DeploymentInputs> versions = ConsumerValuesPlanner.versions(state).toList();
    boolean onHost = versions.stream().anyMatch(inputs -> runsOnHost(module.context(), inputs));
    // A deployment's providers take over once it rolls: by then their nodes are known to answer.
    ResolvedWiring inUse =
        state
            .active()
            .filter(each ->
                each.stage() == DeploymentStage.ROLLING || each.stage() == DeploymentStage.DEFERRED)
            .map(each -> each.started().inputs())
            .orElse(state.installation().inputs())
            .wired();
    for (ResolvedWiring wired : LinksInUse.of(state)) {
      addLinks(
          state.id(),
          wired,
          onHost,
          wired.equals(inUse) ? PlannedFlow.State.IN_USE : PlannedFlow.State.STANDBY);
    }
    versions.stream()
        .flatMap(inputs -> upstreams.of(module.context(), inputs).stream())
        .forEach(route -> {
          add(route);
          upstreams.stillByHostPort(route).ifPresent(this::add);
        });
  }

  private void addLinks(
      ModuleId caller, ResolvedWiring wired, boolean onHost, PlannedFlow.State state) {
    wired
        .links()
        .forEach((from, links) -> {
          for (ProviderLink link : links.values()) {
            ProviderLink.Dial dial = link.dial();
            if (dial != null) {
              Flow flow = dial.flow(caller, from, link.provider());
              if (dial.reach() == PortReachability.PRIVATE) {
                want(new WiredTraffic.Wanted(flow, onHost, state));
              } else {
                direct.add(
                    new WiredTraffic.Direct(
                        flow, dial.host() == null ? null : new HostPort(dial.host(), dial.port())));
              }
            }
          }
        });
  }

  private void add(RouteUpstreams.Route route) {
    if (route.reach() == PortReachability.PRIVATE) {
      OtherModulesLookup.Neighbour proxy = meshView.of(route.proxy().module());
      want(
          new WiredTraffic.Wanted(
              route.flow(),
              ConsumerValuesPlanner.versions(proxy.state())
                  .anyMatch(inputs -> runsOnHost(proxy.context(), inputs)),
              PlannedFlow.State.IN_USE));
    } else {
      direct.add(new WiredTraffic.Direct(route.flow(), upstreams.address(route).orElse(null)));
    }
  }

  private void want(WiredTraffic.Wanted wanted) {
    flows.merge(
        wanted.flow(),
        wanted,
        BinaryOperator.minBy(Comparator.comparing(WiredTraffic.Wanted::state)));
  }

  private WiredTraffic result() {
    return new WiredTraffic(List.copyOf(flows.values()), List.copyOf(direct));
  }

  private static boolean runsOnHost(ModulePlanningContext context, DeploymentInputs inputs) {
    return inputs.version() != 0 && context.renderer().runsOnHost(inputs.version());
  }
}
