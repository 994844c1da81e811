package dev.muster.engine.network;

import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The kernel's record of the connections that the private network carries. */
record TrackedConnections(NetworkTools tools) {
  private static final String OURS = NftRules.PERMITTED + "/" + NftRules.PERMITTED;

  /** The second source of a line is the one that answers. */
  private static final Pattern OPEN =
      Pattern.compile(
          "(?m) (?:SYN_SENT|SYN_RECV|ESTABLISHED|FIN_WAIT|CLOSE_WAIT) src=\\S+ .*? src=(\\S+)");

  /** The addresses that serve a TCP connection. */
  Set<String> busy() throws IOException {
    return OPEN.matcher(tools.run("conntrack", "--dump", "--proto", "tcp", "--mark", OURS))
        .results()
        .map(found -> found.group(1))
        .collect(Collectors.toSet());
  }

  /** A UDP client that keeps its port would stay with a target that has gone. */
  void forgetDatagrams(Passages before, Passages after) throws IOException {
    Set<List<String>> gone = routesOf(before);
    gone.removeAll(routesOf(after));
    Set<List<String>> pairs =
        gone.stream().map(route -> route.subList(0, 2)).collect(Collectors.toSet());
    for (List<String> pair : pairs) {
      // It exits with 1 if there was none.
      tools.attempt(
          "",
          "conntrack",
          "--delete",
          "--proto",
          "udp",
          "--mark",
          OURS,
          "--orig-dst",
          pair.getFirst(),
          "--reply-src",
          pair.getLast());
    }
  }

  /**
   * The same for a published port that begins or ends to be passed on, or loses one of its nodes.
   */
  void forgetPassedOn(PortForwards before, PortForwards after) throws IOException {
    for (String match : after.all()) {
      Set<String> old = before.targetsOf(match);
      Set<String> now = after.targetsOf(match);
      if (match.contains(" udp dport ")
          && (!now.containsAll(old) || old.isEmpty() != now.isEmpty())) {
        tools.attempt(
            "",
            "conntrack",
            "--delete",
            "--proto",
            "udp",
            "--orig-port-dst",
            match.substring(match.lastIndexOf(' ') + 1));
      }
    }
  }

  private static Set<List<String>> routesOf(Passages passages) {
    return passages
        .all()
        .filter(each -> !each.address().isEmpty())
        .flatMap(each ->
            each.targets().stream()
                .map(target -> List.of(each.address(), target, Integer.toString(each.port()))))
        .collect(Collectors.toCollection(HashSet::new));
  }
}
