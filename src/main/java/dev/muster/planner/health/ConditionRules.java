package dev.muster.planner.health;

import static dev.muster.model.ProblemCode.*;
import static java.util.Objects.requireNonNullElse;

import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.ResourceOwner;
import dev.muster.model.Words;
import dev.muster.model.plan.EngineUpgrade;
import dev.muster.model.report.AssignmentHealth;
import dev.muster.model.report.DataReport;
import dev.muster.model.report.Health;
import dev.muster.model.report.HealthStatement;
import dev.muster.model.report.NodeCapabilities;
import dev.muster.model.report.NodeReport;
import dev.muster.model.report.OfferedPortStatus;
import dev.muster.model.report.OrderProgress;
import dev.muster.model.report.PortFrontingStatus;
import dev.muster.model.report.ReplicaHealth;
import dev.muster.model.state.Condition;
import dev.muster.model.state.Installation;
import dev.muster.planner.workload.ModuleHoldRules;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Derives conditions from nodes' reports and modules' state. */
public final class ConditionRules {
  private ConditionRules() {}

  /**
   * The conditions that follow from a node's newest statement. A health problem counts only from
   * the second statement in a row, since a single one may just show a restart.
   */
  public static List<Condition> ofHealth(
      @Nullable HealthStatement previous, HealthStatement newest, Instant now) {
    List<Condition> conditions = new ArrayList<>();
    for (AssignmentHealth health : newest.assignments()) {
      ResourceOwner owner = health.owner();
      Optional<AssignmentHealth> before =
          previous == null ? Optional.empty() : previous.healthOf(owner);
      Problem unknown = health.unknown();
      if (unknown != null && before.filter(each -> each.unknown() != null).isPresent()) {
        String message =
            "the state of %s on %s is unknown: %s"
                .formatted(owner.module(), owner.node(), unknown.message());
        conditions.add(about(owner, "unknown", message, "muster doctor", now));
      }
      if (health.saysUnhealthy() && before.filter(AssignmentHealth::saysUnhealthy).isPresent()) {
        List<ReplicaHealth> unhealthy =
            health.replicas().stream().filter(each -> each.health() == Health.UNHEALTHY).toList();
        unhealthy.stream()
            .filter(ReplicaHealth::stoppedFromOutside)
            .findFirst()
            .ifPresent(first ->
                conditions.add(
                    about(
                        owner,
                        "stopped",
                        "%s on %s: %s, and stays so until it is started"
                            .formatted(owner.module(), owner.node(), first.detail()),
                        owner.module().command("start", first.service()),
                        now)));
        unhealthy.stream()
            .filter(each -> !each.stoppedFromOutside())
            .findFirst()
            .ifPresent(first ->
                conditions.add(
                    about(
                        owner,
                        "unhealthy",
                        "%s is unhealthy on %s: %s"
                            .formatted(owner.module(), owner.node(), first.detail()),
                        owner.module().command("logs", first.service()),
                        now)));
      }
    }
    return conditions;
  }

  private static Condition unplanned(ResourceOwner owner, Instant now) {
    String message =
        "%s runs on %s, but the store does not know it; it is left running"
            .formatted(owner.module(), owner.node());
    return about(owner, "unplanned", message, "muster doctor", now);
  }

