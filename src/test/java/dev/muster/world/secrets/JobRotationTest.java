package dev.muster.world.secrets;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.secrets.SecretChangeResult;
import org.junit.jupiter.api.Test;

class JobRotationTest extends RotationScenario {
  @Test
  void noRunStartsInTheMiddleOfARotationAndTheNextHasTheNewValue() {
    install(
        "cron",
        web("EXIT_AFTER: 2, EXIT_CODE: 0", "secrets: [key]", "x-muster: {schedule: {every: 5s}}")
            + external(""),
        "a");
    world.node("b").linked = false;
    SecretChangeResult rotation = offer("new");
    world.pass(seconds(1));
    docker.journal.clear();

    world.pass(seconds(9));
    assertThat(databases.passwords.values()).containsExactlyInAnyOrder("new", "old");
    assertThat(docker.journal).noneMatch(line -> line.startsWith("start"));

    world.node("b").linked = true;
    assertThat(verdict(rotation).outcome()).isEqualTo(ChangeOutcome.DONE);
    world.passUntil(() -> world.controller().jobs().list(ORG).jobs().getFirst().running() > 0);
    assertThat(docker.values("key", false)).containsExactly("web.1=new", "web.1=new", "web.1=old");
  }
}
