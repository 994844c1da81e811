package dev.muster.model.network;

import static java.util.Objects.requireNonNullElse;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A range of IPv4 addresses.
 *
 * @param first its lowest address, as a number
 */
public record Subnet(long first, int prefix) {
  private static final Pattern CIDR =
      Pattern.compile("(\\d{1,3})\\.(\\d{1,3})\\.(\\d{1,3})\\.(\\d{1,3})/([12]?\\d|3[0-2])");

  public Subnet {
    first &= -(1L << (32 - prefix));
  }

  /** A range, or one address, that is known to be well-formed. */
  public static Subnet of(String text) {
    return parse(text.contains("/") ? text : text + "/32")
        .orElseThrow(() -> new IllegalArgumentException(text + " is no range of addresses"));
  }

  public static boolean isAddress(String text) {
    return parse(text + "/32").isPresent();
  }

  /** Empty for anything but the form {@code 10.0.0.0/8}, such as a range of IPv6. */
  public static Optional<Subnet> parse(@Nullable String text) {
    Matcher cidr = CIDR.matcher(requireNonNullElse(text, ""));
    if (!cidr.matches()) {
      return Optional.empty();
    }
    long address = 0;
    for (int group = 1; group <= 4; group++) {
      int octet = Integer.parseInt(cidr.group(group));
      if (octet > 255) {
        return Optional.empty();
      }
      address = (address << 8) | octet;
    }
    return Optional.of(new Subnet(address, Integer.parseInt(cidr.group(5))));
  }

  public long size() {
    return 1L << (32 - prefix);
  }

  /** How many containers fit, beside the gateway and the two reserved addresses. */
  public long capacity() {
    return size() - 3;
  }

  public String address(long offset) {
    long all = first + offset;
    return (all >> 24 & 0xff)
        + "."
        + (all >> 16 & 0xff)
        + "."
        + (all >> 8 & 0xff)
        + "."
        + (all & 0xff);
  }

  public Subnet lowerHalf() {
    return new Subnet(first, prefix + 1);
  }

  public Subnet upperHalf() {
    return new Subnet(first + size() / 2, prefix + 1);
  }

  public boolean contains(Subnet other) {
    return prefix <= other.prefix && overlaps(other);
  }

  public boolean overlaps(Subnet other) {
    return first < other.first + other.size() && other.first < first + size();
  }

  @Override
  public String toString() {
    return address(0) + "/" + prefix;
  }
}
