package dev.muster.cli.jobs;

import static dev.muster.model.ProblemCode.OUTCOME_UNKNOWN;

import dev.muster.api.ApiPaths;
import dev.muster.cli.change.DeploymentFollower;
import dev.muster.cli.session.ExitCode;
import dev.muster.cli.session.Session;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.Words;
import dev.muster.model.jobs.JobDocuments;
import dev.muster.model.jobs.JobRun;
import dev.muster.model.view.NodeView;
import dev.muster.model.view.Status;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(description = "Run a job now, also if it is paused, and wait for its end.")
final class JobRunCommand implements Callable<Integer> {
  private static final Duration FIRST_PAUSE = Duration.ofMillis(20);
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(1);
  private static final Duration QUIET_FOR = Duration.ofSeconds(5);

  private final Session session;

  @Mixin JobName job = new JobName();

  @Option(
      names = "--node",
      paramLabel = "NODE",
      description = "For a job that runs on each node: only there.")
  @Nullable String node;

  @Option(
      names = {"-d", "--detach"},
      description = "Do not wait.")
  boolean detach;

  @Option(names = "--dry-run", description = "Check the request, and change nothing.")
  boolean dryRun;

  JobRunCommand(Session session) {
    this.session = session;
  }

  @Override
  public Integer call() throws InterruptedException {
    JobDocuments.JobChange asked =
        session
            .api()
            .post(
                job.path(session) + "/run",
                new JobDocuments.RunJob(node, dryRun),
                JobDocuments.JobChange.class);
    if (dryRun || detach) {
      return session.show(
          asked,
          (out, _) ->
              out.line(
                  dryRun
                      ? "Nothing was changed: this was a dry run."
                      : "Asked for run " + Words.some(asked.requested()) + "."));
    }
    awaitEnd(asked.requested());
    List<JobRun> runs =
        asked.requested().stream()
            .map(id -> fetch(job.outputPath(session, id, null), JobRun.class))
            .toList();
    session.show(
        new JobDocuments.JobRuns(runs),
        (out, _) ->
            runs.forEach(run -> {
              run.output().forEach(out::line);
              session.err().line(JobCommands.verdict(run));
            }));
    return runs.stream().allMatch(run -> run.outcome() == JobRun.Outcome.SUCCEEDED)
        ? ExitCode.SUCCESS
        : ExitCode.FAILURE;
  }

  /** A run has its own timeout, so this gives up only on one that is not heard of. */
  private void awaitEnd(List<String> ids) throws InterruptedException {
    long began = System.nanoTime();
    boolean told = false;
    while (true) {
      List<JobRun> known =
          fetch(job.path(session) + "/runs", JobDocuments.JobRuns.class).runs().stream()
              .filter(run -> ids.contains(run.id()))
              .toList();
      boolean begun = known.size() == ids.size();
      if (begun && known.stream().noneMatch(JobRun::isOpen)) {
        return;
      }
      Duration waited = Duration.ofNanos(System.nanoTime() - began);
      if (waited.compareTo(QUIET_FOR) > 0) {
        requireReachable(known);
        if (!begun && waited.compareTo(DeploymentFollower.DEFAULT_TIMEOUT) > 0) {
          throw unknown("the run has not begun, and still will when it can");
        }
        if (!told) {
          session
              .err()
              .line(
                  begun
                      ? "It is running."
                      : "It waits for its turn, a service that it depends on, its secret or its data.");
          told = true;
        }
      }
      Thread.sleep(
          Math.clamp(waited.toMillis() / 10, FIRST_PAUSE.toMillis(), LONGEST_PAUSE.toMillis()));
    }
  }

  private void requireReachable(List<JobRun> runs) {
    fetch(ApiPaths.org(session.org()) + "/status", Status.class).nodes().stream()
        .filter(each -> each.state() == NodeView.State.UNREACHABLE)
        .filter(
            each -> runs.stream().anyMatch(run -> run.isOpen() && run.node().equals(each.name())))
        .findFirst()
        .ifPresent(each -> {
          throw unknown("node " + each.name() + " has become unreachable during the run");
        });
  }

  private ProblemException unknown(String message) {
    return Problem.of(OUTCOME_UNKNOWN, message)
        .withFixes(session.module(job.module).command("job runs", job.service))
        .exception();
  }

  private <T> T fetch(String path, Class<T> type) {
    long patience = System.nanoTime() + DeploymentFollower.DEFAULT_TIMEOUT.toNanos();
    return session.withRetries(
        () -> session.api().get(path, type), () -> System.nanoTime() - patience > 0);
  }
}
