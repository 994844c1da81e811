package dev.muster.planner.rollout;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.CANARY_ENDED;
import static dev.muster.model.ProblemCode.DATA_LEFT_BEHIND;
import static dev.muster.model.ProblemCode.FACT_UNREAD;
import static dev.muster.model.ProblemCode.HOST_NOT_ALLOWED;
import static dev.muster.model.ProblemCode.PATH_UNPROVEN;
import static dev.muster.model.ProblemCode.PROVIDED_PORT_CLOSED;
import static java.util.Objects.requireNonNullElse;

import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.plan.ImageJob;
import dev.muster.model.plan.ImageRequest;
import dev.muster.model.report.ImageJobProgress;
import dev.muster.model.report.NodeReport;
import dev.muster.model.spec.Build;
import dev.muster.model.spec.RuntimeKind;
import dev.muster.model.state.CanaryProgress;
import dev.muster.model.state.ChangePlanningRule;
import dev.muster.model.state.Deployment;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.DeploymentProgressState;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.state.NodeState;
import dev.muster.model.state.PlacedImageJob;
import dev.muster.model.state.RequestedChange;
import dev.muster.model.state.ResolvedImages;
import dev.muster.planner.limits.OrgRestrictions;
import dev.muster.planner.secrets.RequiredSecrets;
import dev.muster.planner.wiring.demands.TrafficCheck;
import dev.muster.planner.wiring.links.BindingLinkBuilder;
import dev.muster.planner.workload.DataMountChanges;
import dev.muster.planner.workload.ImageRequestBuilder;
import dev.muster.planner.workload.InputsUpdater;
import dev.muster.planner.workload.ResolvedImagesUpdater;
import dev.muster.planner.workload.WorkloadRenderer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.stream.Stream;

/**
 * Prepares a deployment before any node changes: gets its facts and grants, and has one node of
 * each platform pull and build its images.
 */
public final class PreRolloutResolver {
  /** A provided port opens in a moment, or not at all. */
  private static final Duration OPENING_TIMEOUT = Duration.ofMinutes(1);

  /** Longer than it takes to try a tunnel directly and through each relay. */
  private static final Duration PATH_TIMEOUT = Duration.ofMinutes(3);

  private PreRolloutResolver() {}

  static void step(MutableRolloutState rollout, Deployment stored) {
    Deployment deployment = stored;
    try {
      if (rollout.staysHeld(stored)) {
        rollout.move(stored, DeploymentStage.ROLLING);
        return;
      }
      BindingLinkBuilder.Linked linked =
          BindingLinkBuilder.link(
              rollout.context,
              rollout.installation.inputs().wired(),
              stored.started().inputs(),
              stored.changes(),
              stored.number());
      ProblemException.throwIfAny(rollout.located(linked.inputs(), linked.failures()));
      RequiredSecrets.requireSameSecrets(
          rollout.context, rollout.installation.inputs(), linked.inputs());
      OrgRestrictions.enforce(rollout.context, linked.inputs(), stored.changes());
      DeploymentInputs inputs = rollout.context.renderer().withCurrentImages(linked.inputs());
      List<Problem> waits = new ArrayList<>(linked.waits());
      if (ChangePlanningRule.RELINKS.isOnAny(stored.changes())
          || (inputs.layout() != null
              && ChangePlanningRule.RESCHEDULES.isOnAny(stored.changes()))) {
        TrafficCheck traffic = TrafficCheck.of(rollout.context, inputs);
        ProblemException.throwIfAny(traffic.failures());
        waits.addAll(traffic.waits());
      }
      deployment =
          rollout.put(
              stored
                  .withAttempt(stored.started().withInputs(inputs))
                  .withProblems(List.copyOf(waits)));
      Optional<String> lacking = lacking(rollout, deployment);
      ResolvedImages images = inputs.images();
      PlacedImageJob job = rollout.job;
      if (lacking.isEmpty()) {
        if (waits.isEmpty()) {
          startRolling(rollout, deployment);
        } else {
          awaitProviders(rollout, deployment, waits);
        }
      } else if (job == null
          || rollout.fleet.node(job.node()).isAway()
          || !images.platformOf(job.node()).equals(images.platformOf(lacking.get()))
          || !job.job().requests().containsAll(missing(rollout, deployment, job.node()))) {
        placeJob(rollout, deployment, lacking.get());
      } else {
        collect(rollout, deployment, job);
      }
    } catch (ProblemException e) {
      rollout.move(deployment.withProblems(e.problems()), DeploymentStage.FAILED);
    }
  }

