package dev.muster.planner.data;

import static dev.muster.model.ProblemCode.DATA_LEFT_BEHIND;
import static dev.muster.model.ProblemCode.NO_SUCH_SNAPSHOT;
import static dev.muster.model.ProblemCode.SNAPSHOT_DIFFERS;

import dev.muster.model.PersistentDataItem;
import dev.muster.model.Problem;
import dev.muster.model.Words;
import dev.muster.model.data.DataItem;
import dev.muster.model.data.Snapshot;
import dev.muster.model.data.TransferPart;
import dev.muster.model.plan.ModuleWorkload;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.state.RequestedChange;
import dev.muster.model.view.PlanStep;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the plan of a move or a restore says about the data. */
public final class TransferText {
  private TransferText() {}

  /** Refuses a restore that would restore nothing. */
  public static List<PlanStep> steps(
      RequestedChange.Transfer transfer, List<ModuleWorkload> drafts) {
    transfer.parts().forEach(part -> requireSomething(part, drafts));
    return transfer.parts().stream()
        .flatMap(part ->
            items(part, drafts).stream()
                .filter(item ->
                    part.snapshot() == null
                        || part.snapshot().snapshot().items().contains(item.name()))
                .map(item ->
                    new PlanStep(
                        item.key(),
                        part.isMove() ? PlanStep.Action.MOVE : PlanStep.Action.RESTORE,
                        0,
                        List.of(source(part)),
                        List.of(part.to()))))
        .toList();
  }

  /** {@code home} is the node that has the module's folder. */
  public static List<Problem> warnings(
      RequestedChange.Transfer transfer, List<ModuleWorkload> drafts, @Nullable String home) {
    List<Problem> warnings = new ArrayList<>();
    for (TransferPart part : transfer.parts()) {
      if (home != null && home.equals(part.from()) && !home.equals(part.to())) {
        items(part, drafts).stream()
            .filter(item -> item.key().startsWith("."))
            .map(item ->
                Problem.of(
                        DATA_LEFT_BEHIND,
                        item.key()
                            + " can be written to, so it goes to "
                            + part.to()
                            + " as data: later edits on "
                            + home
                            + " will not reach it")
                    .withHint("If it is configuration, mount it with :ro, and run `muster up`."))
            .forEach(warnings::add);
      }
      TransferPart.Origin origin = part.snapshot();
      if (origin == null) {
        continue;
      }
      Snapshot snapshot = origin.snapshot();
      for (DataItem item : items(part, drafts)) {
        if (!snapshot.items().contains(item.name())
            && !item.source().equals(item.key())
            && item.kind() != PersistentDataItem.Kind.FOLDER) {
          warnings.add(
              Problem.of(
                  SNAPSHOT_DIFFERS,
                  "the snapshot %s lacks %s, which %s"
                      .formatted(
                          snapshot.id(),
                          item.subject(),
                          part.to().equals(part.from()) ? "stays as it is" : "starts empty")));
        }
      }
      draftOf(part, drafts)
          .services()
          .forEach((name, plan) -> {
            Snapshot.Service was = snapshot.services().get(name);
            if (was != null
                && plan.image() != null
                && was.method() != Snapshot.Method.DUMP
                && !was.image().equals(Snapshot.Service.imageOf(plan))) {
              warnings.add(
                  Problem.of(
                      SNAPSHOT_DIFFERS,
                      "%s had another image when the snapshot %s was taken: %s"
                          .formatted(name, snapshot.id(), was.image())));
            }
          });
      if (snapshot.check() == Snapshot.Check.FAILED) {
        warnings.add(
            Problem.of(
                SNAPSHOT_DIFFERS,
                "the snapshot " + snapshot.id() + " has failed its verification"));
      }
    }
    return warnings;
  }

  /** An image that is still to come may declare volumes. */
  private static void requireSomething(TransferPart part, List<ModuleWorkload> drafts) {
    TransferPart.Origin origin = part.snapshot();
    ModuleWorkload draft = draftOf(part, drafts);
    if (origin != null
        && draft.services().values().stream().noneMatch(ServicePlan::awaitsImage)
        && items(part, drafts).stream()
            .noneMatch(item -> origin.snapshot().items().contains(item.name()))) {
      throw Problem.of(
              NO_SUCH_SNAPSHOT,
              "the snapshot %s has %s, and %s mounts none of that"
                  .formatted(
                      origin.snapshot().id(),
                      Words.some(origin.snapshot().items()),
                      draft.owner().module()))
          .withHint("Give the volume its old name again, and run `muster up`.")
          .exception();
    }
  }

  private static String source(TransferPart part) {
    TransferPart.Origin origin = part.snapshot();
    if (origin == null) {
      return part.isMove()
          ? "from " + part.from() + ", where the old copy stays"
          : "what the last restore replaced";
    }
    Snapshot snapshot = origin.snapshot();
    return "snapshot %s of %s, from %s"
        .formatted(snapshot.id(), snapshot.time().truncatedTo(ChronoUnit.SECONDS), snapshot.node());
  }

  private static List<DataItem> items(TransferPart part, List<ModuleWorkload> drafts) {
    return DataItem.copied(draftOf(part, drafts).services().values()).stream()
        .filter(item -> item.isUsedByAny(part.services()))
        .toList();
  }

  private static ModuleWorkload draftOf(TransferPart part, List<ModuleWorkload> drafts) {
    return drafts.stream()
        .filter(draft -> draft.owner().node().equals(part.to()))
        .findFirst()
        .orElseThrow();
  }
}
