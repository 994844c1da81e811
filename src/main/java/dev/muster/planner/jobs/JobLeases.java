package dev.muster.planner.jobs;

import static dev.muster.model.ProblemCode.AWAITING_JOB;

import dev.muster.model.Digests;
import dev.muster.model.jobs.Job;
import dev.muster.model.jobs.JobLease;
import dev.muster.model.state.Layout;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.model.state.Placement;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Gives a job to one node at a time. It passes on only when that node has said that it has let go,
 * or has been removed: one that is merely silent may still be running it.
 *
 * @param state of the job's module, with no need of its assignments
 * @param sites those of the job
 * @param elsewhere whether its service has further sites
 * @param blocked whether it is changing between one node and each, and the old kind has yet to let
 *     go
 */
public record JobLeases(
    ModuleState state,
    List<JobSite> sites,
    boolean elsewhere,
    boolean blocked,
    NodeStatesSnapshot fleet) {
  /**
   * The job with its lease and its state.
   *
   * @param held whether its secret or its data is changing on that site
   * @param terms gives a random term for a new lease
   */
  public Job next(Job before, Predicate<JobSite> held, Supplier<String> terms) {
    Job job = takenBack(before);
    JobLease lease = job.lease();
    JobSite site = lease == null ? choose(job) : siteOn(lease.node());
    boolean waits = site != null && held.test(site);
    if (lease == null && site != null) {
      lease =
          new JobLease(
              site.owner(),
              job.service(),
              terms.get(),
              job.cursor(),
              false,
              false,
              false,
              false,
              List.of());
    }
    if (lease != null) {
      lease =
          lease
              .with()
              .paused(job.paused())
              .held(waits)
              .releasing(lease.releasing() || site == null || isAskedToLeave(site))
              .requests(job.requests())
              .build();
    }
    JobSite shown = site != null || sites.isEmpty() ? site : sites.getFirst();
    Job.State now = stateOf(job, shown, waits, lease != null);
    return job.with()
        .lease(lease)
        .cursor(
            (now == Job.State.DOWN || now == Job.State.LEFT) && lease == null ? null : job.cursor())
        .schedule(
            shown != null && shown.passed() && !shown.frozen() ? shown.schedule() : job.schedule())
        .state(now)
        .build();
  }

  /** Whether nothing is left to keep: the module no longer has the job, or its node is gone. */
  public boolean isGone(Job job) {
    Layout layout = state.installation().inputs().layout();
    return job.lease() == null
        && sites.isEmpty()
        && state.isIdle()
        && (elsewhere
            ? !job.site().isEmpty() && !fleet.nodes().containsKey(job.site())
            : !target().isNowhere()
                && (layout == null || !layout.missing().contains(job.service())));
  }

  private Job.State stateOf(Job job, @Nullable JobSite site, boolean waits, boolean leased) {
    if (site == null && target().isNowhere()) {
      return Job.State.DOWN;
    }
    if (site == null && elsewhere && !leased) {
      return Job.State.LEFT;
    }
    if (site != null && site.stopped()) {
      return Job.State.STOPPED;
    }
    return job.paused() ? Job.State.PAUSED : waits ? Job.State.WAITING : Job.State.SCHEDULED;
  }

  private Job takenBack(Job job) {
    JobLease lease = job.lease();
    if (lease == null) {
      return job;
    }
    return fleet.node(lease.node()).lastReport().jobs().stream()
        .flatMap(report -> report.released().stream())
        .filter(released -> released.term().equals(lease.term()))
        .findFirst()
        .map(released -> job.withLease(null).withCursor(released.cursor()).withRunning(List.of()))
        .orElse(job);
  }

  /** The hash spreads a module's jobs over its nodes. */
  private @Nullable JobSite choose(Job job) {
    return sites.stream()
        .filter(site ->
            !blocked && site.passed() && fleet.node(site.node()).isReady() && isWanted(site))
        .min(
            Comparator.comparing(
                site -> Digests.ofParts(job.module().name(), job.service(), site.node())))
        .orElse(null);
  }

  private @Nullable JobSite siteOn(String node) {
    return sites.stream().filter(site -> site.node().equals(node)).findFirst().orElse(null);
  }

  /** A node that is losing the job releases it only once the deployment waits for that. */
  private boolean isAskedToLeave(JobSite site) {
    return !isWanted(site)
        && state.active().stream()
            .flatMap(active -> active.problems().stream())
            .anyMatch(wait -> wait.is(AWAITING_JOB));
  }

  private boolean isWanted(JobSite site) {
    return target().has(site.service(), site.node());
  }

  private Placement target() {
    return state
        .active()
        .map(active -> active.started().inputs())
        .orElse(state.installation().inputs())
        .placement();
  }
}
