package dev.muster.world.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.model.report.NodeCapabilities;
import dev.muster.model.spec.RuntimeKind;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.view.AssignmentView;
import dev.muster.model.view.ChangeResult;
import dev.muster.model.view.ModuleOperation;
import dev.muster.support.Json;
import dev.muster.support.SafeFiles;
import dev.muster.world.Machine;
import dev.muster.world.wiring.WiringScenario;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.NullSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A node whose files are old, lost or damaged. */
class NodeFilesTest extends WiringScenario {
  private Path home() {
    return world.root().resolve("core");
  }

  private void assertHeard() {
    docker.sicken("web.1", true);
    world.pass(seconds(20));
    assertThat(world.conditions()).containsExactly("module.app.core.unhealthy");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, -1_000})
  void aHomeThatIsPutBackIsHeardAgainAndStartsNoOldCode(int daysAhead) throws IOException {
    Machine core = world.node("core");
    install("app", stateful("db:1", "V: 1"), "core");
    replaceWithCopy(home(), world.root().resolve("snapshot"));
    core.startEngine();
    core.startEngine();
    install("app", stateful("db:2", "V: 2"));
    world.pass(Duration.ofMinutes(11));
    docker.journal.clear();

    replaceWithCopy(world.root().resolve("snapshot"), home());
    core.clockAhead = Duration.ofDays(daysAhead);
    core.linked = false;
    core.startEngine();
    world.pass(seconds(60));
    core.linked = true;
    world.pass(seconds(30));

    assertThat(docker.journal).isEmpty();
    assertThat(assignment("app", "core").state()).isEqualTo(AssignmentView.State.HEALTHY);
    assertHeard();
  }

  @Test
  void aHomeThatIsPutBackDuringAPauseDoesNotStartTheReplicaThatWasReplaced() throws IOException {
    install("app", stateful("db:1", "V: 1"), "core");
    replaceWithCopy(home(), world.root().resolve("snapshot"));
    ChangeResult broken = submit("app", stateful("db:2", "V: 2, EXIT_AFTER: 2"), ASKED);
    assertThat(world.verdict(broken).state()).isEqualTo(DeploymentStage.PAUSED);
    docker.history().clear();

    replaceWithCopy(world.root().resolve("snapshot"), home());
    world.node("core").startEngine();
    world.pass(seconds(60));

    assertThat(docker.history()).containsOnly("start web.1=2");
  }

  @Test
  void aHomeThatIsPutBackFromBeforeARollbackDoesNotStartWhatWasRolledBack() throws IOException {
    install("app", stateful("db:1", "V: 1"), "core");
    install("app", stateful("db:1", "V: 2"));
    replaceWithCopy(home(), world.root().resolve("snapshot"));
    install("app", stateful("db:1", "V: 1"));
    docker.journal.clear();

    replaceWithCopy(world.root().resolve("snapshot"), home());
    world.node("core").linked = false;
    world.node("core").startEngine();
    world.pass(seconds(60));

    assertThat(docker.journal).isEmpty();
    assertThat(docker.running()).containsExactly("web.1=1");
  }

  @Test
  void stopReachesAHeldReplicaWhosePlanTheNodeHasLost() throws IOException {
    String file =
        """
        services:
          web:
            image: web
            environment: {%s}
            deploy: {replicas: 2, update_config: {failure_action: pause}}
        """;
    install("app", file.formatted("V: 1"), "core");
    replaceWithCopy(home(), world.root().resolve("snapshot"));
    install("app", file.formatted("V: 2"));
    ChangeResult broken = submit("app", file.formatted("V: 3, EXIT_AFTER: 2"), ASKED);
    assertThat(world.verdict(broken).state()).isEqualTo(DeploymentStage.PAUSED);
    replaceWithCopy(world.root().resolve("snapshot"), home());
    world.node("core").startEngine();
    world.pass(seconds(20));
    assertThat(docker.running()).contains("web.2=2");

    operate("app", new ModuleOperation.Stop(List.of()), ASKED);
    world.pass(seconds(60));

    assertThat(docker.running()).isEmpty();
  }

  @Test
  void aReplicaThatNeitherSideHasAnOrderForIsNamed() throws IOException {
    install("app", web("V: 1"), "core");
    replaceWithCopy(home(), world.root().resolve("with"));
    passes(operate("app", new ModuleOperation.Down(true), ASKED));
    world.pass(seconds(10));
    replaceWithCopy(home(), world.root().resolve("without"));

    for (String snapshot : List.of("with", "without")) {
      replaceWithCopy(world.root().resolve(snapshot), home());
      world.node("core").startEngine();
      world.pass(seconds(20));
    }

    assertThat(docker.running()).containsExactly("web.1=1");
    assertThat(world.conditions()).containsExactly("module.app.core.unplanned");
  }

  @Test
  void aMachineThatIsPutBackFromBeforeAVolumeDoesNotMakeItAnew() throws IOException {
    Machine core = world.node("core");
    install("app", web("V: 1"), "core");
    replaceWithCopy(home(), world.root().resolve("snapshot"));
    install("app", stateful("db", "V: 2"));

    core.reboot();
    assertThat(docker.prune()).hasSize(1);
    replaceWithCopy(world.root().resolve("snapshot"), home());
    core.startEngine();
    world.passUntil(() -> world.conditions().contains("module.app.core.data-missing"));

    assertThat(docker.prune()).isEmpty();
    assertThat(docker.running()).doesNotContain("web.1=2");
  }

  @ParameterizedTest
  @NullSource
  @ValueSource(strings = {"", "{\"run\": ", "null"})
  void aLedgerThatIsLostOrDamagedIsMadeAnew(String content) throws IOException {
    install("app", web("V: 1"), "core");
    world.pass(Duration.ofMinutes(11));
    Path ledger = home().resolve("ledger.json");
    Files.delete(ledger);
    if (content != null) {
      Files.writeString(ledger, content);
    }

    world.node("core").clockAhead = Duration.ofDays(-1);
    world.node("core").startEngine();
    world.pass(seconds(10));

    assertThat(docker.journal).containsExactly("start web.1");
    assertHeard();
  }

  @Test
  void anOrderThatCannotBeWrittenBlocksNoOtherModule() throws IOException {
    install("app", web("V: 1"), "core");
    Path orders;
    try (Stream<Path> files = Files.list(home().resolve("assignments"))) {
      orders = files.filter(file -> file.toString().endsWith(".orders")).findFirst().orElseThrow();
    }
    Files.delete(orders);
    Files.createDirectories(orders.resolve("in the way"));

    ChangeResult blocked = submit("app", web("V: 2"), ASKED);
    assertThat(world.verdict(submit("blog", web("V: blog"), ASKED, "core")).state())
        .isEqualTo(DeploymentStage.DONE);

    assertThat(values("core")).containsExactly("1", "blog");
    assertThat(world.conditions()).contains("module.app.core.stuck");
    assertThat(world.verdict(blocked).state()).isEqualTo(DeploymentStage.DEFERRED);
    SafeFiles.deleteTree(orders);
    world.passUntil(() -> values("core").contains("2") && world.conditions().isEmpty());
  }

  @Test
  void aRuntimeOfALaterEngineDoesNotBreakItsReport() {
    NodeCapabilities later =
        Json.read(
            "{\"resources\": {}, \"silent\": [\"wasm\", \"docker\"]}".getBytes(UTF_8),
            NodeCapabilities.class);

    assertThat(later.isSilent(RuntimeKind.DOCKER)).isTrue();
    assertThat(later.isSilent(RuntimeKind.PROCESS)).isFalse();
  }
}
