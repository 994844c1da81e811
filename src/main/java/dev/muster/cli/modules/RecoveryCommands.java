package dev.muster.cli.modules;

import dev.muster.cli.change.ChangeCommand;
import dev.muster.cli.change.ConsentOptions;
import dev.muster.cli.session.Session;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.view.ChangeResult;
import dev.muster.model.view.DeploymentView;
import dev.muster.model.view.ModuleOperation;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands that roll back, resume, promote or cancel a deployment. */
public abstract class RecoveryCommands extends ChangeCommand {
  @Parameters(paramLabel = "MODULE")
  String module = "";

  RecoveryCommands(Session session) {
    super(session);
  }

  @Command(description = "Go back to a version that passed, with today's secrets.")
  public static final class Rollback extends RecoveryCommands {
    @Option(
        names = "--to",
        paramLabel = "N",
        description = "A deployment's number, from `history`.")
    @Nullable Integer to;

    @Mixin ConsentOptions given = new ConsentOptions();

    public Rollback(Session session) {
      super(session);
    }

    @Override
    protected ChangeResult request() {
      return operate(module, new ModuleOperation.Rollback(to), consent(given));
    }

    @Override
    protected String done() {
      return "is back at the earlier version";
    }
  }

  @Command(description = "Try a paused or failed deployment again.")
  public static final class Resume extends RecoveryCommands {
    @Mixin ConsentOptions given = new ConsentOptions();

    public Resume(Session session) {
      super(session);
    }

    @Override
    protected ChangeResult request() {
      return operate(module, new ModuleOperation.Resume(), consent(given));
    }

    @Override
    protected String done() {
      return "is up";
    }
  }

  @Command(description = "Give a canary all requests, and finish its deployment.")
  public static final class Promote extends RecoveryCommands {
    public Promote(Session session) {
      super(session);
    }

    @Override
    protected ChangeResult request() {
      return operate(module, new ModuleOperation.Promote());
    }

    @Override
    protected String done() {
      return "is up";
    }
  }

  @Command(description = "End the deployment under way, rolling it back where that is safe.")
  public static final class Cancel extends RecoveryCommands {
    public Cancel(Session session) {
      super(session);
    }

    @Override
    protected ChangeResult request() {
      return operate(module, new ModuleOperation.Cancel());
    }

    /** For {@code cancel}, a deployment that was undone is a success. */
    @Override
    protected ChangeResult withVerdict(ChangeResult accepted, DeploymentView ended) {
      ChangeResult result = super.withVerdict(accepted, ended);
      boolean undone =
          ended.state() == DeploymentStage.CANCELLED
              || ended.state() == DeploymentStage.ROLLED_BACK;
      return undone ? result.ended(ChangeOutcome.DONE, List.of()) : result;
    }

    @Override
    protected String done() {
      return "is as it was before the deployment";
    }
  }
}
