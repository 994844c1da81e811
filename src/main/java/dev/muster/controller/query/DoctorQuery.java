package dev.muster.controller.query;

import dev.muster.controller.core.ChangeSignal;
import dev.muster.controller.nodes.NodeCalls;
import dev.muster.controller.nodes.NodeRegistry;
import dev.muster.model.ProblemException;
import dev.muster.model.plan.NodeCallRequest;
import dev.muster.model.report.DoctorFinding;
import dev.muster.store.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Collects the findings of {@code doctor} for the store and for each node. */
public final class DoctorQuery {
  private final Store store;
  private final NodeRegistry registry;
  private final NodeCalls calls;
  private final ChangeSignal signal;

  public DoctorQuery(Store store, NodeRegistry registry, NodeCalls calls, ChangeSignal signal) {
    this.store = store;
    this.registry = registry;
    this.calls = calls;
    this.signal = signal;
  }

  public List<DoctorFinding> findings() {
    List<DoctorFinding> findings = new ArrayList<>();
    signal
        .troubles()
        .forEach(each ->
            findings.add(
                new DoctorFinding(
                    "store", DoctorFinding.Level.ERROR, each.message(), each.hint())));
    if (findings.isEmpty()) {
      findings.add(
          new DoctorFinding("store", DoctorFinding.Level.OK, "mesh " + store.mesh().id(), null));
    }
    NodeCalls.onEach(registry.fleet().nodes().keySet(), this::diagnose).forEach(findings::addAll);
    return findings;
  }

  public List<DoctorFinding> diagnose(String node) {
    try {
      return Stream.of(calls.ask(node, new NodeCallRequest.Diagnose(), DoctorFinding[].class))
          .map(each ->
              new DoctorFinding(
                  node + ": " + each.subject(), each.level(), each.message(), each.hint()))
          .toList();
    } catch (ProblemException e) {
      return List.of(
          new DoctorFinding(
              node, DoctorFinding.Level.ERROR, e.problems().getFirst().message(), null));
    }
  }
}
