package dev.muster.cli.fleet;

import static dev.muster.model.ProblemCode.TIMEOUT;
import static dev.muster.model.ProblemCode.UPGRADE_FAILED;

import dev.muster.api.ApiPaths;
import dev.muster.cli.output.ProblemText;
import dev.muster.cli.output.TextPrinter;
import dev.muster.cli.session.ExitCode;
import dev.muster.cli.session.Session;
import dev.muster.model.Problem;
import dev.muster.model.Words;
import dev.muster.model.plan.EngineUpgrade;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.view.Listings;
import dev.muster.model.view.NodeUpgradeResult;
import dev.muster.model.view.NodeView;
import dev.muster.support.Sleep;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.function.BooleanSupplier;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    description = "Bring the nodes to the controller's version, in waves. No replica restarts.")
final class NodeUpgradeCommand implements Callable<Integer> {
  private static final int LARGEST_WAVE = 32;
  private static final Duration POLL = Duration.ofMillis(250);

  private final Session session;

  @Parameters(paramLabel = "NODE", description = "Only these.")
  List<String> named = new ArrayList<>();

  @Option(names = "--dry-run", description = "Show the waves, and change nothing.")
  boolean dryRun;

  @Option(names = "--timeout", paramLabel = "TIME", description = "How long a wave may take (15m).")
  Duration timeout = Duration.ofMinutes(15);

  NodeUpgradeCommand(Session session) {
    this.session = session;
  }

  @Override
  public Integer call() {
    session.announceMesh();
    NodeUpgradeResult plan = request(named, true);
    List<Problem> problems = new ArrayList<>(plan.problems());
    List<String> upgraded = new ArrayList<>();
    for (List<String> wave : waves(plan.nodes())) {
      session.err().line((dryRun ? "Would upgrade " : "Upgrading ") + String.join(", ", wave));
      List<Problem> failures = dryRun ? List.of() : upgrade(wave, upgraded);
      if (problems.addAll(failures)) {
        break;
      }
    }
    ChangeOutcome outcome =
        !problems.isEmpty()
            ? ChangeOutcome.FAILED
            : dryRun || upgraded.isEmpty() ? plan.outcome() : ChangeOutcome.DONE;
    session.show(
        new NodeUpgradeResult(
            outcome, plan.version(), dryRun ? plan.nodes() : upgraded, null, problems),
        (out, result) -> print(out, result, plan.nodes()));
    return ExitCode.of(outcome, false);
  }

  /** One node, then two, then four, so that a bad version reaches few. */
  static List<List<String>> waves(List<String> nodes) {
    List<List<String>> waves = new ArrayList<>();
    for (int from = 0, size = 1; from < nodes.size(); size = Math.min(2 * size, LARGEST_WAVE)) {
      waves.add(nodes.subList(from, Math.min(nodes.size(), from + size)));
      from += size;
    }
    return waves;
  }

  /** Adds the nodes that arrive to {@code upgraded}, and returns what kept the others. */
  private List<Problem> upgrade(List<String> wave, List<String> upgraded) {
    NodeUpgradeResult begun = request(wave, false);
    List<Problem> problems = new ArrayList<>(begun.problems());
    Set<String> waiting = new TreeSet<>(begun.nodes());
    Set<String> heard = new TreeSet<>();
    long deadline = System.nanoTime() + timeout.toNanos();
    BooleanSupplier isLate = () -> System.nanoTime() - deadline > 0;
    while (!waiting.isEmpty() && !isLate.getAsBoolean()) {
      Sleep.pause(POLL);
      for (NodeView node : session.withRetries(this::nodes, isLate)) {
        if (!waiting.contains(node.name()) || !node.isReady()) {
          continue;
        }
        EngineUpgrade status = node.upgrade();
        Problem failure = null;
        if (status != null && status.attempt().equals(begun.attempt())) {
          heard.add(node.name());
          failure = status.failure();
        } else if (status == null && begun.version().equals(node.version())) {
          waiting.remove(node.name());
          upgraded.add(node.name());
        } else if (heard.contains(node.name())) {
          failure =
              Problem.of(UPGRADE_FAILED, "its engine was started again meanwhile")
                  .withFixes("muster node upgrade");
        }
        if (failure != null) {
          waiting.remove(node.name());
          problems.add(
              failure.withMessage(
                  "%s stays at %s: %s".formatted(node.name(), node.version(), failure.message())));
        }
      }
    }
    waiting.forEach(node ->
        problems.add(
            Problem.of(TIMEOUT, node + " has not upgraded within " + Words.duration(timeout))
                .withHint("It goes on by itself, and back to its old version if the new one fails.")
                .withFixes("muster node ls")));
    return problems;
  }

  private List<NodeView> nodes() {
    return session.api().get(ApiPaths.NODES, Listings.Nodes.class).nodes();
  }

  private NodeUpgradeResult request(List<String> nodes, boolean planOnly) {
    return session
        .api()
        .post(
            ApiPaths.UPGRADE_NODES,
            new NodeUpgradeResult.Request(nodes, planOnly),
            NodeUpgradeResult.class);
  }

  private void print(TextPrinter out, NodeUpgradeResult result, List<String> planned) {
    ProblemText.errors(session.err(), result.problems());
    if (result.outcome() == ChangeOutcome.UNCHANGED) {
      out.line(
          "Nothing to do: "
              + (named.isEmpty() ? "every node" : "each")
              + " runs "
              + result.version()
              + ".");
    } else if (dryRun) {
      out.line(
          "Nothing was changed: this was a dry run. The controller runs " + result.version() + ".");
    } else if (!planned.isEmpty()) {
      out.line(
          "Upgraded %d of %s to %s."
              .formatted(
                  result.nodes().size(), Words.count(planned.size(), "node"), result.version()));
    }
  }
}
