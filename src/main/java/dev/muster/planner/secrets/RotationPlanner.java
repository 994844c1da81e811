package dev.muster.planner.secrets;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.INVALID_VARIABLE;
import static dev.muster.model.ProblemCode.NO_RUNNING_REPLICA;
import static dev.muster.model.ProblemCode.RECORD_DAMAGED;

import dev.muster.model.Bytes;
import dev.muster.model.Problem;
import dev.muster.model.plan.Order;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.result.DryRunAndOverrides;
import dev.muster.model.secrets.HookJournalEntry;
import dev.muster.model.secrets.RotateHookLocation;
import dev.muster.model.secrets.RotateHookSelection;
import dev.muster.model.secrets.Rotation;
import dev.muster.model.secrets.Secret;
import dev.muster.model.secrets.SecretVersionRef;
import dev.muster.model.spec.ServiceSpec;
import dev.muster.model.state.Assignment;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.state.Layout;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.NodeState;
import dev.muster.model.state.NodeStatesSnapshot;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** Works out what a rotation has to do. The preview and the rotation both come from here. */
public final class RotationPlanner {
  /** Linux cannot start a program with a longer environment variable. */
  private static final int MOST_VARIABLE_BYTES = 127 * 1024;

  private final Secret secret;
  private final NodeStatesSnapshot fleet;
  private final List<HookJournalEntry> steps = new ArrayList<>();
  private final List<Problem> problems = new ArrayList<>();

  /** Sites that a module has left do not block. Their hooks run when the module returns. */
  private final Set<RotateHookLocation> leftBehind = new HashSet<>();

  private RotationPlanner(Secret secret, NodeStatesSnapshot fleet) {
    this.secret = secret;
    this.fleet = fleet;
  }

  /** Hooks wait for deployments, so that they miss no replica that is being replaced or started. */
  public static boolean hasToWait(
      Rotation rotation, List<SecretUsingModule> users, NodeStatesSnapshot fleet) {
    return rotation.hooking() != RotateHookSelection.NONE
        && users.stream()
            .filter(user -> isUnsettled(user.state(), fleet))
            .anyMatch(user -> !user.hooked().isEmpty());
  }

  /** The rotation with its hooks listed, or rejected where one of them cannot run. */
  public static Rotation begin(
      Rotation rotation,
      Secret secret,
      Bytes value,
      List<SecretUsingModule> users,
      NodeStatesSnapshot fleet) {
    RotationPlanner plan = new RotationPlanner(secret, fleet);
    boolean restores = rotation.to().equals(secret.current());
    List<SecretUsingModule> running =
        restores ? List.of() : users.stream().filter(SecretUsingModule::isUp).toList();
    running.forEach(user -> plan.checkVariables(user, value));
    if (rotation.hooking() != RotateHookSelection.NONE) {
      users.stream().filter(SecretUsingModule::hasLostItsHooks).forEach(plan::refuseForDamage);
      users.forEach(
          user -> user.hooked().forEach(service -> plan.addHooks(user, service, restores)));
    }
    Rotation begun =
        rotation
            .begun(
                secret.current(),
                List.copyOf(plan.steps),
                running.stream().flatMap(user -> user.reactions().stream()).toList())
            .plusProblems(plan.problems);
    for (HookJournalEntry step : plan.steps) {
      if (step.forth() == HookJournalEntry.Run.NOT_RUN && !plan.leftBehind.contains(step.site())) {
        begun =
            withoutReplica(
                begun,
                step.site(),
                fleet.node(step.site().node()).isReady()
                    ? "no replica runs"
                    : "the node is unreachable");
      }
    }
    return begun.problems().isEmpty() ? begun : begun.withPhase(Rotation.Phase.REJECTED);
  }

  private static boolean isUnsettled(ModuleState state, NodeStatesSnapshot fleet) {
    return state.active().filter(active -> active.stage() != DeploymentStage.DEFERRED).isPresent()
        || state.running().stream()
            .anyMatch(each -> fleet.node(each.node()).reach() == NodeState.Reach.AWAITED);
  }

  private void refuseForDamage(SecretUsingModule user) {
    problems.add(
        Problem.of(
                RECORD_DAMAGED,
                "%s uses secret %s and has a damaged record, so its rotate hooks are not known"
                    .formatted(user.id(), secret.id()))
            .withHint("Run `muster up` on its folder, and try again."));
  }

