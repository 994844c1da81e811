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
record AllowRules(
    List<AllowRule> fromTunnel,
    List<AllowRule> fromHost,
    List<List<AllowRule>> fromModules,
    PortForwards forwards,
    Map<ResourceOwner, String> failures) {
  Stream<AllowRule> all() {
    return Stream.concat(Stream.of(fromTunnel, fromHost, forwards.allowed()), fromModules.stream())
        .flatMap(List::stream);
  }
}
