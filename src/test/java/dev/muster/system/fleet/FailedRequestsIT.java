package dev.muster.system.fleet;

import static dev.muster.system.Muster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.system.Muster;
import dev.muster.system.Site;
import dev.muster.testbed.Commands;
import dev.muster.testbed.Load;
import dev.muster.testbed.TestImages;
import dev.muster.testbed.TestPorts;
import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** On two nodes under load, a release with a green health check is judged by its answers. */
@Execution(ExecutionMode.CONCURRENT)
class FailedRequestsIT {
  private static final List<String> NODES = List.of(Fleet.EAST, Fleet.WEST);

  /** The service {@code caller} makes Docker answer the name {@code web}. */
  private static final String FILE =
      """
      services:
        web:
          image: %1$s
          command: [sh, -c, %2$s]
          environment: {V: "%3$s"}
          healthcheck: {interval: 5s, start_period: 1m, x-muster: {tcp: 8080}}
          ports: [{target: 8080, published: "%4$d", app_protocol: http}]
          stop_grace_period: 5s
          deploy: {update_config: {%5$s}}
        caller:
          image: %1$s
          command: [sleep, "9999"]
          stop_grace_period: 0s
          deploy: {update_config: {monitor: 0s}}
      """;

  private static final String WEB =
      """
      trap 'exit 0' TERM
      mkdir -p www/cgi-bin
      [ "$V" != bad ] || touch /broken
      cat >www/cgi-bin/work <<'END'
      #!/bin/sh
      [ ! -e /broken ] || printf 'Status: 500 Broken\\r\\n'
      printf 'Content-Type: text/plain\\r\\n\\r\\n%s' "$V"
      END
      chmod +x www/cgi-bin/work
      httpd -f -p 8080 -h www & wait
      """;

  @OnEachFleet(of = Fleet.Kind.CONTAINERS)
  void aBadReleaseIsRolledBackAtItsGateOrAMinuteLater(Fleet fleet) throws IOException {
    try (Shop shop = new Shop(fleet, "judged", TestPorts.take())) {
      shop.up("1", "monitor: 0s").expect(0);
      try (Load east = shop.load(Fleet.EAST);
          Load west = shop.load(Fleet.WEST)) {
        eventually().until(() -> shop.status().contains(" requests, 0 errors"));

        Muster.Result bad = shop.up("bad", "monitor: 1m").expect(1);
        assertThat(bad.text())
            .containsPattern("web failed \\d+ of \\d+ requests")
            .contains("was rolled back");
        assertThat(east.end().lost()).isBetween(10, 100);
        assertThat(west.end().lost()).isZero();
      }
      try (Load _ = shop.load(Fleet.EAST);
          Load _ = shop.load(Fleet.WEST)) {
        shop.up("2", "monitor: 0s").expect(0);
        eventually().until(() -> shop.status().matches("(?s).*on probation for [1-9]m more.*"));
        NODES.forEach(node ->
            fleet.muster().ok("exec", "--node", node, shop.name(), "web", "touch", "/broken"));

        Muster.Result verdict =
            fleet.muster().run("wait", shop.name(), "--probation", "--json").expect(1);

        assertThat(verdict.json().at("/problems/0/code").asString()).isEqualTo("errors-rose");
        assertThat(verdict.outcome()).as("%s", verdict).isEqualTo("rolled-back");
        NODES.forEach(
            node -> assertThat(shop.get(node)).as("on %s after %s", node, verdict).isEqualTo("1"));
        assertThat(fleet.muster().ok("api", "/metrics").out())
            .containsPattern("muster_revision_errors_total\\{.*module=\"judged\".*} [1-9]");
      }
    }
  }

  @OnEachFleet(of = Fleet.Kind.CONTAINERS)
  void aCanaryFailsFewRequestsOrNone(Fleet fleet) throws IOException {
    String canary = "monitor: 0s, x-muster: {canary: {steps: [5], each: 1s, promote: manual}}";
    try (Shop shop = new Shop(fleet, "canary", TestPorts.take())) {
      shop.up("1", canary).expect(0);
      try (Load east = shop.load(Fleet.EAST);
          Load west = shop.load(Fleet.WEST)) {
        assertThat(shop.up("bad", canary).expect(1).text())
            .contains("web failed", "was rolled back");
        Stream.of(east.end(), west.end())
            .forEach(tally -> assertThat(tally.lost()).isLessThanOrEqualTo(tally.sent() / 10));
      }

      shop.up("2", canary, "--detach").expect(0);
      eventually().until(() -> shop.status().contains("has had too little traffic to say"));
      String header =
          Pattern.compile("Muster-Canary: \\w+")
              .matcher(shop.status())
              .results()
              .findFirst()
              .orElseThrow()
              .group();
      for (String node : NODES) {
        assertThat(
                List.of(
                    shop.get(node, "-H", header),
                    shop.get(node, "-b", "muster-canary=4"),
                    shop.get(node, "-b", "muster-canary=5"),
                    shop.get(node, "-H", "Muster-Canary: guess")))
            .containsExactly("2", "2", "1", "1");
        assertThat(shop.byName(node)).isEqualTo("1111");
      }

      try (Load east = shop.load(Fleet.EAST);
          Load west = shop.load(Fleet.WEST)) {
        eventually().until(() -> shop.status().contains("has passed, and waits for you"));
        fleet.muster().ok("promote", shop.name());
        east.assertNoneLost(20);
        west.assertNoneLost(20);
      }
      NODES.forEach(node ->
          assertThat(shop.get(node, "-b", "muster-canary=99") + shop.byName(node))
              .isEqualTo("22222"));
    }
  }

  private record Shop(Fleet fleet, String name, int port) implements AutoCloseable {
    Muster.Result up(String version, String updateConfig, String... flags) {
      return fleet
          .muster()
          .up(
              name,
              FILE.formatted(TestImages.BUSYBOX, Site.quoted(WEB), version, port, updateConfig),
              Commands.join(List.of("--on", Fleet.EAST, "--on", Fleet.WEST), flags)
                  .toArray(String[]::new));
    }

    String status() {
      return fleet.muster().run("status", name).out();
    }

    Load load(String node) throws IOException {
      return new Load(fleet.core().host().prefix(), url(node));
    }

    String get(String node, String... flags) {
      return fleet
          .core()
          .host()
          .run(
              Commands.join(List.of("curl", "-s", "--noproxy", "*", url(node)), flags)
                  .toArray(String[]::new))
          .out();
    }

    String byName(String node) {
      return fleet
          .muster()
          .ok(
              "exec",
              "--node",
              node,
              name,
              "caller",
              "sh",
              "-c",
              "for i in 1 2 3 4; do wget -qO- http://web:8080/cgi-bin/work; done")
          .out();
    }

    private String url(String node) {
      return "http://" + fleet.machine(node).address() + ":" + port + "/cgi-bin/work";
    }

    @Override
    public void close() {
      fleet.muster().ok("down", name, "--purge");
    }
  }
}
