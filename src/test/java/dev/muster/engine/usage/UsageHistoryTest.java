package dev.muster.engine.usage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.model.ModuleId;
import dev.muster.model.report.DiskUsage;
import dev.muster.model.report.NodeUsage;
import dev.muster.model.report.ReplicaUsage;
import dev.muster.model.report.UsageMinute;
import dev.muster.model.traffic.RequestCounts;
import java.util.List;
import org.junit.jupiter.api.Test;

class UsageHistoryTest {
  private static final ModuleId SHOP = new ModuleId("default", "shop");

  private final UsageHistory history = new UsageHistory(0);

  private static ReplicaUsage replica(int minute, String revision, double cpuSeconds) {
    return new ReplicaUsage(
        "default", "shop", "a", "web", 1, revision, cpuSeconds, 100, minute * 60_000L);
  }

  @Test
  void cpuIsWhatWasUsedBetweenReadingsAlsoThroughARestartOrARelease() {
    history.addReplicas(0, List.of(replica(0, "old", 5_000)));
    history.addReplicas(1, List.of(replica(1, "old", 5_030)));
    history.addReplicas(2, List.of(replica(2, "old", 6)));
    history.addReplicas(3, List.of(replica(3, "old", 12), replica(3, "new", 60)));
    history.addReplicas(4, List.of());
    history.addReplicas(5, List.of(replica(5, "new", 9_000)));

    List<UsageMinute> minutes = history.ofModule(5, SHOP).reversed();
    assertThat(minutes)
        .extracting(UsageMinute::cpuPercent)
        .containsExactly(null, 50.0, 10.0, 110.0, null, null);
    assertThat(minutes)
        .extracting(UsageMinute::memoryBytes)
        .containsExactly(100L, 100L, 100L, 200L, null, 100L);
  }

  @Test
  void aMachineHasItsFullestDiskAndOnlyTheRequestsOfTheOrgThatAsks() {
    List<DiskUsage> disks =
        List.of(new DiskUsage("/", 100, 90, 0, 0), new DiskUsage("/var", 200, 50, 0, 0));
    history.addMachine(0, new NodeUsage(10, 100, 1_000, 300, disks));
    history.addMachine(0, new NodeUsage(35, 200, 1_000, 200, disks));
    history.addRequests(0, SHOP, new RequestCounts(7, 2, 0));
    history.addRequests(0, new ModuleId("other", "shop"), new RequestCounts(50, 5, 0));

    assertThat(history.ofMachine(1, "default"))
        .containsExactly(
            new UsageMinute(0, 25.0, 300L, 75.0, 0, 0), new UsageMinute(1, 25.0, 300L, 75.0, 7, 2));
  }

  @Test
  void whatIsOlderThanAnHourIsDropped() {
    history.addRequests(0, SHOP, new RequestCounts(1, 0, 0));
    history.addRequests(1, SHOP, new RequestCounts(2, 0, 0));

    history.forgetOld(UsageMinute.KEPT);

    assertThat(history.ofModule(1, SHOP)).extracting(UsageMinute::requests).containsExactly(2L, 0L);
  }
}
