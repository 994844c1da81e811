package dev.muster.cli.modules;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.TIMEOUT;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.muster.api.ApiPaths;
import dev.muster.cli.change.DeploymentFollower;
import dev.muster.cli.session.ExitCode;
import dev.muster.cli.session.ModuleApiCalls;
import dev.muster.cli.session.Session;
import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.Words;
import dev.muster.model.report.Health;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.view.AssignmentView;
import dev.muster.model.view.ChangeResult;
import dev.muster.model.view.DeploymentView;
import dev.muster.model.view.Listings;
import dev.muster.support.Sleep;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    description =
        "Wait for the verdict of a module's latest deployment, and then until it is healthy.")
public final class WaitCommand implements Callable<Integer> {
  private static final Duration POLL_PAUSE = Duration.ofMillis(250);

  private final Session session;
  private int announced;

  @Parameters(index = "0", paramLabel = "MODULE")
  String name = "";

  @Parameters(
      index = "1..*",
      paramLabel = "SERVICE",
      description = "Whose health to wait for; all, if none is named.")
  List<String> services = new ArrayList<>();

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      description = "How long to wait (10m; with --probation, 30m).")
  @Nullable Duration givenTimeout;

  @Option(
      names = "--probation",
      description = "Also wait for the verdict of its probation, which takes 10 minutes to pass.")
  boolean probation;

  public WaitCommand(Session session) {
    this.session = session;
  }

  @Override
  public Integer call() {
    ModuleId module = session.module(name);
    Duration timeout =
        requireNonNullElse(
            givenTimeout, DeploymentFollower.DEFAULT_TIMEOUT.multipliedBy(probation ? 3 : 1));
    DeploymentFollower follower = new DeploymentFollower(session, timeout);
    DeploymentView latest = lastToEnd(history(module, follower));
    ChangeResult result = verdict(module, latest, follower);
    while (probation && result.outcome().isSuccess()) {
      DeploymentView watched =
          history(module, follower).stream()
              .filter(each -> each.probation() != null)
              .findFirst()
              .orElse(null);
      if (watched == null) {
        latest = lastToEnd(history(module, follower));
        result = verdict(module, latest, follower);
        if (history(module, follower).stream().allMatch(each -> each.probation() == null)) {
          break;
        }
      } else if (follower.isLate()) {
        session.report(
            result.ended(
                ChangeOutcome.FAILED,
                List.of(
                    Problem.of(
                            TIMEOUT,
                            "deployment "
                                + watched.number()
                                + " is still on probation after "
                                + Words.duration(timeout))
                        .withFixes(module.command("wait", "--probation")))));
        return ExitCode.FAILURE;
      } else {
        announceOnce(watched);
        Sleep.pause(Duration.ofSeconds(1));
      }
    }
    if (result.outcome().isSuccess() && !latest.cause().endsWith("down")) {
      for (List<String> unhealthy = unhealthy(); !unhealthy.isEmpty(); unhealthy = unhealthy()) {
        if (follower.isLate()) {
          Problem late =
              Problem.of(
                  TIMEOUT,
                  "not healthy after " + Words.duration(timeout) + ": " + Words.some(unhealthy));
          session.report(
              result.ended(
                  ChangeOutcome.FAILED, List.of(late.withFixes(module.command("status")))));
          return ExitCode.FAILURE;
        }
        Sleep.pause(POLL_PAUSE);
      }
    }
    return follower.printVerdict(
        result,
        "has passed deployment "
            + latest.number()
            + " ("
            + latest.cause()
            + ")"
            + (probation ? ", and is not on probation" : ""));
  }

  private List<DeploymentView> history(ModuleId module, DeploymentFollower follower) {
    return follower
        .withRetries(() ->
            session.api().get(ApiPaths.module(module) + "/deployments", Listings.History.class))
        .deployments();
  }

  /** The deployment that ends last. It may be an older one, reopened by a failed probation. */
  private static DeploymentView lastToEnd(List<DeploymentView> history) {
    return history.stream()
        .max(Comparator.comparing(each -> requireNonNullElse(each.endedAt(), Instant.MAX)))
        .orElseThrow();
  }

  private static ChangeResult verdict(
      ModuleId module, DeploymentView deployment, DeploymentFollower follower) {
    return follower.verdict(ChangeResult.of(ChangeOutcome.ACCEPTED, module, deployment.number()));
  }

  private void announceOnce(DeploymentView watched) {
    if (announced != watched.number()) {
      announced = watched.number();
      session
          .err()
          .line(
              "Deployment "
                  + announced
                  + " is on probation for "
                  + Words.duration(requireNonNull(watched.probation()))
                  + " more.");
    }
  }

  private List<String> unhealthy() {
    List<String> unhealthy = new ArrayList<>();
    for (AssignmentView assignment : ModuleApiCalls.status(session, name, services).assignments()) {
      if (assignment.state() == AssignmentView.State.UNKNOWN
          || (services.isEmpty() && assignment.state() == AssignmentView.State.WAITING)) {
        unhealthy.add("all on " + assignment.node());
      }
      if (services.isEmpty()
          && assignment.spread()
          && assignment.state() == AssignmentView.State.UNHEALTHY
          && assignment.detail() != null
          && !unhealthy.contains(assignment.detail())) {
        unhealthy.add(assignment.detail());
      }
      assignment.replicas().stream()
          .filter(replica ->
              replica.health() == Health.STARTING || replica.health() == Health.UNHEALTHY)
          .forEach(replica ->
              unhealthy.add(replica.service() + "." + replica.slot() + " on " + assignment.node()));
    }
    return unhealthy;
  }
}
