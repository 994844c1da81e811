package dev.muster.system.fleet;

import static dev.muster.system.Muster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;

/** A fleet's replicas as {@code status} has them, and as Docker has. */
record ReplicaListings(Fleet fleet) {
  /** Each replica in {@code status}, as its node and its service. */
  List<String> stated() {
    return fleet
        .list("assignments", "status")
        .flatMap(each ->
            each.path("replicas")
                .valueStream()
                .map(replica ->
                    each.path("node").asString() + " " + replica.path("service").asString()))
        .toList();
  }

  /** Each running container's id, with the time of its start. */
  List<String> starts() {
    return running("{{.ID}}").stream()
        .map(line -> line.split(" "))
        .map(words ->
            fleet
                .machine(words[0])
                .docker()
                .docker("inspect", "--format", "{{.Id}} {{.State.StartedAt}}", words[1]))
        .toList();
  }

  void awaitAgreement() {
    eventually()
        .untilAsserted(() -> {
          assertThat(stated())
              .containsExactlyInAnyOrderElementsOf(running("{{.Label \"dev.muster.key\"}}"));
          fleet.assertNoCondition();
        });
  }

  private List<String> running(String format) {
    return fleet.nodes().keySet().stream()
        .flatMap(node ->
            fleet
                .machine(node)
                .docker()
                .docker("ps", "--format", format)
                .lines()
                .map(line -> node + " " + line))
        .sorted()
        .toList();
  }
}
