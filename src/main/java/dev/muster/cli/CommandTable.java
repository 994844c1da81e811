package dev.muster.cli;

import dev.muster.cli.backup.BackupCommand;
import dev.muster.cli.backup.RestoreCommand;
import dev.muster.cli.completion.CompleteWordCommand;
import dev.muster.cli.completion.CompletionCommand;
import dev.muster.cli.data.DataCommands;
import dev.muster.cli.data.RepositoryCommands;
import dev.muster.cli.fleet.FleetCommands;
import dev.muster.cli.fleet.ShutdownCommand;
import dev.muster.cli.inspect.ApiCommand;
import dev.muster.cli.inspect.ConsoleCommand;
import dev.muster.cli.inspect.DoctorCommand;
import dev.muster.cli.inspect.EventsCommand;
import dev.muster.cli.inspect.ModuleListCommands;
import dev.muster.cli.inspect.StatsCommand;
import dev.muster.cli.inspect.StatusCommand;
import dev.muster.cli.jobs.JobCommands;
import dev.muster.cli.modules.AssignCommands;
import dev.muster.cli.modules.CatalogCommand;
import dev.muster.cli.modules.ConfigCommand;
import dev.muster.cli.modules.DiffCommand;
import dev.muster.cli.modules.DownCommand;
import dev.muster.cli.modules.ModuleStoreCommand;
import dev.muster.cli.modules.RebalanceCommand;
import dev.muster.cli.modules.RecoveryCommands;
import dev.muster.cli.modules.ScaleCommand;
import dev.muster.cli.modules.ServiceLifecycleCommand;
import dev.muster.cli.modules.UpCommand;
import dev.muster.cli.modules.WaitCommand;
import dev.muster.cli.notify.NotifyCommands;
import dev.muster.cli.replicas.CopyCommand;
import dev.muster.cli.replicas.ExecCommand;
import dev.muster.cli.replicas.LogsCommand;
import dev.muster.cli.replicas.RunCommand;
import dev.muster.cli.secrets.SecretCommands;
import dev.muster.cli.session.ParentCommandFactory;
import dev.muster.cli.session.Session;
import dev.muster.cli.wiring.ConvergeCommand;
import dev.muster.cli.wiring.GrantRotateCommand;
import dev.muster.cli.wiring.PinAndSeatCommands;
import dev.muster.cli.wiring.SettingCommands;
import dev.muster.cli.wiring.WiringListCommands;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;

/** Every command, in the order of the help. */
public final class CommandTable {
  private CommandTable() {}

  public static Map<String, Function<Session, Object>> all() {
    Map<String, Function<Session, Object>> all = new LinkedHashMap<>();
    all.put("up", UpCommand::new);
    all.put("diff", DiffCommand::new);
    all.put("down", DownCommand::new);
    all.put("status", StatusCommand::new);
    all.put("stats", StatsCommand::new);
    all.put("logs", LogsCommand::new);
    all.put("exec", ExecCommand::new);
    all.put("run", RunCommand::new);
    all.put("cp", CopyCommand::new);
    all.put("start", ServiceLifecycleCommand.Start::new);
    all.put("stop", ServiceLifecycleCommand.Stop::new);
    all.put("restart", ServiceLifecycleCommand.Restart::new);
    all.put("job", JobCommands::group);
    all.put("scale", ScaleCommand::new);
    all.put("rebalance", RebalanceCommand::new);
    all.put("wait", WaitCommand::new);
    all.put("history", ModuleListCommands.History::new);
    all.put("rollback", RecoveryCommands.Rollback::new);
    all.put("resume", RecoveryCommands.Resume::new);
    all.put("promote", RecoveryCommands.Promote::new);
    all.put("cancel", RecoveryCommands.Cancel::new);
    all.put("config", ConfigCommand::new);
    all.put(
        "module",
        s ->
            ParentCommandFactory.of("Store and list modules.")
                .addSubcommand("add", new ModuleStoreCommand(s))
                .addSubcommand("ls", new ModuleListCommands.Modules(s)));
    all.put("assign", AssignCommands.Assign::new);
    all.put("unassign", AssignCommands.Unassign::new);
    all.put("data", DataCommands::group);
    all.put("repo", RepositoryCommands::group);
    all.put("catalog", CatalogCommand::new);
    all.put("pin", PinAndSeatCommands.Pin::new);
    all.put("unpin", PinAndSeatCommands.Unpin::new);
    all.put(
        "seat",
        s ->
            ParentCommandFactory.of("Choose one provider for the whole org.")
                .addSubcommand("free", new PinAndSeatCommands.FreeSeat(s))
                .addSubcommand("give", new PinAndSeatCommands.GiveSeat(s)));
    all.put("explain", WiringListCommands.Explain::new);
    all.put("graph", WiringListCommands.Graph::new);
    all.put(
        "grant",
        s ->
            ParentCommandFactory.of("See and rotate what providers have made for their consumers.")
                .addSubcommand("ls", new WiringListCommands.Grants(s))
                .addSubcommand("rotate", new GrantRotateCommand(s))
                .addSubcommand("show", new WiringListCommands.ShowGrant(s)));
    all.put("set", SettingCommands.Set::new);
    all.put("unset", SettingCommands.Unset::new);
    all.put("settings", WiringListCommands.Settings::new);
    all.put("converge", ConvergeCommand::new);
    all.put("secret", SecretCommands::group);
    all.put("conditions", ModuleListCommands.Conditions::new);
    all.put("events", EventsCommand::new);
    all.put("notify", NotifyCommands::group);
    FleetCommands.addTo(all);
    all.put("backup", BackupCommand::new);
    all.put("restore", RestoreCommand::new);
    all.put("console", ConsoleCommand::new);
    all.put("doctor", DoctorCommand::new);
    all.put("api", ApiCommand::new);
    all.put("completion", CompletionCommand::new);
    all.put(
        "complete",
        session -> new CompleteWordCommand(session, words -> Cli.commandLine(session, words)));
    all.put("shutdown", ShutdownCommand::new);
    return all;
  }
}
