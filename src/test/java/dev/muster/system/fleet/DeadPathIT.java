package dev.muster.system.fleet;

import static dev.muster.system.Muster.eventually;
import static dev.muster.system.fleet.Fleet.CORE;
import static dev.muster.system.fleet.Fleet.EAST;
import static dev.muster.system.fleet.NetworkModules.ask;
import static dev.muster.system.fleet.NetworkModules.consumer;
import static dev.muster.system.fleet.NetworkModules.provider;
import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.system.Muster;
import java.io.IOException;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** A blocked port, a narrow link and NAT each work, or are named. */
@Order(2)
class DeadPathIT {
  private static final String HIDDEN = "hidden";
  private static final String LARGE =
      "busybox timeout 20 busybox wget -Y off -qO- http://$AT/large | wc -c";

  private Fleet fleet;
  private Muster muster;

  @Test
  void throughNatANarrowLinkAndBlockedPorts() throws IOException {
    try (Fleet machines = new Fleet(Fleet.Kind.CONTAINERS)) {
      fleet = machines;
      muster = fleet.muster();
      ToolGates gates = ToolGates.on(fleet.core(), "ip");
      fleet.serve(fleet.core(), "--node", CORE);
      fleet.join(fleet.addApart(EAST));
      fleet.join(fleet.addBehindNat(HIDDEN));
      muster.up("pages", provider("pages", false, "pages"), "--on", HIDDEN).expect(0);

      gates.failOnce("^ip link set .* nf_call_iptables");
      behindNat();
      assertThat(gates.hasFailed()).as("a command that fails once fails no deployment").isTrue();
      overANarrowLink();
      throughAThirdNode();
      withNoWayAtAll();
    }
  }

  private void behindNat() {
    muster.up("near", consumer("pages", true), "--on", CORE).expect(0);

    assertThat(in("near", ask("$AT"))).startsWith("pages ");
    assertThat(in("near", LARGE)).isEqualTo("1000000");
  }

  /** The link drops large packets and sends no ICMP, as many do. */
  private void overANarrowLink() {
    filter(CORE, "meta l4proto udp meta length > 1300 drop");

    eventually()
        .until(() ->
            tunnel(CORE, HIDDEN).path("mtu").asInt() == 1200
                && tunnel(HIDDEN, CORE).path("mtu").asInt() == 1200);
    assertThat(in("near", LARGE)).isEqualTo("1000000");

    filter(CORE, "");
    eventually().until(() -> tunnel(CORE, HIDDEN).path("mtu").asInt() == 1420);
  }

  private void throughAThirdNode() {
    filter(EAST, "ip saddr != " + fleet.core().address() + " meta l4proto udp iifname eth0 drop");

    muster.up("far", consumer("pages", false), "--on", EAST).expect(0);

    assertThat(tunnel(EAST, HIDDEN).path("via").asString()).isEqualTo(CORE);
    assertThat(in("far", LARGE)).isEqualTo("1000000");
    assertThat(fleet.eventsOf("network.east.hidden.dead"))
        .containsExactly("condition.raised", "condition.cleared");
  }

  private void withNoWayAtAll() {
    filter(EAST, "meta l4proto udp iifname eth0 drop");

    eventually().until(() -> fleet.conditions().contains("network.east.hidden.dead"));
    assertThat(muster.up("late", consumer("pages", false), "--on", EAST).expect(1).text())
        .contains(
            "east and hidden cannot reach each other",
            "UDP port 7422 of " + fleet.machine(EAST).address());
    assertThat(muster.run("network", "check", "far", "app", in("far", "echo $AT")).expect(1).out())
        .containsPattern("tunnel +failed");

    filter(EAST, "");
    eventually().until(() -> !fleet.conditions().contains("network.east.hidden.dead"));
    assertThat(in("far", ask("$AT"))).startsWith("pages ");
  }

  /** Replaces the rule for what arrives at a test host. */
  private void filter(String node, String rule) {
    fleet
        .machine(node)
        .host()
        .run(
            "nft",
            "add table inet link; flush table inet link; add chain inet link in { type filter hook prerouting priority -500; }"
                + (rule.isEmpty() ? "" : "; add rule inet link in " + rule))
        .orFail();
  }

  private JsonNode tunnel(String from, String to) {
    return fleet
        .list("nodes", "network", "status")
        .filter(node -> node.path("name").asString().equals(from))
        .flatMap(node -> node.path("peers").valueStream())
        .filter(peer -> peer.path("node").asString().equals(to))
        .findFirst()
        .orElseThrow();
  }

  private String in(String module, String script) {
    return muster.ok("exec", module, "app", "sh", "-c", script).out().strip();
  }
}
