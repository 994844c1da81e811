package dev.muster.daemon.server;

import dev.muster.controller.ControllerServices;
import dev.muster.controller.access.MeshAdminServices;
import dev.muster.controller.access.callers.ApiTokens;
import dev.muster.controller.access.callers.AuditLog;
import dev.muster.controller.access.callers.AuditVerdictLoop;
import dev.muster.controller.access.callers.ConsoleSessions;
import dev.muster.controller.access.callers.ControllerAddresses;
import dev.muster.controller.access.callers.IdempotencyRecords;
import dev.muster.controller.access.members.ControllerMembership;
import dev.muster.controller.access.members.NodeAdmin;
import dev.muster.controller.access.members.NodeEnrolment;
import dev.muster.controller.access.orgs.OrgAdmin;
import dev.muster.controller.access.orgs.OrgScopedQueries;
import dev.muster.controller.changes.DataCopyAdmin;
import dev.muster.controller.changes.ModuleChangeService;
import dev.muster.controller.core.BetweenPassesRunner;
import dev.muster.controller.core.ChangeSignal;
import dev.muster.controller.core.ControlLoop;
import dev.muster.controller.core.Controller;
import dev.muster.controller.core.IdleLoopSkipper;
import dev.muster.controller.core.LoopHealth;
import dev.muster.controller.core.LoopSequence;
import dev.muster.controller.data.DataLoop;
import dev.muster.controller.data.DataServices;
import dev.muster.controller.data.RepositoryClient;
import dev.muster.controller.jobs.JobAdmin;
import dev.muster.controller.jobs.JobLoop;
import dev.muster.controller.network.NetworkAdmin;
import dev.muster.controller.network.NetworkLoop;
import dev.muster.controller.network.NetworkQueries;
import dev.muster.controller.nodes.ArtifactServer;
import dev.muster.controller.nodes.ImagePruneRequests;
import dev.muster.controller.nodes.NodeCalls;
import dev.muster.controller.nodes.NodeRegistry;
import dev.muster.controller.nodes.NodeUpgrades;
import dev.muster.controller.nodes.PlanDispatcher;
import dev.muster.controller.nodes.ReportListener;
import dev.muster.controller.notify.ChannelAdmin;
import dev.muster.controller.notify.NotificationLoop;
import dev.muster.controller.peers.StandbyMonitor;
import dev.muster.controller.placement.DrainAdmin;
import dev.muster.controller.placement.LostOrDrainingNodeLoop;
import dev.muster.controller.query.CanaryQuery;
import dev.muster.controller.query.CascadeVerdicts;
import dev.muster.controller.query.DeploymentDetailsQuery;
import dev.muster.controller.query.DeploymentQueries;
import dev.muster.controller.query.DoctorQuery;
import dev.muster.controller.query.EventQueries;
import dev.muster.controller.query.LastHourQuery;
import dev.muster.controller.query.OverviewQuery;
import dev.muster.controller.query.ReplicaStreams;
import dev.muster.controller.query.StatsQuery;
import dev.muster.controller.query.StatusQueries;
import dev.muster.controller.query.UsageQueries;
import dev.muster.controller.restore.BackupService;
import dev.muster.controller.restore.DamagedRowRepair;
import dev.muster.controller.restore.RestoreLoop;
import dev.muster.controller.rollout.DeploymentLoop;
import dev.muster.controller.rollout.ProbationLoop;
import dev.muster.controller.rollout.TrafficLoop;
import dev.muster.controller.secrets.DriverAndKeyAdmin;
import dev.muster.controller.secrets.SecretChanges;
import dev.muster.controller.secrets.SecretPoller;
import dev.muster.controller.secrets.SecretQueries;
import dev.muster.controller.secrets.SecretServices;
import dev.muster.controller.secrets.SecretsLoop;
import dev.muster.controller.state.BundleStore;
import dev.muster.controller.state.CleanupLoop;
import dev.muster.controller.wiring.WiringChangesAndQueries;
import dev.muster.controller.wiring.WiringLoop;
import dev.muster.link.Downlink;
import dev.muster.model.ClockReading;
import dev.muster.model.access.Org;
import dev.muster.store.Store;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Wires a controller's parts to each other, and lists its loops in the order in which each pass
 * runs them.
 */
public final class ControllerAssembly {
  private ControllerAssembly() {}

