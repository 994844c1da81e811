package dev.muster.sim.rig;

import dev.muster.model.ModuleId;
import dev.muster.model.NameValidator;
import dev.muster.model.ResourceOwner;
import dev.muster.model.plan.Order;
import dev.muster.model.secrets.Secret;
import dev.muster.model.secrets.SecretId;
import dev.muster.model.state.Condition;
import dev.muster.model.state.Deployment;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.state.Installation;
import dev.muster.model.state.ModuleState;
import dev.muster.model.wiring.BindingInputs;
import dev.muster.model.wiring.ModuleBindings;
import dev.muster.store.Tx;
import dev.muster.store.table.NodePlanTable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/**
 * What the store holds: the controller's claims, for invariants to hold against the truth.
 *
 * @param history each module's deployments, by number
 * @param orders also those for installations that have since been replaced
 * @param conditions but for those of scheduled jobs, which go on changing at rest
 * @param password the current value of the one secret; null until it is set
 */
public record Records(
    SortedMap<ModuleId, ModuleState> modules,
    SortedMap<ModuleId, SortedMap<Integer, Deployment>> history,
    Map<ResourceOwner, Order> orders,
    SortedMap<ModuleId, ModuleBindings> bindings,
    BindingInputs topology,
    List<Condition> conditions,
    Secret secret,
    String password,
    boolean rotating) {
  public static final SecretId SECRET = SecretId.parse(NameValidator.DEFAULT_ORG, "pw");

  /** The tables that it is read from. */
  static final Set<String> TABLES =
      Set.of(
          "modules",
          "assignments",
          "deployments",
          "parties",
          "pins",
          "seats",
          "conditions",
          "secrets",
          "rotations");

  static final Records NONE =
      new Records(
          new TreeMap<>(),
          new TreeMap<>(),
          Map.of(),
          new TreeMap<>(),
          new BindingInputs(List.of(), List.of(), List.of(), List.of()),
          List.of(),
          null,
          null,
          false);

  /** {@code changed} are the tables that have been written to since this was read. */
  Records reread(Tx tx, Set<String> changed) {
    SortedMap<ModuleId, ModuleState> states = modules;
    SortedMap<ModuleId, SortedMap<Integer, Deployment>> deployments = history;
    if (Stream.of("modules", "assignments", "deployments").anyMatch(changed::contains)) {
      states = new TreeMap<>();
      deployments = new TreeMap<>();
      for (Installation installation : tx.modules().installations(NameValidator.DEFAULT_ORG)) {
        ModuleId module = installation.module();
        ModuleState state = tx.modules().load(installation);
        states.put(module, state);
        deployments.put(
            module,
            state.equals(modules.get(module)) ? history.get(module) : historyOf(tx, module));
      }
    }
    boolean rewired = Stream.of("parties", "pins", "seats").anyMatch(changed::contains);
    BindingInputs wiring = rewired ? tx.wiring().topology() : topology;
    Secret now = changed.contains("secrets") ? tx.secrets().find(SECRET).orElse(null) : secret;
    return new Records(
        states,
        deployments,
        changed.contains("assignments") ? ordersOf(tx) : orders,
        rewired ? bindingsOf(tx, wiring) : bindings,
        wiring,
        changed.contains("conditions")
            ? tx.conditions().all().stream().filter(each -> !each.id().startsWith("job.")).toList()
            : conditions,
        now,
        Objects.equals(now, secret) ? password : tx.secrets().value(now.current()).text(),
        changed.contains("rotations")
            ? !tx.secrets().rotations().open(SECRET).isEmpty()
            : rotating);
  }

  private Map<ResourceOwner, Order> ordersOf(Tx tx) {
    Map<ResourceOwner, Order> all = new LinkedHashMap<>();
    for (String node : Site.NODES) {
      for (NodePlanTable.Listed listed : tx.assignments().on(node)) {
        all.put(
            listed.owner(),
            orderOf(listed.owner())
                .filter(known -> known.generation() == listed.generation())
                .orElseGet(() -> tx.assignments().order(listed.owner())));
      }
    }
    return all;
  }

  private static SortedMap<ModuleId, ModuleBindings> bindingsOf(Tx tx, BindingInputs wiring) {
    SortedMap<ModuleId, ModuleBindings> bound = new TreeMap<>();
    wiring
        .parties()
        .forEach(party -> bound.put(party.module(), tx.wiring().bindings(party.module())));
    return bound;
  }

  private static SortedMap<Integer, Deployment> historyOf(Tx tx, ModuleId module) {
    SortedMap<Integer, Deployment> byNumber = new TreeMap<>();
    tx.deployments().history(module).forEach(each -> byNumber.put(each.number(), each));
    return byNumber;
  }

  public Optional<DeploymentStage> stage(ModuleId module, int deployment) {
    return Optional.ofNullable(history.get(module))
        .map(all -> all.get(deployment))
        .map(Deployment::stage);
  }

  /** Gives each deployment that is at another stage than it was. */
  public void movedSince(Records before, BiConsumer<ModuleState, Deployment> action) {
    history.forEach((module, deployments) ->
        deployments.values().stream()
            .filter(each -> before.stage(module, each.number()).orElse(null) != each.stage())
            .forEach(each -> action.accept(modules.get(module), each)));
  }

  /** The orders that were not there before. */
  public List<Order> issuedSince(Records before) {
    return orders.values().stream()
        .filter(order -> !order.equals(before.orders.get(order.owner())))
        .toList();
  }

  public Optional<Order> orderOf(ResourceOwner owner) {
    return Optional.ofNullable(orders.get(owner));
  }

  public boolean isIdle() {
    return !rotating && modules.values().stream().allMatch(ModuleState::isIdle);
  }

  public boolean hasCondition(ModuleId module, String... endings) {
    return conditions.stream()
        .anyMatch(each ->
            module.name().equals(each.module())
                && Stream.of(endings).anyMatch(each.id()::endsWith));
  }
}
