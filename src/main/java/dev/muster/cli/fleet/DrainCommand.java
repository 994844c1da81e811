package dev.muster.cli.fleet;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.NO_SUCH_DATA;
import static dev.muster.model.ProblemCode.TIMEOUT;
import static java.util.Objects.requireNonNull;

import dev.muster.api.ApiPaths;
import dev.muster.cli.change.DeploymentFollower;
import dev.muster.cli.change.DryRunAndWaitOptions;
import dev.muster.cli.data.DataMoveCommand;
import dev.muster.cli.output.ProblemText;
import dev.muster.cli.output.Table;
import dev.muster.cli.output.TextPrinter;
import dev.muster.cli.session.ExitCode;
import dev.muster.cli.session.Session;
import dev.muster.cli.session.UsageErrors;
import dev.muster.model.ModuleId;
import dev.muster.model.NameValidator;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.Words;
import dev.muster.model.access.MeshAdminRequest;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.view.ChangeResult;
import dev.muster.model.view.DeploymentView;
import dev.muster.model.view.DrainResult;
import dev.muster.model.view.PlanStep;
import dev.muster.support.Sleep;
import java.time.Duration;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code node drain}: starts the moves, and follows them until no more modules can leave. */
@Command(description = "Move what was placed with --any off a node, and place nothing more on it.")
public final class DrainCommand implements Callable<Integer> {
  private static final Duration POLL_PAUSE = Duration.ofMillis(500);

  @Parameters(paramLabel = "NODE")
  String node = "";

  @Option(
      names = "--with-data",
      description =
          "Then move the modules that have data there too, one after another, each with a short stop.")
  boolean withData;

  @Mixin DryRunAndWaitOptions gate = new DryRunAndWaitOptions();

  private final Session session;

  /** The latest row of each module that has been on the node. */
  private final SortedMap<ModuleId, DrainResult.Row> rows = new TreeMap<>();

  public DrainCommand(Session session) {
    this.session = session;
  }

  @Override
  public Integer call() {
    if (withData && gate.detach) {
      throw UsageErrors.error(
          "--with-data makes one move after another, and so cannot go with --detach");
    }
    if (withData && gate.timeout.equals(DeploymentFollower.DEFAULT_TIMEOUT)) {
      gate.timeout = DataMoveCommand.PATIENCE;
    }
    String path = ApiPaths.node(NameValidator.check("node", node)) + "/drain";
    DrainResult drain =
        session.api().post(path, new MeshAdminRequest.Drain(gate.isDryRun()), DrainResult.class);
    if (drain.outcome() == ChangeOutcome.ACCEPTED && !gate.detach) {
      drain = follow(path, drain);
    }
    if (withData) {
      drain = moveData(drain);
    }
    session.show(drain, this::print);
    return ExitCode.of(drain.outcome(), gate.check);
  }

  /** A module that cannot move does not hold up the others. */
  private DrainResult moveData(DrainResult drain) {
    List<DrainResult.Row> after =
        drain.modules().stream()
            .map(row -> row.state() == DrainResult.State.STAYS ? moveData(row) : row)
            .toList();
    DrainResult whole = DrainResult.of(node, after);
    return after.equals(drain.modules())
            || (!drain.outcome().isSuccess() && whole.problems().isEmpty())
        ? drain
        : gate.isDryRun() && whole.problems().isEmpty()
            ? whole.withOutcome(ChangeOutcome.PLANNED)
            : whole;
  }

