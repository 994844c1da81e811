package dev.muster.engine.docker.image;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.model.ModuleId;
import dev.muster.model.ResourceOwner;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class KeptImagesTest {
  private static final ResourceOwner SHOP =
      new ResourceOwner("mesh", "a", new ModuleId("default", "shop"), "one");

  private final List<ImageLedger.History> histories = new ArrayList<>();

  @Test
  void releasesThatFailOnProbationDoNotPushOutTheVersionBefore() {
    pass("web", "v1", "v2");
    IntStream.range(0, 20).forEach(each -> pass("web", "bad" + each, "v2"));

    assertThat(needed()).containsExactlyInAnyOrder("v1", "v2", "bad17", "bad18", "bad19");
  }

  @Test
  void aRollbackCanBeUndone() {
    pass("web", "v1", "v2", "v3", "v4", "v3");
    assertThat(needed()).contains("v2", "v3", "v4");

    pass("web", "v4", "v5");
    assertThat(needed()).containsExactlyInAnyOrder("v3", "v4", "v5");
  }

  @Test
  void aRemovedServiceKeepsItsLastImageWhileItsModuleIsHere() {
    pass("web", "v1");
    pass("worker", "w1", "w2");

    age(0, "web");
    assertThat(needed()).containsExactlyInAnyOrder("v1", "w1", "w2");
    age(30, "web");
    assertThat(needed()).containsExactlyInAnyOrder("v1", "w2");
    age(31);
    age(33);
    assertThat(needed()).isEmpty();
  }

  @Test
  void servicesThatComeAndGoDoNotPileUp() {
    for (int day = 0; day < 40; day++) {
      pass("web" + day, "v" + day);
      age(day, "web" + day);
    }

    assertThat(needed()).contains("v38", "v39").hasSize(ImagePruner.KEPT + 3);
  }

  private void pass(String service, String... ids) {
    Stream.of(ids).forEach(id -> KeptImages.pass(histories, SHOP, service, id));
  }

  private void age(int day, String... services) {
    KeptImages.age(
        histories, Map.of(SHOP, Set.of(services)), Instant.EPOCH.plus(Duration.ofDays(day)));
  }

  private Set<String> needed() {
    return KeptImages.needed(histories, ImagePruner.KEPT_WHEN_SHORT);
  }
}
