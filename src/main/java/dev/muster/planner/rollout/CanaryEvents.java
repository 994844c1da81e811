package dev.muster.planner.rollout;

import static dev.muster.model.ProblemCode.CANARY_ENDED;
import static dev.muster.model.ProblemCode.CANARY_RUNNING;
import static dev.muster.model.ProblemCode.CANARY_WAITING;

import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.Words;
import dev.muster.model.plan.Release;
import dev.muster.model.spec.CanaryPolicy;
import dev.muster.model.state.CanaryProgress;
import dev.muster.model.state.ChangePlanningRule;
import dev.muster.model.state.Condition;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.Event;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.RequestedChange;
import dev.muster.model.view.PlanStep;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Words the state of a deployment's canaries, as waits, events and a condition. */
public final class CanaryEvents {
  private CanaryEvents() {}

  /** What the deployment waits for. */
  public static List<Problem> waits(ModuleId module, CanaryProgress canary) {
    if (canary.stage() != CanaryProgress.Stage.TRYING) {
      return List.of();
    }
    List<Problem> waits = new ArrayList<>();
    canary
        .steps()
        .forEach((service, step) -> {
          String choice =
              "; `"
                  + module.command("promote")
                  + "` goes on, and `"
                  + module.command("cancel")
                  + "` goes back";
          Problem wait =
              switch (step.outcome()) {
                case OPEN ->
                    Problem.of(
                        CANARY_RUNNING,
                        "%s runs for %s, as step %d of %d; the header `%s: %s` leads to it"
                            .formatted(
                                subject(service, step),
                                Words.duration(step.policy().each()),
                                step.index() + 1,
                                step.policy().steps().size(),
                                Release.HEADER,
                                canary.key()));
                case TOO_LITTLE_TRAFFIC ->
                    Problem.of(
                        CANARY_WAITING,
                        "%s has had too little traffic to say; the header `%s: %s` leads to it%s"
                            .formatted(
                                subject(service, step), Release.HEADER, canary.key(), choice));
                case PASSED ->
                    step.policy().manual()
                        ? Problem.of(
                            CANARY_WAITING,
                            subject(service, step) + " has passed, and waits for you" + choice)
                        : Problem.of(
                            CANARY_RUNNING,
                            subject(service, step)
                                + " has passed, and waits for the other canaries");
              };
          waits.add(wait.withFixes(module.command("promote"), module.command("cancel")));
        });
    return waits;
  }

  /** Whether a later change cannot wait for a canary. A new secret may be one too. */
  public static boolean isEndedBy(RequestedChange change) {
    return change instanceof RequestedChange.Stop
        || change instanceof RequestedChange.Rewire
        || change instanceof RequestedChange.Move
        || change.has(ChangePlanningRule.CHOOSES_VERSION);
  }

  /** What a command is told when it finds the canaries of an earlier deployment. */
  public static Problem warning(ModuleId module, CanaryProgress canary, RequestedChange change) {
    String subject = "the canary of " + Words.some(canary.steps().keySet());
    return isEndedBy(change)
        ? Problem.of(CANARY_ENDED, "this ends " + subject + ", which is rolled back first")
        : Problem.of(CANARY_WAITING, "this waits until " + subject + " is promoted or has ended")
            .withFixes(module.command("promote"), module.command("cancel"));
  }

  /** The lines of a plan. */
  public static List<PlanStep> steps(CanaryProgress canary, DeploymentInputs inputs) {
    return canary.steps().entrySet().stream()
        .map(each -> {
          CanaryPolicy policy = each.getValue().policy();
          List<String> stages =
              Stream.concat(
                      policy.steps().stream()
                          .map(percent -> percent + "% for " + Words.duration(policy.each())),
                      Stream.of(policy.manual() ? "then it waits for `promote`" : "then all"))
                  .toList();
          return new PlanStep(
              each.getKey(),
              PlanStep.Action.CANARY,
              0,
              stages,
              List.copyOf(inputs.placement().nodesOf(each.getKey())));
        })
        .toList();
  }

  public static List<Condition> conditions(ModuleState state, Instant now) {
    ModuleId module = state.id();
    return state.canary().stream()
        .flatMap(canary -> waits(module, canary).stream())
        .filter(wait -> wait.is(CANARY_WAITING))
        .limit(1)
        .map(wait ->
            new Condition(
                "module." + module.name() + ".canary-waiting",
                module.org(),
                module.name(),
                null,
                wait.message().replaceFirst(";.*", ""),
                wait.fixes(),
                now))
        .toList();
  }

  /** One for each step that has ended, and for a promotion. */
  public static List<Event> between(
      ModuleId module, CanaryProgress before, CanaryProgress after, Instant now) {
    List<Event> events = new ArrayList<>();
    before
        .steps()
        .forEach((service, was) -> {
          CanaryProgress.Step step = after.steps().getOrDefault(service, was);
          if (step.index() != was.index() || step.outcome() != was.outcome()) {
            boolean passed = step.outcome() != CanaryProgress.Outcome.TOO_LITTLE_TRAFFIC;
            events.add(
                Event.about(
                    module,
                    passed ? "canary.passed" : "canary.undecided",
                    Event.Level.INFO,
                    "in "
                        + module
                        + ", "
                        + subject(service, was)
                        + (passed ? " has passed" : " has had too little traffic to say"),
                    now));
          }
        });
    if (before.splitsTraffic() && !after.splitsTraffic()) {
      events.add(
          Event.about(
              module,
              "canary.promoted",
              Event.Level.INFO,
              "in "
                  + module
                  + ", the canary of "
                  + Words.some(after.steps().keySet())
                  + " is promoted",
              now));
    }
    return events;
  }

  private static String subject(String service, CanaryProgress.Step step) {
    return "the canary of " + service + " at " + step.percent() + "%";
  }
}
