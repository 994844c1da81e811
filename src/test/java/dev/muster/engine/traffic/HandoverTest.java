package dev.muster.engine.traffic;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class HandoverTest {
  @Test
  void itExcusesAFewTriesOfEachOpenRequestForAShortTime() {
    Handover handover = new Handover();
    assertThat(handover.excuse(26, 0)).isZero();

    handover.expect(60, 1_000);

    assertThat(handover.excuse(26, 2_000)).isEqualTo(26);
    assertThat(handover.excuse(1_000, 3_000)).isEqualTo(240 - 26);
    handover.expect(60, 4_000);
    assertThat(handover.excuse(26, 14_000)).isZero();
  }
}
