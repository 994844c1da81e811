package dev.muster.planner.wiring.demands;

import static java.util.Objects.requireNonNull;

import dev.muster.model.Bytes;
import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.access.HostPort;
import dev.muster.model.plan.ApplyWithValuesCommand;
import dev.muster.model.plan.DemandsOnProvider;
import dev.muster.model.plan.PortFrontingRules;
import dev.muster.model.spec.ServiceSpec;
import dev.muster.model.state.Condition;
import dev.muster.model.state.Deployment;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.DeploymentProgressState;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.state.LastReport;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.model.wiring.Provider;
import dev.muster.model.wiring.ProviderLink;
import dev.muster.model.wiring.Provision;
import dev.muster.model.wiring.RoutedPort;
import dev.muster.model.wiring.WiredModule;
import dev.muster.model.wiring.WithSchema;
import dev.muster.planner.wiring.links.LastDeployedProvision;
import dev.muster.planner.workload.ModulePlanningContext;
import dev.muster.planner.workload.OtherModulesLookup;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds the values that each provider gets from its consumers' {@code with}. */
public final class ConsumerValuesPlanner {
  /** One entry on one of a consumer's nodes. */
  private record Placed(String node, ValidatedConsumerValues entry, boolean http) {}

  private final OtherModulesLookup meshView;
  private final NodeStatesSnapshot fleet;
  private final RouteUpstreams upstreams;
  private final @Nullable ModuleState changed;
  private final SortedMap<ModuleId, Problem> refused = new TreeMap<>();

  /** {@code changed} is used in place of its module's stored state. */
  public ConsumerValuesPlanner(
      OtherModulesLookup meshView, NodeStatesSnapshot fleet, @Nullable ModuleState changed) {
    this.meshView = meshView;
    this.fleet = fleet;
    this.upstreams = new RouteUpstreams(meshView, fleet);
    this.changed = changed;
  }

  /** A module's inputs that run, are about to run, or are a rollback target. */
  static Stream<DeploymentInputs> versions(ModuleState state) {
    return Stream.concat(
            Stream.of(state.installation().inputs(), state.installation().passed()),
            state.active().map(each -> each.started().inputs()).stream())
        .distinct();
  }

  /** Empty if the provider's last passed version takes no values. */
  public Optional<ApplyWithValuesCommand> valuesFor(Provider provider, String provision) {
    LastDeployedProvision provided = new LastDeployedProvision(provider, provision, meshView);
    Provision passed = provided.passed().orElse(null);
    WithSchema takes = passed == null ? null : passed.takes();
    if (passed == null || takes == null) {
      return Optional.empty();
    }
    StringBuilder text = new StringBuilder();
    for (ModuleId consumer :
        meshView.topology().parties().stream().map(WiredModule::module).sorted().toList()) {
      SortedMap<String, List<Placed>> alike = new TreeMap<>();
      entries(consumer, served(stateOf(consumer)), provider, provision, takes)
          .forEach(placed ->
              alike.computeIfAbsent(lines(placed.entry()), _ -> new ArrayList<>()).add(placed));
      alike.forEach((lines, places) -> {
        text.append("consumer=")
            .append(consumer.org())
            .append('/')
            .append(consumer.name())
            .append('\n')
            .append(lines);
        text.append(takes.routes() ? upstreams(consumer, places, provided) : "").append('\n');
      });
    }
    String service = requireNonNull(passed.service());
    String id =
        meshView
            .of(provider.module())
            .context()
            .renderer()
            .hash(provider.seenFrom(""), provision, service, takes.apply(), text.toString());
    return Optional.of(
        new ApplyWithValuesCommand(
            "with-" + id.substring(0, 24),
            provision,
            service,
            takes.apply(),
            Bytes.of(text.toString())));
  }

  /** Conditions for failing apply commands, and for the consumers left out so far. */
  public List<Condition> conditions(List<DemandsOnProvider> demands, Instant now) {
    List<Condition> conditions = new ArrayList<>();
    for (DemandsOnProvider demand : demands) {
      ModuleId module = demand.owner().module();
      String node = demand.owner().node();
      Provider provider = new Provider(node, module);
      LastReport report = fleet.node(node).lastReport();
      Optional<String> failure =
          demand.briefings().stream()
              .flatMap(each ->
                  ConsumerValuesAppliedCheck.failure(each, provider, report, module.org()).stream())
              .findFirst()
              .map(
                  why -> why.message() + (why.logs().isEmpty() ? "" : ": " + why.logs().getLast()));
      List<String> fixes = List.of(module.command("logs"));
      failure.ifPresent(why ->
          conditions.add(
              new Condition(
                  "module." + module.name() + "." + node + ".not-applied",
                  module.org(),
                  module.name(),
                  node,
                  why,
                  fixes,
                  now)));
    }
    refused.forEach((module, why) ->
        conditions.add(
            new Condition(
                "module." + module.name() + ".with-refused",
                module.org(),
                module.name(),
                null,
                why.message(),
                List.of(),
                now)));
    return conditions;
  }

