package dev.muster.engine.network;

import static dev.muster.model.ProblemCode.NETWORK_BROKEN;

import dev.muster.engine.runtime.ContainerNetworks;
import dev.muster.engine.runtime.ModuleNetworks;
import dev.muster.engine.runtime.NodeContext;
import dev.muster.engine.runtime.NodeNetwork;
import dev.muster.engine.runtime.ServiceTargets;
import dev.muster.model.Digests;
import dev.muster.model.Problem;
import dev.muster.model.ResourceOwner;
import dev.muster.model.network.ConnectionCheck;
import dev.muster.model.network.ModuleNetwork;
import dev.muster.model.network.NetworkPath;
import dev.muster.model.network.NetworkPlan;
import dev.muster.model.network.NetworkReport;
import dev.muster.model.network.NetworkStatus;
import dev.muster.model.network.ServiceSite;
import dev.muster.model.network.Subnet;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.report.DoctorFinding;
import dev.muster.support.Failures;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.SortedMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The private network on this machine. One thread applies each change, so that changes which come
 * together share a round, and checks every second that all is still in place.
 */
public final class LinuxNetwork implements NodeNetwork, ModuleNetworks, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(LinuxNetwork.class);
  private static final Duration WATCH_INTERVAL = Duration.ofSeconds(1);

  /** For what the cheap look of every second cannot see, such as a deleted route. */
  private static final Duration VERIFY_INTERVAL = Duration.ofSeconds(20);

  private static final Duration RETRY_INTERVAL = Duration.ofSeconds(2);
  private static final Duration DRAIN_INTERVAL = Duration.ofMillis(100);
  private static final Duration RULES_TIMEOUT = Duration.ofMinutes(1);

  /** The result of the last round that succeeded. */
  record Applied(
      NetworkPlan plan,
      List<LocalModule> modules,
      Map<ResourceOwner, String> failures,
      SortedMap<String, ServiceSite.Replicas> replicas) {}

  private final String node;
  private final NetworkReports reports;
  private final NetworkTools tools;
  private final NodeKeys keys;
  private final WireGuardDevice device;
  private final ServiceAddresses addresses;
  private final LocalModules modules;
  private final NetworkApplier applier;
  private final PathMonitor monitor;
  private final BuildLimits builds;
  private final StateFile<NetworkPlan> planFile;
  private final DrainTracker drains = new DrainTracker();
  private final Semaphore wake = new Semaphore(0);
  private final Queue<CompletableFuture<Optional<Problem>>> waiting = new ConcurrentLinkedQueue<>();
  private final Runnable onChange;
  private volatile @Nullable NetworkPlan plan;
  private volatile @Nullable Applied applied;
  private volatile NetworkReport report;
  private @Nullable Thread worker;

  /** {@code onChange} runs when {@link #report} or {@link #useOf} has something new. */
  public LinuxNetwork(NodeContext context, Runnable onChange) throws IOException {
    this.onChange = onChange;
    node = context.node();
    tools = new NetworkTools(context.environment());
    keys = new NodeKeys(context.stateDir().resolve("keys"), tools);
    EndpointResolver endpoints = new EndpointResolver(this::refresh);
    device =
        new WireGuardDevice(
            "mw" + Digests.ofParts(context.mesh(), node).substring(0, 10),
            tools,
            context,
            endpoints);
    addresses = new ServiceAddresses(context.stateDir().resolve("addresses.json"));
    modules = new LocalModules(context.memoryDir().resolve("modules.json"));
    applier = new NetworkApplier(context, tools, device, keys, addresses, endpoints);
    builds = new BuildLimits(tools, "muster_" + device.name());
    monitor = new PathMonitor(device, endpoints, this::refresh);
    reports = new NetworkReports(tools, keys, device, monitor);
    planFile = new StateFile<>(context.stateDir().resolve("plan.json"), NetworkPlan.class);
    plan = planFile.read().orElse(null);
    // The last engine's flows are still in force, or soon will be again.
    report = reports.of(plan, plan, null, reports.obstacle(plan, false), null);
  }

  public void start(ContainerNetworks.Source containers) {
    worker = Thread.ofPlatform().daemon().name("network").start(() -> run(containers));
  }

  @Override
  public void take(@Nullable NetworkPlan next, Predicate<ResourceOwner> unplanned)
      throws IOException {
    NetworkPlan last = plan;

    NetworkPlan taken = NetworkPlan.following(last, next, unplanned);
    if (!Objects.equals(taken, last)) {
      planFile.write(taken);
      plan = taken;
      Optional.ofNullable(taken).ifPresent(modules::keepOnly);
      refresh();
    }
  }

  @Override
  public void keep(ResourceOwner owner, List<ServiceTargets> services) {
    List<ServiceTargets> before = modules.targetsOf(owner);
    if (!before.equals(services)) {
      drains.follow(owner, before, services);
      modules.setTargets(owner, services);
      refresh();
    }
  }

  @Override
  public Use useOf(ResourceOwner owner) {
    NetworkPlan current = plan;
    return current == null || current.of(owner).isEmpty()
        ? Use.NONE
        : new Use(
            current.addresses().host(),
            drains.inUse(owner, modules.targetsOf(owner)),
            failureOf(owner).orElse(null));
  }

  @Override
  public void awaitRules(ResourceOwner owner, ServicePlan service, boolean restart) {
    if (plan == null) {
      return;
    }
    if (isPreparedFor(owner, service)) {
      return;
    }
    modules.admit(owner, service);
    CompletableFuture<Optional<Problem>> round = new CompletableFuture<>();
    waiting.add(round);
    refresh();
    Optional<Problem> late = Optional.of(broken("its rules were not applied in time"));
    try {
      Optional<Problem> trouble =
          round
              .completeOnTimeout(late, RULES_TIMEOUT.toSeconds(), TimeUnit.SECONDS)
              .get()
              .or(() -> failureOf(owner));
      if (trouble.isPresent() && !(restart && isInForce(owner))) {
        throw trouble.get().exception();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw Failures.cannot("wait for the private network", e);
    } catch (ExecutionException e) {
      throw new IllegalStateException(e);
    }
    if (plan != null && !isInForce(owner)) {
      throw broken("the controller has given " + owner.module() + " no addresses")
          .withFixes("muster doctor")
          .exception();
    }
  }

  @Override
  public NetworkReport report() {
    return report;
  }

  @Override
  public List<NetworkStatus.Tunnel> tunnels() throws IOException {
    return monitor.tunnels();
  }

  @Override
  public ConnectionCheck check(ResourceOwner owner, ConnectionCheck.Request request, long pid)
      throws IOException {
    return new ConnectionChecker(node, applied, monitor.paths(), addresses)
        .check(owner, request, pid);
  }

  @Override
  public List<DoctorFinding> diagnose() {
    Problem trouble = report.trouble();
    if (trouble != null) {
      return List.of(
          new DoctorFinding(
              "network", DoctorFinding.Level.ERROR, trouble.message(), trouble.hint()));
    }
    if (!report.active()) {
      return List.of();
    }
    return List.of(
        new DoctorFinding(
            "network",
            DoctorFinding.Level.OK,
            "the private network runs on " + device.name() + ", at UDP port " + device.port(),
            null));
  }

  @Override
  public Optional<ModuleNetwork> of(ResourceOwner owner) {
    return Optional.ofNullable(plan).flatMap(current -> current.of(owner));
  }

  @Override
  public String resolver(Subnet subnet, String service) {
    return addresses.resolver(subnet, service);
  }

  @Override
  public Closeable beginBuild(@Nullable LimitedBuild build, Runnable onWait) throws IOException {
    NetworkPlan current = plan;
    return current == null ? () -> {} : builds.begin(build, current.range(), onWait);
  }

  @Override
  public void refresh() {
    wake.release();
  }

  @Override
  public void close() {
    monitor.close();
    Optional.ofNullable(worker).ifPresent(Thread::interrupt);
  }

  /** Whether another round would change nothing that a new replica of the service needs. */
  private boolean isPreparedFor(ResourceOwner owner, ServicePlan service) {
    Applied last = applied;
    return last != null
        && last.plan().equals(plan)
        && report.trouble() == null
        && !last.failures().containsKey(owner)
        && last.modules().stream()
            .anyMatch(module ->
                module.owner().equals(owner)
                    && module.hasNamesOf(modules.targetsOf(owner))
                    && module.service(service.name()).isPresent()
                    && service.networks().values().stream()
                        .allMatch(network ->
                            module.docker().bridges().stream()
                                .anyMatch(bridge ->
                                    bridge.network().equals(network.name())
                                        && BridgeSettings.areApplied(bridge))));
  }

  private boolean isInForce(ResourceOwner owner) {
    return Optional.ofNullable(applied).flatMap(last -> last.plan().of(owner)).isPresent();
  }

  private void run(ContainerNetworks.Source containers) {
    try {
      long verifiedAt = System.nanoTime() - VERIFY_INTERVAL.toNanos();
      boolean wasUp = containers.isUp();
      for (boolean woken = true; true; ) {
        woken |= wasUp != containers.isUp();
        wasUp = containers.isUp();
        boolean verify =
            System.nanoTime() - verifiedAt
                    >= (isSettled() ? VERIFY_INTERVAL : RETRY_INTERVAL).toNanos()
                || (applied != null && report.trouble() == null && applier.isDisturbed());
        List<Object> before = outcome();
        if (woken || verify) {
          round(containers, verify);
        }
        verifiedAt = verify ? System.nanoTime() : verifiedAt;
        if (releaseDrained() || !outcome().equals(before)) {
          onChange.run();
        }
        long pause = (drains.size() > 0 ? DRAIN_INTERVAL : WATCH_INTERVAL).toNanos();
        woken = wake.tryAcquire(pause, TimeUnit.NANOSECONDS);
        wake.drainPermits();
      }
    } catch (InterruptedException closed) {
      Thread.currentThread().interrupt();
    }
  }

  private List<Object> outcome() {
    return List.of(report, Optional.ofNullable(applied).map(Applied::failures));
  }

  private boolean isSettled() {
    Applied last = applied;
    return report.trouble() == null
        && report.paths().stream().allMatch(NetworkPath::isUp)
        && (last == null
            || (last.failures().isEmpty()
                && last.modules().stream().allMatch(LocalModule::knowsAllAddresses)));
  }

  private void round(ContainerNetworks.Source containers, boolean verify) {
    List<CompletableFuture<Optional<Problem>>> served =
        Stream.generate(waiting::poll).takeWhile(Objects::nonNull).toList();
    NetworkPlan current = plan;
    Problem obstacle = reports.obstacle(current, containers.areElsewhere());
    Problem trouble = null;
    try {
      try {
        attempt(current, containers, verify);
      } catch (IOException | RuntimeException e) {
        if (report.trouble() != null) {
          throw e;
        }
        // One module's bridge may go in mid-round. That must not fail the others' deployments.
        LOG.warn("applying the private network again: {}", Failures.reason(e));
        attempt(current, containers, true);
      }
    } catch (IOException | RuntimeException e) {
      trouble =
          obstacle == null
              ? broken(Failures.reason(e))
              : broken(obstacle.message()).withHint(obstacle.hint());
      if (!trouble.equals(report.trouble())) {
        LOG.error("{}", trouble.message());
      }
    }
    report =
        reports.of(
            current,
            trouble == null
                ? current
                : Optional.ofNullable(applied).map(Applied::plan).orElse(null),
            applied,
            obstacle,
            trouble);
    Optional<Problem> result = Optional.ofNullable(trouble);
    served.forEach(each -> each.complete(result));
  }

  private void attempt(
      @Nullable NetworkPlan current, ContainerNetworks.Source containers, boolean verify)
      throws IOException {
    if (current != null && verify) {
      builds.apply(true);
    }
    if (current != null && !current.isEmpty()) {
      apply(current, containers, verify);
    } else if (applied != null || device.exists()) {
      applier.remove();
      Optional.ofNullable(current).ifPresent(monitor::follow);
      modules.clear();
      applied = null;
    }
  }

  private void apply(NetworkPlan current, ContainerNetworks.Source containers, boolean verify)
      throws IOException {
    keys.follow(current);
    List<LocalModule> local = modules.of(current, containers::networks);
    SpreadRoutes spread = new SpreadRoutes(current, node, monitor.deadPeers());
    Map<ResourceOwner, String> failures;
    try {
      failures = applier.apply(spread, local, monitor.mtus(), verify);
    } finally {
      monitor.follow(current);
    }
    applied = new Applied(current, local, failures, spread.report(local));
    drains.applied(local);
    addresses.keepOnly(local, spread);
  }

  private boolean releaseDrained() {
    int before = drains.size();
    Set<String> busy = drains.awaited();
    try {
      busy = busy.isEmpty() ? busy : new TrackedConnections(tools).drain(busy);
    } catch (IOException e) {
      LOG.warn("cannot tell which replicas have connections: {}", Failures.reason(e));
    }
    drains.release(busy);
    return drains.size() < before;
  }

  private Optional<Problem> failureOf(ResourceOwner owner) {
    return Optional.ofNullable(applied)
        .map(last -> last.failures().get(owner))
        .map(why ->
            Problem.of(
                NETWORK_BROKEN,
                "the names of " + owner.module() + " do not work on " + node + ": " + why));
  }

  private Problem broken(String why) {
    return Problem.of(NETWORK_BROKEN, "the private network does not work on " + node + ": " + why);
  }
}
