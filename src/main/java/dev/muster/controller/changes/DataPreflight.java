package dev.muster.controller.changes;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.DATA_GIVEN_UP;
import static dev.muster.model.ProblemCode.DATA_MISSING;
import static java.util.Objects.requireNonNull;

import dev.muster.controller.nodes.NodeCalls;
import dev.muster.model.PersistentDataItem;
import dev.muster.model.Problem;
import dev.muster.model.ProblemCode;
import dev.muster.model.ProblemException;
import dev.muster.model.ResourceOwner;
import dev.muster.model.plan.DataMount;
import dev.muster.model.plan.ModuleWorkload;
import dev.muster.model.plan.NodeCallRequest;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.report.DataItemStatus;
import dev.muster.model.report.DataReport;
import dev.muster.model.report.OrderProgress;
import dev.muster.model.result.DryRunAndOverrides;
import dev.muster.model.state.NodeState;
import dev.muster.model.state.NodeStatesSnapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Asks the nodes, before a change is stored, whether its services would still get their data.
 * Engines check again at every start, so a node that does not answer causes no refusal here.
 */
final class DataPreflight {
  private static final Logger LOG = LoggerFactory.getLogger(DataPreflight.class);

  private record Answer(ModuleWorkload draft, DataReport report) {}

  private final NodeCalls calls;
  private final DryRunAndOverrides consent;
  private final boolean up;
  private final List<Answer> answers;

  /** {@code up} is whether the change is an {@code up}. */
  DataPreflight(
      NodeCalls calls,
      NodeStatesSnapshot fleet,
      List<ModuleWorkload> all,
      boolean up,
      DryRunAndOverrides consent) {
    this.calls = calls;
    this.consent = consent;
    this.up = up;
    SortedMap<String, ModuleWorkload> drafts = new TreeMap<>();
    all.stream()
        .filter(draft -> canAnswer(fleet, draft.owner()))
        .forEach(draft -> drafts.put(draft.owner().node(), draft));
    answers =
        NodeCalls.onEach(drafts.keySet(), node -> ask(requireNonNull(drafts.get(node)))).stream()
            .flatMap(Optional::stream)
            .toList();
  }

  /** Whether the node is ready and tracks data of this installation. */
  static boolean canAnswer(NodeStatesSnapshot fleet, ResourceOwner owner) {
    NodeState node = fleet.node(owner.node());
    return node.isReady()
        && node.lastReport()
            .progressOf(owner)
            .map(OrderProgress::dataReport)
            .filter(report -> !report.copies().isEmpty())
            .isPresent();
  }

  boolean foundNothing() {
    return answers.stream()
        .allMatch(answer -> answer.report().troubles().isEmpty() && lost(answer).isEmpty());
  }

  /** Refuses the change, or tells the nodes to give up missing data. Returns the warnings. */
  List<Problem> settle(boolean changesSomething) {
    List<Problem> writers = troubles(OTHER_WRITER);
    boolean agreed = consent.leaveData() || consent.allows(DATA_MISSING);
    List<Problem> refusals = new ArrayList<>();
    if (!agreed) {
      troubles(DATA_MISSING).stream()
          .map(each ->
              consent.command() == null ? each : each.withFixes(consent.retry("--leave-data")))
          .forEach(refusals::add);
    }
    if (changesSomething) {
      refusals.addAll(writers);
    }
    ProblemException.throwIfAny(refusals);
    List<Problem> warnings = new ArrayList<>(writers);
    for (Answer answer : agreed ? answers : List.<Answer>of()) {
      ResourceOwner owner = answer.draft().owner();
      List<PersistentDataItem> lost = lost(answer);
      if (!lost.isEmpty() && !consent.dryRun()) {
        calls.ask(owner.node(), new NodeCallRequest.LeaveData(owner, lost), DataReport.class);
      }
      for (PersistentDataItem item : lost) {
        String message =
            "on %s, %s goes on without what %s held"
                .formatted(owner.node(), owner.module(), item.subject());
        warnings.add(Problem.of(DATA_GIVEN_UP, message));
      }
    }
    return warnings;
  }

  /** The services that should run but whose data is missing. */
  List<String> affectedServices() {
    return answers.stream()
        .flatMap(answer ->
            answer.draft().services().values().stream()
                .filter(service ->
                    service.isActive()
                        && lost(answer).stream().anyMatch(item -> DataMount.uses(service, item))))
        .map(ServicePlan::name)
        .distinct()
        .toList();
  }

  /** Only an {@code up} covers stopped services too, so that an empty volume can be filled. */
  private List<PersistentDataItem> lost(Answer answer) {
    return answer.report().copies().stream()
        .filter(copy -> copy.loss() != null)
        .map(DataItemStatus::item)
        .filter(item ->
            answer.draft().services().values().stream()
                .filter(service -> service.isActive() || up)
                .anyMatch(service -> DataMount.uses(service, item)))
        .toList();
  }

  private List<Problem> troubles(ProblemCode code) {
    return answers.stream()
        .flatMap(answer ->
            answer.report().troubles().stream()
                .filter(each -> each.is(code))
                .map(each ->
                    each.withMessage(
                        "on " + answer.draft().owner().node() + ", " + each.message())))
        .toList();
  }

  private Optional<Answer> ask(ModuleWorkload draft) {
    try {
      return Optional.of(
          new Answer(
              draft,
              calls.ask(
                  draft.owner().node(), new NodeCallRequest.CheckData(draft), DataReport.class)));
    } catch (ProblemException e) {
      LOG.debug("cannot check the data on {}: {}", draft.owner().node(), e.getMessage());
      return Optional.empty();
    }
  }
}
