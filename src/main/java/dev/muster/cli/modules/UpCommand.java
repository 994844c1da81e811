package dev.muster.cli.modules;

import dev.muster.cli.change.ChangeCommand;
import dev.muster.cli.change.ConsentOptions;
import dev.muster.cli.session.Session;
import dev.muster.cli.session.UsageErrors;
import dev.muster.model.result.Author;
import dev.muster.model.view.ChangeResult;
import dev.muster.model.view.UpRequest;
import dev.muster.support.ProcessUser;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(description = "Store a Compose folder as a module, run it, and wait until it is healthy.")
public final class UpCommand extends ChangeCommand {
  @Mixin FolderOptions folder = new FolderOptions();

  @Option(names = "--on", paramLabel = "NODE|LABEL=VALUE", description = "Where to run it.")
  List<String> on = new ArrayList<>();

  @Option(
      names = "--any",
      paramLabel = "COUNT",
      description = "Let Muster choose this many nodes, among those of --on.")
  @Nullable Integer any;

  @Option(
      names = "--spread",
      description = "Divide its services among the nodes, or among those of --on.")
  boolean spread;

  @Option(names = "--pull", description = "Ask the registries for newer images.")
  boolean pull;

  @Option(names = "--no-start", description = "Make everything ready, and start nothing.")
  boolean noStart;

  @Option(names = "--converge", description = "Also fill the settings that are pending.")
  boolean converge;

  @Option(
      names = "--adopt",
      paramLabel = "PROJECT",
      description = "Take over this Compose project, with its volumes in place.")
  @Nullable String adopt;

  @Option(
      names = "--canary",
      paramLabel = "PERCENT",
      description = "Try the new revision on this share of the requests first.")
  @Nullable Integer canary;

  @Option(names = "--no-canary", description = "Skip the canaries that the file asks for.")
  boolean noCanary;

  @Option(
      names = {"-m", "--message"},
      paramLabel = "TEXT",
      description = "A note for `history`.")
  @Nullable String message;

  @Mixin ConsentOptions given = new ConsentOptions();

  public UpCommand(Session session) {
    super(session);
  }

  @Override
  protected ChangeResult request() {
    if (any != null && (any < 1 || adopt != null)) {
      throw UsageErrors.error(
          any < 1
              ? "--any takes a count of 1 or more"
              : "--adopt takes the project where it is, so it cannot go with --any");
    }
    if (spread && (any != null || adopt != null)) {
      throw UsageErrors.error(
          any != null
              ? "--spread chooses as many nodes as the replicas need, so it cannot go with --any"
              : "--adopt takes the project where it is. Run `up --spread` afterwards");
    }
    ModuleUpload upload = new ModuleUpload(session, folder);
    return upload.send((module, origin) ->
        upload.placed(
            new UpRequest(
                module.template(),
                module.secrets(),
                module.logins(),
                origin,
                on,
                any,
                spread,
                pull,
                noStart,
                false,
                converge,
                adopt,
                canary,
                noCanary,
                consent(given).by(new Author(ProcessUser.name(), null, false, message)))));
  }

  @Override
  protected String done() {
    return noStart ? "is ready to start" : "is up";
  }
}
