package dev.muster.link;

import dev.muster.model.Bytes;
import dev.muster.model.ResourceOwner;
import dev.muster.model.StreamPart;
import dev.muster.model.plan.PlanPosition;
import dev.muster.model.report.HealthStatement;
import dev.muster.model.report.MessageSequenceStamp;
import dev.muster.model.report.NodeReport;
import dev.muster.model.traffic.AssignmentTraffic;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The messages on the link. Down is from controller to node, and up the reverse. Any message may be
 * lost, repeated or reordered.
 */
public sealed interface Message {
  /**
   * Down: the node's whole desired state. It replaces every earlier plan.
   *
   * @param stockFor from a restored controller: the age recipient to which the node seals the
   *     inventory in its reports
   * @param network its sealed {@code NetworkPlan}; null for a node that is no member
   * @param data its sealed {@code NodeDataPlan}; null for none
   * @param leases its sealed array of {@code JobLease}s; null for none
   */
  record Plan(
      String mesh,
      PlanPosition position,
      List<Entry> orders,
      List<SealedJob> jobs,
      List<SealedJob> tasks,
      List<Bytes> demands,
      @Nullable String stockFor,
      @Nullable Bytes network,
      @Nullable Bytes data,
      @Nullable Bytes leases)
      implements Message {

    /**
     * One order.
     *
     * @param sealed the order, sealed to the node's key; null if the node has reported holding it
     */
    public record Entry(
        ResourceOwner owner, long generation, String hash, @Nullable Bytes sealed) {}

    /** An image job or a task, sealed to the node's key. */
    public record SealedJob(String id, Bytes sealed) {}
  }

  /**
   * Down: asks for a report now.
   *
   * @param heard the newest stamp that the controller has from the node; the report's must be newer
   */
  record Poll(@Nullable MessageSequenceStamp heard) implements Message {}

  /**
   * Down: confirms the records of scheduled jobs in a report, for as long as that has them. Each of
   * the report's late runs is in one of the lists.
   */
  record RunsStored(List<String> receipts, List<String> missing) implements Message {}

  /** Up, when anything but health changes, and when asked. */
  record Report(NodeReport report) implements Message {}

  /** Up, when health alone changes, and again while it is bad. */
  record Stated(HealthStatement statement) implements Message {}

  /**
   * Up, only on the bus: a {@link Report} or a {@link Stated} without the assignments that are as
   * in an earlier report.
   *
   * @param base that report's stamp
   * @param elapsed how much longer the omitted replicas have been healthy
   */
  record Delta(MessageSequenceStamp base, Duration elapsed, Message rest) implements Message {}

  /** Up, when the counts of an assignment's requests have changed. */
  record Traffic(AssignmentTraffic traffic) implements Message {}

  /** Up, regularly: shows that the node is alive, and lets the controller detect lost reports. */
  record Heartbeat(MessageSequenceStamp lastReport, MessageSequenceStamp lastStatement)
      implements Message {
    public static final Duration INTERVAL = Duration.ofSeconds(3);
  }

  /**
   * Down: what a node of a later wave will soon need, as a sealed {@code Workload} without secrets.
   * It only saves time, so it is never sent again.
   */
  record Prefetch(Bytes sealed) implements Message {}

  /**
   * Either way: a call's request, its reply, or a sign of life.
   *
   * @param stream the call's id
   * @param sent 1 once the sender has sent its request or its reply
   * @param consumed 1 in a reply; wire version 1 requires it
   * @param part null in a sign of life
   * @param closed whether the call is over for the sender
   */
  record Frame(String stream, long sent, long consumed, @Nullable StreamPart part, boolean closed)
      implements Message {}
}
