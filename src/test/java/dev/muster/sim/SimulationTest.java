package dev.muster.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.model.Words;
import dev.muster.sim.rig.Incarnation;
import java.io.BufferedReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** The simulator replaces the platform's random numbers, so it runs in JVMs of its own. */
@Order(1)
class SimulationTest {
  private static final int SEEDS = 200;

  /** With every kind of fault and every point of a kill, these show that the runs had teeth. */
  private static final List<String> EXERCISED =
      List.of(
          "message lost",
          "message repeated",
          "message delayed",
          "message overtaken",
          "older plan arrived",
          "clock set",
          "file write failed",
          "database refuses",
          "database does-not-confirm",
          "controller restarted",
          "leader changed",
          "old leader woke",
          "command within a pass",
          "command refuses",
          "command hangs",
          "command lingers",
          "foreign replica",
          "restored",
          "deployment done",
          "deployment rolled-back",
          "deployment paused",
          "deployment failed",
          "deployment deferred",
          "deployment cancelled",
          "probation failed",
          "volume purged",
          "volume removed",
          "refusal data-missing",
          "missing data left",
          "checked a start on the same data",
          "rotation took the value",
          "rotation left the value",
          "two candidates",
          "moved",
          "condition not-moved",
          "condition superseded",
          "checked a stateful start",
          "data backup",
          "data verify",
          "data fill",
          "data swap",
          "data move done",
          "data move rolled-back",
          "data restore done",
          "checked that one copy runs",
          "checked the rows of a moved copy",
          "a condition says who holds which",
          "checked a success",
          "checked files in place",
          "checked restored files",
          "checked a due time",
          "checked the records of runs",
          "checked the records of due times",
          "checked a binding",
          "checked a chosen setting",
          "checked a default",
          "checked a dropped database",
          "checked a password",
          "checked a login",
          "checked a flow",
          "checked a takeback",
          "node files put back",
          "checked a damaged module",
          "up ended in the queue",
          "checked an up's version",
          "checked an order during a pause",
          "checked a password during a pause",
          "checked convergence");

  private static List<String> output;

  @BeforeAll
  static void runTheSeeds() throws Exception {
    output = simulate("--threads", "2", "1-" + SEEDS);
  }

  @Test
  void everySeedKeepsEveryInvariantAndConverges() {
    assertThat(output.getLast())
        .withFailMessage(() ->
            output.stream()
                .filter(line -> !line.matches("seeds with .*|seed \\d+ passed.*"))
                .collect(Collectors.joining("\n")))
        .isEqualTo(SEEDS + " seeds passed, 0 failed");
  }

  @Test
  void theSeedsMeetEveryFaultAndEveryOutcome() {
    List<String> met =
        output.stream()
            .filter(line -> line.startsWith("seeds with "))
            .map(line -> line.substring("seeds with ".length(), line.lastIndexOf(':')))
            .toList();

    assertThat(met)
        .containsAll(Stream.of(Fault.values()).map(fault -> "fault " + Words.of(fault)).toList())
        .containsAll(
            Stream.of(Incarnation.Point.values())
                .map(point -> "killed " + Words.of(point))
                .toList())
        .containsAll(EXERCISED);
  }

  /** That JVM orders {@code Set.of} otherwise, and runs them alone, in another order. */
  @Test
  void aSeedGivesTheSameTraceInAnotherJvm() throws Exception {
    String[] seeds =
        IntStream.range(0, 10)
            .mapToObj(step -> Integer.toString(SEEDS - 19 * step))
            .toArray(String[]::new);

    List<String> replayed = verdicts(simulate(seeds));

    assertThat(replayed).hasSize(seeds.length).isSubsetOf(verdicts(output));
    assertThat(replayed.stream().map(line -> line.split("trace ")[1])).doesNotHaveDuplicates();
  }

  private static List<String> verdicts(List<String> lines) {
    return lines.stream().filter(line -> line.startsWith("seed ")).toList();
  }

  private static List<String> simulate(String... arguments) throws Exception {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    // The optimising compiler pays for itself only in longer runs.
    command.addAll(
        List.of(
            "--enable-native-access=ALL-UNNAMED",
            "-XX:+UseSerialGC",
            "-Xmn96m",
            "-XX:TieredStopAtLevel=1"));
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), Simulate.class.getName()));
    command.addAll(List.of(arguments));
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    try (BufferedReader lines = process.inputReader()) {
      List<String> printed = lines.lines().toList();
      assertThat(printed)
          .as("the simulator's summary")
          .anyMatch(line -> line.matches("\\d+ seeds passed.*"));
      return printed;
    } finally {
      process.destroyForcibly().waitFor();
    }
  }
}
