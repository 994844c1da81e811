package dev.muster.cli.inspect;

import dev.muster.api.ApiPaths;
import dev.muster.cli.output.ProblemText;
import dev.muster.cli.output.StatusText;
import dev.muster.cli.output.Table;
import dev.muster.cli.output.TextPrinter;
import dev.muster.cli.session.FetchAndPrintCommand;
import dev.muster.cli.session.Session;
import dev.muster.model.NameValidator;
import dev.muster.model.Words;
import dev.muster.model.view.Stats;
import java.util.Locale;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    description =
        "Show the CPU, memory and restarts of replicas, and the CPU, memory and disks of nodes.")
public final class StatsCommand extends FetchAndPrintCommand<Stats> {
  @Parameters(arity = "0..1", paramLabel = "MODULE")
  @Nullable String module;

  public StatsCommand(Session session) {
    super(session, Stats.class);
  }

  @Override
  protected String path() {
    return ApiPaths.org(session.org())
        + "/stats"
        + (module == null ? "" : "?module=" + NameValidator.check("module", module));
  }

  @Override
  protected void print(TextPrinter screen, Stats stats) {
    Table replicas = new Table("MODULE", "REPLICA", "NODE", "CPU", "MEMORY", "RESTARTS");
    stats
        .replicas()
        .forEach(each ->
            replicas.add(
                each.module(),
                each.service() + "." + each.slot(),
                each.node(),
                each.cpuPercent() == null ? "-" : percent(each.cpuPercent()),
                each.memoryBytes() == null ? "-" : Words.size(each.memoryBytes()),
                each.restarts() + StatusText.outOfMemory(each.outOfMemory())));
    replicas.print(screen, "No replica runs.");
    screen.line("");
    Table nodes = new Table("NODE", "CPU", "MEMORY", "DISK");
    stats
        .nodes()
        .forEach(each ->
            nodes.add(
                each.name(),
                percent(each.cpuPercent()),
                Words.size(each.usedMemoryBytes()) + " of " + Words.size(each.memoryBytes()),
                each.disks().stream()
                    .map(disk ->
                        Words.size(disk.bytes() - disk.freeBytes())
                            + " of "
                            + Words.size(disk.bytes())
                            + " ("
                            + disk.path()
                            + ")")
                    .collect(Collectors.joining(", "))));
    nodes.print(screen, "No node answers.");
    ProblemText.warnings(session.err(), stats.warnings());
  }

  private static String percent(double value) {
    return String.format(Locale.ROOT, "%.1f%%", value);
  }
}
