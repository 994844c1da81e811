package dev.muster.planner.secrets;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.HOOK_FAILED;
import static dev.muster.model.ProblemCode.HOOK_NOT_UNDONE;

import dev.muster.model.Bytes;
import dev.muster.model.NameValidator;
import dev.muster.model.Problem;
import dev.muster.model.plan.CredentialWrittenByHook;
import dev.muster.model.plan.ModuleCommandTask;
import dev.muster.model.plan.SecretValue;
import dev.muster.model.report.TaskResult;
import dev.muster.model.secrets.HookJournalEntry;
import dev.muster.model.secrets.HookJournalEntry.Run;
import dev.muster.model.secrets.Rotation;
import dev.muster.model.secrets.Rotation.Phase;
import dev.muster.model.secrets.Secret;
import dev.muster.model.secrets.SecretId;
import dev.muster.model.secrets.SecretVersionRef;
import dev.muster.model.state.NodeState;
import dev.muster.model.state.NodeStatesSnapshot;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A rotation as a state machine over its journal. Hooks run one at a time; after a failure, those
 * that were started are run again, last first, with the two values swapped.
 */
public final class RotationStateMachine {
  public static final Duration HOOK_TIMEOUT = Duration.ofMinutes(2);

  private static final int MOST_CUT_OFFS = 3;

  /** The run of a hook that the journal says is under way. */
  public record Call(
      String id, HookJournalEntry step, SecretVersionRef next, SecretVersionRef previous) {
    public ModuleCommandTask task(SecretId secret, Function<SecretVersionRef, Bytes> values) {
      Bytes value = values.apply(next);
      SortedMap<String, Bytes> files = new TreeMap<>();
      files.put(ModuleCommandTask.PREVIOUS_FILE, values.apply(previous));
      return new ModuleCommandTask(
          id,
          step.site().owner(),
          step.site().service(),
          step.command(),
          new TreeMap<>(),
          value,
          files,
          HOOK_TIMEOUT,
          new CredentialWrittenByHook.Value(
              secret, new SecretValue(next.number(), next.id(), value)));
    }
  }

  private RotationStateMachine() {}

  /** Advances as far as the nodes' reports allow. */
  public static Rotation advance(Rotation rotation, NodeStatesSnapshot fleet) {
    Rotation before;
    do {
      before = rotation;
      if (rotation.phase() == Phase.APPLYING || rotation.phase() == Phase.UNDOING) {
        rotation = step(rotation, fleet);
      }
    } while (!rotation.equals(before));
    return rotation;
  }

  public static Optional<Call> call(Rotation rotation) {
    boolean undoing = rotation.phase() == Phase.UNDOING;
    return nextIndex(rotation)
        .filter(index -> rotation.steps().get(index).run(undoing) == Run.SENT)
        .map(index -> {
          HookJournalEntry step = rotation.steps().get(index);
          String id =
              String.join(
                  "-",
                  rotation.id(),
                  index.toString(),
                  undoing ? "back" : "forth",
                  Integer.toString(step.cutOffs()));
          return undoing
              ? new Call(id, step, step.held(), rotation.to())
              : new Call(id, step, rotation.to(), step.held());
        });
  }

  /** The secret once a rotation has ended. */
  public static Secret after(Rotation ended, Secret secret, Instant now) {
    List<Secret.Holder> holders =
        new ArrayList<>(ended.phase() == Phase.TAKEN ? List.of() : secret.holders());
    for (HookJournalEntry step : ended.steps()) {
      Optional<Secret.Holder> known = secret.holderAt(step.site());
      if (ended.phase() == Phase.TAKEN || ended.restores()) {
        if (step.forth() != Run.UNSENT) {
          holders.removeIf(holder -> holder.site().equals(step.site()));
        }
        if (step.forth() != Run.UNSENT && step.forth() != Run.SUCCEEDED) {
          boolean certain =
              known.map(Secret.Holder::certain).orElse(true) && !step.forth().mayHaveBegun();
          holders.add(
              new Secret.Holder(step.site(), step.held(), certain, step.forth().wasPrevented()));
        }
      } else if (step.isStuck()) {
        holders.removeIf(holder -> holder.site().equals(step.site()));
        boolean certain =
            step.forth() == Run.SUCCEEDED
                && step.cutOffs() == 0
                && (step.back() == Run.FAILED || step.back() == Run.NOT_RUN);
        holders.add(
            new Secret.Holder(step.site(), ended.to(), certain, step.back().wasPrevented()));
      }
    }
    return (ended.phase() == Phase.TAKEN ? secret.taking(ended.to(), now) : secret)
        .withHolders(List.copyOf(holders));
  }

