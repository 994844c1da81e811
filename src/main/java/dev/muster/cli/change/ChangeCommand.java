package dev.muster.cli.change;

import dev.muster.api.ApiPaths;
import dev.muster.cli.output.ChangeText;
import dev.muster.cli.output.ProblemText;
import dev.muster.cli.session.ExitCode;
import dev.muster.cli.session.ModuleApiCalls;
import dev.muster.cli.session.Session;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.result.DryRunAndOverrides;
import dev.muster.model.view.ChangeResult;
import dev.muster.model.view.DeploymentView;
import dev.muster.model.view.ModuleOperation;
import dev.muster.model.view.WiringChoice;
import dev.muster.model.view.WiringChoiceRequest;
import java.time.Duration;
import java.util.concurrent.Callable;
import picocli.CommandLine.Mixin;

/** A command that changes a module: it shows the plan, follows the gate, and gives the verdict. */
public abstract class ChangeCommand implements Callable<Integer> {
  protected final Session session;

  @Mixin protected DryRunAndWaitOptions gate = new DryRunAndWaitOptions();

  protected ChangeCommand(Session session) {
    this.session = session;
  }

  /** For a change that usually takes longer than the default timeout. */
  protected ChangeCommand(Session session, Duration timeout) {
    this(session);
    gate.timeout = timeout;
  }

  /** Asks the controller for the change. */
  protected abstract ChangeResult request();

  /** The success message: it follows the module's name, or is a sentence if there is no module. */
  protected abstract String done();

  /** The result, once its deployment has the verdict. */
  protected ChangeResult withVerdict(ChangeResult accepted, DeploymentView ended) {
    return DeploymentFollower.result(accepted, ended);
  }

  protected DryRunAndOverrides consent() {
    return consent(new ConsentOptions());
  }

  protected DryRunAndOverrides consent(ConsentOptions given) {
    return given.of(session, gate.isDryRun());
  }

  protected ChangeResult choose(WiringChoice choice, DryRunAndOverrides consent) {
    return session
        .api()
        .post(
            ApiPaths.org(session.org()) + "/choices",
            new WiringChoiceRequest(choice, consent),
            ChangeResult.class);
  }

  protected ChangeResult operate(String module, ModuleOperation operation) {
    return operate(module, operation, consent());
  }

  protected ChangeResult operate(
      String module, ModuleOperation operation, DryRunAndOverrides consent) {
    return ModuleApiCalls.operate(session, module, operation, consent);
  }

  @Override
  public Integer call() {
    return end(carryOut());
  }

  protected int end(ChangeResult whole) {
    session.show(whole, (_, _) -> {});
    return ExitCode.of(whole.outcome(), gate.check);
  }

  /** Makes the request, and prints all but the JSON. */
  protected ChangeResult carryOut() {
    ChangeResult result = request();
    announce(result);
    result.related().forEach(this::announce);
    DeploymentFollower follower = new DeploymentFollower(session, gate.timeout);
    if (result.outcome() == ChangeOutcome.ACCEPTED && !gate.detach) {
      result = withVerdict(result, follower.follow(result));
    }
    if (!session.wantsJson()) {
      printOutcome(result, follower);
    }
    return gate.detach || gate.isDryRun()
        ? DependentDeploymentFollower.unfollowed(result)
        : new DependentDeploymentFollower(session, follower)
            .follow(follower.explainTimeout(result));
  }

  void announce(ChangeResult result) {
    if (result.outcome() != ChangeOutcome.UNCHANGED && !(session.wantsJson() && gate.isDryRun())) {
      ChangeText.plan(gate.isDryRun() ? session.out() : session.err(), result);
    }
    ProblemText.warnings(session.err(), result.warnings());
  }

  private void printOutcome(ChangeResult result, DeploymentFollower follower) {
    if (result.module() != null) {
      follower.printVerdict(result, done());
    } else {
      session
          .out()
          .line(
              switch (result.outcome()) {
                case UNCHANGED -> "Nothing was changed: the requested state is already in place.";
                case PLANNED -> "Nothing was changed: this was a dry run.";
                default -> done() + ".";
              });
    }
  }
}
