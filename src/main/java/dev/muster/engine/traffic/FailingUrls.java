package dev.muster.engine.traffic;

import dev.muster.engine.runtime.ProxyCounters;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.SequencedSet;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The URLs that one revision has failed repeatedly, and has not answered well since. */
final class FailingUrls {
  private static final int MOST = 1_000;

  /**
   * Errors before a URL counts as failing. Fewer may be chance, and would hide the errors of a
   * quiet service's only URL.
   */
  private static final int REPEATEDLY = 3;

  private final SequencedSet<Long> pages = new LinkedHashSet<>();

  void update(List<ProxyCounters.Page> counters) {
    counters.stream()
        .collect(
            Collectors.groupingBy(
                ProxyCounters.Page::page,
                TreeMap::new,
                Collectors.summingLong(ProxyCounters.Page::errors)))
        .forEach((page, errors) -> {
          if (errors >= REPEATEDLY) {
            pages.addLast(page);
          }
        });
    counters.stream().filter(each -> each.good() > 0).forEach(each -> pages.remove(each.page()));
    while (pages.size() > MOST) {
      pages.removeFirst();
    }
  }

  Set<Long> all() {
    return pages;
  }
}
