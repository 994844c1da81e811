package dev.muster.model.view;

import dev.muster.model.GenerateWithMethods;
import dev.muster.model.Problem;
import dev.muster.model.Words;
import dev.muster.model.report.Health;
import dev.muster.model.report.PublishedPortAddress;
import dev.muster.model.traffic.RevisionTraffic;
import dev.muster.model.wiring.Binding;
import java.util.List;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * A module on a node, as {@code status} shows it.
 *
 * @param detail why it is in that state, where the replicas do not say
 * @param deployment the number of the one that is under way
 * @param pending the settings that wait for {@code converge}
 * @param spread whether the node has only its share of the module's services
 * @param traffic the requests on its fronted HTTP ports
 */
@GenerateWithMethods
public record AssignmentView(
    String org,
    String module,
    String node,
    State state,
    @Nullable String detail,
    @Nullable Integer deployment,
    List<String> pending,
    List<BindingView> bindings,
    List<ReplicaView> replicas,
    List<ServiceAddress> addresses,
    List<ProvidedPort> provided,
    boolean spread,
    List<RevisionTraffic> traffic)
    implements AssignmentViewBuilder.With {

  public AssignmentView onlyOf(List<String> services) {
    return withReplicas(
            replicas.stream().filter(each -> services.contains(each.service())).toList())
        .withAddresses(
            addresses.stream().filter(each -> services.contains(each.service())).toList())
        .withTraffic(traffic.stream().filter(each -> services.contains(each.service())).toList())
        .withProvided(provided.stream().filter(each -> services.contains(each.service())).toList());
  }

  /** With a detail, unless it has one. */
  public AssignmentView noting(@Nullable String note) {
    return withDetail(detail == null ? note : detail);
  }

  /** Adds the wiring state. A refused assignment keeps running, so its replicas stay listed. */
  public AssignmentView wired(
      List<String> settings, SortedMap<String, Binding> bound, @Nullable Problem refusal) {
    List<BindingView> views =
        bound.entrySet().stream()
            .map(entry ->
                new BindingView(
                    entry.getKey(),
                    entry.getValue().provider().node(),
                    entry.getValue().provider().moduleFor(org),
                    Words.of(entry.getValue().rule())))
            .toList();
    AssignmentView view = withPending(settings).withBindings(views);
    return refusal == null || state == State.UNKNOWN
        ? view
        : view.withState(State.REFUSED).withDetail(refusal.message());
  }

  /** The states of an assignment. */
  public enum State {
    WAITING,
    UPDATING,
    HEALTHY,
    UNHEALTHY,
    PAUSED,
    STOPPED,
    REFUSED,
    UNKNOWN
  }

  /** Which provider answers one requirement, and by which rule. */
  public record BindingView(String provision, String node, String module, String rule) {}

  /**
   * A port that other nodes can reach, for a provision or a route.
   *
   * @param allowed the addresses that are let in or, on the private network, the nodes; null for
   *     all
   */
  public record ProvidedPort(
      String service, int target, String host, int port, @Nullable List<String> allowed) {}

  /** One replica. */
  public record ReplicaView(
      String service,
      int slot,
      String revision,
      Health health,
      int restarts,
      @Nullable String detail,
      SortedMap<String, SecretVersions> secrets,
      List<PublishedPortAddress> ports,
      int outOfMemory) {}

  /**
   * The version of a secret that a replica has, and the one that it should have. An older version
   * with the current value counts as the current one.
   */
  public record SecretVersions(int running, int current) {}
}