  /** By node, the inputs that passed everywhere, or the new ones if an old routed port is gone. */
  private SortedMap<String, DeploymentInputs> served(ModuleState state) {
    DeploymentProgressState attempt =
        state
            .active()
            .filter(each -> each.stage() == DeploymentStage.ROLLING)
            .map(Deployment::started)
            .orElse(null);
    DeploymentInputs whole =
        attempt != null && attempt.phase() != DeploymentProgressState.Phase.SENDING
            ? attempt.inputs()
            : state.installation().passed();
    SortedMap<String, DeploymentInputs> served = new TreeMap<>();
    whole.placement().nodes().forEach(node -> served.put(node, whole));
    if (attempt != null) {
      upstreams.of(meshView.of(state.id()).context(), whole).stream()
          .filter(route -> upstreams.offering(route).isEmpty())
          .map(route -> route.consumer().node())
          .filter(node ->
              attempt.touched().contains(node) && attempt.inputs().placement().includes(node))
          .forEach(node -> served.put(node, attempt.inputs()));
    }
    return served;
  }

  /** A provider that any of a module's nodes is bound to gets the entries of all. */
  private List<Placed> entries(
      ModuleId consumer,
      SortedMap<String, DeploymentInputs> served,
      Provider provider,
      String provision,
      WithSchema takes) {
    List<Placed> entries = new ArrayList<>();
    if (served.entrySet().stream()
        .flatMap(
            each -> Stream.ofNullable(each.getValue().wired().on(each.getKey()).get(provision)))
        .map(ProviderLink::provider)
        .distinct()
        .noneMatch(bound ->
            bound.module().equals(provider.module())
                && LastDeployedProvision.sitesOf(bound, provision, meshView).contains(provider))) {
      return entries;
    }
    ModulePlanningContext context = meshView.of(consumer).context();
    served.forEach((node, inputs) -> {
      SortedMap<String, ServiceSpec> services = context.renderer().spec(inputs, node).services();
      try {
        List<SortedMap<String, String>> written = context.renderer().with(inputs, node, provision);
        for (ValidatedConsumerValues entry :
            ValidatedConsumerValues.read(provision, written, takes, services.keySet())) {
          RoutedPort routed = entry.routed();
          entries.add(
              new Placed(
                  node,
                  entry,
                  routed != null
                      && routed.isHttp(requireNonNull(services.get(routed.service())).shape())));
        }
      } catch (ProblemException e) {
        Problem why = e.problems().getFirst();
        refused.putIfAbsent(
            consumer,
            why.withMessage(
                "%s gets no values from %s: %s"
                    .formatted(provider.seenFrom(consumer.org()), consumer, why.message())));
      }
    });
    return entries;
  }

  private static String lines(ValidatedConsumerValues entry) {
    return entry.values().entrySet().stream()
        .map(value -> "with." + value.getKey() + "=" + value.getValue() + "\n")
        .collect(Collectors.joining());
  }

  /** Unreachable nodes stay listed: they may still serve, and the provider checks that itself. */
  private String upstreams(ModuleId consumer, List<Placed> places, LastDeployedProvision provider) {
    List<RouteUpstreams.Route> open =
        places.stream()
            .map(placed ->
                upstreams.route(
                    meshView.of(consumer).context().owner(placed.node()),
                    requireNonNull(placed.entry().routed()),
                    provider))
            .map(upstreams::inEffect)
            .filter(route -> upstreams.address(route).isPresent())
            .toList();
    List<RouteUpstreams.Route> well =
        open.stream()
            .filter(route -> upstreams.canServe(route.consumer(), route.routed().service()))
            .toList();
    List<RouteUpstreams.Route> listed = well.isEmpty() ? open : well;
    return "upstreams="
        + listed.stream()
            .flatMap(route -> upstreams.address(route).stream())
            .map(HostPort::toString)
            .distinct()
            .collect(Collectors.joining(" "))
        + "\n"
        + (!listed.isEmpty()
                && places.stream().allMatch(Placed::http)
                && listed.stream().allMatch(upstreams::isFronted)
            ? "check=" + PortFrontingRules.CHECK_PATH + "\n"
            : "");
  }

  private ModuleState stateOf(ModuleId module) {
    return changed != null && changed.id().equals(module) ? changed : meshView.of(module).state();
  }
}
