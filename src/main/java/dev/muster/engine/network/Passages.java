package dev.muster.engine.network;

import dev.muster.model.ResourceOwner;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * All that may pass on one node, by where it comes from.
 *
 * @param fromModules in the order of the modules
 * @param failures why a module lacks some of its names or addresses
 */
record Passages(
    List<Passage> fromTunnel,
    List<Passage> fromHost,
    List<List<Passage>> fromModules,
    PortForwards forwards,
    Map<ResourceOwner, String> failures) {
  Stream<Passage> all() {
    return Stream.concat(Stream.of(fromTunnel, fromHost, forwards.passages()), fromModules.stream())
        .flatMap(List::stream);
  }
}
