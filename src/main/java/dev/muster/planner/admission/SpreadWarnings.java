package dev.muster.planner.admission;

import static dev.muster.model.ProblemCode.KEPT_TOGETHER;
import static dev.muster.model.ProblemCode.PLACEMENT_CHANGED;
import static dev.muster.model.ProblemCode.PLACEMENT_IGNORED;

import dev.muster.model.Problem;
import dev.muster.model.Words;
import dev.muster.model.spec.ModuleSpec;
import dev.muster.model.spec.ServiceSpec;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.Layout;
import dev.muster.planner.placement.ServiceGroup;
import dev.muster.planner.workload.ModulePlanningContext;
import java.util.ArrayList;
import java.util.List;

/** Warnings about what an {@code up} does with the file's placement keys. */
final class SpreadWarnings {
  private SpreadWarnings() {}

  static List<Problem> of(
      ModulePlanningContext context, DeploymentInputs before, DeploymentInputs after) {
    if (after.placement().isNowhere()) {
      return List.of();
    }
    ModuleSpec spec = context.renderer().spec(after);
    Layout layout = after.layout();
    if (layout == null) {
      return spec.services().values().stream()
          .filter(service -> service.placement() != null)
          .limit(1)
          .map(service ->
              Problem.of(
                      PLACEMENT_IGNORED,
                      "the mode and placement of "
                          + service.name()
                          + " have no effect, since "
                          + context.module()
                          + " is not spread")
                  .withHint("`muster up --spread` follows them.")
                  .withKey("services." + service.name() + ".deploy"))
          .toList();
    }
    List<Problem> warnings = new ArrayList<>();
    for (ServiceGroup group : ServiceGroup.of(spec)) {
      group.ties().stream()
          .filter(tie -> tie.startsWith("the network "))
          .findFirst()
          .ifPresent(network ->
              warnings.add(
                  Problem.of(
                          KEPT_TOGETHER,
                          Words.some(group.services().stream().map(ServiceSpec::name).toList())
                              + " are kept on one node, since they meet only on "
                              + network)
                      .withHint(
                          "A network spans nodes unless it is external or attachable, or has a name, a subnet or IPv6. Add a plain one beside it.")));
    }
    if (layout.newNetworks() && before.layout() == null && !before.placement().isNowhere()) {
      warnings.add(
          Problem.of(
                  PLACEMENT_CHANGED,
                  "the networks of "
                      + context.module()
                      + " cannot span nodes, so each service restarts once, on new ones")
              .withHint("Until a service has restarted, it does not reach those that have."));
    }
    return warnings;
  }
}
