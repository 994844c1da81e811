package dev.muster.cli.fleet;

import dev.muster.cli.session.ParentCommandFactory;
import dev.muster.cli.session.Session;
import java.util.Map;
import java.util.function.Function;

/** This package's commands, in the order of the help. */
public final class FleetCommands {
  private FleetCommands() {}

  public static void addTo(Map<String, Function<Session, Object>> all) {
    all.put("serve", ServeCommand::new);
    all.put("node", NodeCommands::group);
    all.put("network", NetworkCommands::group);
    all.put("controller", ControllerCommands::group);
    all.put(
        "store",
        s ->
            ParentCommandFactory.of("Move the store to PostgreSQL.")
                .addSubcommand("move", new MoveStoreCommand(s)));
    all.put("token", TokenCommands::group);
    all.put("prune", PruneCommand::new);
    all.put("context", ContextCommands::group);
    all.put("login", LoginCommand::new);
    all.put("org", OrgCommands::group);
    all.put("audit", AuditCommand::new);
    all.put("install", SystemdInstallCommand::new);
    all.put("boot", SystemdEntryCommand::new);
  }
}
