package dev.muster.daemon.server;

import static java.util.Objects.requireNonNullElse;

import dev.muster.api.server.ApiServer;
import dev.muster.api.server.routes.ControllerProcess;
import dev.muster.controller.ControllerServices;
import dev.muster.controller.access.MeshAdminServices;
import dev.muster.controller.access.callers.ControllerAddresses;
import dev.muster.controller.data.RepositoryClient;
import dev.muster.daemon.gateway.FleetApiAndBusHost;
import dev.muster.home.BackedUpFiles;
import dev.muster.home.Home;
import dev.muster.home.StartAtBootCheck;
import dev.muster.link.Downlink;
import dev.muster.model.Bytes;
import dev.muster.model.Problem;
import dev.muster.model.report.DoctorFinding;
import dev.muster.model.state.NodeState;
import dev.muster.store.Store;
import dev.muster.support.LoopThread;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.SortedMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs a controller's loops and its API, for as long as one store is open. */
public final class ControllerServer implements ControllerProcess, AutoCloseable {
  private final Home home;
  private final Downlink link;
  private final @Nullable FleetApiAndBusHost fleet;
  private final Runnable stop;
  private final LoopThread loop = new LoopThread("controller");
  private final LoopThread backups = new LoopThread("backups");
  private final ControllerServices controller;
  private final MeshAdminServices access;
  private @Nullable ApiServer api;

  /** {@code node} is the one on this machine, and {@code stop} ends the process. */
  public ControllerServer(
      Home home,
      Store store,
      Downlink link,
      @Nullable FleetApiAndBusHost fleet,
      @Nullable String node,
      Runnable stop) {
    this.home = home;
    this.link = link;
    this.fleet = fleet;
    this.stop = stop;
    ControllerAddresses endpoints = requireNonNullElse(fleet, ControllerAddresses.NONE);
    controller =
        ControllerAssembly.services(
            store,
            link,
            endpoints,
            LoopThread::now,
            loop::wake,
            RepositoryClient.RESTIC,
            Thread::startVirtualThread);
    access = ControllerAssembly.access(store, controller, endpoints, node, InstantSource.system());
  }

  ControllerServices controller() {
    return controller;
  }

  MeshAdminServices access() {
    return access;
  }

  public void startPasses() {
    link.listen(controller.listener()::receive);
    backups.start(now -> access.backups().step(now, this::homeFiles));
    loop.start(controller.loop()::step);
  }

  /** Starts the API. Returns the URL that this home's commands call with {@code token}. */
  public URI openApi(String token) {
    ApiServer opened =
        new ApiServer(
            controller, access, this, token, fleet == null ? null : fleet.externalListener());
    api = opened;
    return opened.url();
  }

  /** Waits for the nodes to report, so that the first command does not see a stale status. */
  public void awaitFirstReports(Function<String, Duration> timeout) {
    long began = System.nanoTime();
    Predicate<NodeState> awaited =
        each ->
            (each.reach() == NodeState.Reach.AWAITED
                    || (each.isReady() && controller.restores().awaits(each.name())))
                && System.nanoTime() - began < timeout.apply(each.name()).toNanos();
    long cursor = controller.signal().cursor();
    while (controller.registry().fleet().nodes().values().stream().anyMatch(awaited)) {
      controller.signal().await(cursor, Duration.ofMillis(250));
      cursor = controller.signal().cursor();
    }
  }

  @Override
  public List<Problem> notices(boolean runsAnything) {
    return runsAnything
        ? StartAtBootCheck.obstacle(home, System.getenv()).stream().toList()
        : List.of();
  }

  @Override
  public List<DoctorFinding> diagnose() {
    return fleet == null
        ? List.of()
        : Stream.of(fleet.diagnose(), access.controllers().diagnose(), access.joining().diagnose())
            .flatMap(List::stream)
            .toList();
  }

  @Override
  public SortedMap<String, Bytes> homeFiles() throws IOException {
    return BackedUpFiles.of(home);
  }

  @Override
  public void shutdown() {
    stop.run();
  }

  @Override
  public void close() {
    try (loop;
        backups) {
      if (api != null) {
        api.close();
      }
    } finally {
      controller.calls().closeAll();
    }
  }
}
