package dev.muster.controller.jobs;

import static dev.muster.model.ProblemCode.MODULE_BUSY;
import static dev.muster.model.ProblemCode.MODULE_DOWN;
import static dev.muster.model.ProblemCode.NO_REPLICA;
import static dev.muster.model.ProblemCode.NO_SUCH_JOB;
import static dev.muster.model.ProblemCode.NO_SUCH_RUN;
import static java.util.Objects.requireNonNullElse;

import dev.muster.controller.core.BetweenPassesRunner;
import dev.muster.controller.core.ChangeSignal;
import dev.muster.controller.nodes.NodeRegistry;
import dev.muster.controller.query.ReplicaStreams;
import dev.muster.controller.state.StoredModuleFinder;
import dev.muster.link.stream.StreamEnd;
import dev.muster.model.ClockReading;
import dev.muster.model.ModuleId;
import dev.muster.model.NameValidator;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.StreamPart;
import dev.muster.model.Words;
import dev.muster.model.jobs.Job;
import dev.muster.model.jobs.JobDocuments;
import dev.muster.model.jobs.JobRun;
import dev.muster.model.plan.LogQuery;
import dev.muster.model.report.LogBatch;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.state.Event;
import dev.muster.model.state.NodeState;
import dev.muster.store.Store;
import dev.muster.store.Tx;
import dev.muster.support.Json;
import dev.muster.support.Randoms;
import dev.muster.support.StreamParts;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The commands of {@code muster job}. */
public record JobAdmin(
    Store store,
    NodeRegistry registry,
    ChangeSignal signal,
    BetweenPassesRunner passes,
    ReplicaStreams streams,
    Supplier<ClockReading> clock) {
  private static final Logger LOG = LoggerFactory.getLogger(JobAdmin.class);
  private static final int LIVE_LINES = 200;
  private static final int MOST_REQUESTS = 10;

  public JobDocuments.Jobs list(String org) {
    return rows(settled(tx -> tx.jobs().all()), org);
  }

  /** Waits for no pass, since one may be stuck. With no {@code org}, those of the whole mesh. */
  public JobDocuments.Jobs forMetrics(@Nullable String org) {
    return rows(store.query(tx -> tx.jobs().all()), org);
  }

  private JobDocuments.Jobs rows(List<Job> jobs, @Nullable String org) {
    Instant now = clock.get().wall();
    return new JobDocuments.Jobs(
        jobs.stream()
            .filter(job -> job.state() != Job.State.LEFT)
            .filter(job -> org == null || job.module().org().equals(org))
            .map(job ->
                new JobDocuments.JobRow(
                    job.module().org(),
                    job.module().name(),
                    job.service(),
                    job.site().isEmpty() ? job.node() : job.site(),
                    job.schedule().text(),
                    job.state(),
                    job.running().size(),
                    job.hasFailed(),
                    job.overdue(),
                    job.state().expectsRuns() ? job.schedule().dueTimes().after(now) : null,
                    job.last(),
                    job.succeededAt()))
            .toList());
  }

  public JobDocuments.JobRuns runs(ModuleId module, String service) {
    return new JobDocuments.JobRuns(
        stored(module, service).stream().map(run -> run.withOutput(List.of())).toList());
  }

  /** With no {@code id}, the newest that has begun. One in progress has its output so far. */
  public JobRun run(ModuleId module, String service, @Nullable String id, @Nullable String node) {
    JobRun run =
        stored(module, service).stream()
            .filter(each -> id == null ? each.hasBegun() : each.id().equals(id))
            .filter(each -> node == null || each.node().equals(node))
            .findFirst()
            .orElseThrow(() ->
                Problem.of(
                        NO_SUCH_RUN,
                        id == null
                            ? service + " has not run yet"
                            : "there is no record of that run of " + service)
                    .withFixes(module.command("job runs", service))
                    .exception());
    return run.isOpen() ? run.withOutput(liveOutput(module, service, run.node())) : run;
  }

  public JobDocuments.JobChange start(
      ModuleId module, String service, JobDocuments.RunJob request) {
    settled(tx -> find(tx, module, service));
    List<String> ids =
        store.write(tx -> {
          List<Job> jobs =
              find(tx, module, service).stream()
                  .filter(job -> job.state() != Job.State.LEFT)
                  .filter(job -> request.node() == null || request.node().equals(job.node()))
                  .toList();
          if (jobs.isEmpty()) {
            throw Problem.of(
                    NO_SUCH_JOB,
                    requireNonNullElse(request.node(), "no node")
                        + (request.node() == null ? " has" : " does not have")
                        + " the job "
                        + service)
                .withFixes(NameValidator.command(module.org(), "muster job ls"))
                .exception();
          }
          jobs.forEach(this::requireStartable);
          List<String> requested = new ArrayList<>();
          for (Job job : request.dryRun() ? List.<Job>of() : jobs) {
            requested.add(Randoms.id());
            tx.jobs()
                .save(
                    job,
                    job.withRequests(
                        Stream.concat(job.requests().stream(), Stream.of(requested.getLast()))
                            .toList()));
          }
          return requested;
        });
    signal.changedAndWake();
    return new JobDocuments.JobChange(
        request.dryRun() ? ChangeOutcome.PLANNED : ChangeOutcome.ACCEPTED,
        module.name(),
        service,
        ids);
  }

  /** A node that is away would go on as it was, so that is refused. */
  public JobDocuments.JobChange pause(
      ModuleId module, String service, JobDocuments.PauseJob request) {
    settled(tx -> find(tx, module, service));
    ChangeOutcome outcome =
        store.write(tx -> {
          List<Job> jobs =
              find(tx, module, service).stream()
                  .filter(job -> job.paused() != request.paused())
                  .toList();
          if (request.paused()) {
            jobs.forEach(this::requireReachable);
          }
          if (jobs.isEmpty() || request.dryRun()) {
            return jobs.isEmpty() ? ChangeOutcome.UNCHANGED : ChangeOutcome.PLANNED;
          }
          jobs.forEach(job -> tx.jobs().save(job, job.pausing(request.paused())));
          return ChangeOutcome.DONE;
        });
    signal.changedAndWake();
    return new JobDocuments.JobChange(outcome, module.name(), service, List.of());
  }

  /** Refuses {@code logs} of a job between its runs, which would print nothing. */
  public void requireLogs(ModuleId module, List<String> services) {
    List<Job> named =
        services.size() != 1
            ? List.of()
            : store.query(tx -> tx.jobs().of(module)).stream()
                .filter(job -> services.contains(job.service()))
                .toList();
    if (!named.isEmpty() && named.stream().allMatch(job -> job.running().isEmpty())) {
      throw Problem.of(
              NO_REPLICA, services.getFirst() + " is a scheduled job, and is not running now")
          .withFixes(named.getFirst().command("logs"))
          .exception();
    }
  }

  /** Raises the event for a {@code muster run} that has failed. */
  public void oneOffFailed(ModuleId module, String message) {
    try {
      store.update(tx ->
          tx.events()
              .add(
                  Event.about(
                      module, "run.failed", Event.Level.WARNING, message, clock.get().wall())));
    } catch (ProblemException e) {
      LOG.warn("cannot store that {}: {}", message, e.getMessage());
    }
    signal.changedAndWake();
  }

  /** A new job is stored in the pass that ends its deployment, but after the verdict. */
  private <T> T settled(Function<Tx, T> query) {
    passes.betweenPasses(() -> true);
    return store.query(query);
  }

  private List<JobRun> stored(ModuleId module, String service) {
    return settled(tx -> {
      find(tx, module, service);
      return tx.jobs().runs(module, service);
    });
  }

  private List<String> liveOutput(ModuleId module, String service, String node) {
    List<String> lines = new ArrayList<>();
    for (StreamEnd opened :
        streams.logs(module, List.of(service), node, new LogQuery(LIVE_LINES, null, false), null)) {
      try (StreamEnd stream = opened) {
        for (StreamPart part = stream.receive();
            !StreamParts.isLast(part);
            part = stream.receive()) {
          lines.addAll(Json.read(part.data().toArray(), LogBatch.class).lines());
        }
      }
    }
    return lines;
  }

  private void requireStartable(Job job) {
    if (job.state() == Job.State.STOPPED || job.state() == Job.State.DOWN) {
      throw Problem.of(
              MODULE_DOWN, job.service() + " in " + job.module() + " is " + Words.of(job.state()))
          .withFixes(job.module().command(job.state() == Job.State.DOWN ? "status" : "start"))
          .exception();
    }
    if (job.requests().size() >= MOST_REQUESTS) {
      throw Problem.of(
              MODULE_BUSY, MOST_REQUESTS + " runs of " + job.service() + " are waiting already")
          .withFixes(job.module().command("status"))
          .exception();
    }
    requireReachable(job);
  }

  private void requireReachable(Job job) {
    if (job.node() != null && registry.fleet().node(job.node()).isAway()) {
      throw NodeState.unreachable(job.node())
          .withHint("It has the job, and goes on as it was last told.")
          .exception();
    }
  }

  private static List<Job> find(Tx tx, ModuleId module, String service) {
    StoredModuleFinder.load(tx, module);
    List<Job> all = tx.jobs().of(module);
    List<Job> found = all.stream().filter(job -> job.service().equals(service)).toList();
    if (found.isEmpty()) {
      throw Problem.of(NO_SUCH_JOB, module + " has no scheduled job " + service)
          .withHint(
              all.isEmpty()
                  ? "A service becomes one with `x-muster: {schedule: ...}`."
                  : "It has "
                      + Words.some(all.stream().map(Job::service).distinct().toList())
                      + ".")
          .exception();
    }
    return found;
  }
}
