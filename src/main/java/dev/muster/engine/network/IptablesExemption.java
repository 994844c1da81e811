package dev.muster.engine.network;

import dev.muster.engine.host.CommandOutput;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/**
 * Lets the packets that Muster's table has permitted past Docker's and ufw's rules, since an accept
 * in one table cannot override a drop in another. firewalld accepts translated connections itself.
 */
record IptablesExemption(NetworkTools tools, String comment) {
  private static final String DOCKER_CHAIN = "DOCKER-USER";
  private static final Map<String, List<String>> CHAINS =
      Map.of("raw", List.of("PREROUTING"), "filter", List.of("INPUT", "FORWARD", DOCKER_CHAIN));

  void set(boolean wanted) throws IOException {
    if (tools.find("iptables").isEmpty()) {
      return;
    }
    for (Map.Entry<String, List<String>> table : CHAINS.entrySet()) {
      CommandOutput rules = tools.attempt("", "iptables", "--wait", "-t", table.getKey(), "-S");
      // A kernel with no raw table has no rule of Docker's there.
      for (String chain :
          rules.exit() != 0 && table.getKey().equals("raw")
              ? List.<String>of()
              : table.getValue()) {
        List<String> lines = rules.orFail("iptables").lines().toList();
        boolean present =
            lines.stream()
                .anyMatch(line -> line.startsWith("-A " + chain + " ") && line.contains(comment));
        if (present != wanted
            && (!chain.equals(DOCKER_CHAIN) || lines.contains("-N " + DOCKER_CHAIN))) {
          tools.run(
              "iptables",
              "--wait",
              "-t",
              table.getKey(),
              wanted ? "-I" : "-D",
              chain,
              "-m",
              "mark",
              "--mark",
              NftRules.PERMITTED + "/" + NftRules.PERMITTED,
              "-m",
              "comment",
              "--comment",
              comment,
              "-j",
              "ACCEPT");
        }
      }
    }
  }
}
