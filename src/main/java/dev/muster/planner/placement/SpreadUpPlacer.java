package dev.muster.planner.placement;

import static dev.muster.model.ProblemCode.BAD_REQUEST;

import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.spec.ModuleSpec;
import dev.muster.model.spec.ServiceSpec;
import dev.muster.model.state.Assignment;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.Layout;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.NodeOccupancy;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.model.view.UpRequest;
import dev.muster.planner.workload.InputsUpdater;
import dev.muster.planner.workload.ModulePlanningContext;
import java.util.Collections;
import java.util.Optional;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;

/** Places the module for an {@code up} that spreads it, or finds it spread. */
public record SpreadUpPlacer(
    ModuleState state,
    ModulePlanningContext context,
    UpRequest request,
    Supplier<NodeOccupancy> occupancy) {
  /** A first {@code up} on a fleet spreads by itself if the file says where services go. */
  public boolean applies(DeploymentInputs inputs) {
    if (request.spread()
        || request.any() != null
        || !request.on().isEmpty()
        || request.adopt() != null) {
      return request.spread();
    }
    return inputs.layout() != null
        || (inputs.any() == null
            && inputs.placement().isNowhere()
            && state.installation().lastNodes().isEmpty()
            && context.meshView().org(state.id().org()).share(context.fleet()).nodes().size() > 1
            && context.renderer().spec(inputs).services().values().stream()
                .anyMatch(each -> each.placement() != null));
  }

  /** Takes inputs with the current placement, and returns them with their layout. */
  public DeploymentInputs place(DeploymentInputs inputs) {
    if (request.any() != null || request.adopt() != null) {
      throw Problem.of(BAD_REQUEST, "--spread cannot go with --any or --adopt")
          .withHint(
              "To take over a Compose project, adopt it on its node first, and spread it afterwards.")
          .exception();
    }
    NodeChooser.requireFilesForOtherNodes(context, inputs);
    NodeStatesSnapshot allowed = context.meshView().org(state.id().org()).share(context.fleet());
    request.on().stream().filter(each -> !each.contains("=")).forEach(allowed::known);
    Layout last = inputs.layout() == null ? asItRuns(inputs) : inputs.layout();
    Layout asked =
        request.spread()
            ? last.withAmong(request.on().stream().distinct().sorted().toList())
            : last;

    try {
      return SpreadScheduler.place(
              state,
              context,
              inputs.withAny(null).withLayout(asked),
              occupancy.get(),
              new SpreadScheduler.Request(
                  request.consent(),
                  inputs.layout() == null,
                  Collections.emptySet(),
                  _ -> Optional.empty()))
          .orRefuse();
    } catch (ProblemException e) {
      throw ProblemException.of(context.renderer().located(inputs, e.problems()));
    }
  }

  /** The layout of a module that has a whole copy on each of its nodes. */
  private Layout asItRuns(DeploymentInputs inputs) {
    DeploymentInputs before = InputsUpdater.projected(state);
    boolean runs = !before.placement().isNowhere();
    SortedSet<String> nodes = runs ? before.placement().nodes() : state.installation().lastNodes();
    SortedMap<String, SortedMap<String, Integer>> replicas = new TreeMap<>();
    SortedMap<String, SortedSet<String>> answering = new TreeMap<>();
    ModuleSpec spec = context.renderer().spec(inputs);
    for (ServiceSpec service : spec.services().values()) {
      SortedMap<String, Integer> counts = new TreeMap<>();
      for (String node : nodes) {
        Assignment assignment = state.assignments().get(node);
        ServicePlan plan =
            assignment == null ? null : assignment.order().services().get(service.name());
        if (plan != null || !runs) {
          counts.put(node, plan == null ? 1 : plan.slots().size());
        }
      }
      replicas.put(service.name(), counts);
      answering.put(
          service.name(), new TreeSet<>(runs ? counts.keySet() : Collections.<String>emptySet()));
    }
    boolean newNetworks =
        (before.adoption() != null && !before.adoption().networks().isEmpty())
            || nodes.stream()
                .flatMap(node -> context.meshView().network().reportOf(node).stream())
                .anyMatch(report ->
                    spec.networks().entrySet().stream()
                        .anyMatch(each ->
                            each.getValue().spread().mayHaveServedNames()
                                && report
                                    .plainNetworks()
                                    .contains(context.names().network(each.getKey()))));
    return Layout.EMPTY
        .with()
        .replicas(replicas)
        .answering(answering)
        .inherited(new TreeSet<>(runs ? spec.services().keySet() : Collections.<String>emptySet()))
        .newNetworks(newNetworks)
        .build();
  }
}
