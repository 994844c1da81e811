package dev.muster.world.restore;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.model.Problem;
import dev.muster.model.view.ChangeResult;
import dev.muster.model.view.ModuleOperation;
import dev.muster.world.wiring.WiringScenario;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One flipped bit in the store troubles one module at most. */
class DamagedRecordTest extends WiringScenario {
  private void flipABit(String table) throws SQLException {
    try (Connection connection = world.database.connect();
        PreparedStatement read =
            connection.prepareStatement("SELECT sealed FROM " + table + " WHERE module = 'app'");
        PreparedStatement write =
            connection.prepareStatement("UPDATE " + table + " SET sealed = ? WHERE sealed = ?")) {
      byte[] whole;
      try (ResultSet row = read.executeQuery()) {
        assertThat(row.next()).isTrue();
        whole = row.getBytes(1);
      }
      byte[] damaged = whole.clone();
      damaged[damaged.length / 2] ^= 1;
      write.setBytes(1, damaged);
      write.setBytes(2, whole);
      assertThat(write.executeUpdate()).isOne();
    }
  }

  @BeforeEach
  void installTwoModules() {
    install("ca", ca("one"), "core");
    install("app", proxy(), "core");
    install("blog", web("V: 1"), "edge");
    docker.journal.clear();
  }

  @ParameterizedTest
  @ValueSource(strings = {"modules", "versions", "assignments", "deployments", "parties"})
  void onlyItsModuleSuffersAndAnUpRepairsThat(String table) throws SQLException {
    flipABit(table);
    world.startController();

    install("blog", web("V: 2"));
    world.controller().deployments().history(id("app"));

    assertThat(world.status().notices()).isEmpty();
    assertThat(world.conditions())
        .contains("module.app.damaged")
        .allMatch(id -> id.startsWith("module.app."));
    assertThat(docker.journal).isEmpty();
    install("app", proxy().replace("V:", "NEW: 1, V:"), "core");
    assertThat(world.conditions()).isEmpty();
    assertThat(values("core")).containsExactly("one");
  }

  @ParameterizedTest
  @ValueSource(strings = {"modules", "versions", "assignments", "deployments", "parties"})
  void itsModuleCanBeTakenDown(String table) throws SQLException {
    flipABit(table);

    passes(operate("app", new ModuleOperation.Down(true), ASKED));

    assertThat(docker.running()).isEmpty();
    assertThat(world.conditions()).isEmpty();
  }

  @Test
  void aStoppedReplicaStaysSoWhenItsOrderIsDamaged() throws SQLException {
    passes(operate("app", new ModuleOperation.Stop(List.of()), ASKED));
    docker.journal.clear();

    flipABit("assignments");
    world.startController();
    world.controller().deployments().history(id("app"));
    world.pass(seconds(30));

    assertThat(world.conditions()).contains("module.app.damaged");
    assertThat(docker.journal).isEmpty();
  }

  @Test
  void aDeploymentEndsWhenTheVersionThatItReplacesIsDamaged() throws SQLException {
    ChangeResult rolling = submit("app", proxy().replace("V:", "CHECK: starting, V:"), ASKED);
    world.pass(seconds(2));

    flipABit("versions");
    world.startController();

    assertThat(world.verdict(rolling).problems())
        .extracting(Problem::code)
        .contains("record-damaged");
    assertThat(world.conditions()).contains("module.app.damaged");
  }
}
