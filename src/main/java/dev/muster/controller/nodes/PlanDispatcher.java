package dev.muster.controller.nodes;

import dev.muster.controller.core.ControlLoop;
import dev.muster.link.Downlink;
import dev.muster.link.Message;
import dev.muster.model.Bytes;
import dev.muster.model.ClockReading;
import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.ResourceOwner;
import dev.muster.model.jobs.JobLease;
import dev.muster.model.network.NetworkPlan;
import dev.muster.model.plan.ImageJob;
import dev.muster.model.plan.ModuleCommandTask;
import dev.muster.model.plan.PlanPosition;
import dev.muster.model.report.MessageSequenceStamp;
import dev.muster.model.report.NodeReport;
import dev.muster.model.state.Node;
import dev.muster.model.state.NodeState;
import dev.muster.store.Store;
import dev.muster.store.Tx;
import dev.muster.store.table.NodePlanTable;
import dev.muster.support.Failures;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Sends each node its whole plan until its report confirms it. A node gets nothing before its
 * inventory has arrived, and then gets an epoch above any that it has seen.
 */
public final class PlanDispatcher implements ControlLoop {
  private static final long RESEND_MILLIS = 3_000;

  /** Added per plan in a pass. Plans queue up, and early resends would lengthen the queue. */
  private static final long MILLIS_PER_PLAN = 10;

  /**
   * The last plan that was built for a node.
   *
   * @param resendAt {@link ClockReading#NEVER} once the report shows that the node has the plan
   */
  private record Sent(PlanPosition position, MessageSequenceStamp report, long resendAt) {}

  /** {@code plan} is null if the node has reported all of it. */
  private record Draft(PlanPosition position, Message.@Nullable Plan plan) {}

  /** Each node's part of the private network. */
  public interface NetworkPlans {
    /** As it is stored; empty for a node that is no member. */
    Optional<NetworkPlan> planOf(String node);

    /** Whether that was made with these orders in view. */
    boolean covers(String node, List<NodePlanTable.Listed> orders);
  }

  private final Store store;
  private final Downlink link;
  private final NodeRegistry registry;
  private final NodeCalls calls;
  private final Map<String, Sent> sent = new HashMap<>();
  private final NetworkPlans networks;
  private final boolean restored;
  private long epoch;
  private int sentInThisPass;

  public PlanDispatcher(
      Store store, Downlink link, NodeRegistry registry, NodeCalls calls, NetworkPlans networks) {
    this.calls = calls;
    this.networks = networks;
    this.store = store;
    this.link = link;
    this.registry = registry;
    this.restored = store.read(tx -> tx.restore().last()).isPresent();
    this.epoch = store.write(tx -> tx.meshes().raiseEpoch(0));
  }

  /** A failure for one node is added to {@code troubles}, and does not hold up the others. */
  @Override
  public long step(ClockReading now, List<Problem> troubles) {
    Map<String, Long> sequences = store.read(tx -> tx.nodes().planSequences());
    sent.keySet().retainAll(sequences.keySet());
    long due = ClockReading.NEVER;
    sentInThisPass = 0;
    for (NodeState node : registry.fleet().nodes().values()) {
      NodeReport report = node.lastReport().report();
      Long sequence = sequences.get(node.name());
      if (node.isReady() && report != null && sequence != null) {
        try {
          due = Math.min(due, serve(node.node(), report, sequence, now.millis()));
        } catch (RuntimeException e) {
          troubles.addAll(Failures.problems("send " + node.name() + " its plan", e));
        }
      }
    }
    return due;
  }