  /** The conditions that follow from comparing a node's report with its plan. */
  public static List<Condition> ofInventory(
      String node, NodeReport report, Set<ResourceOwner> planned, Instant now) {
    List<Condition> conditions = new ArrayList<>();
    report.withoutOrders().stream()
        .filter(owner -> !planned.contains(owner))
        .forEach(owner -> conditions.add(unplanned(owner, now)));
    for (OrderProgress progress : report.assignments()) {
      ResourceOwner owner = progress.owner();
      if (!planned.contains(owner) && !progress.removal()) {
        conditions.add(unplanned(owner, now));
      }
      if (progress.dataReport() != null) {
        conditions.addAll(ofData(owner, progress.dataReport(), now));
      }
      progress.offerings().stream()
          .filter(OfferedPortStatus::exposed)
          .findFirst()
          .ifPresent(open ->
              conditions.add(
                  about(
                      owner,
                      "port-exposed",
                      "port %d of %s on %s is open to the whole network, since HAProxy does not hold it. Install HAProxy there, and restart the service"
                          .formatted(open.port(), owner.module(), node),
                      owner.module().command("restart", open.service()),
                      now)));
      PortFrontingStatus ports = progress.ports();
      if (ports != null && !ports.troubles().isEmpty()) {
        Problem first = ports.troubles().getFirst();
        String message =
            "%s is not reachable on %s: %s".formatted(owner.module(), node, first.message());
        conditions.add(about(owner, "ports", message, firstFix(first), now));
      }
    }
    report
        .rejections()
        .forEach(each ->
            conditions.add(
                about(each.owner(), "stuck", each.why().message(), "muster doctor", now)));
    Optional.ofNullable(report.capacity()).stream()
        .flatMap(capacity -> capacity.shortages().stream())
        .findFirst()
        .ifPresent(shortage ->
            conditions.add(
                new Condition(
                    "node." + node + ".disk",
                    null,
                    null,
                    node,
                    "on "
                        + node
                        + ", "
                        + shortage
                        + ". Deployments and writes fail once it is full",
                    List.of("muster stats", "muster prune --node " + node),
                    now)));
    Optional.ofNullable(report.capacity())
        .map(NodeCapabilities::upgrade)
        .map(EngineUpgrade::failure)
        .ifPresent(failure ->
            conditions.add(
                new Condition(
                    "node." + node + ".upgrade-failed",
                    null,
                    null,
                    node,
                    node + " runs its old version of Muster: " + failure.message(),
                    List.of("muster node upgrade " + node),
                    now)));
    if (report.trouble() != null) {
      String why = report.trouble().message();
      conditions.add(
          new Condition("node." + node + ".stuck", null, null, node, why, List.of(), now));
    }
    return conditions;
  }

  /** One condition for each kind of data problem, naming the first of that kind. */
  private static List<Condition> ofData(ResourceOwner owner, DataReport data, Instant now) {
    List<Condition> conditions = new ArrayList<>();
    data.first(DATA_MISSING)
        .ifPresent(lost ->
            conditions.add(about(owner, "data-missing", inFull(owner, lost), firstFix(lost), now)));
    data.first(OTHER_WRITER)
        .ifPresent(writer ->
            conditions.add(
                about(owner, "other-writer", inFull(owner, writer), firstFix(writer), now)));
    return conditions;
  }

  private static String inFull(ResourceOwner owner, Problem trouble) {
    return "%s on %s: %s. %s"
        .formatted(
            owner.module(), owner.node(), trouble.message(), requireNonNullElse(trouble.hint(), ""))
        .strip();
  }

  private static String firstFix(Problem trouble) {
    return trouble.fixes().stream().findFirst().orElse("muster doctor");
  }

  public static Condition unreachable(String node, Instant now) {
    String message = "node " + node + " is unreachable; what it ran is left as it is";
    return new Condition(
        "node." + node + ".unreachable", null, null, node, message, List.of(), now);
  }

  public static Condition busDown(Instant now) {
    String message =
        "the bus is down; other machines keep their workloads running, and what is shown of them is their last report";
    return new Condition("bus.down", null, null, null, message, List.of("muster doctor"), now);
  }

  /**
   * The condition of a held module, which waits for the operator. {@code withData} gives the fix
   * that takes its data back too.
   */
  public static List<Condition> ofHold(
      Installation installation, Supplier<Optional<String>> withData, Instant now) {
    if (installation.hold() == null) {
      return List.of();
    }
    ModuleId module = installation.module();
    Problem plain = ModuleHoldRules.problem(installation);
    Problem problem = withData.get().map(plain::offeringFirst).orElse(plain);
    String id = "module." + module.name() + "." + Words.of(installation.hold());
    return List.of(
        new Condition(
            id, module.org(), module.name(), null, problem.message(), problem.fixes(), now));
  }

  private static Condition about(
      ResourceOwner owner, String what, String message, String fix, Instant now) {
    ModuleId module = owner.module();
    String id = "module." + module.name() + "." + owner.node() + "." + what;
    return new Condition(id, module.org(), module.name(), owner.node(), message, List.of(fix), now);
  }
}
