package dev.muster.engine.traffic;

import dev.muster.engine.runtime.ProxyCounters;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.SequencedSet;
import java.util.Set;

/** The URLs that one revision has failed, and has not answered well since. */
final class BrokenPages {
  private static final int MOST = 1_000;

  private final SequencedSet<Long> pages = new LinkedHashSet<>();

  void update(List<ProxyCounters.Page> counters) {
    counters.forEach(each -> pages.addLast(each.page()));
    counters.stream().filter(each -> each.good() > 0).forEach(each -> pages.remove(each.page()));
    while (pages.size() > MOST) {
      pages.removeFirst();
    }
  }

  Set<Long> all() {
    return pages;
  }
}
