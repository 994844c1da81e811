package dev.muster.model.spec;

import dev.muster.model.network.Subnet;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A top-level network.
 *
 * @param explicitName the file's {@code name}; always set for an external one
 */
public record NetworkSpec(
    @Nullable String explicitName,
    boolean external,
    @Nullable String driver,
    SortedMap<String, String> driverOpts,
    SortedMap<String, String> labels,
    boolean internal,
    boolean attachable,
    @Nullable Boolean enableIpv4,
    @Nullable Boolean enableIpv6,
    @Nullable String ipamDriver,
    SortedMap<String, String> ipamOptions,
    List<Pool> pools) {

  /** Whether Docker would take its subnet from its own small pool. */
  public boolean needsSubnet() {
    return !external
        && isBridge()
        && (ipamDriver == null || ipamDriver.equals("default"))
        && !Boolean.FALSE.equals(enableIpv4)
        && pools.stream().allMatch(pool -> Subnet.parse(pool.subnet()).isEmpty());
  }

  /** As a spread module has it: the private network does the work of Swarm's overlay. */
  public NetworkSpec spread() {
    return external || !"overlay".equals(driver)
        ? this
        : new NetworkSpec(
            explicitName,
            false,
            null,
            new TreeMap<>(),
            labels,
            internal,
            false,
            enableIpv4,
            enableIpv6,
            ipamDriver,
            ipamOptions,
            pools);
  }

  public boolean isBridge() {
    return driver == null || driver.equals("bridge");
  }

  /** Other containers find services on a shared network only by Docker's own names. */
  public boolean mayHaveServedNames() {
    return needsSubnet()
        && explicitName == null
        && !attachable
        && !Boolean.TRUE.equals(enableIpv6)
        && !"false".equals(driverOpts.get("com.docker.network.bridge.enable_icc"));
  }

  /** An entry of {@code ipam.config}. */
  public record Pool(
      @Nullable String subnet,
      @Nullable String ipRange,
      @Nullable String gateway,
      SortedMap<String, String> auxAddresses) {}
}
