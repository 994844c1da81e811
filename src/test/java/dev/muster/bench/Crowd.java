package dev.muster.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.daemon.node.CrowdNode;
import dev.muster.support.SafeFiles;
import dev.muster.system.Muster;
import dev.muster.system.fleet.Running;
import dev.muster.testbed.Commands;
import dev.muster.testbed.TestPorts;
import dev.muster.world.fake.FakeRuntimes;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;

/** A real {@code muster serve} with its bus and its store, and many engines in this JVM. */
final class Crowd implements AutoCloseable {
  private static final int JOINING_AT_ONCE = 32;

  /** With 20 networks each. */
  private static final int FIT_THE_DEFAULT_RANGE = 2_000;

  final Muster muster = Muster.local().sharing();
  private final int size;
  private final ThreadFactory nodeThreads;
  private final Queue<CrowdNode> nodes = new ConcurrentLinkedQueue<>();

  /** In memory, since real nodes do not queue for one disk. */
  private final Path nodeHomes = Files.createTempDirectory(Path.of("/dev/shm"), "muster-crowd");

  private Running serve;

  Crowd(int size, ThreadFactory nodeThreads) throws IOException {
    this.size = size;
    this.nodeThreads = nodeThreads;
    Futexes.makeRoomForManyThreads();
    startController(
        "--no-node",
        "--listen",
        TestPorts.onLoopback().toString(),
        "--bus-listen",
        TestPorts.onLoopback().toString());
    awaitController();
    if (size > FIT_THE_DEFAULT_RANGE) {
      muster.ok("network", "range", "10.0.0.0/8");
    }
    List<String> tokens =
        IntStream.range(0, size)
            .mapToObj(number ->
                muster.ok("node", "add", name(number), "--label", "crowd=yes").out().strip())
            .toList();
    try (ExecutorService threads = Executors.newFixedThreadPool(JOINING_AT_ONCE)) {
      tokens.stream()
          .map(token -> CompletableFuture.runAsync(() -> join(token), threads))
          .toList()
          .forEach(CompletableFuture::join);
    }
    // All at once, their handshakes would queue for these few cores until they time out.
    for (List<CrowdNode> some :
        nodes.stream().gather(Gatherers.windowFixed(JOINING_AT_ONCE)).toList()) {
      for (CrowdNode node : some) {
        node.start(FakeRuntimes::onTheRealClock);
      }
      Muster.eventually().until(() -> some.stream().allMatch(CrowdNode::isConnected));
    }
    awaitAllReady();
  }

  /** A node has about seven threads, and Linux often allows 32,768 in all. */
  static ThreadFactory threadsFor(int largestSize) {
    return (largestSize > 3_000 ? Thread.ofVirtual() : Thread.ofPlatform().daemon()).factory();
  }

  static String name(int number) {
    return "n%04d".formatted(number);
  }

  Gauge controller() {
    return new Gauge(serve.handle());
  }

  /** Kills the controller, starts it again, and returns once it has heard every node. */
  void restartController() {
    serve.kill();
    startController();
    awaitController();
    awaitAllReady();
  }

  private void startController(String... flags) {
    serve = new Running(muster, Commands.join(List.of("serve"), flags).toArray(String[]::new));
  }

  private void awaitController() {
    Muster.eventually()
        .failFast(() -> assertThat(serve.isAlive()).as(serve.text()).isTrue())
        .until(() -> muster.controller().equals(Optional.of(serve.handle())));
  }

  private void awaitAllReady() {
    Muster.eventually()
        .atMost(Duration.ofMinutes(10))
        .pollInterval(Duration.ofSeconds(1))
        .until(() -> readyNodes() == size);
  }

  private long readyNodes() {
    long ready =
        muster
            .ok("node", "ls", "--json")
            .json()
            .required("nodes")
            .valueStream()
            .filter(node -> node.path("state").asString().equals("ready"))
            .count();
    System.err.printf(
        "%d are ready, and %d connected%n",
        ready, nodes.stream().filter(CrowdNode::isConnected).count());
    return ready;
  }

  /** With an address, a node is on the private network. Nothing dials it. */
  private void join(String token) {
    try {
      nodes.add(new CrowdNode(nodeHomes, token, "node.invalid", nodeThreads));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() throws IOException {
    try (ExecutorService threads = Executors.newFixedThreadPool(JOINING_AT_ONCE)) {
      nodes.forEach(node -> threads.execute(node::close));
    }
    serve.close();
    SafeFiles.deleteTree(nodeHomes);
    SafeFiles.deleteTree(muster.home());
    muster.close();
  }
}
