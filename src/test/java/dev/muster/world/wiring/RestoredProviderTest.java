package dev.muster.world.wiring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.controller.data.DataServices;
import dev.muster.model.NameValidator;
import dev.muster.model.data.DataDocuments;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.view.ChangeResult;
import dev.muster.model.view.ModuleOperation;
import java.util.List;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RestoredProviderTest extends GrantScenario {
  @BeforeEach
  void backUpADatabaseWithAConsumer() {
    install(
        "db",
        DB.replace("image: db", "image: db, volumes: [data:/data]") + "volumes: {data: }\n",
        "core");
    install("app", APP, "edge");
    DataServices data = world.controller().backups();
    data.repositories()
        .add(
            null,
            NameValidator.DEFAULT_ORG,
            "vault",
            new DataDocuments.AddRepository("/vault", new TreeMap<>(), false));
    data.runs().backUp(id("db"), new DataDocuments.TakeSnapshot(null));
    world.pass(seconds(2));
    logins.clear();
  }

  @Test
  void aRestoreSucceedsOnlyOnceItsConsumersCanLogIn() {
    ChangeResult restore = restore();
    world.betweenSteps =
        () ->
            assertThat(world.deployment(restore).outcome() == null || canLogIn("edge", "core"))
                .isTrue();

    passes(restore);

    assertThat(logins).hasSize(1);
  }

  @Test
  void aStoppedProvidersRestoreDoesNotWaitForThat() {
    passes(operate("db", new ModuleOperation.Stop(List.of()), FORCE));

    assertThat(world.verdict(restore()).state()).isEqualTo(DeploymentStage.DONE);
  }

  private ChangeResult restore() {
    return world
        .controller()
        .backups()
        .transfers()
        .restore(
            id("db"),
            new DataDocuments.RestoreData(null, List.of(), null, null, false, false, ASKED));
  }
}
