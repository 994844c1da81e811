package dev.muster.sim.invariant;

import dev.muster.link.Message;
import dev.muster.model.report.MessageSequenceStamp;
import dev.muster.model.report.NodeReport;
import dev.muster.model.state.LastReport;
import dev.muster.model.view.Status;
import dev.muster.sim.rig.Captions;
import dev.muster.sim.rig.Records;
import dev.muster.sim.rig.Rig;
import dev.muster.sim.rig.Violation;
import dev.muster.sim.rig.Witness;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/**
 * The controller never takes an older word of a node for its last, and never one not said. In the
 * end it has the newest.
 */
public final class NewsOnlyAdvance implements Witness {
  private static final long IN_FLIGHT_MILLIS = 500;

  private record Word(String node, MessageSequenceStamp stamp) {}

  private final Map<Word, Integer> said = new HashMap<>();
  private final Map<String, Integer> reports = new HashMap<>();
  private final Map<String, Integer> lastReports = new TreeMap<>();
  private final Map<String, Integer> statements = new HashMap<>();

  private final Map<String, Long> reportedAt = new HashMap<>();
  private final Rig rig;

  public NewsOnlyAdvance(Rig rig) {
    this.rig = rig;
  }

  @Override
  public void nodeSaid(String node, Message message) {
    MessageSequenceStamp stamp =
        message instanceof Message.Report(NodeReport report)
            ? report.stamp()
            : ((Message.Stated) message).statement().stamp();
    if (said.putIfAbsent(new Word(node, stamp), said.size()) != null) {
      throw new Violation(
          "news only advance", node + " has used the stamp " + Captions.of(stamp) + " twice");
    }
    if (message instanceof Message.Report) {
      lastReports.put(node, said.size() - 1);
      reportedAt.put(node, rig.time.now());
    }
  }

  @Override
  public void restored(Records backup) {
    reports.clear();
    statements.clear();
  }

  @Override
  public void controllerHolds(String node, LastReport heard) {
    if (heard.report() != null) {
      check(node, heard.report().stamp(), reports);
    }
    if (heard.statement() != null) {
      check(node, heard.statement().stamp(), statements);
    }
  }

  /** So a node whose files were put back is heard again. */
  @Override
  public void atRest(Records records, Status status) {
    lastReports.forEach((node, place) -> {
      // A scheduled job makes reports at rest too, and one may be on its way.
      if (!place.equals(reports.get(node))
          && rig.time.now() - reportedAt.get(node) > IN_FLIGHT_MILLIS) {
        throw new Violation(
            "news only advance", "the controller has not taken the last report of " + node);
      }
    });
  }

  private void check(String node, MessageSequenceStamp stamp, Map<String, Integer> newest) {
    int place = said.get(new Word(node, stamp));
    Integer before = newest.put(node, place);
    if (before != null && place < before) {
      throw new Violation(
          "news only advance", "the controller went back to " + Captions.of(stamp) + " of " + node);
    }
  }
}
