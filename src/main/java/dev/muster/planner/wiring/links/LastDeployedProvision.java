package dev.muster.planner.wiring.links;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.PROVIDER_DEPLOYING;
import static dev.muster.model.ProblemCode.PROVIDER_NOT_READY;
import static java.util.function.Predicate.not;

import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.ResourceOwner;
import dev.muster.model.report.Health;
import dev.muster.model.report.OfferedPortStatus;
import dev.muster.model.report.OrderProgress;
import dev.muster.model.report.ReplicaHealth;
import dev.muster.model.state.Deployment;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.DeploymentProgressState;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.state.NodeState;
import dev.muster.model.wiring.DeclaredWiringAndSettings;
import dev.muster.model.wiring.Provider;
import dev.muster.model.wiring.Provision;
import dev.muster.planner.workload.InputsUpdater;
import dev.muster.planner.workload.OtherModulesLookup;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One provision of one provider, as of the provider's last deployment that passed. */
public final class LastDeployedProvision {
  /**
   * Why a provider cannot be used just now.
   *
   * @param passing whether it will soon clear by itself
   */
  public record Obstacle(Problem problem, boolean passing) {}

  private final Provider provider;
  private final String provision;
  private final OtherModulesLookup.Neighbour module;
  private final NodeState node;
  private final @Nullable Provision passed;

  public LastDeployedProvision(Provider provider, String provision, OtherModulesLookup meshView) {
    this.provider = provider;
    this.provision = provision;
    this.module = meshView.of(provider.module());
    this.node = module.context().fleet().node(provider.node());
    this.passed = providedBy(passedInputs());
  }

  public Optional<Provision> passed() {
    return Optional.ofNullable(passed);
  }

  /** The provision that has passed or, for a plan, the one that is about to. */
  public Provision expected() {
    Provision expected =
        passed != null ? passed : providedBy(InputsUpdater.projected(module.state()));
    if (expected == null) {
      String message =
          "the provider of " + provision + " on " + provider.node() + " cannot be planned as it is";
      throw Problem.of(PROVIDER_NOT_READY, message).exception();
    }
    return expected;
  }

  /** Whether it is one of a spread module's nodes, which together are one provider. */
  public boolean isSpread() {
    return passedInputs().layout() != null
        && !Optional.ofNullable(
                module.context().renderer().declared(passedInputs()).provides().get(provision))
            .map(DeclaredWiringAndSettings.Offer::nodeOnly)
            .orElse(true);
  }

  /** This provider, and the other nodes that serve its consumers. */
  public List<Provider> sites() {
    if (passed == null || passed.service() == null || !isSpread()) {
      return List.of(provider);
    }
    Collection<String> nodes =
        module
            .state()
            .active()
            .filter(LastDeployedProvision::isProven)
            .map(each -> each.started().inputs())
            .orElse(passedInputs())
            .placement()
            .sitesOf(passed.service());
    return Stream.concat(
            Stream.of(provider), nodes.stream().map(each -> new Provider(each, provider.module())))
        .distinct()
        .toList();
  }

  /** The same for a link, whose provider may be gone. */
  public static List<Provider> sitesOf(
      Provider provider, String provision, OtherModulesLookup meshView) {
    return meshView
            .topology()
            .module(provider.module())
            .filter(party -> party.providers() != null)
            .isEmpty()
        ? List.of(provider)
        : new LastDeployedProvision(provider, provision, meshView).sites();
  }

  /** What the facts of {@link #expected} are made from. */
  public SensitiveFactCheck sources() {
    return new SensitiveFactCheck(
        provider,
        provision,
        module.context(),
        passed != null ? passedInputs() : InputsUpdater.projected(module.state()));
  }

  /** Whether its backups can give one consumer its data back alone. */
  public boolean restoresGrants() {
    return Optional.ofNullable(passed)
        .map(Provision::service)
        .map(service -> module.context().renderer().spec(passedInputs()).services().get(service))
        .filter(service -> service.backupCommands().grants())
        .isPresent();
  }

  public ResourceOwner owner() {
    return module.context().owner(provider.node());
  }

  public NodeState node() {
    return node;
  }

  /** Present while the provider is withheld after a restore, when its node gets no updates. */
  public Optional<Problem> withheld() {
    return module
        .context()
        .meshView()
        .withheld(provider.module())
        .map(why -> why.withMessage("it is left as it is since the restore"));
  }

  /** Whether the provider dials from a container. Call this only if it has {@link #passed}. */
  public boolean hasContainers() {
    return module.context().renderer().hasContainers(passedInputs().version());
  }

  /** A hash that differs for each node and installation. */
  String hash(Object... parts) {
    return module.context().renderer().hash(owner(), List.of(parts));
  }

  int deployments() {
    return module.state().installation().deployments();
  }

  Optional<OfferedPortStatus> offering(String service, int target) {
    return node.lastReport().progressOf(owner()).stream()
        .flatMap(progress -> progress.offerings().stream())
        .filter(each -> each.service().equals(service) && each.target() == target)
        .findFirst();
  }

  /** Identifies one run of the providing service, since a new run may have lost its grants. */
  public Optional<String> healthyReplica() {
    return replicas()
        .filter(replica -> replica.health() == Health.HEALTHY)
        .findFirst()
        .map(replica ->
            replica.revision()
                + "/"
                + replica.restartToken()
                + "/"
                + replica.restarts()
                + (replica.run() == null ? "" : "/" + replica.run()));
  }

  /** Whether the provider is leaving the node or has left. It may come back without its data. */
  public boolean isLeaving() {
    return !InputsUpdater.projected(module.state())
        .placement()
        .provides(provision, provider.node());
  }

