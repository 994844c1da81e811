package dev.muster.cli.change;

import dev.muster.cli.session.AllowRefusalOption;
import dev.muster.cli.session.Session;
import dev.muster.model.result.Author;
import dev.muster.model.result.DryRunAndOverrides;
import dev.muster.support.ProcessUser;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags that lift refusals. A refusal names the one that applies. */
public final class ConsentOptions {
  @Option(names = "--force", description = "Lift several refusals at once. --allow lifts just one.")
  boolean force;

  @Mixin AllowRefusalOption allow = new AllowRefusalOption();

  @Option(
      names = "--keep-bindings",
      description = "Write the pins that keep other modules' bindings where they are.")
  boolean keepBindings;

  @Option(names = "--leave-data", description = "Go on although data stays behind.")
  boolean leaveData;

  public DryRunAndOverrides of(Session session, boolean dryRun) {
    return new DryRunAndOverrides(
            dryRun, force, leaveData, keepBindings, allow.codes(), session.commandLine())
        .by(new Author(ProcessUser.name(), null, false, null));
  }
}
