package dev.muster.planner.data;

import static dev.muster.model.ProblemCode.SNAPSHOT_DIFFERS;

import dev.muster.model.PersistentDataItem;
import dev.muster.model.Problem;
import dev.muster.model.data.DataItem;
import dev.muster.model.data.Snapshot;
import dev.muster.model.data.TransferPart;
import dev.muster.model.plan.ModuleWorkload;
import dev.muster.model.state.RequestedChange;
import dev.muster.model.view.PlanStep;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;

/** What the plan of a move or a restore says about the data. */
public final class TransferText {
  private TransferText() {}

  public static List<PlanStep> steps(
      RequestedChange.Transfer transfer, List<ModuleWorkload> drafts) {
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

  public static List<Problem> warnings(
      RequestedChange.Transfer transfer, List<ModuleWorkload> drafts) {
    List<Problem> warnings = new ArrayList<>();
    for (TransferPart part : transfer.parts()) {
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
