package dev.muster.cli.ssh;

import dev.muster.home.NodeMembershipFile;
import dev.muster.model.access.NodeJoinTarget;
import dev.muster.support.Json;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** What {@code survey} in {@code setup.sh} has found, as values by name. */
record MachineFacts(Map<String, List<String>> values) {
  /** Sets its lines apart from whatever a login prints. */
  private static final Pattern LINE = Pattern.compile("muster-fact (\\w+) ?(.*)");

  static MachineFacts of(List<String> lines) {
    return new MachineFacts(
        lines.stream()
            .map(LINE::matcher)
            .filter(Matcher::matches)
            .collect(
                Collectors.groupingBy(
                    line -> line.group(1),
                    Collectors.mapping(line -> line.group(2), Collectors.toList()))));
  }

  boolean has(String name) {
    return values.containsKey(name);
  }

  List<String> all(String name) {
    return values.getOrDefault(name, List.of());
  }

  /** Empty if it was not found. */
  String text(String name) {
    return String.join(" ", all(name));
  }

  long number(String name) {
    return Long.parseLong(text(name));
  }

  /** Empty if root's home has joined no mesh. */
  Optional<NodeMembershipFile> membership() {
    return all("member").stream()
        .findFirst()
        .map(json -> Json.read(Base64.getDecoder().decode(json), NodeMembershipFile.class));
  }

  /** Whether it is the very machine that the mesh knows under this name. */
  boolean isNode(NodeJoinTarget target) {
    return membership().filter(member -> member.tokenHash().equals(target.tokenHash())).isPresent();
  }
}
