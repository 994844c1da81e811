package dev.muster.engine;

import dev.muster.engine.backup.DataJobRunner;
import dev.muster.engine.disk.EngineDisk;
import dev.muster.engine.disk.EngineDisk.Ledger;
import dev.muster.engine.jobs.JobRunner;
import dev.muster.engine.runtime.NodeNetwork;
import dev.muster.engine.supplies.ImageJobRunner;
import dev.muster.engine.tasks.ModuleTaskRunner;
import dev.muster.link.Message;
import dev.muster.model.Bytes;
import dev.muster.model.Problem;
import dev.muster.model.ResourceOwner;
import dev.muster.model.data.NodeDataPlan;
import dev.muster.model.jobs.JobLease;
import dev.muster.model.network.NetworkPlan;
import dev.muster.model.plan.DemandsOnProvider;
import dev.muster.model.plan.ImageJob;
import dev.muster.model.plan.ModuleCommandTask;
import dev.muster.model.report.NodeReport.Rejection;
import dev.muster.support.Failures;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.core.JacksonException;

/**
 * Stores each plan that is newer than the last, and hands its parts to those that carry them out.
 */
final class PlanReceiver {
  private static final Logger LOG = LoggerFactory.getLogger(PlanReceiver.class);

  /** Forgets the assignments that are gone. */
  interface Removals {
    void forgetAllBut(Set<ResourceOwner> planned) throws IOException;
  }

  /** Who gets the parts of a plan, besides its orders. */
  record Takers(
      NodeNetwork network,
      ConsumerDemandStore demands,
      JobRunner scheduled,
      DataJobRunner dataJobs,
      ImageJobRunner imageJobs,
      ModuleTaskRunner tasks,
      Removals removals) {}

  private final NodeIdentity identity;
  private final EngineDisk disk;
  private final LocalAssignments assignments;
  private final Takers takers;
  private Ledger ledger;
  private @Nullable Problem trouble;
  private List<Rejection> rejected = List.of();

  PlanReceiver(
      NodeIdentity identity,
      EngineDisk disk,
      Ledger ledger,
      LocalAssignments assignments,
      Takers takers) {
    this.identity = identity;
    this.disk = disk;
    this.ledger = ledger;
    this.assignments = assignments;
    this.takers = takers;
  }

  Ledger ledger() {
    return ledger;
  }

  /** Why the last plan could not be stored; null if it was. */
  @Nullable Problem trouble() {
    return trouble;
  }

  /** The orders of the last plan that could not be stored. */
  List<Rejection> rejected() {
    return rejected;
  }

  void beginRun(long run) {
    ledger = new Ledger(run, ledger.boot(), ledger.position(), ledger.stockFor());
  }

  void take(Message.Plan plan) {
    if (!plan.mesh().equals(identity.mesh()) || ledger.position().isAfter(plan.position())) {
      LOG.warn("refused a plan of mesh {} at {}", plan.mesh(), plan.position());
      return;
    }
    Set<ResourceOwner> listed =
        plan.orders().stream().map(Message.Plan.Entry::owner).collect(Collectors.toSet());
    Predicate<ResourceOwner> unplanned =
        owner -> assignments.ordersOf(owner).isPresent() && !listed.contains(owner);
    try {
      // First, so that a kill between the two leaves no order without its addresses.
      Bytes network = plan.network();
      takers.network().take(network == null ? null : open(network, NetworkPlan.class), unplanned);
    } catch (IOException | RuntimeException e) {
      rejected =
          plan.orders().stream()
              .filter(entry -> entry.sealed() != null)
              .map(entry -> reject(entry.owner(), entry.generation(), "store", e))
              .toList();
      cannotStorePlan(e);
      return;
    }
    List<Rejection> refused = new ArrayList<>();
    for (Message.Plan.Entry entry : plan.orders()) {
      try {
        assignments.take(entry);
      } catch (IOException | RuntimeException e) {
        refused.add(reject(entry.owner(), entry.generation(), "store", e));
      }
    }
    rejected = refused;
    try {
      takers.removals().forgetAllBut(listed);
      takers
          .demands()
          .take(
              plan.demands().stream().map(sealed -> open(sealed, DemandsOnProvider.class)).toList(),
              unplanned);
      Bytes leases = plan.leases();
      takers
          .scheduled()
          .take(leases == null ? List.of() : List.of(open(leases, JobLease[].class)), unplanned);
      Bytes work = plan.data();
      if (plan.stockFor() != null) {
        takers.dataJobs().keepOnlySchedules();
      } else {
        takers.dataJobs().take(work == null ? NodeDataPlan.NONE : open(work, NodeDataPlan.class));
      }
      if (!plan.position().equals(ledger.position())) {
        Ledger next = new Ledger(ledger.run(), ledger.boot(), plan.position(), plan.stockFor());
        disk.save(next);
        ledger = next;
      }
      takers.imageJobs().keepOnly(plan.jobs(), sealed -> open(sealed, ImageJob.class));
      takers.tasks().keepOnly(plan.tasks(), sealed -> open(sealed, ModuleCommandTask.class));
      trouble = null;
    } catch (IOException | RuntimeException e) {
      cannotStorePlan(e);
    }
  }

  private void cannotStorePlan(Exception e) {
    trouble = Failures.problems("store the plan on " + identity.node(), e).getFirst();
    LOG.error("cannot take a plan", e);
  }

  Rejection reject(ResourceOwner owner, long generation, String verb, Exception failure) {
    String action = verb + " the order of " + owner.module() + " on " + identity.node();
    LOG.error("cannot {}", action, failure);
    Problem why = Failures.problems(action, failure).getFirst();
    // A parser's message may quote the order, which holds secrets.
    if (failure instanceof JacksonException) {
      why =
          why.withMessage(
              "cannot read the order of %s on %s: its Muster may be older than the controller's"
                  .formatted(owner.module(), identity.node()));
    }
    return new Rejection(owner, generation, why);
  }

  <T> T open(Bytes sealed, Class<T> type) {
    return identity.opener().open(sealed, type);
  }
}
