package dev.muster.controller.query;

import static dev.muster.model.ProblemCode.NODE_UNREACHABLE;

import dev.muster.controller.nodes.NodeCalls;
import dev.muster.model.ClockReading;
import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.Words;
import dev.muster.model.plan.NodeCallRequest;
import dev.muster.model.report.UsageMinute;
import dev.muster.model.view.LastHour;
import dev.muster.store.Store;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Asks nodes for their last hour, and adds their minutes up by age. The controller keeps none. */
public record LastHourQuery(
    Store store, UsageQueries usage, NodeCalls calls, Supplier<ClockReading> clock) {
  public LastHour ofModule(ModuleId module) {
    return gather(
        store.query(tx -> UsageQueries.placedOn(tx, module)),
        new NodeCallRequest.RecallUsage(module.org(), module.name()),
        List.of(module));
  }

  /** The requests and the deployments are those of the org's modules there. */
  public LastHour ofNode(String org, String node) {
    return gather(
        List.of(node),
        new NodeCallRequest.RecallUsage(org, null),
        store.query(tx -> tx.assignments().on(node)).stream()
            .map(each -> each.owner().module())
            .filter(module -> module.org().equals(org))
            .distinct()
            .toList());
  }

  private LastHour gather(
      Collection<String> nodes, NodeCallRequest.RecallUsage request, List<ModuleId> modules) {
    SortedMap<String, UsageMinute[]> answers =
        usage.askEach(nodes, node -> calls.ask(node, request, UsageMinute[].class));
    SortedMap<Integer, UsageMinute> sums = new TreeMap<>();
    answers.values().stream()
        .flatMap(Stream::of)
        .filter(minute -> minute.ago() >= 0 && minute.ago() < UsageMinute.KEPT)
        .forEach(minute -> sums.merge(minute.ago(), minute, UsageMinute::plus));
    List<String> silent = nodes.stream().filter(node -> !answers.containsKey(node)).toList();
    Instant now = clock.get().wall();
    return new LastHour(
        now,
        List.copyOf(sums.values()),
        begunSince(now.minus(Duration.ofMinutes(UsageMinute.KEPT)), modules),
        silent.isEmpty() ? List.of() : List.of(leftOut(silent)));
  }

  private List<LastHour.Begun> begunSince(Instant since, List<ModuleId> modules) {
    return store.query(tx ->
        modules.stream()
            .flatMap(module ->
                tx.deployments().history(module).stream()
                    .filter(each -> each.attempt() != null && each.createdAt().isAfter(since))
                    .map(each ->
                        new LastHour.Begun(
                            module.name(),
                            each.number(),
                            each.cause(),
                            each.stage(),
                            each.createdAt())))
            .sorted(Comparator.comparing(LastHour.Begun::at))
            .toList());
  }

  private static Problem leftOut(List<String> nodes) {
    return Problem.of(NODE_UNREACHABLE, "the figures of " + Words.some(nodes) + " are missing")
        .withHint("A node gives none while it is unreachable or slow, or runs an earlier Muster.");
  }
}
