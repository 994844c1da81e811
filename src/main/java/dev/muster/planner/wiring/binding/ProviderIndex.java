package dev.muster.planner.wiring.binding;

import static java.util.Objects.requireNonNull;

import dev.muster.model.ModuleId;
import dev.muster.model.wiring.DeclaredWiringAndSettings;
import dev.muster.model.wiring.Provider;
import dev.muster.model.wiring.WiredModule;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Indexes what every assignment offers, including those whose own needs are refused. */
public final class ProviderIndex {
  /**
   * The providers of one provision that one consumer can see.
   *
   * @param everywhere those of scope mesh
   * @param byNode those of any scope
   */
  record Seen(List<Provider> everywhere, Map<String, List<Provider>> byNode) {
    List<Provider> on(String node) {
      return byNode.getOrDefault(node, List.of());
    }

    List<Provider> inScope(String node) {
      return Stream.concat(everywhere.stream(), on(node).stream()).distinct().sorted().toList();
    }

    boolean answers(Provider provider, String node, DeclaredWiringAndSettings.Offer offer) {
      return on(provider.node()).contains(provider)
          && (!offer.nodeOnly() || provider.node().equals(node));
    }
  }

  private record Viewpoint(String org, String provision, @Nullable ModuleId except) {}

  private final Map<ModuleId, WiredModule> parties = new HashMap<>();
  private final Map<String, List<WiredModule>> providers = new HashMap<>();
  private final Map<Viewpoint, Seen> seen = new HashMap<>();

  ProviderIndex(List<WiredModule> all) {
    for (WiredModule party : all) {
      parties.put(party.module(), party);
      party
          .declared()
          .provides()
          .keySet()
          .forEach(
              provision -> providers.computeIfAbsent(provision, _ -> new ArrayList<>()).add(party));
    }
  }

  /** The providers that could answer on the need's node, sorted. */
  public List<Provider> inScope(AssignmentRequirement need) {
    return seenBy(need.module(), need.provision()).inScope(need.node());
  }

  /** The providers that could answer any module of an org on a node. */
  public List<Provider> inScope(String org, String node, String provision) {
    return seen.computeIfAbsent(new Viewpoint(org, provision, null), this::find).inScope(node);
  }

  /** The provisions that an org can see. */
  SortedSet<String> visibleTo(String org) {
    SortedSet<String> names = new TreeSet<>(providers.keySet());
    names.removeIf(name -> find(new Viewpoint(org, name, null)).byNode().isEmpty());
    return names;
  }

  public boolean answers(Provider provider, AssignmentRequirement need) {
    return offerOf(provider, need.provision())
        .filter(
            offer -> seenBy(need.module(), need.provision()).answers(provider, need.node(), offer))
        .isPresent();
  }

  Optional<DeclaredWiringAndSettings.Offer> offerOf(Provider provider, String provision) {
    return party(provider.module()).map(party -> party.declared().provides().get(provision));
  }

  Optional<WiredModule> party(ModuleId module) {
    return Optional.ofNullable(parties.get(module));
  }

  /** A module is never its own provider, so it can require what it also provides. */
  Seen seenBy(ModuleId consumer, String provision) {
    boolean offersIt =
        party(consumer)
            .filter(party -> party.declared().provides().containsKey(provision))
            .isPresent();
    return seen.computeIfAbsent(
        new Viewpoint(consumer.org(), provision, offersIt ? consumer : null), this::find);
  }

  private Seen find(Viewpoint from) {
    List<Provider> everywhere = new ArrayList<>();
    Map<String, List<Provider>> byNode = new HashMap<>();
    List<WiredModule> offering = providers.getOrDefault(from.provision(), List.of());
    for (WiredModule party :
        offering.stream().sorted(Comparator.comparing(WiredModule::module)).toList()) {
      DeclaredWiringAndSettings.Offer offer =
          requireNonNull(party.declared().provides().get(from.provision()));
      if (!party.module().equals(from.except())
          && (offer.shared() || party.module().org().equals(from.org()))) {
        for (String node : party.nodesProviding(from.provision())) {
          Provider provider = new Provider(node, party.module());
          byNode.computeIfAbsent(node, _ -> new ArrayList<>()).add(provider);
          if (!offer.nodeOnly()) {
            everywhere.add(provider);
          }
        }
      }
    }
    everywhere.sort(null);
    return new Seen(everywhere, byNode);
  }
}
