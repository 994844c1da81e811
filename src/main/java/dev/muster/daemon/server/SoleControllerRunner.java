package dev.muster.daemon.server;

import dev.muster.controller.access.members.NodeAdmin;
import dev.muster.controller.nodes.NodeRegistry;
import dev.muster.daemon.gateway.FleetApiAndBusHost;
import dev.muster.daemon.node.EngineBootstrap;
import dev.muster.daemon.process.StopSignal;
import dev.muster.home.Home;
import dev.muster.home.NodeIdentityFile;
import dev.muster.home.RunningControllerInfoFile;
import dev.muster.link.Downlink;
import dev.muster.link.InProcessLink;
import dev.muster.link.LocalAndBusDownlink;
import dev.muster.model.ProblemException;
import dev.muster.store.Store;
import dev.muster.support.Randoms;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.time.Duration;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a store's only controller, with a local engine and a fleet if it has them. */
public final class SoleControllerRunner {
  private static final Logger LOG = LoggerFactory.getLogger(SoleControllerRunner.class);
  private static final Duration OWN_REPORT_TIMEOUT = Duration.ofSeconds(10);
  private static final Duration FLEET_REPORT_TIMEOUT = Duration.ofSeconds(3);

  /** What to do once commands can find the controller. */
  @FunctionalInterface
  public interface Ready {
    void announce() throws IOException;
  }

  private final Home home;
  private final Store store;
  private final @Nullable EngineBootstrap node;
  private final @Nullable FleetApiAndBusHost fleet;
  private final StopSignal stop;
  private final InProcessLink ownLink = new InProcessLink();

  public SoleControllerRunner(
      Home home,
      Store store,
      @Nullable EngineBootstrap node,
      @Nullable FleetApiAndBusHost fleet,
      StopSignal stop) {
    this.home = home;
    this.store = store;
    this.node = node;
    this.fleet = fleet;
    this.stop = stop;
  }

  /** Returns when it is told to stop. */
  public void run(Ready ready) throws IOException, InterruptedException {
    String token = Randoms.id() + Randoms.id();
    String name = node == null ? null : node.name();
    try (ControllerServer server =
        new ControllerServer(home, store, link(name), fleet, name, stop::raise)) {
      settleOwnNode(server.controller().registry(), server.access().nodes());
      URI url = server.openApi(token);
      if (fleet != null) {
        fleet.start();
      }
      server.startPasses();
      if (node != null) {
        node.start(ownLink.uplink(node.name()), server.controller().calls().tickets()::claim);
      }
      server.awaitFirstReports(
          each -> each.equals(name) ? OWN_REPORT_TIMEOUT : FLEET_REPORT_TIMEOUT);
      RunningControllerInfoFile.ofThisProcess(
              url, token, node == null ? null : node.dockerHost(), fleet != null)
          .save(home);
      LOG.info("the controller is ready; this home's commands reach it at {}", url);
      ready.announce();
      stop.await(home);
      Files.deleteIfExists(home.controllerFile());
    }
  }

  private Downlink link(@Nullable String name) {
    if (fleet == null || !fleet.hasBus()) {
      return ownLink;
    }
    return name == null ? fleet.newLink() : new LocalAndBusDownlink(name, ownLink, fleet.newLink());
  }

  /** Enrols the local node. Its name labels its resources, so only an empty node is renamed. */
  private void settleOwnNode(NodeRegistry registry, NodeAdmin nodes) throws IOException {
    String former = NodeIdentityFile.of(home).map(NodeIdentityFile::node).orElse(null);
    SortedMap<String, String> labels = new TreeMap<>();
    if (node != null && nodes.isRemote(node.name())) {
      throw ProblemException.of(EngineBootstrap.nameIsTaken(node.name()));
    }
    if (former != null
        && registry.find(former).isPresent()
        && (node == null || !former.equals(node.name()))) {
      if (!nodes.modulesOn(former).isEmpty()) {
        throw ProblemException.of(EngineBootstrap.keepsItsName(former));
      }
      labels.putAll(registry.fleet().node(former).node().labels());
      nodes.forget(former);
    }
    if (node == null) {
      Files.deleteIfExists(home.nodeFile());
      return;
    }
    node.remember();
    labels.putAll(registry.fleet().node(node.name()).node().labels());
    registry.enrol(
        registry
            .fleet()
            .node(node.name())
            .node()
            .reachedBy(node.recipient(), fleet == null ? null : fleet.ownAddress())
            .withLabels(labels)
            .withController(true));
  }
}
