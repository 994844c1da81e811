package dev.muster.system.fleet;

import static dev.muster.system.Muster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.system.Muster;
import dev.muster.testbed.Commands;
import dev.muster.testbed.TestImages;
import dev.muster.testbed.Turns;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A database moves under load, and Muster's processes are killed at each step of that. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Order(1)
@Tag(Turns.HEAVY)
class MovedDatabaseIT {
  /** Whose process is killed. */
  enum Victim {
    CONTROLLER,
    SOURCE,
    TARGET
  }

  private final Map<String, ToolGates> gates = new HashMap<>();
  private Fleet fleet;
  private Muster muster;
  private RowWriter shop;

  @BeforeAll
  void start() throws IOException {
    fleet = new Fleet(Fleet.Kind.CONTAINERS);
    muster = fleet.muster();
    fleet.serve(fleet.core(), "--node", Fleet.CORE);
    TestImages.postgres(fleet.core().docker());
    for (String node : List.of(Fleet.EAST, Fleet.WEST)) {
      Machine machine = fleet.add(node);
      gates.put(node, ToolGates.on(machine, "rsync", "sync"));
      fleet.join(machine);
      TestImages.postgres(machine.docker());
    }
    RowWriter.startDatabase(muster, Fleet.EAST);
    muster.ok("pin", Fleet.CORE, "postgres", Fleet.EAST, "postgres");
    shop = RowWriter.start(muster, "shop", Fleet.CORE);
  }

  @AfterAll
  void stop() throws IOException {
    fleet.close();
  }

  @ParameterizedTest
  @EnumSource
  void noAcknowledgedRowIsLost(Victim victim) throws IOException {
    String from = home();
    String to = from.equals(Fleet.EAST) ? Fleet.WEST : Fleet.EAST;
    String killed =
        switch (victim) {
          case CONTROLLER -> Fleet.CORE;
          case SOURCE -> from;
          case TARGET -> to;
        };
    String consumer = running(Fleet.CORE, "shop");
    String server =
        fleet
            .machine(from)
            .docker()
            .docker("inspect", "--format", "{{.State.Pid}}", running(from, "postgres"));
    ToolGates gate = gates.get(to);

    gate.holdAt("^rsync ");
    muster.ok("data", "move", "postgres", "--to", to, "--detach");
    gate.awaitHeld();
    killAndRestart(killed);

    // A server that is frozen takes its time to stop.
    Commands.output("kill", "-STOP", server);
    gate.holdAt("^rsync .*--checksum");
    eventually()
        .untilAsserted(() ->
            assertThat(
                    fleet
                        .list("deployments", "history", "postgres")
                        .map(each -> each.path("state").asString()))
                .contains("rolling"));
    killAndRestart(killed);
    Commands.output("kill", "-CONT", server);

    gate.awaitHeld();
    assertThat(running(from, "postgres") + running(to, "postgres")).isEmpty();
    killAndRestart(killed);

    // The data has been exchanged, and the node has yet to write that down.
    gate.holdAt("^sync .*/_data$");
    gate.awaitHeld();
    killAndRestart(killed);

    gate.open();
    eventually()
        .pollInterval(Duration.ofMillis(50))
        .until(() -> !running(to, "postgres").isEmpty());
    killAndRestart(killed);

    // A node that starts slowly is unreachable for a moment, which defers the move.
    eventually().untilAsserted(() -> muster.ok("wait", "postgres"));
    shop.awaitWrites();
    assertThat(home()).isEqualTo(to);
    assertThat(running(from, "postgres")).isEmpty();
    List<String> acknowledged = shop.acknowledged();
    assertThat(shop.stored()).containsAll(acknowledged);
    assertThat(running(Fleet.CORE, "shop")).isEqualTo(consumer);
    eventually().untilAsserted(fleet::assertNoCondition);
  }

  @Test
  void aDrainTakesTheDataAlong() {
    String from = home();
    assertThat(muster.run("node", "drain", from, "--dry-run").text()).contains("--with-data");
    Muster.Result drained = muster.run("node", "drain", from, "--with-data");
    muster.ok("node", "undrain", from);
    drained.expect(0);
    assertThat(home()).isNotEqualTo(from);
    shop.awaitWrites();
    List<String> acknowledged = shop.acknowledged();
    assertThat(shop.stored()).containsAll(acknowledged);
  }

  private String home() {
    return muster.assignment("postgres").path("node").asString();
  }

  private String running(String node, String module) {
    return fleet
        .machine(node)
        .docker()
        .docker("ps", "--quiet", "--filter", "name=^" + module + "-");
  }

  private void killAndRestart(String node) {
    fleet.machine(node).daemon().kill();
    fleet.restart(node);
    fleet.awaitReady(Fleet.CORE, Fleet.EAST, Fleet.WEST);
  }
}
