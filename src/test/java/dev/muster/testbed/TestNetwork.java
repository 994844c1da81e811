package dev.muster.testbed;

import static org.awaitility.Awaitility.await;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** A switch with test hosts on it. They reach each other and nothing else. Needs root. */
public final class TestNetwork implements AutoCloseable {
  static final String SUBNET = "10.77.0.0/24";

  private static final AtomicInteger COUNT = new AtomicInteger();

  private final String name;
  private final List<TestHost> hosts = new ArrayList<>();

  private TestNetwork(String name) {
    this.name = name;
  }

  public static TestNetwork create() {
    String name = "muster-" + ProcessHandle.current().pid() + "-" + COUNT.incrementAndGet();
    Commands.output("ip", "netns", "add", name);
    TestNetwork network = new TestNetwork(name);
    Cleanup.atExit(network);
    network.ip("link", "add", "br0", "up", "type", "bridge");
    return network;
  }

  public synchronized TestHost addHost() {
    int number = hosts.size() + 1;
    String namespace = name + "-h" + number;
    TestHost host = new TestHost(namespace, "10.77.0." + (10 + number));
    Commands.output("ip", "netns", "add", namespace);
    hosts.add(host);
    ip("link", "add", port(host), "type", "veth", "peer", "name", "eth0", "netns", namespace);
    ip("link", "set", port(host), "master", "br0", "up");
    host.run("ip", "addr", "add", host.address() + "/24", "dev", "eth0").orFail();
    host.run("ip", "link", "set", "eth0", "up").orFail();
    host.run("ip", "link", "set", "lo", "up").orFail();
    return host;
  }

  /**
   * A host that reaches the others through a router of its own, and that none of them can reach.
   */
  public synchronized TestHost addHostBehindNat() {
    TestHost router = addHost();
    TestHost host = new TestHost(router.namespace() + "-inside", "192.168.78.2");
    Commands.output("ip", "netns", "add", host.namespace());
    hosts.add(host);
    router
        .run(
            "sh",
            "-ec",
            """
            ip link add inside up type veth peer name eth0 netns "$0"
            ip address add 192.168.78.1/24 dev inside
            echo 1 >/proc/sys/net/ipv4/ip_forward
            nft 'add table nat; add chain nat out { type nat hook postrouting priority 100; }; add rule nat out oifname eth0 masquerade random'
            """,
            host.namespace())
        .orFail();
    host.run(
            "sh",
            "-ec",
            """
            ip address add "$0/24" dev eth0
            ip link set eth0 up
            ip link set lo up
            ip route add "$1" via 192.168.78.1
            """,
            host.address(),
            SUBNET)
        .orFail();
    return host;
  }

  /** Records every packet on the switch in {@code file}, until the process is ended. */
  public Process capture(Path file) {
    Path log = Path.of(file + ".log");
    Process tcpdump =
        Commands.start(
            List.of(
                "nsenter",
                "--net=/run/netns/" + name,
                "tcpdump",
                "-i",
                "br0",
                "-n",
                "-U",
                "-Z",
                "root",
                "-w",
                file.toString()),
            log);
    await().atMost(Commands.LIMIT).until(() -> Commands.read(log).contains("listening"));
    return tcpdump;
  }

  /** Unplugs a host at the switch. Its packets are lost, and it is not told. */
  public void cut(TestHost host) {
    ip("link", "set", port(host), "nomaster");
  }

  public void mend(TestHost host) {
    ip("link", "set", port(host), "master", "br0");
  }

  /** Removes the hosts, with every process that was started in them. */
  @Override
  public synchronized void close() {
    if (Cleanup.claim(this)) {
      for (TestHost host : hosts) {
        host.killProcesses();
        Commands.output("ip", "netns", "delete", host.namespace());
      }
      Commands.output("ip", "netns", "delete", name);
    }
  }

  private synchronized String port(TestHost host) {
    return "v" + hosts.indexOf(host);
  }

  private void ip(String... arguments) {
    Commands.run(Commands.join(List.of("ip", "-n", name), arguments)).orFail();
  }
}
