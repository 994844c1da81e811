package dev.muster.planner.wiring.demands;

import static java.util.Objects.requireNonNull;

import dev.muster.model.ProblemException;
import dev.muster.model.access.Org;
import dev.muster.model.network.Flow;
import dev.muster.model.network.PlannedFlow;
import dev.muster.model.network.ServiceNames;
import dev.muster.model.network.ServiceSite;
import dev.muster.model.spec.ModuleSpec;
import dev.muster.model.spec.ServiceSpec;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.DeploymentProgressState;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.Placement;
import dev.muster.planner.network.NetworkMembers;
import dev.muster.planner.network.WiredTraffic;
import dev.muster.planner.workload.ModulePlanningContext;
import dev.muster.planner.workload.NameSetMath;
import dev.muster.planner.workload.SpreadNetworks;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Lists the connections between the nodes of one spread module. */
final class SpreadTraffic {
  /** So that a node's peers do not grow with a large module. It gets more if few nodes call. */
  private static final int MOST_SITES = 16;

  private final ModulePlanningContext context;
  private final NetworkMembers members;
  private final Map<String, ServiceSite> services = new TreeMap<>();
  private final Map<String, SortedSet<String>> sites = new HashMap<>();
  private final Map<String, SortedSet<String>> callers = new HashMap<>();
  private final Map<String, SortedSet<String>> answering = new HashMap<>();

  private SpreadTraffic(ModulePlanningContext context) {
    this.context = context;
    members = context.meshView().network();
  }

  /** Once a deployment is proven or goes back, the nodes that it leaves get no new connections. */
  static List<WiredTraffic.Wanted> of(ModulePlanningContext context, ModuleState state) {
    List<DeploymentInputs> versions = ConsumerValuesPlanner.versions(state).toList();
    List<DeploymentInputs> serving =
        state
            .active()
            .map(active -> {
              DeploymentProgressState attempt = active.started();
              return active.stage() == DeploymentStage.ROLLING_BACK
                  ? List.of(attempt.fallback())
                  : active.stage() == DeploymentStage.ROLLING
                          && attempt.phase() != DeploymentProgressState.Phase.SENDING
                      ? List.of(attempt.inputs())
                      : versions;
            })
            .orElse(versions);
    return of(
        context, Stream.concat(serving.stream(), versions.stream()).distinct().toList(), serving);
  }

  static List<WiredTraffic.Wanted> of(
      ModulePlanningContext context,
      List<DeploymentInputs> versions,
      List<DeploymentInputs> serving) {
    if (versions.stream().allMatch(inputs -> inputs.layout() == null)) {
      return List.of();
    }
    SpreadTraffic traffic = new SpreadTraffic(context);
    // What is being taken down goes on calling until it has stopped.
    boolean ending = serving.stream().allMatch(inputs -> inputs.placement().isNowhere());
    versions.stream()
        .filter(inputs -> !inputs.placement().isNowhere())
        .forEach(inputs -> traffic.add(inputs, ending || serving.contains(inputs)));
    return traffic.services.keySet().stream().flatMap(traffic::flowsTo).toList();
  }

  /** For a consumer's flows to one of a spread provider's nodes. */
  static ServiceSite site(String service) {
    return new ServiceSite(
        ServiceNames.none(service),
        List.of(),
        Collections.emptySortedMap(),
        ServiceSite.Replicas.NONE);
  }

  private void add(DeploymentInputs inputs, boolean serves) {
    ModuleSpec spec;
    try {
      spec = context.renderer().spec(inputs);
    } catch (ProblemException e) {
      // A version that cannot be rendered must not break the wiring of others.
      return;
    }
    Placement placement = inputs.placement();
    Org org = context.meshView().org(context.module().org());
    for (ServiceSpec service : spec.services().values()) {
      String name = service.name();
      ServiceSite site =
          site(name)
              .withNames(context.renderer().names(inputs, service))
              .withPublished(
                  SpreadNetworks.forwardedPorts(service).stream()
                      .map(port -> port.published() + "/" + port.protocol())
                      .toList());
      services.merge(
          name,
          site,
          (one, other) ->
              one.withNames(one.names().plus(other.names()))
                  .withPublished(
                      serves
                          ? Stream.concat(one.published().stream(), other.published().stream())
                              .distinct()
                              .toList()
                          : one.published()));
      if (serves) {
        nodesIn(sites, name).addAll(placement.sitesOf(name));
        Optional.ofNullable(inputs.layout())
            .ifPresent(layout ->
                nodesIn(answering, name)
                    .addAll(
                        layout.answeringFor(name).stream()
                            .filter(node -> org.mayUse(context.fleet().node(node).node()))
                            .toList()));
      }
      spec.services().values().stream()
          .filter(other -> SpreadNetworks.connect(service, other, spec))
          .forEach(other -> nodesIn(callers, name).addAll(placement.nodesOf(other.name())));
    }
  }

  private Stream<WiredTraffic.Wanted> flowsTo(String service) {
    List<String> to = nodesIn(sites, service).stream().filter(members::isMember).toList();
    List<String> from =
        NameSetMath.plus(nodesIn(callers, service), nodesIn(answering, service)).stream()
            .filter(members::isMember)
            .toList();
    int each =
        Math.min(
            to.size(), Math.max(MOST_SITES, Math.ceilDiv(to.size(), Math.max(1, from.size()))));
    ServiceSite site = requireNonNull(services.get(service));
    return IntStream.range(0, from.size())
        .boxed()
        .flatMap(index -> {
          String caller = from.get(index);
          boolean forwards = nodesIn(answering, service).contains(caller);
          return Stream.concat(
                  Stream.of(caller).filter(nodesIn(sites, service)::contains),
                  IntStream.range(0, each)
                      .mapToObj(step -> to.get((int) (((long) index * each + step) % to.size()))))
              .distinct()
              .map(callee ->
                  new WiredTraffic.Wanted(
                      Flow.within(context.module(), caller, callee, service),
                      forwards,
                      PlannedFlow.State.IN_USE,
                      forwards ? site : site.withPublished(List.of())));
        });
  }

  private static SortedSet<String> nodesIn(Map<String, SortedSet<String>> all, String service) {
    return all.computeIfAbsent(service, _ -> new TreeSet<>());
  }
}
