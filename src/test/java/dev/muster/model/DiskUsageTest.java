package dev.muster.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.model.report.DiskUsage;
import org.junit.jupiter.api.Test;

class DiskUsageTest {
  private static final long GIB = 1L << 30;

  @Test
  void aDiskIsShortOfBytesOrOfInodes() {
    assertThat(new DiskUsage("/", 20 * GIB, GIB, 100, 90).shortage())
        .contains("the disk of / has 5% of its space left");
    assertThat(new DiskUsage("/", 20 * GIB, 10 * GIB, 100, 4).shortage())
        .contains("the disk of / has 4% of its inodes left");
  }

  @Test
  void aLargeDiskWithNoFixedInodesIsNot() {
    assertThat(new DiskUsage("/", 1000 * GIB, 6 * GIB, 0, 0).shortage()).isEmpty();
  }
}