  /**
   * Only ports, paths and facts time out here: a provider's deployment and commands have their own.
   */
  private static void awaitProviders(
      MutableRolloutState rollout, Deployment deployment, List<Problem> waits) {
    DeploymentProgressState attempt = deployment.started();
    Instant since =
        waits.stream().allMatch(wait -> wait.is(PROVIDED_PORT_CLOSED, FACT_UNREAD, PATH_UNPROVEN))
            ? requireNonNullElse(attempt.waitingSince(), rollout.now)
            : null;
    if (since != null
        && rollout.now.isAfter(
            since.plus(
                waits.stream().anyMatch(wait -> wait.is(PATH_UNPROVEN))
                    ? PATH_TIMEOUT
                    : OPENING_TIMEOUT))) {
      Problem wait = waits.getFirst();
      throw ProblemException.of(
          wait.is(FACT_UNREAD, PATH_UNPROVEN)
              ? wait
              : wait.withHint(
                      "Only HAProxy can open a port to just the nodes that need it. Install it on the provider's node, and restart the provider.")
                  .withFixes("muster doctor"));
    }
    rollout.put(deployment.withAttempt(attempt.withWaitingSince(since)));
  }

  /**
   * A node whose platform lacks an image. The main platform goes first, as the others follow it.
   */
  private static Optional<String> lacking(MutableRolloutState rollout, Deployment deployment) {
    DeploymentInputs inputs = deployment.started().inputs();
    SequencedMap<String, String> oneOfEach = new LinkedHashMap<>();
    for (String node : inputs.placement().nodes()) {
      oneOfEach.putIfAbsent(inputs.images().platformOf(node), node);
    }
    Optional.ofNullable(oneOfEach.get(inputs.images().main()))
        .ifPresent(node -> oneOfEach.putFirst(inputs.images().main(), node));
    return oneOfEach.values().stream()
        .filter(node -> !missing(rollout, deployment, node).isEmpty())
        .findFirst();
  }

  private static List<ImageRequest> missing(
      MutableRolloutState rollout, Deployment deployment, String node) {
    DeploymentInputs inputs = deployment.started().inputs();
    boolean pull =
        deployment.changes().stream()
            .anyMatch(change -> change instanceof RequestedChange.Up up && up.pull());
    return ImageRequestBuilder.of(rollout.context, inputs, node, pull).stream()
        .filter(request -> !inputs.images().on(node).containsKey(request.service()))
        .filter(request ->
            ImageRequestBuilder.isNeededOn(
                inputs.images().platformOf(node), request.service(), rollout.context, inputs))
        .toList();
  }

  private static void placeJob(MutableRolloutState rollout, Deployment deployment, String lacking) {
    DeploymentInputs inputs = deployment.started().inputs();
    String platform = inputs.images().platformOf(lacking);
    String node =
        ResolvedImagesUpdater.resolvers(inputs.images(), inputs.placement().nodes(), rollout.fleet)
            .get(platform);
    if (node == null) {
      throw ProblemException.of(
          NodeState.unreachable(lacking)
              .withHint(
                  "No node can pull or build the images%s. Try again when one is back."
                      .formatted(
                          inputs.images().otherNodes().isEmpty() ? "" : " for " + platform)));
    }
    List<ImageRequest> requests = missing(rollout, deployment, node);
    requireSeparateCaches(requests, rollout.fleet.node(node));
    String hash =
        rollout.context.renderer().hash(node, requests.stream().map(ImageRequest::source).toList());
    String id = rollout.installation.id() + "-" + deployment.number() + "-" + hash.substring(0, 8);
    rollout.job = new PlacedImageJob(node, new ImageJob(id, requests, inputs.images().on(node)));
  }

