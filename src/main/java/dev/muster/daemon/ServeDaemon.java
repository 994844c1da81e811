package dev.muster.daemon;

import static dev.muster.model.ProblemCode.*;

import dev.muster.bus.NatsLocator;
import dev.muster.bus.NatsServer;
import dev.muster.daemon.gateway.ExternalNatsServer;
import dev.muster.daemon.gateway.FleetApiAndBusHost;
import dev.muster.daemon.gateway.LocalAddresses;
import dev.muster.daemon.gateway.MeshCaAndMemberLookup;
import dev.muster.daemon.gateway.ServeSettings;
import dev.muster.daemon.node.EngineBootstrap;
import dev.muster.daemon.process.HeapTrimmer;
import dev.muster.daemon.process.HomeLock;
import dev.muster.daemon.process.LogSetup;
import dev.muster.daemon.process.StopSignal;
import dev.muster.daemon.server.SoleControllerRunner;
import dev.muster.daemon.shared.PostgresMeshCreateOrJoin;
import dev.muster.daemon.shared.SharedController;
import dev.muster.home.Home;
import dev.muster.home.HomeDaemonRole;
import dev.muster.home.NodeIdentityFile;
import dev.muster.home.PostgresConfigFile;
import dev.muster.home.ServeFlagsFile;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.store.Store;
import dev.muster.store.database.Postgres;
import dev.muster.support.Failures;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** {@code serve}: runs the controller in the foreground, where other machines can reach it. */
public final class ServeDaemon {
  private static final Logger LOG = LoggerFactory.getLogger(ServeDaemon.class);

  private ServeDaemon() {}

  /**
   * Returns when it is told to stop.
   *
   * @param name for this machine's node; null to leave that as it is
   */
  public static void run(
      Home home,
      ServeFlagsFile flags,
      PostgresConfigFile.Flags database,
      @Nullable String name,
      Map<String, String> environment) {
    LogSetup.toStandardError(home);
    HeapTrimmer.start();
    try (StopSignal stop = new StopSignal();
        HomeLock homeLock = HomeLock.begin(home)) {
      HomeDaemonRole role = HomeDaemonRole.of(home);
      if (role == HomeDaemonRole.NODE || role == HomeDaemonRole.CLIENT) {
        throw ProblemException.of(role.refuses("serve", home));
      }
      Optional<Path> program = NatsLocator.find(environment);
      ServeSettings settings = ServeSettings.of(flags, name != null, ServeFlagsFile.of(home));
      Optional.ofNullable(database.url()).ifPresent(Postgres::checkUrl);
      boolean shared = database.url() != null || PostgresConfigFile.of(home).isPresent();
      if (!shared && !database.equals(PostgresConfigFile.Flags.NONE)) {
        throw Problem.of(
                WRONG_USAGE,
                "--join and --database-password-file are for a controller on PostgreSQL, named by"
                    + " --database")
            .exception();
      }
      check(home, settings, name, program.isPresent(), shared);
      SoleControllerRunner.Ready ready =
          () -> {
            Home.write(home.serveFile(), settings.toFile());
            homeLock.ready();
            LOG.info(
                settings.listen().isLoopback()
                    ? "listening on {}, so for this machine only; --listen HOST:PORT lets others in"
                    : "other machines reach it at {}; `muster node add NAME` lets one join",
                settings.advertised());
          };
      if (shared) {
        PostgresMeshCreateOrJoin.Membership joined =
            PostgresMeshCreateOrJoin.take(home, database, name, homeLock);
        try (EngineBootstrap node =
            settings.noNode()
                ? null
                : EngineBootstrap.ofController(
                    home, joined.file().mesh(), joined.node(), environment)) {
          new SharedController(home, settings, joined.file(), node, stop)
              .run(joined.name(), program.orElse(null), joined.asBefore(), ready);
        }
        return;
      }
      homeLock.takeOver();
      try (Store store = Store.open(home.store());
          EngineBootstrap node =
              settings.noNode()
                  ? null
                  : EngineBootstrap.ofController(home, store.mesh().id(), name, environment);
          FleetApiAndBusHost fleet =
              new FleetApiAndBusHost(
                  home,
                  MeshCaAndMemberLookup.of(store),
                  settings,
                  program.orElse(null),
                  InstantSource.system())) {
        new SoleControllerRunner(home, store, node, fleet, stop).run(ready);
      }
    } catch (IOException | InterruptedException e) {
      throw Failures.cannot("serve from " + home.root(), e);
    }
  }

  /** The checks that can be made before the embedded controller is stopped. */
  private static void check(
      Home home, ServeSettings settings, @Nullable String name, boolean hasProgram, boolean shared)
      throws IOException {
    String former = NodeIdentityFile.of(home).map(NodeIdentityFile::node).orElse(null);
    if (former != null
        && home.holdsAssignments()
        && (settings.noNode() || (name != null && !name.equals(former)))) {
      throw ProblemException.of(EngineBootstrap.keepsItsName(former));
    }
    if (settings.bus() == null && !hasProgram && (shared || settings.wantsFleet())) {
      throw ProblemException.of(NatsLocator.missing());
    }
    boolean keepsBus =
        settings.bus() == null
            && hasProgram
            && !shared
            && NatsServer.isLeftOn(home.bus(), settings.ownBus());
    if (!keepsBus) {
      NatsServer.stopLeftover(home.bus());
    }
    LocalAddresses.checkFree(settings.listen(), "--listen");
    if (settings.bus() != null) {
      ExternalNatsServer.access(ExternalNatsServer.urls(settings.bus()), settings.busLogin())
          .check();
    } else if (!keepsBus) {
      LocalAddresses.checkFree(settings.ownBus(), "--bus-listen");
      if (shared) {
        LocalAddresses.checkFree(
            settings.ownBus().next(),
            "--bus-listen, whose next port joins the controllers' buses,");
      }
    }
  }
}