  /** Whether the store does not say yet that its deployment's replicas have passed. */
  boolean isUnproven() {
    return module.state().active().filter(not(LastDeployedProvision::isProven)).isPresent();
  }

  /** Why the provider's facts cannot be used yet. */
  Optional<Obstacle> unpassed(String org) {
    if (passed != null) {
      return Optional.empty();
    }
    String name = provider.seenFrom(org);
    if (node.isAway()) {
      return away(name);
    }
    if (isDeploying()) {
      return Optional.of(
          new Obstacle(Problem.of(PROVIDER_DEPLOYING, name + " has yet to pass its gate"), true));
    }
    Optional<Problem> cause =
        Optional.ofNullable(module.bindings().refusals().get(provider.node()))
            .or(() ->
                Optional.ofNullable(module.last())
                    .flatMap(last -> last.problems().stream().findFirst()))
            .filter(_ -> isOf(org));
    String message =
        "%s provides %s, but has not passed its gate%s"
            .formatted(name, provision, cause.map(why -> ": " + why.message()).orElse(""));
    return Optional.of(
        new Obstacle(
            Problem.of(PROVIDER_NOT_READY, message)
                .withLogs(cause.map(Problem::logs).orElse(List.of()))
                .withHint("Fix " + provider.moduleFor(org) + " first.")
                .withFixes(cause.map(Problem::fixes).orElse(List.of())),
            false));
  }

  /** Why the provider cannot run commands or open its port. */
  public Optional<Obstacle> unavailable(String org) {
    String name = provider.seenFrom(org);
    if (passed == null || node.isAway()) {
      return passed == null ? unpassed(org) : away(name);
    }
    boolean replacing =
        module
            .state()
            .active()
            .filter(each ->
                each.stage().compareTo(DeploymentStage.ROLLING) >= 0
                    && each.stage() != DeploymentStage.DEFERRED
                    && !isProven(each))
            .isPresent();
    if (node.isReady() && !replacing && healthyReplica().isPresent()) {
      return Optional.empty();
    }
    // After a failure, a replica that is still starting may never turn healthy.
    boolean failed =
        module.state().installation().hold() == DeploymentStage.PAUSED
            || node.lastReport()
                .progressOf(owner())
                .filter(progress -> progress.phase() == OrderProgress.Phase.FAILED)
                .isPresent();
    if (!node.isReady()
        || isDeploying()
        || (!failed && replicas().anyMatch(replica -> replica.health() == Health.STARTING))) {
      return Optional.of(new Obstacle(Problem.of(PROVIDER_DEPLOYING, name + " is starting"), true));
    }
    String why =
        replicas()
            .filter(replica -> replica.health() == Health.UNHEALTHY)
            .findFirst()
            .map(ReplicaHealth::detail)
            .map(detail -> isOf(org) ? detail : "it is unhealthy")
            .orElse(
                "no replica of "
                    + passed.service()
                    + (replicas().anyMatch(replica -> replica.health() == Health.STARTING)
                        ? " is healthy"
                        : " runs"));
    return Optional.of(
        new Obstacle(
            Problem.of(PROVIDER_NOT_READY, name + " provides " + provision + ", but " + why)
                .withHint("Fix or start " + provider.moduleFor(org) + " first."),
            false));
  }

  private Optional<Obstacle> away(String name) {
    return Optional.of(
        new Obstacle(
            Problem.of(
                    PROVIDER_NOT_READY,
                    name + " provides " + provision + ", but its node is unreachable")
                .withHint("Try again when it is back."),
            false));
  }

  /** Other orgs may see that a shared provider is unhealthy, but not its output. */
  boolean isOf(String org) {
    return provider.module().org().equals(org);
  }

  /** A proven deployment may be waiting for its consumers, so they must not wait for it. */
  private boolean isDeploying() {
    return module.state().active().filter(LastDeployedProvision::isProven).isEmpty()
        && module.state().deployments().stream()
            .anyMatch(each -> each.stage().isOpen() && each.stage() != DeploymentStage.DEFERRED);
  }

  private Stream<ReplicaHealth> replicas() {
    return node.lastReport().healthOf(owner()).stream()
        .flatMap(health -> health.replicas().stream())
        .filter(replica -> passed != null && replica.service().equals(passed.service()));
  }

  /** A deployment counts once every node has passed, even if it still has nodes to leave. */
  private DeploymentInputs passedInputs() {
    Deployment active = module.state().active().orElse(null);
    if (active != null
        && !isProven(active)
        && module.state().installation().behind().links().containsKey(provider.node())) {
      return active.started().fallback();
    }
    DeploymentInputs last = module.state().installation().passed();
    return active != null
            && isProven(active)
            && active.started().inputs().placement().includes(provider.node())
            && (active.started().inputs().layout() == null
                || providedBy(active.started().inputs()) != null)
        ? active.started().inputs()
        : last;
  }

  private static boolean isProven(Deployment deployment) {
    return deployment.stage() == DeploymentStage.ROLLING
        && deployment.started().phase() != DeploymentProgressState.Phase.SENDING;
  }

  private @Nullable Provision providedBy(DeploymentInputs inputs) {
    try {
      Provision provided =
          inputs.placement().includes(provider.node())
              ? module.context().renderer().terms(inputs, provider.node()).provides().get(provision)
              : null;
      return provided == null
              || provided.service() == null
              || inputs.placement().has(provided.service(), provider.node())
          ? provided
          : null;
    } catch (ProblemException e) {
      // A provider that cannot be rendered offers nothing, and must not break others' wiring.
      return null;
    }
  }
}
