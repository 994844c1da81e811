package dev.muster.model.access;

import dev.muster.model.Digests;
import java.net.URI;
import java.util.List;
import java.util.stream.Stream;

/**
 * Where nodes find the bus.
 *
 * @param own whether Muster runs it, so that a node's certificate is its credential
 * @param others the other servers of its cluster
 */
public record BusAddress(String url, boolean own, List<String> others) {
  private static final int NATS_PORT = 4222;

  public BusAddress(String url, boolean own) {
    this(url, own, List.of());
  }

  public static BusAddress of(List<String> urls, boolean own) {
    return new BusAddress(urls.getFirst(), own, List.copyOf(urls.subList(1, urls.size())));
  }

  public List<String> urls() {
    return Stream.concat(Stream.of(url), others.stream()).toList();
  }

  public List<HostPort> addresses() {
    return urls().stream()
        .map(URI::create)
        .map(bus ->
            HostPort.parse(bus.getHost() + ":" + (bus.getPort() < 0 ? NATS_PORT : bus.getPort())))
        .toList();
  }

  /** A short hash of all the addresses that a node needs, so it can detect that they changed. */
  public String editionWith(List<HostPort> controllers) {
    return Digests.ofParts(urls().toString(), controllers.toString()).substring(0, 16);
  }
}
