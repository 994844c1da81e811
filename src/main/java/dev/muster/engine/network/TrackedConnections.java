package dev.muster.engine.network;

import dev.muster.model.access.HostPort;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The kernel's record of the connections that the private network carries. */
record TrackedConnections(NetworkTools tools) {
  private static final String OURS = NftRules.PERMITTED + "/" + NftRules.PERMITTED;

  private static final Set<String> OPEN =
      Set.of("SYN_SENT", "SYN_RECV", "ESTABLISHED", "FIN_WAIT", "CLOSE_WAIT");

  /** The second half of a line is the reply tuple. */
  private static final Pattern ENTRY =
      Pattern.compile(" ([A-Z_2]+) src=\\S+ .*? src=(\\S+) dst=(\\S+) sport=(\\d+) dport=(\\d+)");

  /**
   * Returns those of the addresses that still serve a TCP connection, and forgets their ended ones.
   *
   * <p>Docker does that too when a container stops, but it lists them first and then deletes each
   * by the caller's port. A caller may have used that port again, and its new connection would
   * hang.
   */
  Set<String> drain(Set<String> addresses) throws IOException {
    Set<String> busy = new HashSet<>();
    List<ConntrackDeleter.Answer> ended = new ArrayList<>();
    Matcher entry =
        ENTRY.matcher(tools.run("conntrack", "--dump", "--proto", "tcp", "--mark", OURS));
    while (entry.find()) {
      if (!addresses.contains(entry.group(2))) {
        continue;
      }
      if (OPEN.contains(entry.group(1))) {
        busy.add(entry.group(2));
      } else {
        ended.add(
            new ConntrackDeleter.Answer(
                new HostPort(entry.group(2), Integer.parseInt(entry.group(4))),
                new HostPort(entry.group(3), Integer.parseInt(entry.group(5)))));
      }
    }
    ConntrackDeleter.erase(ended);
    return busy;
  }

  /** A UDP client that keeps its port would stay with a target that has gone. */
  void forgetDatagrams(AllowRules before, AllowRules after) throws IOException {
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

  private static Set<List<String>> routesOf(AllowRules allowed) {
    return allowed
        .all()
        .filter(each -> !each.address().isEmpty())
        .flatMap(each ->
            each.targets().stream()
                .map(target -> List.of(each.address(), target, Integer.toString(each.port()))))
        .collect(Collectors.toCollection(HashSet::new));
  }
}
