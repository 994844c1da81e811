package dev.muster.engine.jobs;

import dev.muster.model.jobs.JobRun;
import dev.muster.model.jobs.NodeJobReport;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** The records of one job that the controller has yet to store, oldest first. */
final class UnconfirmedRuns {
  private static final int OUTPUTS_KEPT = 10;

  private final List<NodeJobReport.Entry> entries;

  UnconfirmedRuns(List<NodeJobReport.Entry> stored) {
    entries = new ArrayList<>(stored);
  }

  List<NodeJobReport.Entry> entries() {
    return List.copyOf(entries);
  }

  void confirm(Set<String> receipts) {
    entries.removeIf(entry -> receipts.contains(entry.receipt()));
  }

  /** It replaces an earlier record of the same run. */
  void add(NodeJobReport.Entry added) {
    JobRun run = added.run();
    entries.removeIf(entry -> entry.run().id().equals(run.id()));
    entries.add(added);
    List<NodeJobReport.Entry> alike =
        entries.stream().filter(entry -> entry.run().hasBegun() == run.hasBegun()).toList();
    if (alike.size() > JobRun.KEPT) {
      entries.remove(alike.getFirst());
    }

    // The whole journal is written for each run, also while the controller is away for days.
    if (alike.size() > OUTPUTS_KEPT) {
      NodeJobReport.Entry old = alike.get(alike.size() - OUTPUTS_KEPT - 1);
      if (old.run().outcome() == JobRun.Outcome.SUCCEEDED) {
        entries.set(
            entries.indexOf(old),
            new NodeJobReport.Entry(
                old.owner(), old.service(), old.term(), old.run().withOutput(List.of())));
      }
    }
  }
}
