package dev.muster.planner.placement;

import static dev.muster.model.ProblemCode.SPLIT_DATA;
import static java.util.Objects.requireNonNull;

import dev.muster.model.Problem;
import dev.muster.model.result.DryRunAndOverrides;
import dev.muster.model.spec.ModuleSpec;
import dev.muster.model.spec.ServiceSpec;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.ModuleState;
import dev.muster.planner.workload.InputsUpdater;
import dev.muster.planner.workload.ModulePlanningContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * Refuses to give several nodes each a copy of what the file has as one volume. What the last
 * version had divided already is not refused again.
 *
 * @param consent null unless the change is an {@code up}
 */
record SplitDataCheck(
    ModuleState state,
    ModulePlanningContext context,
    DeploymentInputs inputs,
    SpreadNodeFilter filter,
    @Nullable DryRunAndOverrides consent) {
  /** Whether all of the group's replicas go to one node. {@code homes} names its data, by node. */
  boolean isOnOneNode(ServiceGroup group, Set<String> before, SortedMap<String, String> homes) {
    ModuleSpec spec = context.renderer().spec(inputs);
    if (group.isGlobal()) {
      if (consent != null && !consent.allows(SPLIT_DATA) && choices(group).size() > 1) {
        checkGlobal(group.first(), spec, homes);
      }
      return false;
    }
    ServiceSpec several =
        group.services().stream()
            .filter(each ->
                inputs.controls().replicasOf(each) > 1
                    && !ServiceGroup.singleCopies(each, spec).isEmpty())
            .findFirst()
            .orElse(null);
    if (several == null) {
      return group.isTied() || !ServiceGroup.singleCopies(group.first(), spec).isEmpty();
    }
    List<String> copies = ServiceGroup.singleCopies(several, spec);
    Optional<ModuleSpec> last = lastSpread();
    if (last.isPresent() && requireNonNull(inputs.layout()).total(several.name()) > 1) {
      if (before.size() <= 1) {
        return true;
      }
      ServiceSpec old = last.get().services().get(several.name());
      if (old != null
          && !group.isTied()
          && ServiceGroup.singleCopies(old, last.get()).containsAll(copies)) {
        return false;
      }
    }
    List<String> choices = choices(group);
    if (choices.size() < 2) {
      return true;
    }
    if (!group.isTied() && consent != null && consent.allows(SPLIT_DATA)) {
      return false;
    }
    Problem refusal =
        Problem.of(
                SPLIT_DATA,
                "%s has %d replicas, and on each node they would get a copy of their own of %s"
                    .formatted(
                        several.name(), inputs.controls().replicasOf(several), copies.getFirst()))
            .withHint(
                "To share one copy, keep them on one node with the constraint `node.hostname == %s`, or use a volume on NFS."
                    .formatted(homes.isEmpty() ? choices.getFirst() : homes.firstKey()))
            .withKey("services." + several.name() + ".volumes");
    throw (consent == null || group.isTied() ? refusal : consent.offer(refusal)).exception();
  }

  private void checkGlobal(ServiceSpec service, ModuleSpec spec, SortedMap<String, String> homes) {
    Optional<ModuleSpec> last =
        lastSpread()
            .filter(old ->
                Optional.ofNullable(old.services().get(service.name()))
                    .filter(was -> was.rules().isGlobal())
                    .isPresent());
    List<String> shared = new ArrayList<>(sharedWithOneNode(service.name(), spec));
    last.ifPresent(old -> shared.removeAll(sharedWithOneNode(service.name(), old)));
    String why =
        !shared.isEmpty()
            ? "it shares " + shared.getFirst()
            : last.isEmpty() && homes.size() == 1
                ? "its data is on " + homes.firstKey() + " (" + homes.get(homes.firstKey()) + ")"
                : null;
    if (why != null) {
      throw requireNonNull(consent)
          .offer(
              Problem.of(
                      SPLIT_DATA,
                      service.name()
                          + " is global, and "
                          + why
                          + ", so on the other nodes it would start empty")
                  .withHint("Go on only if each node is to have its own data.")
                  .withKey("services." + service.name() + ".deploy.mode"))
          .exception();
    }
  }

  private static List<String> sharedWithOneNode(String global, ModuleSpec spec) {
    List<String> own = ServiceGroup.singleCopies(requireNonNull(spec.services().get(global)), spec);
    return spec.services().values().stream()
        .filter(other -> !other.rules().isGlobal())
        .flatMap(other ->
            ServiceGroup.singleCopies(other, spec).stream()
                .filter(own::contains)
                .map(copy -> copy + " with " + other.name() + ", which is not"))
        .toList();
  }

  /** The first two nodes that the rules allow. */
  private List<String> choices(ServiceGroup group) {
    return filter.nodes().allowed().nodes().keySet().stream()
        .filter(node -> filter.ofRules(group, node).isEmpty())
        .limit(2)
        .toList();
  }

  private Optional<ModuleSpec> lastSpread() {
    DeploymentInputs last = InputsUpdater.projected(state);
    return last.layout() == null || context.version(last.version()).isLost()
        ? Optional.empty()
        : Optional.of(context.renderer().spec(last));
  }
}
