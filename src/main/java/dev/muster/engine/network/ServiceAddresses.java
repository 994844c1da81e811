package dev.muster.engine.network;

import static dev.muster.model.ProblemCode.NETWORK_FULL;

import dev.muster.engine.runtime.ContainerNetworks;
import dev.muster.model.Problem;
import dev.muster.model.network.Subnet;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * Gives each service two addresses in the upper half of a named subnet, which Docker leaves free:
 * its own, and the one at which it asks for names. They are on its containers' own link, so they
 * work on internal networks and beside any default route.
 */
final class ServiceAddresses {
  private record Stored(SortedMap<String, SortedMap<String, Integer>> slots) {}

  private final StateFile<Stored> file;
  private final SortedMap<String, SortedMap<String, Integer>> slots = new TreeMap<>();

  ServiceAddresses(Path path) {
    file = new StateFile<>(path, Stored.class);
    file.read().ifPresent(stored -> slots.putAll(stored.slots()));
  }

  String address(Subnet subnet, String service) {
    return subnet.upperHalf().address(2L * slot(subnet, service));
  }

  String resolver(Subnet subnet, String service) {
    return subnet.upperHalf().address(2L * slot(subnet, service) + 1);
  }

  /** What a container sees of callers on other nodes, if it has no route to those. */
  static String standIn(Subnet subnet) {
    return subnet.upperHalf().address(1);
  }

  /** Stores the addresses. Those of a module that is not known yet, as after a reboot, are kept. */
  synchronized void keepOnly(List<LocalModule> modules, SpreadRoutes spread) throws IOException {
    Set<String> subnets = new HashSet<>();
    for (LocalModule module : modules) {
      subnets.addAll(module.planned().subnets().values());
      for (ContainerNetworks.Bridge bridge : module.namedBridges()) {
        subnets.add(bridge.subnet());
        Optional.ofNullable(slots.get(bridge.subnet()))
            .filter(_ -> module.services().stream().anyMatch(each -> !each.replicas().isEmpty()))
            .ifPresent(taken ->
                taken
                    .keySet()
                    .removeIf(service ->
                        module.service(service).isEmpty()
                            && !spread.of(module).containsKey(service)));
      }
    }
    if (modules.stream()
        .noneMatch(module ->
            !module.planned().subnets().isEmpty() && module.docker().bridges().isEmpty())) {
      slots.keySet().retainAll(subnets);
    }
    SortedMap<String, SortedMap<String, Integer>> copy = new TreeMap<>(slots);
    copy.replaceAll((_, taken) -> new TreeMap<>(taken));
    file.write(new Stored(copy));
  }

  /** The search starts at a hash of the name, so a lost file nearly always changes no address. */
  private synchronized int slot(Subnet subnet, String service) {
    SortedMap<String, Integer> taken =
        slots.computeIfAbsent(subnet.toString(), _ -> new TreeMap<>());
    int count = (int) (subnet.size() / 4) - 2;
    return taken.computeIfAbsent(
        service,
        _ ->
            IntStream.range(0, count)
                .map(step -> 1 + Math.floorMod((long) service.hashCode() + step, count))
                .filter(slot -> !taken.containsValue(slot))
                .findFirst()
                .orElseThrow(() ->
                    Problem.of(
                            NETWORK_FULL,
                            "the subnet " + subnet + " has no address left for " + service)
                        .withHint(
                            "Run `muster down`, which keeps the data, and then `up` again to recreate the network.")
                        .exception()));
  }
}
