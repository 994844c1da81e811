package dev.muster.engine.docker.network;

import static java.util.Objects.requireNonNull;

import dev.muster.engine.docker.api.DockerApi;
import dev.muster.engine.docker.api.DockerCall;
import dev.muster.engine.docker.api.DockerError;
import dev.muster.engine.docker.identity.Labels;
import dev.muster.engine.docker.wire.ContainerDetails;
import dev.muster.engine.docker.wire.ContainerSummary;
import dev.muster.engine.docker.wire.Network;
import dev.muster.engine.runtime.ContainerNetworks;
import dev.muster.model.ProblemException;
import dev.muster.model.ResourceOwner;
import dev.muster.model.network.Subnet;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;

/** Lists the bridges and addresses of a node's containers, one-off copies included. */
public record ContainerNetworkLister(
    DockerApi api, BooleanSupplier answers, String mesh, String node)
    implements ContainerNetworks.Source {
  private static final String SHARED = "container:";

  @Override
  public Optional<Map<ResourceOwner, ContainerNetworks>> networks() {
    return ask(this::list);
  }

  @Override
  public boolean isUp() {
    return answers.getAsBoolean();
  }

  @Override
  public boolean areElsewhere() {
    return ask(() -> !api.engine().address().isLocal() || api.engine().info().forwardsPorts())
        .orElse(false);
  }

  private <T> Optional<T> ask(Supplier<T> question) {
    try {
      return answers.getAsBoolean() ? Optional.of(question.get()) : Optional.empty();
    } catch (ProblemException | DockerError silent) {
      return Optional.empty();
    }
  }

  private Map<ResourceOwner, ContainerNetworks> list() {
    Map<String, Network> networks = new HashMap<>();
    for (Network network : api.list(DockerCall.get("networks"), Network[].class)) {
      if (network.driver().equals("bridge")
          && NetworkCheck.subnets(network).findAny().isPresent()) {
        networks.put(network.id(), network);
      }
    }
    Map<ResourceOwner, SortedSet<String>> used = new HashMap<>();
    Map<ResourceOwner, List<ContainerNetworks.Container>> containers = new HashMap<>();
    networks
        .values()
        .forEach(network ->
            Labels.owner(network.labels())
                .ifPresent(
                    owner -> used.computeIfAbsent(owner, _ -> new TreeSet<>()).add(network.id())));
    for (ContainerSummary container :
        api.list(
            DockerCall.get("containers/json").labelled(Labels.allOf(mesh, node)),
            ContainerSummary[].class)) {
      Labels.owner(container.labels())
          .ifPresent(owner -> {
            List<ContainerDetails.Joined> joins = byGateway(joinsOf(container), networks);
            joins.forEach(joined ->
                used.computeIfAbsent(owner, _ -> new TreeSet<>()).add(joined.networkId()));
            containers
                .computeIfAbsent(owner, _ -> new ArrayList<>())
                .add(
                    new ContainerNetworks.Container(
                        container.id(),
                        joins.stream()
                            .map(joined ->
                                new ContainerNetworks.Endpoint(
                                    ContainerAddressFinder.bridgeName(
                                        requireNonNull(networks.get(joined.networkId()))),
                                    joined.ipAddress()))
                            .toList()));
          });
    }
    Map<ResourceOwner, ContainerNetworks> all = new HashMap<>();
    used.forEach((owner, ids) ->
        all.put(
            owner,
            new ContainerNetworks(
                ids.stream()
                    .map(id -> bridge(requireNonNull(networks.get(id)), owner))
                    .sorted(Comparator.comparing(ContainerNetworks.Bridge::network))
                    .toList(),
                containers.getOrDefault(owner, List.of()).stream()
                    .sorted(Comparator.comparing(ContainerNetworks.Container::id))
                    .toList())));
    return all;
  }

  private Collection<ContainerDetails.Joined> joinsOf(ContainerSummary container) {
    String mode = container.hostConfig().networkMode();
    return mode.startsWith(SHARED)
        ? api.find(
                DockerCall.get("containers", mode.substring(SHARED.length()), "json"),
                ContainerDetails.class)
            .map(lender -> lender.networkSettings().networks().values())
            .orElse(List.of())
        : container.networks().values();
  }

  /** In the order in which Docker chooses a container's default route. */
  private static List<ContainerDetails.Joined> byGateway(
      Collection<ContainerDetails.Joined> joins, Map<String, Network> networks) {
    Function<ContainerDetails.Joined, Network> network =
        joined -> requireNonNull(networks.get(joined.networkId()));
    return joins.stream()
        .filter(joined ->
            networks.containsKey(joined.networkId()) && Subnet.isAddress(joined.ipAddress()))
        .sorted(
            Comparator.comparing(network.andThen(Network::internal))
                .thenComparingInt(joined -> -joined.gwPriority())
                .thenComparing(network.andThen(Network::name)))
        .toList();
  }

  private static ContainerNetworks.Bridge bridge(Network network, ResourceOwner owner) {
    boolean own = Labels.belongTo(network.labels(), owner);
    return new ContainerNetworks.Bridge(
        network.name(),
        ContainerAddressFinder.bridgeName(network),
        NetworkCheck.subnets(network).findFirst().orElseThrow().toString(),
        own,
        own && network.labels().containsKey(Labels.NAMED),
        network.internal());
  }
}
