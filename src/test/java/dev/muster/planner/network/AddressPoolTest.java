package dev.muster.planner.network;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.muster.model.network.Subnet;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class AddressPoolTest {
  @Test
  void theDefaultRangeHoldsTenThousandNodesWithFourModulesEach() {
    Subnet range = Subnet.of(AddressPool.defaultRange(List.of()));
    AddressPool pool = new AddressPool(range, "salt", Stream.empty(), Stream.empty());
    List<Subnet> all = new ArrayList<>();
    for (int node = 0; node < 10_000; node++) {
      all.add(Subnet.of(pool.nodeBlock("n" + node)));
      for (int module = 0; module < 4; module++) {
        all.add(Subnet.of(pool.subnet(node + " " + module, 12).orElseThrow()));
        all.add(Subnet.of(pool.address(node + " " + module)));
      }
    }

    all.sort(Comparator.comparingLong(Subnet::first));
    assertThat(all).allMatch(range::contains);
    assertThat(
            IntStream.range(1, all.size())
                .filter(index -> all.get(index).overlaps(all.get(index - 1))))
        .isEmpty();
  }

  @Test
  void aRangeThatAMachineRoutesElsewhereIsNotTheDefault() {
    assertThat(AddressPool.defaultRange(List.of(Subnet.of("10.0.0.0/8"))))
        .isEqualTo("100.64.0.0/10");
  }

  @Test
  void aFullRangeHasNoSubnetAndSaysWhenItHasNoAddress() {
    AddressPool pool =
        new AddressPool(Subnet.of("10.1.0.0/18"), "salt", Stream.empty(), Stream.empty());

    assertThat(IntStream.range(0, 300).mapToObj(each -> pool.subnet("n" + each, 12)))
        .contains(Optional.empty());
    assertThatThrownBy(() -> IntStream.range(0, 2_000).forEach(each -> pool.address("n" + each)))
        .hasMessage("the private network's range 10.1.0.0/18 is full");
  }
}
