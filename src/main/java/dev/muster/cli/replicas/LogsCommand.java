package dev.muster.cli.replicas;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.muster.api.ApiPaths;
import dev.muster.api.LogsRequest;
import dev.muster.api.client.TwoWayApiStream;
import dev.muster.cli.session.DurationOption;
import dev.muster.cli.session.ExitCode;
import dev.muster.cli.session.ModuleApiCalls;
import dev.muster.cli.session.Session;
import dev.muster.cli.session.UsageErrors;
import dev.muster.model.ModuleId;
import dev.muster.model.StreamPart;
import dev.muster.model.plan.LogQuery;
import dev.muster.model.report.LogBatch;
import dev.muster.model.report.LogLine;
import dev.muster.model.report.ReplicaLogLine;
import dev.muster.model.view.AssignmentView;
import dev.muster.support.Json;
import dev.muster.support.StreamParts;
import java.io.PrintStream;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Gatherers;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.TypeConversionException;

@Command(description = "Print what replicas have printed.")
public final class LogsCommand implements Callable<Integer> {
  private record Lines(List<ReplicaLogLine> lines) {}

  private static final int LINES_AT_ONCE = 1_000;

  private final Session session;
  private boolean merges;

  @Parameters(index = "0", paramLabel = "MODULE")
  String module = "";

  @Parameters(index = "1..*", paramLabel = "SERVICE", description = "All, if none is named.")
  List<String> services = new ArrayList<>();

  @Option(
      names = {"-f", "--follow"},
      description = "Go on, through restarts and updates; under --json, a document a line.")
  boolean follow;

  @Option(
      names = {"-n", "--tail"},
      paramLabel = "COUNT",
      converter = Count.class,
      description = "Only each replica's last lines.")
  int tail = -1;

  @Option(
      names = "--since",
      paramLabel = "TIME",
      converter = Since.class,
      description = "Such as 10m, or 2026-01-31T12:00:00Z.")
  @Nullable Instant since;

  @Option(
      names = "--until",
      paramLabel = "TIME",
      converter = Since.class,
      description = "Only lines up to then.")
  @Nullable Instant until;

  @Option(
      names = "--grep",
      paramLabel = "REGEX",
      description = "Only the lines that match. The nodes search.")
  @Nullable String grep;

  @Option(
      names = "--deployment",
      paramLabel = "N",
      description = "Only the replicas of this deployment, from `history`.")
  @Nullable Integer deployment;

  @Option(
      names = {"-t", "--timestamps"},
      description = "Show each line's time.")
  boolean timestamps;

  @Option(names = "--node", paramLabel = "NODE", description = "Only this node's replicas.")
  @Nullable String node;

  public LogsCommand(Session session) {
    this.session = session;
  }

  @Override
  public Integer call() {
    if (follow && until != null) {
      throw UsageErrors.error("--until cannot go with --follow");
    }
    ModuleId id = session.module(module);
    List<AssignmentView> assignments =
        ModuleApiCalls.status(session, module, List.of()).assignments();
    boolean several =
        node == null
            && (assignments.size() > 1 || assignments.stream().anyMatch(AssignmentView::spread));
    // One replica's lines come in order, and need not be held back.
    merges =
        !follow
            && (session.wantsJson()
                || deployment != null
                || (services.size() != 1 && assignments.stream().anyMatch(AssignmentView::spread))
                || assignments.stream()
                        .filter(each -> node == null || each.node().equals(node))
                        .flatMap(each -> each.replicas().stream())
                        .filter(each -> services.isEmpty() || services.contains(each.service()))
                        .count()
                    != 1);
    List<ReplicaLogLine> gathered = new ArrayList<>();
    try (TwoWayApiStream stream = open(id)) {
      if (!print(stream, several, gathered)) {
        return ExitCode.SUCCESS;
      }
    }
    gathered.sort(
        Comparator.comparing(
            each -> each.line().time(), Comparator.nullsFirst(Comparator.naturalOrder())));
    return session.show(
        new Lines(gathered),
        (_, _) ->
            gathered.stream()
                .gather(Gatherers.windowFixed(LINES_AT_ONCE))
                .takeWhile(_ -> !session.env().out().checkError())
                .forEach(lines -> write(lines.stream(), several)));
  }

  private TwoWayApiStream open(ModuleId id) {
    return session.api().stream(
        ApiPaths.module(id) + "/log-batches",
        new LogsRequest(
            services,
            node,
            new LogQuery(tail < 0 ? null : tail, since, follow, until, grep, List.of(), null),
            deployment));
  }

  /** Returns false if nobody reads the output any more. */
  private boolean print(TwoWayApiStream stream, boolean several, List<ReplicaLogLine> gathered) {
    PrintStream out = session.env().out();
    StreamPart part = stream.receive();
    for (; !StreamParts.isLast(part); part = stream.receive()) {
      Stream<ReplicaLogLine> lines =
          Json.read(part.data().toArray(), LogBatch.class).replicaLines();
      if (merges) {
        lines.forEach(gathered::add);
      } else {
        write(lines, several);
      }
      if (out.checkError()) {
        return false;
      }
    }
    StreamParts.result(part, Object.class);
    return true;
  }

  private void write(Stream<ReplicaLogLine> lines, boolean several) {
    session
        .env()
        .out()
        .writeBytes(
            lines
                .map(line -> session.wantsJson() ? Json.text(line) : text(line, several))
                .collect(Collectors.joining("\n", "", "\n"))
                .getBytes(UTF_8));
  }

  private String text(ReplicaLogLine each, boolean spread) {
    LogLine line = each.line();
    return each.service()
        + "."
        + each.slot()
        + (spread ? "@" + each.node() : "")
        + " | "
        + (timestamps && line.time() != null ? line.time() + " " : "")
        + line.text();
  }

  static final class Count implements ITypeConverter<Integer> {
    @Override
    public Integer convert(String text) {
      if (!text.matches("all|\\d{1,9}")) {
        throw new TypeConversionException("'" + text + "' is neither a number nor all");
      }
      return text.equals("all") ? -1 : Integer.parseInt(text);
    }
  }

  static final class Since implements ITypeConverter<Instant> {
    @Override
    public Instant convert(String text) {
      try {
        return OffsetDateTime.parse(text).toInstant();
      } catch (DateTimeParseException e) {
        return Instant.now().minus(DurationOption.parse(text));
      }
    }
  }
}
