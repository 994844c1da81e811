package dev.muster.bench;

import dev.muster.support.Json;
import dev.muster.system.Muster;
import dev.muster.system.fleet.Fleet;
import dev.muster.testbed.DockerHost;
import dev.muster.testbed.TestImages;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Measures the private network beside a WireGuard tunnel that was set up by hand between the same
 * two hosts. Run it with {@code scripts/bench NetworkBenchmark}.
 */
public final class NetworkBenchmark {
  private static final String LIBRARIES = "[/usr:/usr:ro, /lib:/lib:ro, /lib64:/lib64:ro]";
  private static final String SERVER =
      """
      x-muster: {provides: {bytes: {service: app, port: 5201}, pages: {service: web, port: 80}}}
      services:
        app: {image: "%1$s", command: [/usr/bin/iperf3, -s], volumes: %2$s, init: true, deploy: {update_config: {monitor: 0s}}}
        web:
          image: "%1$s"
          command: [sh, -c, 'httpd -h /etc; nc -ll -p 81 -e true & sleep 86400']
          init: true
          healthcheck: {x-muster: {tcp: 81}, interval: 100ms, retries: 1}
          deploy: {update_config: {monitor: 0s}}
      """;
  private static final String CLIENT =
      """
      x-muster: {requires: {bytes: , pages: }}
      services:
        app:
          image: "%s"
          command: [sleep, "86400"]
          environment: {BYTES: "${BYTES_HOST}", PAGES: "${PAGES_HOST}"}
          volumes: %s
          init: true
          deploy: {update_config: {monitor: 0s}}
      """;

  /** Its arguments are the number of this end, that of the other, and the other's address. */
  private static final String BY_HAND =
      """
      device=hand$$ own=$1 other=$2
      docker network create --subnet 10.99.$own.0/24 -o com.docker.network.driver.mtu=1420 -o com.docker.network.bridge.enable_ip_masquerade=false hand
      docker run -d --name hand --network hand -v /usr:/usr:ro -v /lib:/lib:ro -v /lib64:/lib64:ro "$4" /usr/bin/iperf3 -s
      ip link add $device type wireguard 2>/dev/null || setsid wireguard-go $device >/dev/null 2>&1
      key() { echo "$1" | sha256sum | head -c 32 | base64; }
      key $own | wg set $device listen-port 51820 private-key /dev/stdin peer "$(key $other | wg pubkey)" endpoint $3:51820 allowed-ips 10.99.$other.0/24
      ip link set $device mtu 1420 up
      ip route add 10.99.$other.0/24 dev $device
      iptables -I DOCKER-USER -i $device -j ACCEPT
      """;

  private NetworkBenchmark() {}

  public static void main(String[] arguments) throws IOException {
    try (Fleet fleet = new Fleet(Fleet.Kind.CONTAINERS)) {
      fleet.serve(fleet.core(), "--node", Fleet.CORE);
      fleet.join(fleet.add(Fleet.EAST));
      DockerHost server = fleet.core().docker();
      DockerHost client = fleet.machine(Fleet.EAST).docker();
      fleet
          .muster()
          .up("server", SERVER.formatted(TestImages.BUSYBOX, LIBRARIES), "--on", Fleet.CORE)
          .expect(0);
      fleet
          .muster()
          .up("client", CLIENT.formatted(TestImages.BUSYBOX, LIBRARIES), "--on", Fleet.EAST)
          .expect(0);
      server
          .run("sh", "-ec", BY_HAND, "sh", "1", "2", client.host().address(), TestImages.BUSYBOX)
          .orFail();
      client
          .run("sh", "-ec", BY_HAND, "sh", "2", "1", server.host().address(), TestImages.BUSYBOX)
          .orFail();
      String caller = containerOf(client, "app");

      List<Double> ours = new ArrayList<>();
      List<Double> byHand = new ArrayList<>();
      for (int round = 0; round < 15; round++) {
        ours.add(megabits(client, caller, "$BYTES"));
        byHand.add(megabits(client, "hand", "10.99.1.2"));
      }
      Sheet sheet = new Sheet("What", "Figure");
      sheet.row("Through Muster's network", "%.0f Mbit/s".formatted(median(ours)));
      sheet.row("Through the tunnel by hand", "%.0f Mbit/s".formatted(median(byHand)));
      sheet.row("Ratio", Sheet.ratio(median(ours), median(byHand)));
      changesOfHealth(server, client, caller, sheet);
      starts(fleet, client, sheet);
      System.out.print(sheet);
      for (DockerHost host : List.of(server, client)) {
        host.run("sh", "-c", "ip link delete \"$(ip -oneline link | grep -o 'hand[0-9]*')\"")
            .orFail();
      }
    }
  }

  /** Each time includes a `docker exec` on both nodes, and the wait for the next check. */
  private static void changesOfHealth(
      DockerHost server, DockerHost client, String caller, Sheet sheet) {
    String web = containerOf(server, "web");
    String request = "wget -qO- http://$PAGES/hostname >/dev/null 2>&1";
    Samples out = new Samples();
    Samples in = new Samples();
    for (int round = 0; round < 10; round++) {
      out.time(() -> {
        server.docker("exec", web, "killall", "nc");
        client.docker("exec", caller, "sh", "-c", "while " + request + "; do usleep 10000; done");
      });
      in.time(() -> {
        server.docker("exec", "--detach", web, "nc", "-ll", "-p", "81", "-e", "true");
        client.docker("exec", caller, "sh", "-c", "until " + request + "; do usleep 10000; done");
      });
    }
    sheet.row("From a failing check until another node's requests are refused", out);
    sheet.row("From a passing check until they are answered", in);
  }

  /** Beside a Muster of its own on the same Docker, which is on no private network. */
  private static void starts(Fleet fleet, DockerHost docker, Sheet sheet) throws IOException {
    String module =
        "services: {app: {image: '%s', command: [sleep, '3600'], stop_grace_period: 0s, deploy: {replicas: 30, update_config: {monitor: 0s}}}}"
            .formatted(TestImages.BUSYBOX);
    Samples member = new Samples();
    Samples alone = new Samples();
    try (Muster own = Muster.on(docker)) {
      for (int round = -1; round < 5; round++) {
        (round < 0 ? new Samples() : member)
            .time(() -> fleet.muster().up("many", module, "--on", Fleet.EAST).expect(0));
        fleet.muster().ok("down", "many");
        (round < 0 ? new Samples() : alone).time(() -> own.up("many", module).expect(0));
        own.ok("down", "many");
      }
    }
    sheet.row("`up` of 30 containers on a node of the network", member);
    sheet.row("The same on one machine alone", alone);
  }

  private static String containerOf(DockerHost host, String service) {
    return host.docker("ps", "--quiet", "--filter", "label=dev.muster.key=" + service);
  }

  private static double megabits(DockerHost host, String container, String server) {
    String report =
        host.docker(
            "exec", container, "sh", "-c", "/usr/bin/iperf3 --json --time 2 --client " + server);
    return Json.MAPPER.readTree(report).at("/end/sum_received/bits_per_second").asDouble() / 1e6;
  }

  private static double median(List<Double> figures) {
    return figures.stream().sorted().toList().get(figures.size() / 2);
  }
}
