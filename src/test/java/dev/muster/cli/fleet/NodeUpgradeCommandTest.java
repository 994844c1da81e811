package dev.muster.cli.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.support.ThisBuild;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class NodeUpgradeCommandTest {
  @Test
  void wavesDoubleUpToALimitAndHoldEachNodeOnce() {
    List<String> nodes = IntStream.range(0, 100).mapToObj(index -> "n" + index).toList();

    List<List<String>> waves = NodeUpgradeCommand.waves(nodes);

    assertThat(waves).map(List::size).containsExactly(1, 2, 4, 8, 16, 32, 32, 5);
    assertThat(waves.stream().flatMap(List::stream)).containsExactlyElementsOf(nodes);
  }

  @Test
  void onlyALaterReleaseCountsAsNewer() {
    assertThat(ThisBuild.isOlderThan("10.0.0+a")).isTrue();
    assertThat(ThisBuild.isOlderThan(ThisBuild.RELEASE + "+zzz")).isFalse();
    assertThat(ThisBuild.isOlderThan("0.0.9+a")).isFalse();
  }
}
