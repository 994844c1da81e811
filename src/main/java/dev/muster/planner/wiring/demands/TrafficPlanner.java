package dev.muster.planner.wiring.demands;

import static java.util.Objects.requireNonNull;

import dev.muster.model.ModuleId;
import dev.muster.model.access.HostPort;
import dev.muster.model.network.Flow;
import dev.muster.model.network.PlannedFlow;
import dev.muster.model.plan.PortReachability;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.model.wiring.Provider;
import dev.muster.model.wiring.ProviderLink;
import dev.muster.model.wiring.ResolvedWiring;
import dev.muster.planner.network.WiredTraffic;
import dev.muster.planner.wiring.links.LastDeployedProvision;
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
    SpreadTraffic.of(context, List.of(inputs), List.of(inputs)).forEach(planner::want);
    return planner.result();
  }

  private void add(OtherModulesLookup.Neighbour module) {
    ModuleState state = module.state();
    SpreadTraffic.of(module.context(), state).forEach(this::want);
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
        .forEach((from, links) ->
            links.forEach((provision, link) -> {
              ProviderLink.Dial dial = link.dial();
              if (dial != null && dial.reach() == PortReachability.PRIVATE) {
                List<Provider> sites = dialled(link, provision, meshView);
                sites.forEach(site ->
                    want(
                        new WiredTraffic.Wanted(
                            dial.flow(caller, from, site),
                            onHost,
                            state,
                            sites.size() > 1 ? SpreadTraffic.site(dial.service()) : null)));
              } else if (dial != null) {
                direct.add(
                    new WiredTraffic.Direct(
                        dial.flow(caller, from, link.provider()),
                        dial.host() == null ? null : new HostPort(dial.host(), dial.port())));
              }
            }));
  }

  /**
   * The nodes that a link's address leads to. On the private network, all of a spread provider's.
   */
  static List<Provider> dialled(ProviderLink link, String provision, OtherModulesLookup meshView) {
    return requireNonNull(link.dial()).reach() == PortReachability.PRIVATE
        ? LastDeployedProvision.sitesOf(link.provider(), provision, meshView)
        : List.of(link.provider());
  }

  private void add(RouteUpstreams.Route route) {
    if (route.reach() == PortReachability.PRIVATE) {
      OtherModulesLookup.Neighbour proxy = meshView.of(route.proxy().module());
      want(
          new WiredTraffic.Wanted(
              route.flow(),
              ConsumerValuesPlanner.versions(proxy.state())
                  .anyMatch(inputs -> runsOnHost(proxy.context(), inputs)),
              PlannedFlow.State.IN_USE,
              null));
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
