package dev.muster.engine;

import static dev.muster.model.ProblemCode.*;
import static java.util.Objects.requireNonNull;

import dev.muster.engine.reconcile.OrderWithEarlierPlans;
import dev.muster.engine.runtime.NodeRuntimes;
import dev.muster.engine.runtime.ReplicaInstance;
import dev.muster.engine.runtime.RuntimeSnapshot;
import dev.muster.engine.tasks.AppliedValueStore;
import dev.muster.model.Bytes;
import dev.muster.model.Digests;
import dev.muster.model.ResourceOwner;
import dev.muster.model.Words;
import dev.muster.model.plan.SecretValue;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.restore.NodeInventory;
import dev.muster.support.AgeKey;
import dev.muster.support.Json;
import dev.muster.support.Randoms;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lists what the node has, for a restored controller. It is sealed again only on a change. */
final class RestoreInventory {
  private record Sealed(String recipient, NodeInventory stock, Bytes bytes) {}

  private final ConsumerDemandStore demands;
  private final AppliedValueStore written;
  private final NodeRuntimes runtimes;
  private final String salt = Randoms.id();
  private @Nullable Sealed last;

  RestoreInventory(ConsumerDemandStore demands, AppliedValueStore written, NodeRuntimes runtimes) {
    this.runtimes = runtimes;
    this.demands = demands;
    this.written = written;
  }

  /** Null unless the last plan has named a {@code recipient}. */
  @Nullable Bytes sealedFor(
      @Nullable String recipient,
      List<AssignmentRuntimeState> assignments,
      RuntimeSnapshot snapshot) {
    if (recipient == null) {
      last = null;
      return null;
    }
    NodeInventory inventory = collect(assignments, snapshot);
    if (last == null || !last.recipient().equals(recipient) || !last.stock().equals(inventory)) {
      last = new Sealed(recipient, inventory, AgeKey.seal(recipient, Json.bytes(inventory)));
    }
    return last.bytes();
  }

  private NodeInventory collect(
      List<AssignmentRuntimeState> assignments, RuntimeSnapshot snapshot) {
    List<ResourceOwner> ordered = assignments.stream().map(AssignmentRuntimeState::owner).toList();
    return new NodeInventory(
        assignments.stream().map(each -> held(each, snapshot)).toList(),
        written.all(),
        snapshot.instances().values().stream()
            .flatMap(List::stream)
            .filter(each -> !ordered.contains(each.owner()))
            .map(each ->
                new NodeInventory.Stray(each.owner(), each.service(), each.slot(), each.revision()))
            .sorted(Comparator.comparing(NodeInventory.Stray::toString))
            .toList(),
        new TreeSet<>(snapshot.blind().keySet().stream().map(Words::of).toList()),
        snapshot.blind().values().stream().anyMatch(why -> why.is(NOT_OBSERVED)));
  }

  private NodeInventory.Held held(AssignmentRuntimeState assignment, RuntimeSnapshot snapshot) {
    SortedMap<String, SecretValue> secrets = new TreeMap<>();
    assignment
        .orders()
        .current()
        .services()
        .values()
        .forEach(plan -> secrets.putAll(plan.secrets()));
    snapshot.of(assignment.owner()).stream()
        .filter(ReplicaInstance::running)
        .forEach(instance -> secrets.putAll(unordered(assignment.orders(), instance)));
    return new NodeInventory.Held(assignment.owner(), secrets, demands.of(assignment.owner()));
  }

  /**
   * The values that a replica has from orders that were lost when the node's files were put back.
   */
  private Map<String, SecretValue> unordered(
      OrderWithEarlierPlans orders, ReplicaInstance instance) {
    ServicePlan plan = orders.current().services().get(instance.service());
    Map<String, SecretValue> found = new TreeMap<>();
    if (plan != null && plan.revision().equals(instance.revision())) {
      runtimes
          .of(instance.runtime())
          .deliveredSecrets(instance, plan)
          .forEach((name, value) -> {
            if (Stream.concat(Stream.of(plan), orders.earlier().stream())
                .flatMap(each -> Stream.ofNullable(each.secrets().get(name)))
                .noneMatch(known -> known.value().equals(value))) {
              String id =
                  Digests.ofParts(salt, name, Base64.getEncoder().encodeToString(value.toArray()));
              found.put(
                  name,
                  new SecretValue(
                      requireNonNull(plan.secrets().get(name)).number(),
                      id.substring(0, salt.length()),
                      value));
            }
          });
    }
    return found;
  }
}
