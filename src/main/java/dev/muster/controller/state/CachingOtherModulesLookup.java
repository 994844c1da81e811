package dev.muster.controller.state;

import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.access.Org;
import dev.muster.model.data.Protection;
import dev.muster.model.state.Deployment;
import dev.muster.model.state.Installation;
import dev.muster.model.state.NodeOccupancy;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.model.wiring.BindingInputs;
import dev.muster.model.wiring.Grant;
import dev.muster.planner.network.NetworkMembers;
import dev.muster.planner.workload.OtherModulesLookup;
import dev.muster.store.Tx;
import dev.muster.support.Randoms;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Reads other modules within one transaction, and caches them until the wiring changes. */
public final class CachingOtherModulesLookup implements OtherModulesLookup {
  private final Tx tx;
  private final NodeStatesSnapshot fleet;
  private final String seed = Randoms.id();
  private final Map<ModuleId, Neighbour> modules = new HashMap<>();
  private @Nullable BindingInputs topology;
  private @Nullable NetworkMembers network;
  private long edition = -1;

  public CachingOtherModulesLookup(Tx tx, NodeStatesSnapshot fleet) {
    this.tx = tx;
    this.fleet = fleet;
  }

  @Override
  public Org org(String name) {
    return tx.orgs().find(name).orElseThrow();
  }

  @Override
  public BindingInputs topology() {
    forgetIfChanged();
    if (topology == null) {
      topology = tx.wiring().topology();
    }
    return topology;
  }

  @Override
  public NetworkMembers network() {
    if (network == null) {
      network = new NetworkMembers(tx.network().settings(), fleet);
    }
    return network;
  }

  @Override
  public NodeOccupancy occupancy(ModuleId module) {
    return new NodeOccupancy(
        tx.claims().ofOthersThan(module),
        tx.placement().loadOfOthersThan(module),
        tx.placement().bookingsOf(module),
        new TreeMap<>());
  }

  @Override
  public Neighbour of(ModuleId module) {
    forgetIfChanged();
    return modules.computeIfAbsent(
        module,
        _ -> {
          Installation installation = tx.modules().installation(module).orElseThrow();
          return new Neighbour(
              tx.modules().outline(installation),
              ModuleContextFactory.of(tx, installation, fleet, this),
              tx.wiring().bindings(module),
              tx.deployments().find(module, installation.deployments()).orElse(null));
        });
  }

  @Override
  public List<Grant> grantsOf(ModuleId consumer) {
    return tx.wiring().grantsOf(consumer);
  }

  @Override
  public List<Deployment> history(ModuleId module) {
    return tx.deployments().history(module);
  }

  @Override
  public SortedMap<String, String> meshValues() {
    return tx.wiring().meshValues();
  }

  @Override
  public boolean isStale(ModuleId module) {
    return !tx.conditions().of(ConditionScopes.stale(module)).isEmpty();
  }

  @Override
  public Optional<Problem> withheld(ModuleId module) {
    return StoredModuleFinder.withheldRefusal(tx, module);
  }

  @Override
  public boolean protectsAny(String org) {
    return tx.data().protections().stream().anyMatch(rule -> rule.org().equals(org));
  }

  @Override
  public boolean isProtected(ModuleId module) {
    return Protection.of(module, tx.data().protections())
        .flatMap(policy -> tx.data().repository(module.org(), policy.repository()))
        .isPresent();
  }

  @Override
  public String seed() {
    return seed;
  }

  private void forgetIfChanged() {
    long now = tx.wiring().edition();
    if (now != edition) {
      edition = now;
      topology = null;
      modules.clear();
    }
  }
}
