package dev.muster.cli.output;

import static dev.muster.model.ProblemCode.CANARY_RUNNING;
import static dev.muster.model.ProblemCode.CANARY_WAITING;

import dev.muster.cli.output.TextPrinter.Span;
import dev.muster.cli.output.TextPrinter.Tone;
import dev.muster.model.Problem;
import dev.muster.model.Words;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.traffic.RevisionTraffic;
import dev.muster.model.view.DeploymentView;
import dev.muster.model.view.ServiceProgress;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Prints a deployment's progress: redrawn in place on a terminal, else one line per step. */
public final class ProgressText {
  private static final int MOST_LIVE_ROWS = 20;

  private final TextPrinter screen;
  private final boolean spread;
  private final Map<String, String> printed = new HashMap<>();
  private final Set<Problem> warned = new HashSet<>();
  private List<ServiceProgress> rows = List.of();
  private List<RevisionTraffic> traffic = List.of();
  private @Nullable DeploymentStage stage;
  private long shownAt;

  /** With {@code spread}, the deployment covers several nodes, so every line names its node. */
  public ProgressText(TextPrinter screen, boolean spread) {
    this.spread = spread;
    this.screen = screen;
  }

  public void show(DeploymentView view) {
    ProblemText.warnings(screen, view.warnings().stream().filter(warned::add).toList());
    boolean printsTraffic = view.outcome() != null;
    if (view.state() != stage) {
      stage = view.state();
      announce(view);
    }
    if (view.state().compareTo(DeploymentStage.ROLLING) <= 0) {
      List<Problem> waits = view.problems().stream().filter(warned::add).toList();
      printsTraffic |= waits.stream().anyMatch(wait -> wait.is(CANARY_RUNNING, CANARY_WAITING));
      waits.forEach(wait -> screen.line("Waiting: " + wait.message() + "."));
    }
    traffic = view.traffic();
    if (view.outcome() != null && !view.outcome().isSuccess()) {
      return;
    }
    if (!view.progress().isEmpty() || view.outcome() != null) {
      rows = view.progress();
      shownAt = System.nanoTime();
    }
    if (screen.isTerminal()) {
      tick();
    } else {
      rows.forEach(this::printIfChanged);
      if (printsTraffic) {
        traffic.forEach(each -> screen.line(StatusText.traffic(each)));
      }
    }
  }

  /** Redraws the rows, with updated countdowns. */
  public void tick() {
    if (!screen.isTerminal()) {
      return;
    }
    Duration since = Duration.ofNanos(System.nanoTime() - shownAt);
    Table table = new Table();
    Stream<ServiceProgress> shown =
        rows.size() <= MOST_LIVE_ROWS
            ? rows.stream()
            : rows.stream()
                .sorted(Comparator.comparing(ServiceProgress::step))
                .limit(MOST_LIVE_ROWS);
    shown.forEach(row ->
        table.add(
            name(row),
            Table.state(row.step()),
            count(row),
            new Span(Tone.FAINT, detail(row, since))));
    if (rows.size() > MOST_LIVE_ROWS) {
      table.add("and " + (rows.size() - MOST_LIVE_ROWS) + " more");
    }
    screen.live(
        Stream.concat(
                table.lines().stream(),
                traffic.stream()
                    .limit(MOST_LIVE_ROWS)
                    .map(each -> List.of(StatusText.traffic(each))))
            .toList());
  }

  private void announce(DeploymentView view) {
    if (view.state() == DeploymentStage.QUEUED && view.problems().isEmpty()) {
      screen.line("Waiting for the deployment before this one.");
    } else if (view.state() == DeploymentStage.ROLLING_BACK) {
      screen.line(new Span(Tone.WARY, "Rolling back: " + view.problems().getFirst().message()));
      printed.clear();
      rows = List.of();
    }
  }

  private void printIfChanged(ServiceProgress row) {
    boolean showsDetail =
        row.step() == ServiceProgress.Step.PULLING || row.step() == ServiceProgress.Step.BUILDING;
    String state = row.step() + (showsDetail ? row.detail() : "");
    if (!state.equals(printed.put(row.node() + "/" + row.service(), state))) {
      String rest =
          Stream.of(count(row), detail(row, Duration.ZERO))
              .filter(each -> !each.isEmpty())
              .collect(Collectors.joining(", "));
      screen.line(
          "  "
              + name(row)
              + ": "
              + Words.of(row.step())
              + (rest.isEmpty() ? "" : " (" + rest + ")"));
    }
  }

  private String name(ServiceProgress row) {
    return !spread && rows.stream().allMatch(other -> other.node().equals(row.node()))
        ? row.service()
        : row.service() + " on " + row.node();
  }

  private static String count(ServiceProgress row) {
    return row.replicas() > 1 && row.step() != ServiceProgress.Step.STOPPED
        ? row.ready() + " of " + row.replicas() + " passed"
        : "";
  }

  private static String detail(ServiceProgress row, Duration since) {
    Duration remaining = row.remaining();
    if (remaining == null) {
      return row.detail();
    }
    long seconds = Math.max(1, Math.ceilDiv(remaining.minus(since).toMillis(), 1_000));
    return Words.duration(Duration.ofSeconds(seconds)) + " to go";
  }
}
