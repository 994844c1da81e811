package dev.muster.engine;

import dev.muster.engine.disk.EngineDisk;
import dev.muster.engine.reconcile.OrderWithEarlierPlans;
import dev.muster.engine.reconcile.PersistentAssignmentState;
import dev.muster.engine.runtime.ReplicaInstance;
import dev.muster.engine.runtime.RuntimeSnapshot;
import dev.muster.link.Message;
import dev.muster.model.Bytes;
import dev.muster.model.PersistentDataItem;
import dev.muster.model.ResourceOwner;
import dev.muster.model.plan.Order;
import dev.muster.support.Failures;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The assignments that a node holds, in memory and on its disk. Only its loop changes them. */
final class LocalAssignments {
  private static final Logger LOG = LoggerFactory.getLogger(LocalAssignments.class);

  private final NodeIdentity identity;
  private final EngineDisk disk;
  private final Map<ResourceOwner, AssignmentRuntimeState> byOwner = new ConcurrentHashMap<>();

  /** Loads the assignments that the last run stored. */
  LocalAssignments(NodeIdentity identity, EngineDisk disk, boolean rebooted, long now)
      throws IOException {
    this.identity = identity;
    this.disk = disk;
    for (EngineDisk.Kept kept : disk.assignments()) {
      PersistentAssignmentState memory = kept.memory().resumed(now, rebooted);
      ResourceOwner owner = kept.orders().current().owner();
      if (rebooted) {
        disk.save(owner, memory);
      }
      byOwner.put(owner, new AssignmentRuntimeState(kept.orders(), memory));
    }
  }

  List<AssignmentRuntimeState> inOrder() {
    return byOwner.values().stream()
        .sorted(
            Comparator.comparing((AssignmentRuntimeState each) -> each.owner().module())
                .thenComparing(each -> each.owner().installation()))
        .toList();
  }

  Optional<OrderWithEarlierPlans> ordersOf(ResourceOwner owner) {
    return Optional.ofNullable(byOwner.get(owner)).map(AssignmentRuntimeState::orders);
  }

  /** Stores the order of a plan's entry, if it is newer than the one held. */
  void take(Message.Plan.Entry entry) throws IOException {
    AssignmentRuntimeState held = byOwner.get(entry.owner());
    Bytes sealed = entry.sealed();
    if (held != null && entry.generation() <= held.orders().current().generation()) {
      held.confirm();
      return;
    }
    if (sealed == null) {
      return;
    }
    Order order = identity.opener().open(sealed, Order.class).inForce();
    if (!order.owner().equals(entry.owner()) || !order.owner().node().equals(identity.node())) {
      throw new IOException("an order is for another node or module than its entry says");
    }
    OrderWithEarlierPlans orders =
        held == null
            ? new OrderWithEarlierPlans(order, entry.hash(), List.of())
            : held.orders().followedBy(order, entry.hash(), held.memory());
    disk.save(orders);
    held =
        byOwner.computeIfAbsent(
            order.owner(),
            _ -> new AssignmentRuntimeState(orders, PersistentAssignmentState.EMPTY));
    held.replaceOrders(orders);
    held.confirm();
  }

  void rerunJobs(ResourceOwner owner, List<PersistentDataItem> lost, long now) {
    Optional.ofNullable(byOwner.get(owner))
        .ifPresent(assignment -> assignment.rerunJobs(lost, now));
  }

  void saveMemory(AssignmentRuntimeState assignment) {
    if (assignment.hasUnsavedMemory()) {
      try {
        disk.save(assignment.owner(), assignment.memory());
        assignment.markSaved();
      } catch (IOException e) {
        // A full disk must not keep a crashed replica down. New plans are refused, though.
        LOG.debug(
            "cannot store the state of {}: {}", assignment.owner().module(), Failures.reason(e));
      }
    }
  }

  void forget(ResourceOwner owner) throws IOException {
    disk.delete(owner);
    byOwner.remove(owner);
  }

  /** What runs here with no order, as after the node's files were put back. */
  List<ResourceOwner> missingFor(RuntimeSnapshot snapshot) {
    return snapshot.instances().keySet().stream()
        .filter(
            owner -> owner.mesh().equals(identity.mesh()) && owner.node().equals(identity.node()))
        .filter(owner -> ordersOf(owner).isEmpty() && !owner.isScratch())
        .filter(owner -> snapshot.of(owner).stream().anyMatch(ReplicaInstance::running))
        .sorted(Comparator.comparing(ResourceOwner::toString))
        .toList();
  }
}
