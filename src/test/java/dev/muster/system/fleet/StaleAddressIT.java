package dev.muster.system.fleet;

import static dev.muster.system.Muster.eventually;
import static dev.muster.system.fleet.Fleet.CORE;
import static dev.muster.system.fleet.Fleet.EAST;
import static dev.muster.system.fleet.Fleet.WEST;
import static dev.muster.system.fleet.NetworkModules.ask;
import static dev.muster.system.fleet.NetworkModules.provider;
import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.system.Muster;
import dev.muster.testbed.DockerHost;
import dev.muster.testbed.TestImages;
import dev.muster.testbed.Turns;
import java.io.IOException;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A client that looks a name up once loses nothing, whatever happens behind it. */
@Order(1)
@Tag(Turns.HEAVY)
class StaleAddressIT {
  /**
   * Asks its own module's web and its provider in turn, and keeps one connection to the echo open.
   */
  private static final String CLIENT =
      """
      x-muster: {requires: {pages: {as: P}, echo: {as: E}}}
      services:
        app:
          image: "%1$s"
          init: true
          depends_on: {web: {condition: service_healthy}}
          deploy: {update_config: {monitor: 0s}}
          command:
            - sh
            - -c
            - |
              find() { nslookup -type=A $$1 | awk '/^Address: / {print $$2}'; }
              web=$$(find web)
              (while echo echoed; do usleep 100000; done | nc ${E_HOST} ${E_PORT}; echo lost the connection) &
              while usleep 20000; do
                for at in $$web ${P_HOST}:${P_PORT}; do
                  timeout 30 wget -qO- http://$$at/cgi-bin/who 2>&1 | grep -v ^wget || echo lost $$at
                done
              done
        web:
          image: "%1$s"
          init: true
          command: %2$s
          environment: {NAME: "web-%3$s"}
          healthcheck: {x-muster: {tcp: 80}, interval: 200ms}
          deploy: {update_config: {monitor: 0s, order: start-first}}
      """;

  private static final String ECHO =
      """
      x-muster: {provides: {echo: {service: app, port: 7}}}
      services:
        app: {image: "%s", init: true, command: [nc, -ll, -p, "7", -e, cat], deploy: {update_config: {monitor: 0s}}}
      """;

  private Fleet fleet;
  private Muster muster;
  private String client;

  @Test
  void throughUpdatesADrainNewKeysAndTheDeathOfMuster() throws IOException {
    try (Fleet three = Fleet.ofThree(Fleet.Kind.CONTAINERS)) {
      fleet = three;
      muster = fleet.muster();
      muster.ok("node", "label", WEST, "pages=yes");
      muster.up("echo", ECHO.formatted(TestImages.BUSYBOX), "--on", CORE).expect(0);
      update(0);
      client = east().docker("ps", "--quiet", "--filter", "label=dev.muster.key=app");

      for (int version = 1; version <= 10; version++) {
        update(version);
      }
      awaitMore("web-10", "pages-10", "echoed");
      datagramsFollowAnUpdate();
      throughADrain();
      throughNewKeys();
      withMusterDead();

      assertThat(log().filter(line -> line.startsWith("lost"))).isEmpty();
      assertThat(east().docker("ps", "--quiet", "--filter", "label=dev.muster.key=app"))
          .as("the client")
          .isEqualTo(client);
    }
  }

  private void update(int version) {
    muster
        .up("pages", provider("pages", true, "pages-" + version), "--any", "1", "--on", "pages=yes")
        .expect(0);
    muster
        .up(
            "client",
            CLIENT.formatted(TestImages.BUSYBOX, NetworkModules.SERVE, version),
            "--on",
            EAST)
        .expect(0);
  }

  /** The client keeps its port. HAProxy takes this provider's TCP, because of its capability. */
  private void datagramsFollowAnUpdate() {
    String provider =
        """
        x-muster: {provides: {clock: {service: app, port: 69}}}
        services:
          app:
            image: python:3.13-slim
            init: true
            cap_add: [NET_ADMIN]
            command: [python3, -c, "import socket\\ns = socket.socket(type=socket.SOCK_DGRAM)\\ns.bind(('', 69))\\nwhile True: s.sendto(b'%s', s.recvfrom(9)[1])"]
            healthcheck: {test: [CMD, python3, -c, ""], interval: 3s}
            deploy: {update_config: {monitor: 0s}}
        """;
    TestImages.python(fleet.core().docker());
    for (String version : List.of("one", "two")) {
      muster.up("clock", provider.formatted(version), "--on", CORE).expect(0);
      muster.up("asker", NetworkModules.consumer("clock", false), "--on", EAST).expect(0);
      String script =
          "import os, socket\ns = socket.socket(type=socket.SOCK_DGRAM)\ns.bind(('', 4000))\ns.settimeout(1)\ns.sendto(b'?', (os.environ['AT'].split(':')[0], 69))\nprint(s.recv(9).decode())";
      eventually()
          .until(() ->
              muster
                  .run("exec", "asker", "app", "/usr/bin/python3", "-c", script)
                  .out()
                  .strip()
                  .equals(version));
    }
  }

  private void throughADrain() {
    muster.ok("node", "label", CORE, "pages=yes");
    muster.ok("node", "drain", WEST);

    assertThat(muster.assignment("pages").path("node").asString()).isEqualTo(CORE);
    assertThat(fleet.machine(WEST).docker().docker("ps", "--quiet")).isEmpty();
    awaitMore("pages-10");
  }

  private void throughNewKeys() {
    String before = keyOf(EAST);
    muster.ok("network", "rotate");

    eventually()
        .until(() ->
            !keyOf(EAST).equals(before)
                && !muster.ok("network", "status").out().contains("has yet to"));
    awaitMore("pages-10", "echoed");
  }

  private void withMusterDead() {
    List<String> nodes = List.of(CORE, EAST);
    nodes.forEach(node -> fleet.machine(node).daemon().kill());

    awaitMore("web-10", "pages-10", "echoed");
    assertThat(east().docker("exec", client, "sh", "-c", ask("web")))
        .as("a new look-up")
        .startsWith("web-10");

    nodes.forEach(fleet::restart);
    fleet.awaitReady(CORE, EAST);
    awaitMore("web-10", "pages-10", "echoed");
    assertThat(fleet.conditions()).noneMatch(id -> id.startsWith("network."));
  }

  private void awaitMore(String... answers) {
    for (String answer : answers) {
      LongSupplier count = () -> log().filter(line -> line.startsWith(answer)).count();
      long before = count.getAsLong();
      eventually()
          .untilAsserted(() ->
              assertThat(count.getAsLong())
                  .as(() ->
                      answer + " after " + log().toList().reversed().stream().limit(5).toList())
                  .isGreaterThan(before + 5));
    }
  }

  private String keyOf(String node) {
    return fleet
        .machine(node)
        .host()
        .run("sh", "-c", "wg show \"$(ip -o link | grep -o 'mw[0-9a-f]*')\" public-key")
        .orFail();
  }

  private Stream<String> log() {
    return east().docker("logs", client).lines();
  }

  private DockerHost east() {
    return fleet.machine(EAST).docker();
  }
}
