package dev.muster.cli.fleet;

import dev.muster.api.ApiPaths;
import dev.muster.cli.output.ProblemText;
import dev.muster.cli.output.Table;
import dev.muster.cli.session.ExitCode;
import dev.muster.cli.session.Session;
import dev.muster.model.Words;
import dev.muster.model.view.PruneResult;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    description =
        "Remove the images and build cache that Muster brought, but for each service's last three versions.")
final class PruneCommand implements Callable<Integer> {
  private final Session session;

  @Option(names = "--node", paramLabel = "NODE", description = "Only on this node.")
  @Nullable String node;

  @Option(names = "--dry-run", description = "List them, and remove nothing.")
  boolean dryRun;

  PruneCommand(Session session) {
    this.session = session;
  }

  @Override
  public Integer call() {
    PruneResult result =
        session
            .api()
            .post(
                ApiPaths.scope(null) + "/prune",
                new PruneResult.Request(node, dryRun),
                PruneResult.class);
    session.show(
        result,
        (out, _) -> {
          Table table = new Table("NODE", dryRun ? "WOULD BE REMOVED" : "REMOVED", "SIZE");
          result
              .removed()
              .forEach(each -> table.add(each.node(), each.name(), Words.size(each.bytes())));
          table.print(out, "There is nothing to remove.");
          ProblemText.errors(session.err(), result.problems());
        });
    return ExitCode.of(result.outcome(), false);
  }
}
