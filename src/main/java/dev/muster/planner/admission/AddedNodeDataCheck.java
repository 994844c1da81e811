package dev.muster.planner.admission;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.SEPARATE_DATA;
import static dev.muster.model.ProblemCode.SPLIT_DATA;
import static dev.muster.model.ProblemCode.STALE_DATA;
import static java.util.Objects.requireNonNull;

import dev.muster.model.Problem;
import dev.muster.model.Words;
import dev.muster.model.plan.DataMount;
import dev.muster.model.plan.ModuleWorkload;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.report.DataItemStatus;
import dev.muster.model.result.DryRunAndOverrides;
import dev.muster.model.spec.Dependency;
import dev.muster.model.state.Assignment;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.model.state.Placement;
import dev.muster.planner.workload.InputsUpdater;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.stream.Stream;

/** Checks the nodes that a change adds: each has its own data, which may be old or missing. */
final class AddedNodeDataCheck {

  private final ModuleState state;
  private final NodeStatesSnapshot fleet;
  private final DryRunAndOverrides consent;
  private final List<ModuleWorkload> drafts;

  /** Where the module is or, if it is down, was last. */
  private final SortedSet<String> currentNodes;

  private final List<ModuleWorkload> added;
  private final boolean wasSpread;

  AddedNodeDataCheck(
      ModuleState state,
      NodeStatesSnapshot fleet,
      DryRunAndOverrides consent,
      DeploymentInputs before,
      List<ModuleWorkload> drafts) {
    this.state = state;
    this.fleet = fleet;
    this.consent = consent;
    this.drafts = drafts;
    wasSpread = before.layout() != null;
    currentNodes =
        before.placement().isNowhere()
            ? state.installation().lastNodes()
            : before.placement().nodes();
    added = drafts.stream().filter(draft -> !currentNodes.contains(draft.owner().node())).toList();
  }

  /** With {@code maySpread}, the same command could be given {@code --spread}. */
  List<Problem> refusals(boolean maySpread) {
    return Stream.concat(
            added.stream().flatMap(this::staleCopies),
            (wasSpread ? unspread() : split())
                .stream().map(each -> maySpread ? each.withFixes(consent.retry("--spread")) : each))
        .filter(refusal -> !consent.allows(refusal))
        .map(consent::offer)
        .toList();
  }

  Optional<Problem> warning() {
    if (added.isEmpty() || drafts.size() < 2) {
      return Optional.empty();
    }
    List<String> stateful =
        added.getFirst().services().values().stream()
            .filter(this::isStateful)
            .map(ServicePlan::name)
            .toList();
    return stateful.isEmpty()
        ? Optional.empty()
        : Optional.of(
            Problem.of(
                    SEPARATE_DATA,
                    "each of %s has its own data of %s, and Muster copies none between them"
                        .formatted(
                            Words.some(drafts.stream().map(draft -> draft.owner().node()).toList()),
                            Words.some(stateful)))
                .withHint("For one database that all nodes use, run `up --spread`."));
  }

  private Stream<Problem> staleCopies(ModuleWorkload draft) {
    String node = draft.owner().node();
    Assignment last = state.assignments().get(node);
    if (last == null || !last.order().removes()) {
      return Stream.empty();
    }
    return fleet.node(node).lastReport().dataOf(draft.owner()).stream()
        .filter(copy -> copy.loss() == null && !copy.readOnly())
        .filter(copy ->
            draft.services().values().stream()
                .anyMatch(service -> DataMount.uses(service, copy.item())))
        .map(copy -> {
          Problem problem =
              Problem.of(
                  STALE_DATA,
                  "%s has an old copy of %s, %s; %s has been on %s since"
                      .formatted(
                          node,
                          copy.item().subject(),
                          age(copy),
                          state.id(),
                          Words.some(currentNodes)));
          return copy.external()
              ? problem.withHint("Bring it up to date yourself, and then go on.")
              : problem
                  .withHint("Delete that copy to start empty there, or go on with it as it is.")
                  .withFixes(copy.removal(draft.owner()));
        });
  }

  private static String age(DataItemStatus copy) {
    Instant used = copy.lastUsed();
    return used == null ? "of unknown age" : "last used at " + used.truncatedTo(ChronoUnit.SECONDS);
  }

  /** Each node of a module that is no longer spread gets all of its services. */
  private Optional<Problem> unspread() {
    Placement last = InputsUpdater.projected(state).placement();
    for (ModuleWorkload draft : drafts.size() > 1 ? drafts : List.<ModuleWorkload>of()) {
      for (ServicePlan service : draft.services().values()) {
        Set<String> homes = requireNonNull(last.layout()).of(service.name()).keySet();
        if (isStateful(service) && !homes.isEmpty() && !homes.contains(draft.owner().node())) {
          return Optional.of(
              Problem.of(
                      SPLIT_DATA,
                      "without --spread, %s would get a second %s, without the data that it has on %s"
                          .formatted(draft.owner().node(), service.name(), Words.some(homes)))
                  .withHint("Go on only if each node is to have its own data."));
        }
      }
    }
    return Optional.empty();
  }

  private Optional<Problem> split() {
    if (!state.installation().established()
        || currentNodes.isEmpty()
        || drafts.size() <= currentNodes.size()) {
      return Optional.empty();
    }
    SortedMap<String, ServicePlan> services = added.getFirst().services();
    return services.values().stream()
        .flatMap(service ->
            service.spec().dependsOn().entrySet().stream()
                // A job that fills a volume for the service makes the same on every node.
                .filter(dependency -> dependency.getValue().until() != Dependency.Until.COMPLETED)
                .flatMap(dependency -> Stream.ofNullable(services.get(dependency.getKey())))
                .filter(this::isStateful)
                .map(needed ->
                    Problem.of(
                            SPLIT_DATA,
                            "%s would get a second %s on %s, without the data that it has on %s"
                                .formatted(
                                    service.name(), needed.name(),
                                    Words.some(
                                            added.stream()
                                                .map(draft -> draft.owner().node())
                                                .toList()),
                                        Words.some(currentNodes)))
                        .withHint(
                            "With `up --spread`, all nodes use the one "
                                + needed.name()
                                + ". Go on without that only if each node is to have its own data.")
                        .withKey("services." + service.name() + ".depends_on")))
        .findFirst();
  }

  private boolean isStateful(ServicePlan service) {
    return DataMount.of(service).stream().anyMatch(DataMount::writable)
        || state.running().stream()
            .flatMap(
                each -> fleet.node(each.node()).lastReport().dataOf(each.order().owner()).stream())
            .anyMatch(copy ->
                DataMount.uses(service, copy.item())
                    && !copy.readOnly()
                    && copy.item().isProcessFolder());
  }
}
