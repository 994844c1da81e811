package dev.muster.engine.runtime;

import dev.muster.model.network.ServiceNames;
import dev.muster.model.network.ServiceSite;
import dev.muster.model.plan.ServiceNaming;
import dev.muster.model.plan.ServicePlan;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.SortedMap;

/**
 * Where the connections to one service's addresses go.
 *
 * @param starting whether a replica is about to take them, so that a caller should wait
 * @param hostPorts by offered port, the port of the node that answers instead of a container; 0 for
 *     a container in the node's own network
 * @param patience how long a replica that is no longer listed gets to finish its connections
 */
public record ServiceTargets(
    ServiceNames names,
    List<Replica> replicas,
    boolean starting,
    SortedMap<Integer, Integer> hostPorts,
    Duration patience) {
  /** Only the replicas of the best rank get new connections. */
  public enum Rank {
    READY,
    /** It counts as healthy, and may not listen yet or lack its consumers' values. */
    NEW,
    /** Only its own module may reach it, since it may need its peers to become healthy. */
    UNHEALTHY
  }

  /**
   * One run of a container.
   *
   * @param id as in {@link FrontedPort.Backend}
   */
  public record Replica(String id, String container, Rank rank) {}

  public static ServiceTargets none(ServicePlan plan) {
    return new ServiceTargets(
        ServiceNaming.of(plan), List.of(), false, Collections.emptySortedMap(), Duration.ZERO);
  }

  /** While Docker is down its replicas may run on or not, so those on other nodes go first. */
  public ServiceTargets inDoubt() {
    return new ServiceTargets(
        names,
        replicas.stream()
            .map(each ->
                each.rank() == Rank.READY
                    ? new Replica(each.id(), each.container(), Rank.NEW)
                    : each)
            .toList(),
        starting,
        hostPorts,
        patience);
  }

  public String service() {
    return names.service();
  }

  /** The replicas of the best rank, if that is {@code worst} or better. */
  public List<Replica> best(Rank worst) {
    Rank best = replicas.stream().map(Replica::rank).min(Comparator.naturalOrder()).orElse(worst);
    return replicas.stream()
        .filter(each -> each.rank() == best && best.compareTo(worst) <= 0)
        .toList();
  }

  /** What other nodes are told. {@code addresses} are its replicas', by network. */
  public ServiceSite.Replicas summary(SortedMap<String, List<String>> addresses) {
    List<Rank> ranks = replicas.stream().map(Replica::rank).toList();
    return new ServiceSite.Replicas(
        Collections.frequency(ranks, Rank.READY),
        Collections.frequency(ranks, Rank.NEW),
        addresses);
  }
}
