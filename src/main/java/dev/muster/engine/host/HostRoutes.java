package dev.muster.engine.host;

import dev.muster.model.network.Subnet;
import dev.muster.support.Failures;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.InterfaceAddress;
import java.net.NetworkInterface;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The IPv4 ranges that this machine already reaches, and that a new network would hide. */
public final class HostRoutes {
  /** Anything wider is a default route, or a VPN's stand-in for one. */
  private static final int WIDEST = 8;

  private HostRoutes() {}

  public static List<Subnet> ofThisMachine() {
    try {
      List<Subnet> ranges = new ArrayList<>(through(_ -> true));
      NetworkInterface.networkInterfaces().flatMap(HostRoutes::subnets).forEach(ranges::add);
      return ranges;
    } catch (IOException e) {
      throw Failures.cannot("list this machine's interfaces", e);
    }
  }

  /** The routes of the interfaces with these names. */
  public static List<Subnet> through(Predicate<String> device) {
    try {
      return parse(Files.readAllLines(Path.of("/proc/net/route")), device);
    } catch (IOException e) {
      throw Failures.cannot("read this machine's routes", e);
    }
  }

  /** The subnets that an interface has an address in. */
  public static Stream<Subnet> subnets(NetworkInterface link) {
    return link.getInterfaceAddresses().stream()
        .filter(address -> address.getAddress() instanceof Inet4Address)
        .map(HostRoutes::subnet);
  }

  public static List<Subnet> parse(List<String> table, Predicate<String> device) {
    return table.stream()
        .skip(1)
        .map(line -> line.split("\\s+"))
        .filter(fields -> device.test(fields[0]))
        .map(fields -> new Subnet(number(fields[1]), Long.bitCount(number(fields[7]))))
        .filter(route -> route.prefix() >= WIDEST)
        .toList();
  }

  private static Subnet subnet(InterfaceAddress address) {
    int number = ByteBuffer.wrap(address.getAddress().getAddress()).getInt();
    return new Subnet(Integer.toUnsignedLong(number), address.getNetworkPrefixLength());
  }

  /** The kernel prints addresses in the machine's byte order. */
  private static long number(String hex) {
    int word = Integer.parseUnsignedInt(hex, 16);
    return Integer.toUnsignedLong(
        ByteOrder.nativeOrder() == ByteOrder.BIG_ENDIAN ? word : Integer.reverseBytes(word));
  }
}
