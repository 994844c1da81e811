package dev.muster.cli.jobs;

import static java.util.Objects.requireNonNullElse;

import dev.muster.api.ApiPaths;
import dev.muster.cli.output.Table;
import dev.muster.cli.output.TextPrinter;
import dev.muster.cli.output.TextPrinter.Span;
import dev.muster.cli.output.TextPrinter.Tone;
import dev.muster.cli.session.FetchAndPrintCommand;
import dev.muster.cli.session.ParentCommandFactory;
import dev.muster.cli.session.Session;
import dev.muster.model.Words;
import dev.muster.model.jobs.JobDocuments;
import dev.muster.model.jobs.JobRun;
import dev.muster.model.result.ChangeOutcome;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code muster job}. */
public final class JobCommands {
  private JobCommands() {}

  public static CommandLine group(Session session) {
    return ParentCommandFactory.of("See, run and pause scheduled jobs.")
        .addSubcommand("ls", new Ls(session))
        .addSubcommand("runs", new Runs(session))
        .addSubcommand("logs", new Logs(session))
        .addSubcommand("run", new JobRunCommand(session))
        .addSubcommand("pause", new Pause(session))
        .addSubcommand("resume", new Resume(session));
  }

  /** How a run has ended, as a sentence. */
  static String verdict(JobRun run) {
    return "Run %s on %s: %s%s%s."
        .formatted(
            run.id(),
            run.node(),
            Words.of(run.outcome()),
            run.duration() == null ? "" : " after " + took(run),
            run.detail() == null ? "" : "; " + run.detail());
  }

  private static String took(JobRun run) {
    Duration time = run.duration();
    return time == null
        ? "-"
        : time.toSeconds() == 0
            ? time.toMillis() + "ms"
            : Words.duration(time.truncatedTo(ChronoUnit.SECONDS));
  }

  @Command(description = "List the scheduled jobs.")
  static final class Ls extends FetchAndPrintCommand<JobDocuments.Jobs> {
    Ls(Session session) {
      super(session, JobDocuments.Jobs.class);
    }

    @Override
    protected String path() {
      return ApiPaths.org(session.org()) + "/jobs";
    }

    @Override
    protected void print(TextPrinter screen, JobDocuments.Jobs listed) {
      Table table =
          new Table(
              "MODULE", "SERVICE", "NODE", "SCHEDULE", "STATE", "NEXT", "LAST RUN", "OUTCOME");
      for (JobDocuments.JobRow job : listed.jobs()) {
        JobRun last = job.last();
        table.add(
            job.module(),
            job.service(),
            requireNonNullElse(job.node(), "-"),
            job.schedule(),
            job.overdue()
                ? new Span(Tone.BAD, "overdue")
                : job.running() > 0
                    ? Table.state(JobRun.Outcome.RUNNING)
                    : Table.state(job.state()),
            job.next() == null ? "-" : Table.time(job.next()),
            last == null ? "-" : Table.time(last.due()),
            last == null ? "-" : Table.state(last.outcome()));
      }
      table.print(screen, "There is no scheduled job.");
    }
  }

  @Command(description = "List what became of a job's due times, newest first.")
  static final class Runs extends FetchAndPrintCommand<JobDocuments.JobRuns> {
    @Mixin JobName job = new JobName();

    Runs(Session session) {
      super(session, JobDocuments.JobRuns.class);
    }

    @Override
    protected String path() {
      return job.path(session) + "/runs";
    }

    @Override
    protected void print(TextPrinter screen, JobDocuments.JobRuns listed) {
      Table table = new Table("RUN", "DUE", "NODE", "OUTCOME", "EXIT", "TOOK", "DETAIL");
      for (JobRun run : listed.runs()) {
        table.add(
            run.id(),
            Table.time(run.due()),
            run.node(),
            Table.state(run.outcome()),
            run.exitCode() == null ? "-" : run.exitCode(),
            took(run),
            Stream.of(
                    run.manual() ? "by hand" : null,
                    run.attempts() > 1 ? "attempt " + run.attempts() : null,
                    run.detail())
                .filter(Objects::nonNull)
                .collect(Collectors.joining(", ")));
      }
      table.print(screen, job.service + " has not been due yet.");
    }
  }

  @Command(description = "Print the last lines of a run.")
  static final class Logs extends FetchAndPrintCommand<JobRun> {
    @Mixin JobName job = new JobName();

    @Parameters(
        index = "2",
        arity = "0..1",
        paramLabel = "RUN",
        description = "By default, the newest.")
    @Nullable String run;

    @Option(
        names = "--node",
        paramLabel = "NODE",
        description = "For a job that runs on each node.")
    @Nullable String node;

    Logs(Session session) {
      super(session, JobRun.class);
    }

    @Override
    protected String path() {
      return job.outputPath(session, run, node);
    }

    @Override
    protected void print(TextPrinter screen, JobRun shown) {
      shown.output().forEach(screen::line);
      session.err().line(verdict(shown));
    }
  }

  abstract static class Switch implements Callable<Integer> {
    private final Session session;
    private final boolean paused;

    @Mixin JobName job = new JobName();

    @Option(names = "--dry-run", description = "Check the request, and change nothing.")
    boolean dryRun;

    Switch(Session session, boolean paused) {
      this.session = session;
      this.paused = paused;
    }

    @Override
    public Integer call() {
      return session.show(
          session
              .api()
              .post(
                  job.path(session) + "/pause",
                  new JobDocuments.PauseJob(paused, dryRun),
                  JobDocuments.JobChange.class),
          (out, result) ->
              out.line(
                  result.outcome() == ChangeOutcome.PLANNED
                      ? "Nothing was changed: this was a dry run."
                      : job.service
                          + (paused
                              ? " is paused. A run in progress goes on."
                              : " runs on its schedule.")));
    }
  }

  @Command(description = "Skip a job's due times until `job resume`.")
  static final class Pause extends Switch {
    Pause(Session session) {
      super(session, true);
    }
  }

  @Command(description = "Let a paused job run again, from its next due time.")
  static final class Resume extends Switch {
    Resume(Session session) {
      super(session, false);
    }
  }
}
