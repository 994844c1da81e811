package dev.muster.engine.jobs;

import dev.muster.model.ClockReading;
import dev.muster.model.jobs.NodeJobReport;
import java.util.Set;

/**
 * Asks the controller whether a late due time has a record already. The journal cannot tell a
 * machine that was off from one that was put back to an older disk image.
 */
final class CatchUpCheck {
  /** Jobs have to run with no controller, so the run starts after this long without an answer. */
  private static final long ANSWER_MILLIS = 30_000;

  private final NodeJobReport.Late question;
  private final long askedAt;
  private boolean answered;
  private boolean recorded;

  CatchUpCheck(NodeJobReport.Late question, ClockReading now) {
    this.question = question;
    this.askedAt = now.millis();
  }

  NodeJobReport.Late question() {
    return question;
  }

  void answer(Set<String> stored, Set<String> missing) {
    recorded |= stored.contains(question.receipt());
    answered |= recorded || missing.contains(question.receipt());
  }

  long waitsUntil() {
    return askedAt + (answered ? 0 : ANSWER_MILLIS);
  }

  boolean isRecorded() {
    return recorded;
  }
}
