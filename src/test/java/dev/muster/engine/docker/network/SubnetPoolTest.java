package dev.muster.engine.docker.network;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.muster.engine.host.HostRoutes;
import dev.muster.model.network.Subnet;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SubnetPoolTest {
  @Test
  void aSubnetIsInThePoolHasRoomAndOverlapsNothing() {
    Random random = new Random(7);
    SubnetPool pool = SubnetPool.of(Map.of());
    List<Subnet> taken =
        new ArrayList<>(List.of(subnet("10.210.64.0/18"), subnet("10.211.0.7/32")));
    for (int i = 0; i < 300; i++) {
      int replicas = random.nextInt(10) == 0 ? random.nextInt(1000) : random.nextInt(20);
      Subnet picked = pool.pick("network" + random.nextInt(), replicas, taken);
      assertThat(taken).noneMatch(picked::overlaps);
      assertThat(pool.ranges())
          .anyMatch(range -> range.overlaps(picked) && range.size() >= picked.size());
      assertThat(picked.capacity()).isGreaterThan(2L * replicas);
      taken.add(picked);
    }
  }

  @Test
  void aMachineThatRoutesAllOfTenStillGetsASubnet() {
    assertThat(SubnetPool.of(Map.of()).pick("a", 1, List.of(subnet("10.0.0.0/8"))).toString())
        .matches("172\\..*/24");
  }

  @Test
  void aFullPoolSaysSo() {
    SubnetPool pool = SubnetPool.of(Map.of("MUSTER_SUBNET_POOL", "10.1.0.0/24"));
    assertThatThrownBy(() -> pool.pick("a", 200, List.of()))
        .hasMessageContaining("no free subnet in 10.1.0.0/24");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"10.0.0.0", "10.0.0.256/16", "10.0.0.0/30", "10.0.0.0/33", "fd00::/48", ","})
  void aPoolThatIsNoRangeIsRefused(String text) {
    assertThatThrownBy(() -> SubnetPool.of(Map.of("MUSTER_SUBNET_POOL", text)))
        .hasMessageContaining("MUSTER_SUBNET_POOL");
  }

  @Test
  void defaultRoutesAndTheirHalvesTakeNothing() {
    List<String> table =
        List.of(
            "Iface Destination Gateway Flags RefCnt Use Metric Mask",
            "eth0 00000000 0101A8C0 0003 0 0 0 00000000",
            "tun0 00000080 00000000 0003 0 0 0 00000080",
            "eth0 0001A8C0 00000000 0001 0 0 0 00FFFFFF");
    assertThat(HostRoutes.parse(table, _ -> true)).containsExactly(subnet("192.168.1.0/24"));
  }

  private static Subnet subnet(String text) {
    return Subnet.parse(text).orElseThrow();
  }
}
