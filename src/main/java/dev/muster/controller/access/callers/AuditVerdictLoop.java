package dev.muster.controller.access.callers;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.muster.controller.core.ChangeSignal;
import dev.muster.controller.core.ControlLoop;
import dev.muster.controller.nodes.NodeRegistry;
import dev.muster.controller.query.DeploymentQueries;
import dev.muster.controller.secrets.SecretQueries;
import dev.muster.model.ClockReading;
import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.access.AuditEntry;
import dev.muster.model.plan.EngineUpgrade;
import dev.muster.model.result.BegunWork;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.state.Deployment;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.state.NodeState;
import dev.muster.model.view.DrainResult;
import dev.muster.store.Store;
import dev.muster.store.Tx;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Follows each accepted change to its verdict, and writes that into its audit entry. */
public final class AuditVerdictLoop implements ControlLoop {
  private static final long CHECK_MILLIS = 500;

  /** For a verdict that a probation or a node's return may yet change, and for a drain. */
  private static final long RECHECK_MILLIS = 5_000;

  /** How long a node that is ready may say nothing of an upgrade that it has accepted. */
  private static final long UPGRADE_REPORT_MILLIS = 30_000;

  /**
   * How one piece of work stands.
   *
   * @param outcome null if the controller no longer knows of it
   */
  private record Verdict(@Nullable ChangeOutcome outcome, boolean isFinal) {
    static final Verdict UNKNOWN = new Verdict(null, true);

    static Verdict of(ChangeOutcome outcome) {
      return new Verdict(outcome, outcome != ChangeOutcome.ACCEPTED);
    }
  }

  private final Store store;
  private final NodeRegistry registry;
  private final ChangeSignal signal;
  private final SecretQueries secrets;
  private final Function<String, DrainResult> drains;
  private final Map<BegunWork.OfUpgrade, Long> unreportedSince = new HashMap<>();
  private long checkAt = Long.MIN_VALUE;
  private long recheckAt = Long.MIN_VALUE;

  /** {@code drains} gives the progress of a node's drain. */
  public AuditVerdictLoop(
      Store store,
      NodeRegistry registry,
      ChangeSignal signal,
      SecretQueries secrets,
      Function<String, DrainResult> drains) {
    this.store = store;
    this.registry = registry;
    this.signal = signal;
    this.secrets = secrets;
    this.drains = drains;
  }

  @Override
  public long step(ClockReading now, List<Problem> troubles) {
    if (now.millis() < checkAt) {
      return checkAt;
    }
    List<AuditEntry.Awaited> awaited = store.read(tx -> tx.audit().awaited());
    if (awaited.isEmpty()) {
      unreportedSince.clear();
      return ClockReading.NEVER;
    }
    boolean all = now.millis() >= recheckAt;
    checkAt = now.millis() + CHECK_MILLIS;
    recheckAt = all ? now.millis() + RECHECK_MILLIS : recheckAt;
    for (AuditEntry.Awaited entry : awaited) {
      if (all || isUrgent(entry)) {
        ControlLoop.attempt(
            "follow audit entry " + entry.sequence(), troubles, () -> check(entry, now));
      }
    }
    return recheckAt;
  }

  /** A drain is not, since its progress costs a plan for each module on the node. */
  private static boolean isUrgent(AuditEntry.Awaited entry) {
    return entry.soFar() == ChangeOutcome.ACCEPTED
        && entry.work().stream().noneMatch(BegunWork.OfDrain.class::isInstance);
  }

  private void check(AuditEntry.Awaited awaited, ClockReading now) {
    List<Verdict> verdicts =
        awaited.work().stream()
            .map(work -> verdict(requireNonNullElse(awaited.org(), ""), work, now))
            .toList();
    boolean isFinal = verdicts.stream().allMatch(Verdict::isFinal);
    ChangeOutcome outcome = combined(verdicts, awaited.soFar());
    if (!isFinal && (outcome == null || outcome == awaited.soFar())) {
      return;
    }
    store.update(tx -> {
      tx.audit()
          .find(awaited.sequence())
          .ifPresent(entry -> tx.audit().update(entry.withOutcome(outcome)));
      if (isFinal) {
        tx.audit().stopAwaiting(awaited.sequence());
      } else {
        tx.audit()
            .await(
                new AuditEntry.Awaited(
                    awaited.sequence(), awaited.org(), awaited.work(), requireNonNull(outcome)));
      }
    });
    signal.changed();
  }

