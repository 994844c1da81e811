package dev.muster.cli.modules;

import static dev.muster.model.ProblemCode.NOT_STARTED;

import dev.muster.api.ApiPaths;
import dev.muster.cli.change.ConsentOptions;
import dev.muster.cli.output.ChangeText;
import dev.muster.cli.output.ProblemText;
import dev.muster.cli.session.Session;
import dev.muster.cli.session.UsageErrors;
import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.result.DryRunAndOverrides;
import dev.muster.model.view.ChangeResult;
import dev.muster.model.view.DeploymentDetail;
import dev.muster.model.view.DeploymentView;
import dev.muster.model.view.Listings;
import dev.muster.model.view.PlanStep;
import dev.muster.model.view.UpRequest;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(description = "Show what `up` would change, or how two deployments differ.")
public final class DiffCommand implements Callable<Integer> {
  private record Result(List<DeploymentDetail.Difference> differences, List<PlanStep> plan) {}

  private final Session session;

  @Mixin FolderOptions folder = new FolderOptions();

  @Option(
      names = "--from",
      paramLabel = "N",
      description = "A deployment of the module that DIR then names (what ran before --to).")
  @Nullable Integer from;

  @Option(names = "--to", paramLabel = "M", description = "Another deployment (the newest).")
  @Nullable Integer to;

  @Mixin ConsentOptions given = new ConsentOptions();

  public DiffCommand(Session session) {
    this.session = session;
  }

  @Override
  public Integer call() {
    ChangeResult planned = from == null && to == null ? ofFolder() : null;
    return session.show(
        planned == null
            ? new Result(ofDeployments(), List.of())
            : new Result(planned.differences(), planned.plan()),
        (out, result) -> {
          ChangeText.differences(out, result.differences());
          // An `up` can also act where no input differs, as when a base image has changed.
          if (planned != null
              && planned.outcome() == ChangeOutcome.PLANNED
              && !planned.plan().isEmpty()
              && result.differences().stream().allMatch(each -> each.subject().equals("version"))) {
            ChangeText.plan(out, planned);
          } else if (result.differences().isEmpty()) {
            out.line("Nothing differs.");
          }
        });
  }

  private ChangeResult ofFolder() {
    DryRunAndOverrides consent = given.of(session, true);
    ModuleUpload upload = new ModuleUpload(session, folder);
    ChangeResult planned =
        upload.send((module, origin) ->
            upload.placed(
                UpRequest.of(
                    module.template(), module.secrets(), module.logins(), origin, consent)));
    ProblemText.warnings(session.err(), planned.warnings());
    return planned;
  }

  private List<DeploymentDetail.Difference> ofDeployments() {
    if (folder.directory == null) {
      throw UsageErrors.error("--from and --to need the module's name");
    }
    ModuleId module = session.module(folder.directory.toString());
    String path = ApiPaths.module(module) + "/deployments";
    List<DeploymentView> history = session.api().get(path, Listings.History.class).deployments();
    int newer = to != null ? to : history.stream().mapToInt(DeploymentView::number).max().orElse(0);
    if (history.stream().anyMatch(each -> each.number() == newer && each.version() == null)) {
      throw Problem.of(
              NOT_STARTED,
              "deployment " + newer + " has run no version, so there is nothing to compare")
          .withFixes(module.command("history"))
          .exception();
    }
    return session
        .api()
        .get(
            path + "/" + newer + "/detail" + (from == null ? "" : "?base=" + from),
            DeploymentDetail.class)
        .differences();
  }
}
