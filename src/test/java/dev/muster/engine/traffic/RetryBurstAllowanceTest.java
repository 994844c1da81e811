package dev.muster.engine.traffic;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class RetryBurstAllowanceTest {
  @Test
  void itExcusesAFewTriesOfEachOpenRequestForAShortTime() {
    RetryBurstAllowance allowance = new RetryBurstAllowance();
    assertThat(allowance.excuse(26, 0)).isZero();

    allowance.expect(60, 1_000);

    assertThat(allowance.excuse(26, 2_000)).isEqualTo(26);
    assertThat(allowance.excuse(1_000, 3_000)).isEqualTo(240 - 26);
    allowance.expect(60, 4_000);
    assertThat(allowance.excuse(26, 14_000)).isZero();
  }
}
