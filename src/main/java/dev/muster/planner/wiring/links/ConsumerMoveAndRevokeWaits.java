package dev.muster.planner.wiring.links;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.CONSUMER_LEAVING;
import static dev.muster.model.ProblemCode.GRANT_NOT_PURGED;
import static dev.muster.model.ProblemCode.GRANT_OWED;
import static dev.muster.model.ProblemCode.REVOKING;
import static java.util.Objects.requireNonNull;

import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.network.Flow;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.state.Installation;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.NodeState;
import dev.muster.model.wiring.Grant;
import dev.muster.model.wiring.Provider;
import dev.muster.model.wiring.ResolvedWiring;
import dev.muster.model.wiring.WiredModule;
import dev.muster.planner.wiring.links.LastDeployedProvision.Obstacle;
import dev.muster.planner.workload.ModulePlanningContext;
import dev.muster.planner.workload.OtherModulesLookup;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** What a deployment waits for at its end: consumers to move away, and grants to be revoked. */
public final class ConsumerMoveAndRevokeWaits {
  private ConsumerMoveAndRevokeWaits() {}

  /** The consumers that are still moving from this module on these nodes to another provider. */
  public static List<Problem> consumersLeaving(ModulePlanningContext context, Set<String> nodes) {
    ModuleId module = context.module();
    OtherModulesLookup meshView = context.meshView();
    DeploymentInputs passed = context.installation().passed();
    if (nodes.isEmpty()
        || passed.version() == 0
        || context.template(passed).declared().provides().isEmpty()) {
      return List.of();
    }
    return meshView.topology().parties().stream()
        .map(WiredModule::module)
        .sorted()
        .filter(other ->
            !other.equals(module)
                && !meshView.isStale(other)
                && (isLeaving(
                        meshView.of(other),
                        provider ->
                            provider.module().equals(module) && nodes.contains(provider.node()))
                    || nodes.stream()
                        .anyMatch(node -> stillDials(context, other, new Provider(node, module)))))
        .map(other ->
            Problem.of(
                CONSUMER_LEAVING,
                (other.org().equals(module.org()) ? other : "a module of another org")
                    + " has yet to move to its new provider"))
        .distinct()
        .toList();
  }

  /** Whether the consumer has moved on, and one of its nodes has yet to follow. */
  private static boolean stillDials(
      ModulePlanningContext context, ModuleId consumer, Provider going) {
    ModuleState state = context.meshView().of(consumer).state();
    String prefix = Flow.prefixOfIds(consumer, going.module(), going.node(), false);
    return state.installation().inputs().placement().nodes().stream()
            .map(context.fleet()::node)
            .filter(NodeState::isReady)
            .flatMap(node -> node.lastReport().network().stream())
            .anyMatch(report ->
                report.trouble() == null
                    && report.flows().keySet().stream().anyMatch(id -> id.startsWith(prefix)))
        && LinksInUse.of(state).stream()
            .flatMap(ResolvedWiring::all)
            .noneMatch(link -> link.provider().equals(going))
        && context.meshView().withheld(consumer).isEmpty();
  }

  private static boolean isLeaving(
      OtherModulesLookup.Neighbour consumer, Predicate<Provider> going) {
    Installation installation = consumer.state().installation();
    if (installation.hold() != null
        || consumer
            .state()
            .active()
            .filter(each -> each.stage() == DeploymentStage.DEFERRED)
            .isPresent()) {
      return false;
    }
    return installation.inputs().wired().links().entrySet().stream()
        .filter(node -> !consumer.bindings().refusals().containsKey(node.getKey()))
        .anyMatch(node ->
            node.getValue().entrySet().stream()
                .anyMatch(link ->
                    going.test(link.getValue().provider())
                        && Optional.ofNullable(
                                consumer.bindings().on(node.getKey()).get(link.getKey()))
                            .filter(
                                binding -> binding.provider().equals(link.getValue().provider()))
                            .isEmpty()));
  }

  /** The warnings for data that a purge leaves, since its provider cannot drop it. */
  public static List<Problem> unpurgeable(ModulePlanningContext context) {
    String org = context.module().org();
    return context.grants().stored().stream()
        .filter(grant ->
            grant.madeIn() != null
                && new LastDeployedProvision(
                        grant.provider(), grant.provision(), context.meshView())
                    .passed()
                    .filter(provision -> provision.purge().isEmpty())
                    .isPresent())
        .map(grant ->
            Problem.of(
                GRANT_NOT_PURGED,
                grant.provider().seenFrom(org)
                    + " has no purge command, so it keeps whatever it has under "
                    + grant.name()))
        .toList();
  }

  /**
   * The logins that {@code inputs} no longer use and that are still open; with a purge, the data
   * too.
   */
  public static List<Obstacle> grantsOwed(
      ModulePlanningContext context, DeploymentInputs inputs, boolean purge, int deployment) {
    Installation installation = context.installation();
    String org = installation.module().org();
    List<Obstacle> owed = new ArrayList<>();
    for (Grant grant : context.grants().stored()) {
      Set<String> kept = LinksInUse.logins(grant, List.of(inputs.wired()));
      if (grant.madeIn() != null
          && (purge
              || grant.logins().stream()
                  .anyMatch(login -> login.mayExist() && !kept.contains(login.user())))) {
        String provider = grant.provider().seenFrom(org);
        String what =
            purge
                ? "the data of " + grant.name() + " at " + provider + " is not dropped yet"
                : "a login to " + grant.name() + " at " + provider + " is not revoked yet";
        Optional<Obstacle> obstacle =
            grant
                .failure()
                .filter(_ -> requireNonNull(grant.work()).deployment() == deployment)
                .map(failure -> new Obstacle(failure, false))
                .or(() ->
                    new LastDeployedProvision(
                            grant.provider(), grant.provision(), context.meshView())
                        .unavailable(org));
        // An unhealthy provider may itself be waiting for this consumer, so do not wait for it.
        owed.add(
            new Obstacle(
                obstacle
                    .map(why ->
                        Problem.of(GRANT_OWED, what + ": " + why.problem().message())
                            .withLogs(why.problem().logs())
                            .withHint(
                                "That is done as soon as the provider can. `muster grant ls` shows it."))
                    .orElse(Problem.of(REVOKING, what)),
                obstacle.isEmpty()));
      }
    }
    return owed;
  }

  /**
   * Whether the module's data has moved or been restored, and a login to it is still to be made
   * again.
   */
  public static boolean isRemakingLogins(ModulePlanningContext context) {
    OtherModulesLookup meshView = context.meshView();
    return meshView.topology().grants().stream()
        .filter(grant ->
            grant.provider().module().equals(context.module()) && grant.failure().isEmpty())
        .filter(grant ->
            grant.logins().stream().anyMatch(login -> login.mayExist() && login.madeAt().isEmpty()))
        .filter(grant -> meshView.withheld(grant.consumer()).isEmpty())
        .map(grant -> new LastDeployedProvision(grant.provider(), grant.provision(), meshView))
        .anyMatch(provided ->
            !provided.isLeaving() && (provided.isUnproven() || provided.unavailable("").isEmpty()));
  }
}