  private DrainResult.Row moveData(DrainResult.Row row) {
    List<Problem> problems;
    try {
      ChangeResult moved = DataMoveCommand.moveOff(session, row.id(), node, gate);
      if (moved.outcome().isSuccess()) {
        List<String> to =
            moved.plan().stream()
                .filter(step -> step.action() == PlanStep.Action.MOVE)
                .flatMap(step -> step.nodes().stream())
                .distinct()
                .toList();
        return new DrainResult.Row(
            row.org(),
            row.module(),
            gate.isDryRun() ? DrainResult.State.MOVING : DrainResult.State.MOVED,
            to,
            moved.deployment(),
            null);
      }
      problems = moved.problems();
    } catch (ProblemException e) {
      if (e.is(NO_SUCH_DATA)) {
        return row;
      }
      problems = e.problems();
    }
    Problem why = problems.getFirst();
    return new DrainResult.Row(
        row.org(),
        row.module(),
        DrainResult.State.STUCK,
        List.of(),
        null,
        why.withMessage(row.id() + " has not moved: " + why.message()));
  }

  private DrainResult follow(String path, DrainResult first) {
    DeploymentFollower follower = new DeploymentFollower(session, gate.timeout);
    DrainResult latest = first;
    while (latest.outcome() == ChangeOutcome.ACCEPTED && !follower.isLate()) {
      List<DrainResult.Row> changed =
          latest.modules().stream().filter(row -> !row.equals(rows.put(row.id(), row))).toList();
      changed.forEach(row -> printProgress(row, follower));
      if (changed.isEmpty()) {
        Sleep.pause(POLL_PAUSE);
      }
      latest = follower.withRetries(() -> session.api().get(path, DrainResult.class));
    }
    rows.replaceAll((_, row) -> row.moved());
    latest.modules().forEach(row -> rows.put(row.id(), row));
    DrainResult whole = DrainResult.of(node, List.copyOf(rows.values()));
    if (whole.outcome() != ChangeOutcome.ACCEPTED) {
      return whole;
    }
    Problem late =
        Problem.of(
                TIMEOUT,
                node
                    + " is not drained after "
                    + Words.duration(gate.timeout)
                    + "; the drain goes on")
            .withFixes("muster node drain " + node, "muster node undrain " + node);
    return whole
        .withOutcome(ChangeOutcome.FAILED)
        .withProblems(Stream.concat(whole.problems().stream(), Stream.of(late)).toList());
  }

  private void printProgress(DrainResult.Row row, DeploymentFollower follower) {
    if (row.state() == DrainResult.State.WAITING) {
      session.err().line(requireNonNull(row.why()).message());
    } else if (row.deployment() != null) {
      session
          .err()
          .line(
              row.id()
                  + (row.to().isEmpty() ? " leaves " + node : " moves to " + Words.some(row.to()))
                  + ":");
      DeploymentView ended =
          follower.follow(ChangeResult.of(ChangeOutcome.ACCEPTED, row.id(), row.deployment()));
      ProblemText.warnings(session.err(), ended.warnings());
      ProblemText.warnings(session.err(), ended.outcome() == null ? List.of() : ended.problems());
    }
  }

  private void print(TextPrinter out, DrainResult drain) {
    ProblemText.warnings(session.err(), drain.warnings());
    ProblemText.errors(session.err(), drain.problems());
    Table table = new Table();
    for (DrainResult.Row row : drain.modules()) {
      table.add(
          Table.state(row.state()),
          row.id(),
          row.to().isEmpty() ? "" : "to " + Words.some(row.to()));
    }
    table.print(out);
    long left =
        drain.modules().stream().filter(row -> row.state() != DrainResult.State.MOVED).count();
    out.line(
        gate.isDryRun()
            ? "Nothing was changed: this was a dry run."
            : switch (drain.outcome()) {
              case ACCEPTED ->
                  node + " is draining. `muster node drain " + node + "` follows it to the end.";
              case DONE, UNCHANGED ->
                  node
                      + (left == 0
                          ? " is drained."
                          : " is drained, but "
                              + Words.count(left, "module")
                              + (left == 1 ? " stays." : " stay."))
                      + " `muster node undrain "
                      + node
                      + "` lets it take modules again.";
              default ->
                  node
                      + " is not drained. It takes no new modules, and the rest moves as soon as it"
                      + " can.";
            });
  }
}
