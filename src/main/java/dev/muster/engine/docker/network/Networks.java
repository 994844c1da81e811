package dev.muster.engine.docker.network;

import static java.util.function.Predicate.not;

import dev.muster.engine.docker.api.DockerApi;
import dev.muster.engine.docker.api.DockerCall;
import dev.muster.engine.docker.api.DockerError;
import dev.muster.engine.docker.identity.Labels;
import dev.muster.engine.docker.identity.ResourceKind;
import dev.muster.engine.docker.spec.ServedNames;
import dev.muster.engine.docker.wire.CreatedResponse;
import dev.muster.engine.docker.wire.Network;
import dev.muster.engine.host.HostRoutes;
import dev.muster.engine.runtime.ModuleNetworks;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.ResourceOwner;
import dev.muster.model.network.ModuleNetwork;
import dev.muster.model.network.Subnet;
import dev.muster.model.plan.ServicePlan;
import dev.muster.support.Failures;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes and removes an owner's networks. */
public final class Networks {
  private static final Logger LOG = LoggerFactory.getLogger(Networks.class);
  private static final int ATTEMPTS = 20;

  private final DockerApi api;
  private final Map<String, String> environment;
  private final ModuleNetworks privateNetwork;

  /** By id, the subnet of each network whose names Muster serves. */
  private final Map<String, Subnet> named = new ConcurrentHashMap<>();

  /** The id of each network that has passed its check, so that a start need not ask again. */
  private final Map<Use, String> verified = new ConcurrentHashMap<>();

  public Networks(DockerApi api, Map<String, String> environment, ModuleNetworks privateNetwork) {
    this.privateNetwork = privateNetwork;
    this.api = api;
    this.environment = environment;
  }

  private record Use(ResourceOwner owner, String name) {}

  public List<Problem> check(ResourceOwner owner, List<ServicePlan> services) {
    NetworkCheck check = new NetworkCheck(owner, all());
    List<Problem> problems = new ArrayList<>();
    for (WantedNetwork wanted : WantedNetwork.of(services)) {
      check.obstacle(wanted).ifPresent(problems::add);
      if (wanted.needsSubnet() && check.named(wanted.name()).isEmpty()) {
        try {
          pick(wanted, check, List.of());
        } catch (ProblemException e) {
          e.problems().forEach(problem -> problems.add(problem.withKey(wanted.composeKey())));
        }
      }
    }
    return problems;
  }

  /** Makes those that are missing. */
  public void ensure(ResourceOwner owner, List<ServicePlan> services) {
    for (WantedNetwork wanted : WantedNetwork.of(services)) {
      verified.put(new Use(owner, wanted.name()), ensure(owner, wanted));
    }
  }

  /** The ids of the service's networks, by name. An id cannot match another owner's network. */
  public Map<String, String> ids(ResourceOwner owner, ServicePlan service) {
    Map<String, String> ids = new HashMap<>();
    for (WantedNetwork wanted : WantedNetwork.of(List.of(service))) {
      Use use = new Use(owner, wanted.name());
      String id = verified.get(use);
      if (id == null) {
        id = ensure(owner, wanted);
        verified.put(use, id);
      }
      ids.put(wanted.name(), id);
    }
    return ids;
  }

  /** The service's part in the names that Muster serves on the networks with these {@link #ids}. */
  public ServedNames servedNames(
      ResourceOwner owner, ServicePlan service, Map<String, String> ids) {
    SortedMap<String, Subnet> subnets = new TreeMap<>();
    service.networks().values().stream()
        .filter(network -> !network.spec().external())
        .forEach(network ->
            Optional.ofNullable(ids.get(network.name()))
                .map(named::get)
                .ifPresent(subnet -> subnets.put(network.name(), subnet)));
    return privateNetwork.of(owner).isEmpty()
        ? ServedNames.NONE
        : new ServedNames(
            true,
            subnets.keySet(),
            subnets.isEmpty()
                ? null
                : privateNetwork.resolver(subnets.firstEntry().getValue(), service.name()));
  }

  /** Clears the owner's cached ids, after a network has turned out to be gone. */
  public void forget(ResourceOwner owner) {
    verified.keySet().removeIf(use -> use.owner().equals(owner));
  }

  /** Removes the owner's unused networks, except those that still have a container. */
  public void tidy(ResourceOwner owner, List<ServicePlan> inUse) {
    Set<String> needed =
        WantedNetwork.of(inUse).stream().map(WantedNetwork::name).collect(Collectors.toSet());
    verified.keySet().removeIf(use -> use.owner().equals(owner) && !needed.contains(use.name()));
    DockerCall list = DockerCall.get("networks").labelled(Labels.of(owner, ResourceKind.NETWORK));
    for (Network network : api.list(list, Network[].class)) {
      if (!needed.contains(network.name())) {
        remove(network.id(), network.name());
      }
    }
  }

  /** Removes a network, unless it still has a container. */
  public void remove(String id, String name) {
    if (!api.tryUnlessGone(
        DockerCall.delete("networks", id), e -> e.mentions("active endpoints"))) {
      LOG.warn("the network {} stays, since other containers are on it", name);
    } else {
      named.remove(id);
    }
  }

  /** Synchronized, since old engines allow two networks of one name to be created at once. */
  private synchronized String ensure(ResourceOwner owner, WantedNetwork wanted) {
    List<Subnet> refused = new ArrayList<>();
    for (int attempt = 1; ; attempt++) {
      NetworkCheck check = new NetworkCheck(owner, all());
      ProblemException.throwIfAny(check.obstacle(wanted).stream().toList());
      Optional<Network> found = check.named(wanted.name());
      if (found.isPresent()) {
        return noted(found.get());
      }
      Optional<ModuleNetwork> planned = privateNetwork.of(owner);
      Subnet subnet =
          wanted.needsSubnet()
              ? planned
                  .map(module -> module.subnets().get(wanted.name()))
                  .map(Subnet::of)
                  .filter(not(refused::contains))
                  .orElseGet(() -> pick(wanted, check, refused))
              : null;
      try {
        DockerCall create =
            DockerCall.post("networks/create")
                .body(wanted.request(owner, subnet, planned.isPresent()));
        String id = api.read(create, CreatedResponse.class).id();
        return planned.isEmpty()
            ? id
            : noted(api.read(DockerCall.get("networks", id), Network.class));
      } catch (DockerError error) {
        // Another client of the engine may have taken the subnet or the name since the list.
        boolean lostRace = error.isConflict() || error.mentions("overlap");
        if (!lostRace || attempt == ATTEMPTS) {
          Problem problem = Failures.problems("make the network " + wanted.key(), error).getFirst();
          throw ProblemException.of(problem.withKey(wanted.composeKey()), error);
        }
        if (subnet != null) {
          refused.add(subnet);
        }
      }
    }
  }

  private String noted(Network network) {
    if (network.labels().containsKey(Labels.NAMED)) {
      NetworkCheck.subnets(network)
          .findFirst()
          .ifPresent(subnet -> named.put(network.id(), subnet));
    }
    return network.id();
  }

  private Subnet pick(WantedNetwork wanted, NetworkCheck check, List<Subnet> refused) {
    List<Subnet> taken = new ArrayList<>(refused);
    check.existing().stream().flatMap(NetworkCheck::subnets).forEach(taken::add);
    if (api.engine().address().isLocal()) {
      taken.addAll(HostRoutes.ofThisMachine());
    }
    return SubnetPool.of(environment).pick(wanted.name(), wanted.replicas(), taken);
  }

  private List<Network> all() {
    return api.list(DockerCall.get("networks"), Network[].class);
  }
}