  /** Work that has been forgotten, as by a purge, leaves an earlier verdict as it is. */
  private static @Nullable ChangeOutcome combined(List<Verdict> verdicts, ChangeOutcome soFar) {
    List<ChangeOutcome> known =
        verdicts.stream().flatMap(each -> Stream.ofNullable(each.outcome())).toList();
    if (known.contains(ChangeOutcome.ACCEPTED)) {
      return ChangeOutcome.ACCEPTED;
    }
    Optional<ChangeOutcome> failure = known.stream().filter(each -> !each.isSuccess()).findFirst();
    if (failure.isPresent() || known.size() == verdicts.size()) {
      return failure.orElse(ChangeOutcome.DONE);
    }
    return soFar == ChangeOutcome.ACCEPTED ? null : soFar;
  }

  private Verdict verdict(String org, BegunWork work, ClockReading now) {
    return switch (work) {
      case BegunWork.OfDeployment deployment -> store.read(tx -> of(tx, deployment));
      case BegunWork.OfRotation(String id) -> ofRotation(org, id);
      case BegunWork.OfDataRun(String id) ->
          store.read(tx -> tx.data().runs()).stream()
              .filter(run -> run.id().equals(id))
              .findFirst()
              .map(run -> Verdict.of(run.outcome()))
              .orElse(Verdict.UNKNOWN);
      case BegunWork.OfJobRun run -> store.read(tx -> of(tx, org, run));
      case BegunWork.OfDrain(String node) -> ofDrain(node);
      case BegunWork.OfUpgrade upgrade -> ofUpgrade(upgrade, now);
      case BegunWork.Failed(ChangeOutcome outcome) -> Verdict.of(outcome);
    };
  }

  private static Verdict of(Tx tx, BegunWork.OfDeployment work) {
    DeploymentStage stage =
        tx.deployments().find(work.module(), work.number()).map(Deployment::stage).orElse(null);
    if (stage == null) {
      return Verdict.UNKNOWN;
    }
    if (work.cancelled()
        && (stage == DeploymentStage.CANCELLED || stage == DeploymentStage.ROLLED_BACK)) {
      return Verdict.of(ChangeOutcome.DONE);
    }
    boolean onProbation =
        tx.probations()
            .of(work.module())
            .filter(its -> its.deployment() == work.number())
            .isPresent();
    return new Verdict(
        requireNonNullElse(DeploymentQueries.outcome(stage), ChangeOutcome.ACCEPTED),
        !stage.isOpen() && !onProbation);
  }

  private static Verdict of(Tx tx, String org, BegunWork.OfJobRun work) {
    ModuleId module = new ModuleId(org, work.module());
    if (tx.jobs().of(module).stream().anyMatch(job -> job.requests().contains(work.id()))) {
      return Verdict.of(ChangeOutcome.ACCEPTED);
    }
    return tx.jobs().runs(module, work.service()).stream()
        .filter(run -> run.id().equals(work.id()))
        .findFirst()
        .map(run ->
            switch (run.outcome()) {
              case RUNNING -> Verdict.of(ChangeOutcome.ACCEPTED);
              case SUCCEEDED -> Verdict.of(ChangeOutcome.DONE);
              case FAILED, TIMED_OUT, SKIPPED, MISSED -> Verdict.of(ChangeOutcome.FAILED);
              case UNKNOWN -> Verdict.UNKNOWN;
            })
        .orElse(Verdict.UNKNOWN);
  }

  private Verdict ofRotation(String org, String id) {
    return store.read(tx -> tx.secrets().rotations().find(id)).isEmpty()
        ? Verdict.UNKNOWN
        : Verdict.of(secrets.rotation(org, id, null).outcome());
  }

  /** An engine that is started again forgets its upgrade, and so reports no failure. */
  private Verdict ofUpgrade(BegunWork.OfUpgrade work, ClockReading now) {
    NodeState node = registry.find(work.node()).orElse(null);
    if (node == null) {
      return Verdict.UNKNOWN;
    }
    EngineUpgrade status = node.upgrade();
    if (status == null && work.version().equals(node.version())) {
      return Verdict.of(ChangeOutcome.DONE);
    }
    boolean failed;
    if (status != null && status.attempt().equals(work.attempt())) {
      failed = status.failure() != null;
      unreportedSince.remove(work);
    } else {
      long since = unreportedSince.computeIfAbsent(work, _ -> now.millis());
      failed = node.isReady() && now.millis() - since >= UPGRADE_REPORT_MILLIS;
    }
    return Verdict.of(failed ? ChangeOutcome.FAILED : ChangeOutcome.ACCEPTED);
  }

  private Verdict ofDrain(String node) {
    try {
      return Verdict.of(drains.apply(node).outcome());
    } catch (ProblemException.Refusal undrainedOrRemoved) {
      return Verdict.UNKNOWN;
    }
  }
}
