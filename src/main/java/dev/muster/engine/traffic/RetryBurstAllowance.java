package dev.muster.engine.traffic;

/**
 * The requests that are open when an old replica stops all come again at once, and can overflow the
 * new one's listen queue. That says nothing about the new revision.
 */
final class RetryBurstAllowance {
  private static final int TRIES_EACH = 4;
  private static final long LASTS_MILLIS = 10_000;

  private long tries;
  private long until;

  void expect(long requests, long now) {
    if (requests > 0) {
      tries = Math.max(now < until ? tries : 0, requests * TRIES_EACH);
      until = now + LASTS_MILLIS;
    }
  }

  /** How many of these tries with no answer it explains. */
  long excuse(long unanswered, long now) {
    long excused = now < until ? Math.clamp(unanswered, 0, tries) : 0;
    tries -= excused;
    return excused;
  }
}