  private long serve(Node node, NodeReport report, long sequence, long now) {
    Sent last = sent.get(node.name());
    // The first report may have been an old one, from before the node's last plan.
    if (report.position().epoch() >= (last == null ? epoch : epoch + 1)) {
      epoch = store.write(tx -> tx.meshes().raiseEpoch(report.position().epoch()));
    }
    if (last != null
        && last.position().equals(new PlanPosition(epoch, sequence))
        && now < last.resendAt()) {
      boolean arrived =
          report.position().equals(last.position())
              && report.trouble() == null
              && report.rejections().isEmpty();
      if (last.report().equals(report.stamp())
          || (!arrived && last.resendAt() != ClockReading.NEVER)) {
        return last.resendAt();
      }
    }
    // A command may store an order in the middle of a pass. The next one gives it its addresses.
    Draft draft =
        store
            .read(tx ->
                Optional.of(tx.assignments().on(node.name()))
                    .filter(orders -> networks.covers(node.name(), orders))
                    .map(orders -> draft(tx, node.name(), report, orders)))
            .orElse(null);
    if (draft == null) {
      return ClockReading.NEVER;
    }
    long resendAt = ClockReading.NEVER;
    if (draft.plan() != null) {
      link.send(node.name(), draft.plan());
      resendAt = now + RESEND_MILLIS + MILLIS_PER_PLAN * sentInThisPass++;
    }
    sent.put(node.name(), new Sent(draft.position(), report.stamp(), resendAt));
    return resendAt;
  }

  /** After a restore, a node leaves unchanged whatever its plan omits. */
  private Draft draft(Tx tx, String node, NodeReport report, List<NodePlanTable.Listed> orders) {
    PlanPosition position = new PlanPosition(epoch, tx.nodes().planSequence(node));
    boolean arrived = position.equals(report.position());
    if (restored && tx.restore().isUncompared(node)) {
      return new Draft(
          position,
          arrived
              ? null
              : new Message.Plan(
                  tx.mesh().id(),
                  position,
                  List.of(),
                  List.of(),
                  List.of(),
                  List.of(),
                  tx.restore().recipient(),
                  null,
                  null,
                  null));
    }
    Set<ModuleId> withheld = restored ? tx.restore().withheldModules() : Set.of();
    Function<Object, Bytes> seal = value -> calls.seal(node, value);
    Map<ResourceOwner, Long> held = new HashMap<>();
    report.assignments().forEach(progress -> held.put(progress.owner(), progress.generation()));
    List<Message.Plan.Entry> entries =
        orders.stream()
            .filter(listed -> !withheld.contains(listed.owner().module()))
            .map(listed ->
                new Message.Plan.Entry(
                    listed.owner(),
                    listed.generation(),
                    listed.hash(),
                    held.getOrDefault(listed.owner(), 0L) >= listed.generation()
                        ? null
                        : seal.apply(tx.assignments().order(listed.owner()))))
            .toList();
    List<ImageJob> jobs = tx.assignments().jobsOn(node);
    List<ModuleCommandTask> tasks = tx.tasks().on(node);
    if (arrived
        && entries.stream().allMatch(entry -> entry.sealed() == null)
        && jobs.stream()
            .allMatch(job -> report.jobs().stream().anyMatch(its -> its.id().equals(job.id())))
        && tasks.stream()
            .allMatch(
                task -> report.tasks().stream().anyMatch(its -> its.id().equals(task.id())))) {
      return new Draft(position, null);
    }
    List<JobLease> leases =
        tx.jobs().leasesOf(node).stream()
            .filter(lease -> !withheld.contains(lease.owner().module()))
            .toList();
    return new Draft(
        position,
        new Message.Plan(
            tx.mesh().id(),
            position,
            entries,
            jobs.stream()
                .map(job -> new Message.Plan.SealedJob(job.id(), seal.apply(job)))
                .toList(),
            tasks.stream()
                .map(task -> new Message.Plan.SealedJob(task.id(), seal.apply(task)))
                .toList(),
            tx.demands().on(node).stream()
                .filter(demand -> !withheld.contains(demand.owner().module()))
                .map(seal)
                .toList(),
            null,
            networks.planOf(node).map(seal).orElse(null),
            tx.data().planOf(node).map(seal).orElse(null),
            leases.isEmpty() ? null : seal.apply(leases)));
  }
}