  /** {@code wake} asks for a pass, and {@code executor} runs the loops' work that may block. */
  public static ControllerServices services(
      Store store,
      Downlink link,
      ControllerAddresses endpoints,
      Supplier<ClockReading> clock,
      Runnable wake,
      RepositoryClient repositories,
      Executor executor) {
    ChangeSignal signal = new ChangeSignal(wake);
    store.repairWith(tx -> {
      DamagedRowRepair.run(tx, clock.get().wall());
      signal.changedAndWake();
    });
    BetweenPassesRunner lock = new BetweenPassesRunner();
    LoopHealth health = new LoopHealth(clock);
    NodeRegistry registry = new NodeRegistry(store, link, signal, clock.get());
    BundleStore bundles = new BundleStore(store, clock);
    NodeCalls calls =
        new NodeCalls(registry, link, own -> new ArtifactServer(store, bundles, registry, own));

    ReportListener listener = new ReportListener(store, link, registry, calls, signal, wake);
    RestoreLoop restores = new RestoreLoop(store, registry, signal);
    SecretPoller poller = new SecretPoller(store, registry, signal, clock, executor);
    LostOrDrainingNodeLoop placement =
        new LostOrDrainingNodeLoop(store, registry, link, signal, clock.get());
    NotificationLoop notifications = new NotificationLoop(store, signal, executor);
    WiringChangesAndQueries wiring = new WiringChangesAndQueries(store, registry, signal, clock);
    DeploymentQueries deployments = new DeploymentQueries(store, registry, signal);

    WiringLoop wiringLoop = new WiringLoop(store, registry, signal);
    NetworkLoop network = new NetworkLoop(store, registry, signal, wiringLoop::traffic);
    ReplicaStreams replicaStreams = new ReplicaStreams(store, registry, calls);
    ModuleChangeService changes =
        new ModuleChangeService(store, registry, calls, signal, clock, poller);
    UsageQueries usage = new UsageQueries(store, registry, calls);
    SecretQueries secrets = new SecretQueries(store, registry, signal);
    DrainAdmin drains = new DrainAdmin(store, registry, signal, lock, placement, clock);
    List<ControlLoop> features =
        List.of(
            restores,
            new DeploymentLoop(store, registry, link, calls, signal),
            poller,
            new SecretsLoop(store, registry, signal),
            new ProbationLoop(store, registry, signal),
            new TrafficLoop(store, registry, signal),
            placement,
            wiringLoop,
            network,
            new DataLoop(store, registry, signal),
            new JobLoop(store, registry, link, signal),
            new PlanDispatcher(store, link, registry, calls, network),
            new AuditVerdictLoop(store, registry, signal, secrets, drains::progress),
            new CleanupLoop(store));
    List<ControlLoop> loops =
        List.of(
            (now, _) -> calls.step(now),
            listener,
            registry,
            new IdleLoopSkipper(signal, new LoopSequence(health, features)),
            notifications,
            new StandbyMonitor(store, registry, signal, endpoints::leaderInfo));

    return new ControllerServices(
        new Controller(new LoopSequence(health, loops), lock, signal, health),
        lock,
        signal,
        health,
        registry,
        listener,
        calls,
        restores,
        new ChannelAdmin(store, notifications, clock),
        bundles,
        changes,
        new DataCopyAdmin(store, registry, calls, signal, clock),
        DataServices.of(store, registry, signal, changes, repositories, clock),
        new JobAdmin(store, registry, signal, lock, replicaStreams, clock),
        new SecretServices(
            new SecretChanges(store, registry, signal, clock),
            secrets,
            poller,
            new DriverAndKeyAdmin(store, registry, poller, clock)),
        wiring,
        drains,
        new StatusQueries(store, registry, signal),
        deployments,
        new CascadeVerdicts(deployments, wiring::followers),
        new DeploymentDetailsQuery(store, registry),
        new OverviewQuery(store, registry, signal),
        new EventQueries(store, signal),
        usage,
        new StatsQuery(usage, registry, calls),
        new LastHourQuery(store, usage, calls, clock),
        new CanaryQuery(store, registry),
        new ImagePruneRequests(registry, calls),
        new NodeUpgrades(registry, calls),
        new DoctorQuery(store, registry, calls, signal),
        replicaStreams,
        new NetworkAdmin(store, registry, signal, network, clock),
        new NetworkQueries(store, registry, calls, network, replicaStreams));
  }

  /** {@code ownNode} is the node on the controller's machine, if there is one. */
  public static MeshAdminServices access(
      Store store,
      ControllerServices services,
      ControllerAddresses endpoints,
      @Nullable String ownNode,
      InstantSource clock) {
    NodeRegistry registry = services.registry();
    ChangeSignal signal = services.signal();
    BetweenPassesRunner lock = services.lock();
    Function<Org, OrgScopedQueries> views =
        org ->
            new OrgScopedQueries(
                store,
                services.registry(),
                services.reports(),
                services.overviews(),
                services.deployments(),
                org);
    return new MeshAdminServices(
        new NodeEnrolment(store, registry, lock, endpoints, clock),
        new NodeAdmin(store, registry, lock, endpoints, ownNode, clock),
        new ApiTokens(store, signal, endpoints, clock),
        new OrgAdmin(store, registry, signal, lock, views, clock),
        new AuditLog(store, signal, clock),
        new BackupService(store, signal, clock),
        new ControllerMembership(store, signal, lock, endpoints, clock),
        new IdempotencyRecords(store, clock),
        new ConsoleSessions(store, endpoints, clock));
  }
}
