package dev.muster.model.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RetentionTest {
  private static final Instant NEWEST = Instant.parse("2030-03-15T12:00:00Z");

  private static Snapshot at(int hoursAgo) {
    return new Snapshot(
        "" + hoursAgo,
        NEWEST.minus(Duration.ofHours(hoursAgo)),
        "a",
        "i",
        Snapshot.Reason.SCHEDULE,
        new TreeMap<>(),
        List.of(),
        new TreeMap<>(),
        1,
        Snapshot.Check.NONE);
  }

  private static List<String> kept(String rule, Snapshot... series) {
    List<Snapshot> expired = new Retention(rule).checked().expired(List.of(series));
    return Stream.of(series).filter(each -> !expired.contains(each)).map(Snapshot::id).toList();
  }

  @Test
  void theNewestOfEachPeriodStays() {
    assertThat(kept("2d,2m", at(0), at(1), at(24), at(25), at(48), at(400), at(401), at(2000)))
        .containsExactly("0", "24", "400");
  }

  @Test
  void aTimeWithoutBackupsUsesUpNoPeriod() {
    assertThat(kept("3d", at(0), at(5000), at(5024), at(5048)))
        .containsExactly("0", "5000", "5024");
  }

  @Test
  void aDamagedOneTakesNoSoundOnesPlaceAndTheLastVerifiedStays() {
    assertThat(
            kept(
                "1",
                at(0).withCheck(Snapshot.Check.FAILED),
                at(1),
                at(2),
                at(3).withCheck(Snapshot.Check.PASSED),
                at(4).withCheck(Snapshot.Check.PASSED)))
        .containsExactly("0", "1", "3");
  }

  @Test
  void oneThatWasAskedForStaysAWeek() {
    assertThat(
            kept(
                "1",
                at(0),
                at(100).withReason(Snapshot.Reason.REQUEST),
                at(200).withReason(Snapshot.Reason.UPDATE)))
        .containsExactly("0", "100");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "0d", "7 days", "7d,", "-1", "99999d"})
  void aRuleThatSaysNothingIsRefused(String text) {
    assertThatThrownBy(() -> new Retention(text).checked())
        .hasMessageContaining("which snapshots to keep");
  }
}
