package dev.muster.world.traffic;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.model.ModuleId;
import dev.muster.model.NameValidator;
import dev.muster.model.Problem;
import dev.muster.model.report.UsageMinute;
import dev.muster.model.view.Canaries;
import dev.muster.model.view.ChangeResult;
import dev.muster.model.view.LastHour;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The figures behind the console's charts, and its comparison of a canary. */
class FiguresTest extends TrafficScenario {
  private static final ModuleId SHOP = new ModuleId(NameValidator.DEFAULT_ORG, "shop");

  private LastHour lastHour() {
    return world.controller().lastHour().ofModule(SHOP);
  }

  private List<Canaries.Canary> canaries() {
    return world.controller().canaries().of(SHOP).canaries();
  }

  private static long requests(LastHour hour) {
    return hour.minutes().stream().mapToLong(UsageMinute::requests).sum();
  }

  @Test
  void everyRequestOfEveryNodeIsCountedOnceForAnHour() {
    failing.put("1", 0.1);
    installUnderLoad(shop("1", ""));
    world.pass(Duration.ofMinutes(2));
    world.startController();
    world.pass(seconds(10));

    LastHour hour = lastHour();
    assertThat(requests(hour)).isEqualTo(answers.size());
    assertThat(hour.minutes().stream().mapToLong(UsageMinute::errors).sum()).isBetween(10L, 60L);
    assertThat(hour.minutes().getFirst().requests()).isZero();
    assertThat(hour.deployments()).extracting(LastHour.Begun::number).containsExactly(1);
    assertThat(hour.warnings()).isEmpty();
    assertThat(requests(world.controller().lastHour().ofNode(SHOP.org(), "a")))
        .isEqualTo(answers.size() / 2);

    for (int minute = 0; minute < UsageMinute.KEPT; minute++) {
      world.pass(Duration.ofMinutes(1));
    }
    assertThat(lastHour().minutes()).hasSize(UsageMinute.KEPT);
    assertThat(requests(lastHour())).isZero();
    assertThat(lastHour().deployments()).isEmpty();
  }

  @Test
  void aRestartedEngineCountsNothingTwiceAndASilentOneIsNamed() {
    installUnderLoad(shop("1", ""));
    world.node("a").startEngine();
    world.pass(seconds(30));
    assertThat(requests(lastHour())).isEqualTo(answers.size() / 2);

    world.node("b").linked = false;
    world.pass(seconds(30));

    assertThat(lastHour().warnings())
        .extracting(Problem::message)
        .containsExactly("the figures of b are missing");
  }

  @Test
  void aCanarysRequestsAreToldFromTheOldRevisionsUntilItsEnd() {
    String canary = "x-muster: {canary: {steps: [20], each: 2m}}";
    installUnderLoad(shop("1", canary));
    assertThat(canaries()).isEmpty();
    ChangeResult accepted = release(shop("2", canary));
    loadUntil(() -> Collections.frequency(answers, "2") == 30);
    world.pass(seconds(3));

    assertThat(canaries())
        .singleElement()
        .satisfies(web -> {
          assertThat(List.of(web.deployment(), web.percent(), web.step(), web.steps()))
              .containsExactly(2, 20, 1, 1);
          assertThat(web.current().requests()).isEqualTo(30);
          assertThat(web.previous().requests()).isGreaterThan(100);
        });

    verdictUnderLoad(accepted);
    assertThat(canaries()).isEmpty();
  }
}
