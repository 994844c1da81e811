package dev.muster.cli.data;

import dev.muster.api.ApiPaths;
import dev.muster.cli.change.ChangeCommand;
import dev.muster.cli.change.ConsentOptions;
import dev.muster.cli.change.DryRunAndWaitOptions;
import dev.muster.cli.session.Session;
import dev.muster.model.ModuleId;
import dev.muster.model.data.DataDocuments;
import dev.muster.model.result.DryRunAndOverrides;
import dev.muster.model.view.ChangeResult;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    description =
        "Move services with their data to another node, with a short stop. The old copy stays until `data rm`.")
public final class DataMoveCommand extends ChangeCommand {
  /** Copying takes as long as the data is large. */
  public static final Duration PATIENCE = Duration.ofHours(24);

  @Parameters(index = "0", paramLabel = "MODULE")
  String module = "";

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "SERVICE",
      description = "Of a spread module; by default all that have data.")
  @Nullable String service;

  @Option(names = "--to", paramLabel = "NODE", description = "By default, the emptiest that fits.")
  @Nullable String to;

  @Option(
      names = "--from",
      paramLabel = "NODE",
      description = "Where several nodes have data of the module.")
  @Nullable String from;

  @Mixin ConsentOptions given = new ConsentOptions();

  /** Set in place of the arguments, by a drain. */
  private @Nullable ModuleId other;

  DataMoveCommand(Session session) {
    super(session, PATIENCE);
  }

  /** For {@code node drain}: moves all of a module's data off the node, and prints all but JSON. */
  public static ChangeResult moveOff(
      Session session, ModuleId module, String node, DryRunAndWaitOptions gate) {
    DataMoveCommand move = new DataMoveCommand(session);
    move.from = node;
    move.other = module;
    move.gate = gate;
    return move.carryOut();
  }

  @Override
  protected ChangeResult request() {
    DryRunAndOverrides consent =
        other == null ? consent(given) : DryRunAndOverrides.plain(gate.isDryRun());
    return session
        .api()
        .post(
            ApiPaths.module(other == null ? session.module(module) : other) + "/data-moves",
            new DataDocuments.MoveData(service, from, to, consent),
            ChangeResult.class);
  }

  @Override
  protected String done() {
    return "has moved with its data. `muster data ls` shows the old copy";
  }
}
