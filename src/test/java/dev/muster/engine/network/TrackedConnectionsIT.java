package dev.muster.engine.network;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.model.access.HostPort;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** In a network namespace of its own, whose loopback addresses stand for replicas. */
class TrackedConnectionsIT {
  private static final String OLD = "127.0.0.2";
  private static final String NEW = "127.0.0.3";
  private static final String SERVICE = "127.0.0.9";
  private static final int PORT = 8000;

  private final NetworkTools tools = new NetworkTools(System.getenv());
  private final TrackedConnections connections = new TrackedConnections(tools);

  @Test
  void aDrainLeavesDockerNothingToDeleteAndSparesTheNextUserOfAPort() throws IOException {
    Process holder = new ProcessBuilder("unshare", "--net", "sh", "-c", "echo; exec cat").start();
    try {
      assertThat(holder.getInputStream().read()).isEqualTo('\n');
      new ReplicaNamespace(holder.pid()).inside(this::drain);
    } finally {
      holder.destroy();
    }
  }

  private Void drain() throws IOException {
    tools.run("ip", "link", "set", "lo", "up");
    try (ServerSocket replicas = new ServerSocket(PORT)) {
      leadTo(OLD);
      end(call(40_001), replicas);
      end(call(40_002), replicas);
      Socket open = call(40_003);

      assertThat(connections.drain(Set.of(OLD, NEW))).containsExactly(OLD);
      assertThat(entriesOf(OLD)).singleElement().asString().contains("ESTABLISHED", "40003");

      end(open, replicas);
      leadTo(NEW);
      try (Socket again = call(40_003)) {
        ConntrackDeleter.erase(
            List.of(
                new ConntrackDeleter.Answer(
                    new HostPort(OLD, PORT), new HostPort("127.0.0.1", again.getLocalPort()))));

        assertThat(connections.drain(Set.of(OLD))).isEmpty();
        assertThat(entriesOf(OLD)).isEmpty();
        assertThat(entriesOf(NEW)).singleElement().asString().contains("ESTABLISHED", "40003");
      }
    }
    return null;
  }

  private void leadTo(String replica) throws IOException {
    tools.feed(
        """
        table ip test
        flush table ip test
        table ip test {
          chain translate {
            type nat hook output priority -100
            ip daddr %s ct mark set %d dnat to %s
          }
        }
        """
            .formatted(SERVICE, NftRules.PERMITTED, replica),
        "nft",
        "-f",
        "-");
  }

  private static Socket call(int from) throws IOException {
    return new Socket(SERVICE, PORT, InetAddress.ofLiteral("127.0.0.1"), from);
  }

  /** The replica closes first, so that the caller's port is free at once. */
  private static void end(Socket caller, ServerSocket replicas) throws IOException {
    try (caller) {
      replicas.accept().close();
      assertThat(caller.getInputStream().read()).isEqualTo(-1);
    }
  }

  private List<String> entriesOf(String replica) throws IOException {
    return tools
        .run("conntrack", "--dump")
        .lines()
        .filter(line -> line.contains("src=" + replica))
        .toList();
  }
}
