package dev.muster.cli.change;

import java.time.Duration;
import picocli.CommandLine.Option;

/** The options for a dry run, and for how long to wait for the gate. */
public final class DryRunAndWaitOptions {
  @Option(names = "--dry-run", description = "Show the plan and change nothing.")
  boolean dryRun;

  @Option(names = "--check", description = "A dry run that exits 3 if changes wait.")
  public boolean check;

  @Option(
      names = {"-d", "--detach"},
      description = "Do not wait for the gate.")
  public boolean detach;

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      description = "How long to wait for the gate (10m; 24h where data is copied).")
  public Duration timeout = DeploymentFollower.DEFAULT_TIMEOUT;

  public boolean isDryRun() {
    return dryRun || check;
  }
}
