package dev.muster.world.jobs;

import dev.muster.controller.jobs.JobAdmin;
import dev.muster.model.Words;
import dev.muster.model.jobs.JobRun;
import dev.muster.world.World;
import dev.muster.world.placement.PlacementScenario;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** A scenario with the module {@code app}, whose job {@code tick} runs beside {@code web}. */
abstract class JobScenario extends PlacementScenario {
  static final String SUCCEEDS = "EXIT_AFTER: 1, EXIT_CODE: 0";

  @Override
  protected String[] nodes() {
    return new String[] {"a", "b", "c"};
  }

  static String module(String schedule, String variables, String... keys) {
    return web("V: w", "deploy: {update_config: {monitor: 1s}}")
        + service(
            "tick", variables, "x-muster: {schedule: {" + schedule + "}}", String.join("\n", keys));
  }

  JobAdmin jobs() {
    return world.controller().jobs();
  }

  /** Oldest first. */
  List<JobRun> runs() {
    return jobs().runs(World.APP, "tick").runs().reversed();
  }

  List<String> outcomes() {
    return runs().stream().map(run -> Words.of(run.outcome())).toList();
  }

  /** What really started, on the nodes in turn. */
  List<String> starts() {
    return Stream.of(nodes())
        .flatMap(node -> world.node(node).runtime.history().stream())
        .filter(line -> line.startsWith("start tick"))
        .toList();
  }

  String owner() {
    return jobs().list(World.APP.org()).jobs().getFirst().node();
  }

  /** The manual clock begins at 0, so these are also the seconds of the due times. */
  void passTo(int second) {
    world.pass(Duration.ofSeconds(second).minusMillis(world.now().millis()));
  }

  List<Long> dueSeconds(JobRun.Outcome outcome) {
    return runs().stream()
        .filter(run -> run.outcome() == outcome)
        .map(run -> run.due().getEpochSecond())
        .toList();
  }
}
