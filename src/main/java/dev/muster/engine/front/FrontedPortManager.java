package dev.muster.engine.front;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.PORT_LIMITED;

import dev.muster.engine.runtime.AssignmentPortsState;
import dev.muster.engine.runtime.Firewall;
import dev.muster.engine.runtime.FrontedPort;
import dev.muster.engine.runtime.InboundFirewallTraffic;
import dev.muster.engine.runtime.NodeRuntimes;
import dev.muster.engine.runtime.ReplicaRuntime;
import dev.muster.engine.runtime.RuntimeObservation;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.ResourceOwner;
import dev.muster.model.plan.DemandsOnProvider;
import dev.muster.model.plan.HaProxyAvailability;
import dev.muster.model.plan.ModuleWorkload;
import dev.muster.model.plan.PortFrontingRules;
import dev.muster.model.plan.PortReachability;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.spec.RuntimeKind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Manages a node's fronted ports. Only {@link #check}, {@link #warnings} and {@link #prepare} may
 * be called from outside the engine's loop.
 */
public final class FrontedPortManager {
  private static final Logger LOG = LoggerFactory.getLogger(FrontedPortManager.class);

  private final NodeRuntimes runtimes;
  private final PortAllocator allocator;
  private final Executor executor;
  private final Runnable wake;
  private final Map<ResourceOwner, ProxyAndFirewallUpdater> updaters = new HashMap<>();
  private final Map<ResourceOwner, List<DemandsOnProvider.Opening>> demanded =
      new ConcurrentHashMap<>();
  private boolean dockerAnswered;

  public FrontedPortManager(
      NodeRuntimes runtimes, PortAllocator allocator, Executor executor, Runnable wake) {
    this.runtimes = runtimes;
    this.allocator = allocator;
    this.executor = executor;
    this.wake = wake;
  }

  /** What keeps the workload's replicas from running side by side here, or from being reached. */
  public List<Problem> check(ModuleWorkload workload) {
    return Stream.concat(crowding(workload).stream(), blocked(workload).stream()).toList();
  }

  /** Warns of the ports that fewer clients can reach once they are fronted. */
  public List<Problem> warnings(ModuleWorkload workload) {
    return askFirewall(workload).filter(each -> each.is(PORT_LIMITED)).toList();
  }

  /** Chooses the ports that the workload leaves to the engine. */
  public void prepare(ModuleWorkload workload) {
    ProblemException.throwIfAny(crowding(workload));
    List<String> keys = new ArrayList<>();
    for (ServicePlan plan : workload.services().values()) {
      plan.offered()
          .forEach(port -> keys.add(AssignmentPortsState.offeredKey(plan.name(), port.target())));
      PortFrontingRules.frontable(plan.shape()).stream()
          .filter(port -> port.fixed().isEmpty())
          .forEach(port -> keys.add(AssignmentPortsState.publishedKey(plan.name(), port)));
    }
    allocator.allocate(workload.owner(), keys, runtimes.front()::isFree);
    if (workload.services().values().stream().anyMatch(plan -> !plan.offered().isEmpty())) {
      locateContainers();
    }
    ProblemException.throwIfAny(blocked(workload));
  }

  /** Docker may come back with another bridge, or be another engine. */
  public void beginPass(boolean dockerAnswers) {
    if (dockerAnswers && !dockerAnswered) {
      executor.execute(() -> {
        locateContainers();
        wake.run();
      });
    }
    dockerAnswered = dockerAnswers;
  }

  public AssignmentPortsState traffic(
      ResourceOwner owner,
      List<DemandsOnProvider.Opening> openings,
      SortedSet<String> unbriefed,
      long now) {
    ProxyAndFirewallUpdater updater = updater(owner);
    updater.collect(now);
    demanded.put(
        owner, openings.stream().filter(each -> each.reach() != PortReachability.PRIVATE).toList());
    return new AssignmentPortsState(
        frontage(),
        allocator.containers().host(),
        allocator.of(owner),
        openings,
        updater.open(),
        updater.serving(),
        updater.drained(now),
        Stream.concat(updater.lastingTroubles(now).stream(), updater.blocked().stream()).toList(),
        updater.admitted(),
        runtimes.firewall().isOn(),
        unbriefed,
        runtimes.network().useOf(owner));
  }

  /** Applies the ports and rules, or keeps the last ones if null. Returns when to call again. */
  public long keep(
      ResourceOwner owner,
      @Nullable List<FrontedPort> ports,
      @Nullable List<InboundFirewallTraffic> ingress,
      long now) {
    return updater(owner).keep(ports, ingress, now);
  }

  public void forget(ResourceOwner owner) {
    allocator.release(owner);
    updaters.remove(owner);
    demanded.remove(owner);
  }

  private List<Problem> crowding(ModuleWorkload workload) {
    return workload.services().values().stream()
        .flatMap(plan -> PortFrontingRules.refusal(plan, frontage()).stream())
        .toList();
  }

  private List<Problem> blocked(ModuleWorkload workload) {
    return askFirewall(workload).filter(Firewall::awaitsAdministrator).toList();
  }

  private Stream<Problem> askFirewall(ModuleWorkload workload) {
    List<DemandsOnProvider.Opening> openings = demanded.getOrDefault(workload.owner(), List.of());
    return new FirewallCheck(runtimes, allocator, frontage(), openings).problems(workload).stream();
  }

  private ProxyAndFirewallUpdater updater(ResourceOwner owner) {
    return updaters.computeIfAbsent(
        owner, _ -> new ProxyAndFirewallUpdater(owner, runtimes, executor, wake));
  }

  private HaProxyAvailability frontage() {
    HaProxyAvailability own = runtimes.front().frontage();
    return new HaProxyAvailability(own.lack(), own.lowestPort(), allocator.containers().remote());
  }

  private void locateContainers() {
    ReplicaRuntime docker = runtimes.of(RuntimeKind.DOCKER);
    try {
      if (docker.observe() instanceof RuntimeObservation.Seen) {
        allocator.note(docker.location());
      }
    } catch (ProblemException e) {
      LOG.warn("cannot find out where containers reach this machine: {}", e.getMessage());
    }
  }
}
