package dev.muster.planner.adoption;

import static dev.muster.model.ProblemCode.*;

import dev.muster.model.Problem;
import dev.muster.model.ResourceOwner;
import dev.muster.model.Words;
import dev.muster.model.adoption.Adoption;
import dev.muster.model.adoption.ComposeProject;
import dev.muster.model.plan.ModuleWorkload;
import dev.muster.model.result.DryRunAndOverrides;
import dev.muster.model.spec.RuntimeKind;
import dev.muster.model.state.Assignment;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.RequestedChange;
import dev.muster.model.view.PlanStep;
import dev.muster.planner.admission.PlannedChange;
import dev.muster.planner.workload.AssignmentReportLookup;
import dev.muster.planner.workload.ModulePlanningContext;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.stream.Stream;

/** Checks a change against the Compose projects that its nodes have, {@code found} by node. */
public record ComposeProjectCheck(
    ModuleState state,
    ModulePlanningContext context,
    PlannedChange proposal,
    SortedMap<String, List<ComposeProject>> found) {

  /** Whether to ask a node for its projects. An org without host access may not see them. */
  public static boolean concerns(
      ModuleState state, ModulePlanningContext context, ModuleWorkload draft) {
    Assignment held = state.assignments().get(draft.owner().node());
    return (held == null || held.order().removes())
        && draft.services().values().stream()
            .anyMatch(plan -> plan.shape().runtime() == RuntimeKind.DOCKER)
        && context.meshView().org(state.id().org()).allowHost();
  }

  public List<Problem> refusals(DryRunAndOverrides consent) {
    Stream<Problem> duplicates =
        consent.forces(COMPOSE_PROJECT_FOUND)
            ? Stream.empty()
            : proposal.drafts().stream().flatMap(draft -> duplicates(draft.owner(), consent));
    Stream<Problem> left =
        consent.leavesDataBehind()
            ? Stream.empty()
            : adoptionText().stream()
                .flatMap(AdoptionText::dataLeft)
                .map(message ->
                    Problem.of(DATA_LEFT_BEHIND, message)
                        .withHint(
                            "Run this with the folder, files and profiles that the project was started with. Or go on without that data, which is left as it is:")
                        .withFixes(consent.retry("--leave-data")));
    return Stream.concat(duplicates, left).toList();
  }

  public List<PlanStep> steps() {
    return adoptionText().map(each -> each.steps(proposal.steps())).orElse(proposal.steps());
  }

  public List<Problem> warnings() {
    return adoptionText().map(AdoptionText::warnings).orElse(List.of());
  }

  private Stream<Problem> duplicates(ResourceOwner owner, DryRunAndOverrides consent) {
    String node = owner.node();
    Adoption adoption = proposal.inputs().adoption();
    boolean hasOwnData =
        state.installation().established()
            && !AssignmentReportLookup.data(context.fleet(), owner).isEmpty();
    if (hasOwnData || (adoption != null && adoption.node().equals(node))) {
      return Stream.empty();
    }
    String directory = context.template(proposal.inputs()).directory();
    String allow = DryRunAndOverrides.allowing(COMPOSE_PROJECT_FOUND);
    boolean adoptable =
        proposal.change() instanceof RequestedChange.Up && proposal.drafts().size() == 1;
    return found.getOrDefault(node, List.of()).stream()
        .filter(project ->
            project.name().equals(state.id().name()) || directory.equals(project.directory()))
        .map(project ->
            Problem.of(
                    COMPOSE_PROJECT_FOUND,
                    "%s has the Compose project %s, with %s and %s; %s would start beside it, without its data"
                        .formatted(
                            node,
                            project.name(),
                            Words.count(project.containers().size(), "container"),
                            Words.count(project.volumes().size(), "volume"),
                            state.id()))
                .withHint(
                    "`up --adopt "
                        + project.name()
                        + "` on that node takes it over, with its volumes in place. "
                        + allow
                        + " starts an empty copy anyway.")
                .withFixes(
                    adoptable
                        ? consent.retry("--adopt " + project.name(), allow)
                        : consent.retry(allow)));
  }

  private Optional<AdoptionText> adoptionText() {
    Adoption adoption = proposal.inputs().adoption();
    if (adoption == null || !adoption.pending()) {
      return Optional.empty();
    }
    ModuleWorkload draft =
        proposal.drafts().stream()
            .filter(each -> each.owner().node().equals(adoption.node()))
            .findFirst()
            .orElseThrow();
    return found.getOrDefault(adoption.node(), List.of()).stream()
        .filter(project -> project.name().equals(adoption.project()))
        .findFirst()
        .map(project -> new AdoptionText(project, adoption, draft));
  }
}
