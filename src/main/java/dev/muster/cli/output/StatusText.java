package dev.muster.cli.output;

import static java.util.Objects.requireNonNullElse;

import dev.muster.cli.output.TextPrinter.Span;
import dev.muster.cli.output.TextPrinter.Tone;
import dev.muster.model.Words;
import dev.muster.model.state.Condition;
import dev.muster.model.traffic.RevisionTraffic;
import dev.muster.model.view.AssignmentView;
import dev.muster.model.view.ControllerView;
import dev.muster.model.view.NodeView;
import dev.muster.model.view.ServiceAddress;
import dev.muster.model.view.Status;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Prints {@code status}: each assignment with its replicas, then the conditions. */
public final class StatusText {
  private StatusText() {}

  public static void print(TextPrinter screen, Status status) {
    if (status.assignments().isEmpty()) {
      screen.line("Nothing runs here. Start a Compose folder with `muster up DIR`.");
    }
    status.assignments().stream()
        .collect(
            Collectors.groupingBy(
                each -> List.of(each.org(), each.module(), each.spread() ? "" : each.node()),
                LinkedHashMap::new,
                Collectors.toList()))
        .values()
        .forEach(together -> print(screen, together));
    if (status.nodes().size() > 1) {
      Map<NodeView.State, List<String>> byState = new EnumMap<>(NodeView.State.class);
      for (NodeView node : status.nodes()) {
        byState.computeIfAbsent(node.state(), _ -> new ArrayList<>()).add(node.name());
      }
      byState.forEach((state, names) ->
          screen.line(
              Span.plain("Nodes "), Table.state(state), Span.plain(": " + Words.some(names))));
    }
    if (!status.controllers().isEmpty()) {
      screen.line("Controllers: " + ControllerView.summary(status.controllers()));
    }
    if (!status.conditions().isEmpty()) {
      screen.line("");
      conditions(screen, status.conditions());
    }
  }

  /** One assignment, or all of a spread module's, whose replicas are then listed by service. */
  private static void print(TextPrinter screen, List<AssignmentView> assignments) {
    assignments.stream()
        .collect(
            Collectors.groupingBy(
                each -> List.of(each.state(), requireNonNullElse(each.detail(), "")),
                LinkedHashMap::new,
                Collectors.toList()))
        .values()
        .forEach(alike -> {
          AssignmentView first = alike.getFirst();
          screen.line(
              new Span(Tone.STRONG, first.module()),
              Span.plain(
                  (first.spread() ? ", spread over " : " on ")
                      + Words.some(alike.stream().map(AssignmentView::node).toList())
                      + ": "),
              Table.state(first.state()),
              Span.plain(first.detail() == null ? "" : " (" + first.detail() + ")"));
        });
    assignments.stream().flatMap(each -> wiring(each).stream()).distinct().forEach(screen::line);
    Table table = new Table();
    assignments.stream()
        .flatMap(assignment ->
            assignment.replicas().stream().map(replica -> Map.entry(assignment, replica)))
        .sorted(Comparator.comparing(each -> each.getValue().service()))
        .forEach(each -> add(table, each.getKey(), each.getValue()));
    table.print(screen);
    RevisionTraffic.summed(assignments.stream().flatMap(each -> each.traffic().stream()))
        .forEach(each -> screen.line(traffic(each)));
  }

  /** To follow a count of restarts. */
  public static String outOfMemory(int kills) {
    return kills == 0 ? "" : " (" + kills + " out of memory)";
  }

  static Span traffic(RevisionTraffic traffic) {
    return new Span(
        Tone.FAINT, "  " + traffic.service() + " " + traffic.revision() + ": " + traffic.summary());
  }

  private static List<Span> wiring(AssignmentView assignment) {
    List<Span> lines = new ArrayList<>();
    for (AssignmentView.BindingView binding : assignment.bindings()) {
      lines.add(
          new Span(
              Tone.FAINT,
              "  "
                  + binding.provision()
                  + " from "
                  + binding.node()
                  + "/"
                  + binding.module()
                  + " ("
                  + binding.rule()
                  + ")"));
    }
    for (AssignmentView.ProvidedPort port : assignment.provided()) {
      lines.add(
          new Span(
              port.allowed() == null ? Tone.WARY : Tone.FAINT,
              "  port %d of %s is at %s:%d, open to %s"
                  .formatted(
                      port.target(),
                      port.service(),
                      port.host(),
                      port.port(),
                      port.allowed() == null
                          ? "the whole network"
                          : port.allowed().isEmpty()
                              ? "no other node"
                              : Words.some(port.allowed()))));
    }
    if (!assignment.pending().isEmpty()) {
      lines.add(new Span(Tone.WARY, "  pending: " + String.join(", ", assignment.pending())));
    }
    return lines;
  }

  public static void conditions(TextPrinter screen, List<Condition> conditions) {
    for (Condition condition : conditions) {
      screen.line(
          new Span(Tone.BAD, condition.id()),
          new Span(Tone.FAINT, " since " + Table.time(condition.since())));
      screen.line("  " + condition.message());
      condition.fixes().forEach(fix -> screen.line(new Span(Tone.STRONG, "    " + fix)));
    }
  }

  private static void add(
      Table table, AssignmentView assignment, AssignmentView.ReplicaView replica) {
    String addresses =
        assignment.addresses().stream()
            .filter(address -> address.service().equals(replica.service()))
            .map(ServiceAddress::url)
            .filter(url ->
                replica.ports().stream().anyMatch(port -> url.endsWith(":" + port.hostPort())))
            .collect(Collectors.joining(" "));
    List<String> notes = new ArrayList<>();
    replica
        .secrets()
        .forEach((name, versions) -> {
          if (versions.running() != versions.current()) {
            notes.add(
                "stale: has version %d of secret %s, not %d"
                    .formatted(versions.running(), name, versions.current()));
          }
        });
    Optional.ofNullable(replica.detail()).ifPresent(notes::add);
    boolean unknown = assignment.state() == AssignmentView.State.UNKNOWN;
    table.add(
        replica.service()
            + "."
            + replica.slot()
            + (assignment.spread() ? " on " + assignment.node() : ""),
        unknown
            ? new Span(Tone.FAINT, "last seen " + Words.of(replica.health()))
            : Table.state(replica.health()),
        new Span(Tone.FAINT, replica.revision()),
        replica.restarts() == 0
            ? ""
            : Words.count(replica.restarts(), "restart") + outOfMemory(replica.outOfMemory()),
        addresses,
        String.join("; ", notes));
  }
}
