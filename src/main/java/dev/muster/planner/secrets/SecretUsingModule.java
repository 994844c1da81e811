package dev.muster.planner.secrets;

import dev.muster.model.ModuleId;
import dev.muster.model.secrets.RotateHookLocation;
import dev.muster.model.secrets.SecretId;
import dev.muster.model.secrets.SecretReaction;
import dev.muster.model.spec.ModuleSpec;
import dev.muster.model.spec.SecretChangePolicy;
import dev.muster.model.spec.SecretSpec;
import dev.muster.model.state.Assignment;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.Placement;
import dev.muster.planner.workload.InputsUpdater;
import dev.muster.planner.workload.ModulePlanningContext;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BinaryOperator;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A module that uses a secret.
 *
 * @param inputs the module's newest inputs that name the secret
 * @param keys the module's names for the secret
 */
public record SecretUsingModule(
    ModuleState state,
    ModulePlanningContext context,
    DeploymentInputs inputs,
    SortedSet<String> keys) {
  /** By secret, the ways in which one module uses them: now, soon, or after a rollback. */
  public static SortedMap<SecretId, SecretUsingModule> of(
      ModuleState state, ModulePlanningContext context) {
    SortedMap<SecretId, SecretUsingModule> uses = new TreeMap<>();
    for (DeploymentInputs inputs : inputsOf(state)) {
      SortedMap<SecretId, SortedSet<String>> keys = new TreeMap<>();
      inputs
          .secrets()
          .forEach((key, version) ->
              keys.computeIfAbsent(SecretId.of(state.id(), key, version), _ -> new TreeSet<>())
                  .add(key));
      keys.forEach((secret, names) ->
          uses.putIfAbsent(secret, new SecretUsingModule(state, context, inputs, names)));
    }
    return uses;
  }

  /** Newest first. */
  public static List<DeploymentInputs> inputsOf(ModuleState state) {
    return Stream.of(
            Optional.of(InputsUpdater.projected(state)),
            state.active().map(active -> active.started().inputs()),
            Optional.of(state.installation().inputs()),
            Optional.of(state.installation().passed()))
        .flatMap(Optional::stream)
        .toList();
  }

  public ModuleId id() {
    return state.id();
  }

  public boolean isUp() {
    return !InputsUpdater.projected(state).placement().isNowhere();
  }

  /** The module's declaration of the secret under each of its keys. */
  public List<SecretSpec> specs() {
    return specsIn(context.renderer().spec(inputs));
  }

  List<SecretSpec> specsOn(String node) {
    return specsIn(
        inputs.placement().includes(node)
            ? context.renderer().spec(inputs, node)
            : context.renderer().spec(inputs));
  }

  /** The services that have a hook. */
  public SortedSet<String> hooked() {
    return specs().stream()
        .flatMap(spec -> spec.rotate().keySet().stream())
        .collect(Collectors.toCollection(TreeSet::new));
  }

  /** Whether a damaged record hides its hooks, or the nodes that they have to run on. */
  public boolean hasLostItsHooks() {
    return context.version(inputs.version()).isLost()
        || (!hooked().isEmpty()
            && state.running().stream()
                .map(Assignment::order)
                .anyMatch(order -> order.isFrozen() && order.services().isEmpty()));
  }

  /** What each service does about a new version. */
  public List<SecretReaction> reactions() {
    SortedMap<String, SecretChangePolicy> policies = new TreeMap<>();
    specs()
        .forEach(spec ->
            spec.onChange()
                .forEach((service, policy) ->
                    policies.merge(
                        service, policy, BinaryOperator.minBy(Comparator.naturalOrder()))));
    Placement placement = InputsUpdater.projected(state).placement();
    return policies.entrySet().stream()
        .map(entry ->
            new SecretReaction(
                id().name(),
                entry.getKey(),
                entry.getValue(),
                List.copyOf(placement.nodesOf(entry.getKey()))))
        .toList();
  }

  /** The replicas of a service that hold a version which is not {@code current}. */
  public int stale(String service, IntPredicate current) {
    return (int)
        state.running().stream()
            .flatMap(each ->
                HookReplicaFinder.reported(
                    new RotateHookLocation(each.order().owner(), service), context.fleet())
                    .stream())
            .filter(replica ->
                keys.stream()
                    .flatMap(key -> Stream.ofNullable(replica.secrets().get(key)))
                    .anyMatch(version -> !current.test(version)))
            .count();
  }

  private List<SecretSpec> specsIn(ModuleSpec spec) {
    return keys.stream().map(spec.secrets()::get).filter(Objects::nonNull).toList();
  }
}
