package dev.muster.engine.reconcile;

import dev.muster.model.plan.ServicePlan;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;

/**
 * What an assignment's state means for its scheduled jobs.
 *
 * @param current those whose plan in the order may be used from now on, since the rest of the order
 *     has passed here. The others keep the plan that they had
 * @param waiting those that may not start just now
 */
public record JobReadiness(SortedSet<String> current, SortedSet<String> waiting) {
  static JobReadiness of(ReconcilePass pass, boolean tidying) {
    JobReadiness readiness = new JobReadiness(new TreeSet<>(), new TreeSet<>());
    List<ServicePlan> jobs = pass.services().stream().filter(ServicePlan::isScheduled).toList();
    if (jobs.isEmpty()) {
      return readiness;
    }
    boolean passed =
        new ReplicaScheduler(pass).mayChange()
            && AssignmentReports.isInPlace(pass)
            && pass.replicas().stream()
                .allMatch(replica ->
                    replica.proven()
                        || replica.is(ReplicaPhase.Stopped.class)
                        || pass.isHeld(replica)
                        || pass.isTolerated(replica));
    DependsOnRules dependencies = new DependsOnRules(pass);
    for (ServicePlan job : jobs) {
      if (passed && !pass.order.holds(job.name())) {
        readiness.current.add(job.name());
      }
      // Tidying could delete the secret files of a run that it has not seen.
      if (tidying || !dependencies.allowRun(job)) {
        readiness.waiting.add(job.name());
      }
    }
    return readiness;
  }
}
