package dev.muster.cli.modules;

import dev.muster.cli.output.ProblemText;
import dev.muster.cli.session.ExitCode;
import dev.muster.cli.session.Session;
import dev.muster.compose.load.ConfigPrinter;
import dev.muster.compose.load.LoadOptions;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(description = "Print a Compose folder as Muster reads it.")
public final class ConfigCommand implements Callable<Integer> {
  private final Session session;

  @Mixin FolderOptions folder = new FolderOptions();

  @Option(names = "--format", paramLabel = "yaml|json", description = "The form to print (yaml).")
  ConfigPrinter.Format format = ConfigPrinter.Format.YAML;

  public ConfigCommand(Session session) {
    this.session = session;
  }

  @Override
  public Integer call() {
    LoadOptions options = folder.load(session);
    var printed =
        ConfigPrinter.print(
            folder
                .environment(options, false, session.commandLine())
                .map(each -> each.applyTo(options))
                .orElse(options),
            session.wantsJson() ? ConfigPrinter.Format.JSON : format);
    ProblemText.warnings(session.err(), printed.warnings());
    session.env().out().print(printed.text());
    session.env().out().flush();
    return ExitCode.SUCCESS;
  }
}
