package dev.muster.cli.modules;

import dev.muster.cli.change.ChangeCommand;
import dev.muster.cli.change.ConsentOptions;
import dev.muster.cli.session.Session;
import dev.muster.model.view.ChangeResult;
import dev.muster.model.view.UpRequest;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    description = "Store a Compose folder as a module. Wherever it is assigned, it is deployed.")
public final class ModuleStoreCommand extends ChangeCommand {
  @Mixin FolderOptions folder = new FolderOptions();

  @Mixin ConsentOptions given = new ConsentOptions();

  public ModuleStoreCommand(Session session) {
    super(session);
  }

  @Override
  protected ChangeResult request() {
    return new ModuleUpload(session, folder)
        .sendWithBinds((module, origin) ->
            UpRequest.of(
                    module.template(), module.secrets(), module.logins(), origin, consent(given))
                .withStoreOnly(true));
  }

  @Override
  protected String done() {
    return "is stored";
  }
}
