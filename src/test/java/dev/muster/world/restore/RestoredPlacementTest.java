package dev.muster.world.restore;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.world.placement.PlacementScenario;
import java.util.List;
import org.junit.jupiter.api.Test;

class RestoredPlacementTest extends PlacementScenario {
  @Test
  void aNodeThatHasNotFoundTheRestoredControllerIsNotLost() {
    upAny("app", web("V: one"), 1);
    List<String> nodes = placed("app");
    Backup backup = Backup.of(world);
    passes(submitAny("app", web("V: two"), 1, ASKED));
    cutOff(nodes.getFirst());

    backup.restoreIn(world);
    world.pass(UNTIL_LOST);

    assertThat(runsOn("app")).isEqualTo(nodes);
    assertThat(condition("module.app." + nodes.getFirst() + ".not-moved").message())
        .contains("since the restore");
  }

  @Test
  void dataOnANodeThatTheBackupDoesNotKnowOfIsNotLeftUnasked() {
    String db = stateful("db", "V: 1");
    install("db", db, "a");
    Backup backup = Backup.of(world);
    passes(submit("db", db, allowing("data-left-behind"), "b"));
    backup.restoreIn(world);

    assertThat(refusal(() -> submit("db", db, FORCE, "a")).message()).contains("has data on b");
  }
}