  private static Optional<Integer> nextIndex(Rotation rotation) {
    List<HookJournalEntry> steps = rotation.steps();
    Stream<Integer> places = IntStream.range(0, steps.size()).boxed();
    return switch (rotation.phase()) {
      case APPLYING -> places.filter(index -> steps.get(index).forth().isOpen()).findFirst();
      case UNDOING ->
          places
              .filter(index ->
                  steps.get(index).forth().mayHaveBegun() && steps.get(index).back().isOpen())
              .max(Comparator.naturalOrder());
      case WAITING, TAKEN, REJECTED, UNCHANGED -> Optional.empty();
    };
  }

  private static Rotation step(Rotation rotation, NodeStatesSnapshot fleet) {
    Optional<Integer> nextIndex = nextIndex(rotation);
    if (nextIndex.isEmpty()) {
      return rotation.withPhase(rotation.problems().isEmpty() ? Phase.TAKEN : Phase.REJECTED);
    }
    int index = nextIndex.get();
    boolean undoing = rotation.phase() == Phase.UNDOING;
    HookJournalEntry step = rotation.steps().get(index);
    NodeState node = fleet.node(step.site().node());
    Optional<TaskResult> result =
        call(rotation).flatMap(call -> node.lastReport().resultOf(call.id()));
    if (result.isPresent()) {
      return take(rotation, index, result.get());
    }
    if (node.isAway()) {
      Run run = step.run(undoing) == Run.SENT ? Run.LOST : Run.NOT_RUN;
      return failed(
          rotation,
          index,
          step.with(undoing, run),
          "has no result, since the node is unreachable",
          List.of());
    }
    Integer slot = call(rotation).flatMap(call -> node.lastReport().slotOf(call.id())).orElse(null);
    return rotation.withStep(index, step.ranIn(slot).with(undoing, Run.SENT));
  }

  private static Rotation take(Rotation rotation, int index, TaskResult result) {
    boolean undoing = rotation.phase() == Phase.UNDOING;
    HookJournalEntry step = rotation.steps().get(index).ranIn(result.slot());
    if (result.state() == TaskResult.State.UNKNOWN
        && step.cutOffs() < MOST_CUT_OFFS * (undoing ? 2 : 1)) {
      return rotation.withStep(index, step.cutOff());
    }
    // A node whose files were put back has forgotten a run that it once reported.
    boolean begun = step.cutOffs() > 0 || (!undoing && step.slot() != 0);
    Run run =
        switch (result.state()) {
          case SUCCEEDED -> Run.SUCCEEDED;
          case FAILED -> Run.FAILED;
          case NO_REPLICA -> begun ? Run.LOST : Run.NOT_RUN;
          case PENDING, TIMED_OUT, UNKNOWN -> Run.UNKNOWN;
        };
    HookJournalEntry ended = step.with(undoing, run);
    if (run == Run.NOT_RUN && !undoing) {
      Rotation noted =
          RotationPlanner.withoutReplica(
              rotation.withStep(index, ended), step.site(), "no replica runs");
      return noted.problems().isEmpty() || noted.restores()
          ? noted
          : noted.withPhase(Phase.UNDOING);
    }
    return run == Run.SUCCEEDED
        ? rotation.withStep(index, ended)
        : failed(rotation, index, ended, result.ending(step.site().service()), result.lines());
  }

  private static Rotation failed(
      Rotation rotation, int index, HookJournalEntry step, String ending, List<String> lines) {
    Rotation noted = rotation.withStep(index, step);
    String where =
        "on %s, the rotate hook of %s"
            .formatted(step.site().node(), step.site().owner().module().name());
    if (rotation.phase() == Phase.UNDOING) {
      // A hook that refused the new value has nothing to undo, and often refuses the old one too.
      return step.isStuck()
          ? noted.plusProblems(
              List.of(
                  Problem.of(HOOK_NOT_UNDONE, where + " could not be undone: it " + ending)
                      .withHint("Both values are kept, and a condition says who holds which.")
                      .withFixes(
                          "muster conditions"
                              + NameValidator.orgFlag(step.site().owner().module().org()))
                      .withLogs(lines)))
          : noted;
    }
    Problem problem = Problem.of(HOOK_FAILED, where + " " + ending).withLogs(lines);
    if (rotation.restores()) {
      return noted.plusProblems(List.of(problem));
    }
    String hint =
        "Version %d of secret %s was not taken up: version %d stays current."
            .formatted(rotation.to().number(), rotation.secret(), rotation.from().number());
    return noted.plusProblems(List.of(problem.withHint(hint))).withPhase(Phase.UNDOING);
  }
}
