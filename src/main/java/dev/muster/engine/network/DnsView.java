package dev.muster.engine.network;

import dev.muster.engine.runtime.ContainerNetworks;
import dev.muster.model.network.ServiceNames;
import dev.muster.model.network.Subnet;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/**
 * What one name server answers. Services that see the same names share a server.
 *
 * @param forwards whether it asks Docker's or the machine's resolvers for other names, or refuses
 *     those
 */
record DnsView(SortedMap<String, SortedSet<String>> addresses, boolean forwards) {
  static final DnsView OUTSIDE_ONLY = new DnsView(Collections.emptySortedMap(), true);

  /**
   * The names on the networks that {@code asker} is on. Docker answers its own, with its replicas.
   */
  static DnsView of(ModuleServices services, ServiceNames asker, ServiceAddresses addresses) {
    SortedMap<String, SortedSet<String>> all = new TreeMap<>();
    for (ContainerNetworks.Bridge bridge : services.module().namedBridges()) {
      if (asker.names().containsKey(bridge.network())) {
        SortedMap<String, SortedSet<String>> here = new TreeMap<>();
        BiConsumer<String, List<String>> add =
            (name, found) ->
                Stream.of(name, name + "." + bridge.network())
                    .filter(ServiceNames::isServable)
                    .forEach(
                        each -> here.computeIfAbsent(each, _ -> new TreeSet<>()).addAll(found));
        for (ServiceNames service : services.on(bridge)) {
          List<String> replicas = services.replicasOn(bridge, service.service());
          for (String name : service.names().getOrDefault(bridge.network(), List.of())) {
            add.accept(
                name,
                service.listed()
                    ? replicas
                    : List.of(addresses.address(Subnet.of(bridge.subnet()), service.service())));
          }
          if (services.isSpread()) {
            add.accept(ServiceNames.tasks(service.service()), replicas);
          }
        }
        here.forEach(all::putIfAbsent);
      }
    }
    asker
        .links()
        .forEach((alias, service) ->
            Optional.ofNullable(all.get(service)).ifPresent(found -> all.put(alias, found)));
    return new DnsView(
        services.module().services().size() > 1 || services.isSpread()
            ? all
            : Collections.emptySortedMap(),
        asker.forwards());
  }

  /** As dnsmasq reads it. A name is local, so that no record of it is looked up outside. */
  String configuration(List<String> dockersServers) {
    StringBuilder text = new StringBuilder(forwards ? "strict-order\n" : "");
    text.append(forwards && dockersServers.isEmpty() ? "" : "no-resolv\n");
    dockersServers.stream()
        .filter(_ -> forwards)
        .forEach(server -> text.append("server=" + server + "\n"));
    addresses.forEach((written, all) -> {
      // dnsmasq reads a name with a capital as an international one, and refuses some of those.
      String name = written.toLowerCase(Locale.ROOT);
      all.forEach(address -> text.append("host-record=" + name + "," + address + "\n"));
      text.append("server=/" + name + "/\nserver=/*." + name + "/#\n");
    });
    return text.toString();
  }
}