  private void checkVariables(SecretUsingModule user, Bytes value) {
    if (value.isText() && value.size() <= MOST_VARIABLE_BYTES) {
      return;
    }
    for (ServiceSpec service : user.context().renderer().spec(user.inputs()).services().values()) {
      if (service.shape().secrets().stream()
          .anyMatch(use -> use.env() != null && user.keys().contains(use.source()))) {
        problems.add(
            Problem.of(
                    INVALID_VARIABLE,
                    "%s/%s puts secret %s in a variable, and the value is %s"
                        .formatted(
                            user.id().name(),
                            service.name(),
                            secret.id(),
                            value.isText() ? "too long for one" : "not text"))
                .withHint("Encode the value, or have the service read it from its file."));
      }
    }
  }

  private void addHooks(SecretUsingModule user, String service, boolean restores) {
    for (RotateHookLocation site : restores ? holdersOf(user, service) : sitesOf(user, service)) {
      if (HookReplicaFinder.isLeftBehind(user.state(), site.node())) {
        leftBehind.add(site);
      }
      SecretVersionRef held =
          secret.holderAt(site).map(Secret.Holder::version).orElse(secret.current());
      for (List<String> command :
          user.specsOn(site.node()).stream()
              .map(spec -> spec.rotate().get(service))
              .filter(Objects::nonNull)
              .distinct()
              .toList()) {
        HookJournalEntry step = HookJournalEntry.due(site, command, held);
        steps.add(
            HookReplicaFinder.mayRun(site, fleet) && !leftBehind.contains(site)
                ? step
                : step.with(false, HookJournalEntry.Run.NOT_RUN));
      }
    }
  }

  /** Notes that a hook cannot run: as a problem or, if that is allowed, as a warning. */
  static Rotation withoutReplica(Rotation rotation, RotateHookLocation site, String why) {
    Problem problem =
        Problem.of(NO_RUNNING_REPLICA, "the rotate hook of " + site + " cannot run: " + why);
    if (rotation.hooking() == RotateHookSelection.RUNNING) {
      return rotation.plusWarning(problem.withHint("It runs once a replica there is healthy."));
    }
    return rotation.plusProblems(
        List.of(
            problem
                .withHint(
                    "Bring it back and try again. Or take the value now, and the hook"
                        + " runs once a replica is healthy.")
                .withFixes(
                    Stream.ofNullable(rotation.command())
                        .map(command -> command + " " + DryRunAndOverrides.allowing(problem))
                        .toList())));
  }

  private List<RotateHookLocation> holdersOf(SecretUsingModule user, String service) {
    return secret.holders().stream()
        .map(Secret.Holder::site)
        .filter(site -> site.owner().module().equals(user.id()) && site.service().equals(service))
        .toList();
  }

  /** Every node where the service is stateful or, if there is none, any one node. */
  private List<RotateHookLocation> sitesOf(SecretUsingModule user, String service) {
    List<RotateHookLocation> stateful = new ArrayList<>();
    List<RotateHookLocation> others = new ArrayList<>();
    List<RotateHookLocation> left = new ArrayList<>();
    for (Assignment assignment : user.state().assignments().values()) {
      Order order = assignment.order();
      RotateHookLocation site = new RotateHookLocation(order.owner(), service);
      ServicePlan plan = order.services().get(service);
      Layout layout = user.inputs().layout();
      if (order.removes()
          && layout != null
          && !layout.of(service).containsKey(site.node())
          && secret.holderAt(site).isEmpty()) {
        continue;
      }
      if (order.removes() && !order.purges() && user.state().running().isEmpty()) {
        // The module is down, and the data that it keeps here still holds the old value.
        stateful.add(site);
      } else if (HookReplicaFinder.isLeftBehind(user.state(), site.node())) {
        left.add(site);
      } else if (plan != null
          && user.keys().stream().anyMatch(plan.secrets()::containsKey)
          && !HookReplicaFinder.isOneShot(order, site, fleet)) {
        (HookReplicaFinder.isStateful(order, site, fleet) ? stateful : others).add(site);
      }
    }
    return !stateful.isEmpty()
        ? Stream.concat(stateful.stream(), left.stream()).toList()
        : others.stream()
            .min(
                Comparator.comparing(
                        (RotateHookLocation site) -> !HookReplicaFinder.mayRun(site, fleet))
                    .thenComparing(site -> secret.holderAt(site).isEmpty())
                    .thenComparing(site -> !HookReplicaFinder.isHealthy(site, fleet)))
            .stream()
            .toList();
  }
}
