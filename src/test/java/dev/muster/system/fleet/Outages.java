package dev.muster.system.fleet;

import static dev.muster.system.Muster.eventually;
import static dev.muster.system.fleet.Fleet.CORE;
import static dev.muster.system.fleet.Fleet.EAST;
import static dev.muster.system.fleet.Fleet.WEST;
import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.support.SafeFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Workloads outlive every part of Muster. A subclass runs this on one kind of fleet. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class Outages {
  /** What is killed, with {@code kill -9}. */
  enum Victim {
    CONTROLLER,
    BUS,
    ENGINE
  }

  final Fleet fleet;

  Outages(Fleet.Kind kind) {
    fleet = Fleet.ofThree(kind);
  }

  @AfterEach
  void heal() {
    fleet.heal();
  }

  @AfterAll
  void closeFleet() throws IOException {
    fleet.close();
  }

  @Test
  void killingAnyPartAtRestRestartsNoReplica() {
    try (App app = new App(fleet).on(CORE, EAST)) {
      Replica core = app.replica(CORE);
      Replica east = app.replica(EAST);
      for (Victim victim : Victim.values()) {
        ProcessHandle bus = fleet.bus().orElseThrow();
        kill(victim);
        fleet.heal();
        assertThat(bus.equals(fleet.bus().orElseThrow()))
            .as("the same bus after %s", victim)
            .isEqualTo(victim != Victim.BUS);
        app.awaitAnswer(CORE);
        app.awaitAnswer(EAST);

        assertThat(app.replicas(CORE)).as("after %s", victim).containsExactly(core);
        assertThat(app.replicas(EAST)).as("after %s", victim).containsExactly(east);
      }
      assertThat(app.states()).isEqualTo(Documents.each("healthy", CORE, EAST));
      assertThat(app.history()).containsExactly("done");
    }
  }

  @ParameterizedTest
  @EnumSource
  void aDeploymentEndsAlthoughAPartIsKilledInItsMiddle(Victim victim) throws IOException {
    try (App app = new App(fleet).checked().on(EAST, WEST)) {
      app.sicken(EAST, 2);
      try (Running up = app.beginUp(2)) {
        app.awaitStarts(EAST, 1, 2);
        Replica updated = app.replica(EAST);
        assertThat(app.starts(WEST)).containsExactly(1);

        kill(victim);
        app.cure(EAST, 2);
        fleet.heal();

        // A node that is slow to come back is deferred, and then finishes all the same.
        assertThat(up.awaitEnd().outcome()).isIn("done", "paused");
        app.awaitDone();
        assertThat(app.replicas(EAST)).containsExactly(updated);
        app.awaitStarts(WEST, 1, 2);
        assertThat(app.starts(EAST)).containsExactly(1, 2);
      }
    }
  }

  @Test
  void withTheControllerOffARebootedNodeStartsItsWorkloadsAndRestartsACrashedOne()
      throws IOException {
    try (App app = new App(fleet).on(EAST)) {
      app.up(2).expect(0);
      app.awaitStarts(EAST, 1, 2);
      fleet.core().stop();
      assertThat(fleet.bus()).isEmpty();

      try {
        reboot(fleet.machine(EAST), app);
        app.awaitStarts(EAST, 1, 2, 2);
        assertThat(app.secretOn(EAST)).isEqualTo(App.SECRET);

        app.replica(EAST).kill();
        app.awaitStarts(EAST, 1, 2, 2, 2);
      } finally {
        fleet.heal();
      }

      Replica restarted = app.replica(EAST);
      app.awaitAnswer(EAST);
      fleet.muster().awaitState(app.name, "healthy");
      assertThat(app.replicas(EAST)).containsExactly(restarted);
    }
  }

  private void kill(Victim victim) {
    switch (victim) {
      case CONTROLLER -> fleet.core().daemon().kill();
      case ENGINE -> fleet.machine(EAST).daemon().kill();
      case BUS -> {
        ProcessHandle bus = fleet.bus().orElseThrow();
        bus.destroyForcibly();
        eventually().until(() -> !bus.isAlive());
      }
    }
  }

  /** Nothing gets to say how it ended, and nothing in memory is left. */
  private void reboot(Machine machine, App app) throws IOException {
    Replica replica = app.replica(machine.name());
    Path memory = replica.memoryFolder();
    machine.daemon().kill();
    if (fleet.kind() == Fleet.Kind.CONTAINERS) {
      replica.kill();
      machine.docker().stopDaemon();
      SafeFiles.deleteTree(memory);
      machine.docker().startDaemon();
    } else {
      ProcessHandle supervisor = replica.process().parent().orElseThrow();
      List<ProcessHandle> supervised = supervisor.descendants().toList();
      supervisor.destroyForcibly();
      supervised.forEach(ProcessHandle::destroyForcibly);
      SafeFiles.deleteTree(memory);
    }
    eventually().until(() -> app.replicas(machine.name()).isEmpty());
    fleet.restart(machine.name());
  }
}
