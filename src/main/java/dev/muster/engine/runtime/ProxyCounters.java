package dev.muster.engine.runtime;

import java.util.SortedMap;

/**
 * HAProxy's counters for an assignment's HTTP ports, each under a name that lasts as long as it
 * does.
 */
public record ProxyCounters(SortedMap<String, Server> servers, SortedMap<String, Page> pages) {

  /**
   * One backend behind one listener.
   *
   * @param tries only falls when the counters are reset
   * @param open the tries that have not ended
   * @param good the whole answers below 500
   * @param unanswered those of the errors that got no answer. It can lag while tries are open
   * @param meanMillis of its last thousand answers
   */
  public record Server(
      String backend,
      long tries,
      long open,
      long good,
      long errors,
      long unanswered,
      long meanMillis) {}

  /**
   * A backend's answers for one URL, from its first 5xx for it.
   *
   * @param page a hash of the URL
   */
  public record Page(String backend, long page, long errors, long good) {}
}