  /** An engine too old to report its platform also shares BuildKit's caches between orgs. */
  private static void requireSeparateCaches(List<ImageRequest> requests, NodeState node) {
    boolean shares =
        node.lastReport()
            .capacity()
            .filter(it -> it.platform() == null && !it.isSilent(RuntimeKind.DOCKER))
            .isPresent();
    for (ImageRequest request : requests) {
      Build build = request.source().build();
      if (shares && request.confined() && build != null && build.needsBuildKit() != null) {
        throw Problem.of(
                HOST_NOT_ALLOWED,
                "the build of %s needs BuildKit, whose caches the Muster on %s does not keep apart between orgs"
                    .formatted(request.service(), node.name()))
            .withHint("Upgrade Muster on that node.")
            .exception();
      }
    }
  }

  private static void collect(
      MutableRolloutState rollout, Deployment deployment, PlacedImageJob placed) {
    NodeReport report = rollout.fleet.node(placed.node()).lastReport().report();
    if (report == null) {
      return;
    }
    ImageJobProgress job =
        report.jobs().stream()
            .filter(each -> each.id().equals(placed.job().id()))
            .findFirst()
            .orElse(null);
    DeploymentInputs inputs = deployment.started().inputs();
    if (job == null) {
      ProblemException.throwIfAny(Optional.ofNullable(report.trouble()).stream().toList());
      return;
    }
    ProblemException.throwIfAny(rollout.located(inputs, job.problems()));
    if (job.finished()) {
      ResolvedImages images =
          ResolvedImagesUpdater.plus(
              inputs.images(), placed, job.images(), rollout.installation.inputs().images());
      rollout.put(
          deployment.withAttempt(deployment.started().withInputs(inputs.withImages(images))));
    }
  }

  private static void startRolling(MutableRolloutState rollout, Deployment deployment) {
    DeploymentInputs inputs =
        InputsUpdater.sparingWhatRuns(
            deployment.started().inputs(), rollout.state(), rollout.context);
    if (deployment.checksImageVolumes()) {
      requireSameVolumes(rollout, inputs);
    }
    Deployment frozen = deployment.withAttempt(deployment.started().withInputs(inputs));
    if (frozen.transfer().isPresent()) {
      new TransferSteps(rollout, frozen).begin();
      return;
    }
    // Even with no order to send, grants may have to be revoked, which the waves do.
    boolean rolls =
        !PendingOrders.of(rollout.state(), inputs, deployment.changes(), rollout.context).isEmpty()
            || deployment.purges()
            || inputs.placement().isNowhere()
            || rollout.context.renderer().differ(rollout.installation.passed(), inputs);
    if (rolls) {
      CanaryProgress canary =
          new CanaryPlanner(rollout.state(), rollout.context, inputs, deployment.changes())
              .plan()
              .orElse(null);
      UpdateBackups.await(rollout, frozen)
          .ifPresent(ready ->
              rollout.move(
                  ready.withAttempt(ready.started().withCanary(canary)), DeploymentStage.ROLLING));
    } else {
      // Ending the canary has left it nothing to send, but did change what runs.
      boolean endedCanary = frozen.warnings().stream().anyMatch(each -> each.is(CANARY_ENDED));
      DeploymentCompletion.finish(
          rollout, frozen, endedCanary ? DeploymentStage.DONE : DeploymentStage.UNCHANGED);
    }
  }

  /** The volumes that an image declares are known only once a node has pulled or built it. */
  private static void requireSameVolumes(MutableRolloutState rollout, DeploymentInputs inputs) {
    WorkloadRenderer renderer = rollout.context.renderer();
    Stream<DataMountChanges.Move> moves =
        inputs.layout() != null
            ? DataMountChanges.across(
                rollout.state(),
                rollout.fleet,
                inputs.placement().nodes().stream()
                    .map(node -> renderer.workload(inputs, node))
                    .toList())
            : rollout.state().assignments().values().stream()
                .filter(each -> inputs.placement().includes(each.node()))
                .flatMap(each ->
                    new DataMountChanges(
                            each.order(), rollout.fleet, renderer.workload(inputs, each.node()))
                        .all().stream());
    ProblemException.throwIfAny(
        moves
            .map(move ->
                Problem.of(DATA_LEFT_BEHIND, move.message())
                    .withHint(
                        "The new image declares other volumes. Mount the data yourself, or run the command again with --leave-data."))
            .distinct()
            .toList());
  }
}
