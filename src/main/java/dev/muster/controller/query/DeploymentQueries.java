package dev.muster.controller.query;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.NO_SUCH_DEPLOYMENT;

import dev.muster.controller.core.ChangeSignal;
import dev.muster.controller.nodes.NodeRegistry;
import dev.muster.controller.state.StoredModuleFinder;
import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.state.Deployment;
import dev.muster.model.state.DeploymentProgressState;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.state.Installation;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.model.state.Probation;
import dev.muster.model.state.RequestedChange;
import dev.muster.model.traffic.RevisionTraffic;
import dev.muster.model.view.DeploymentView;
import dev.muster.model.view.Listings;
import dev.muster.model.view.ServiceAddress;
import dev.muster.model.view.ServiceProgress;
import dev.muster.planner.admission.RollbackTargets;
import dev.muster.planner.health.AssignmentViews;
import dev.muster.planner.health.DeploymentProgress;
import dev.muster.planner.health.PastDeployments;
import dev.muster.store.Store;
import dev.muster.store.Tx;
import dev.muster.support.Sleep;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads a module's deployments, for {@code history} and for following a change. */
public final class DeploymentQueries {
  private static final Duration LONG_POLL = Duration.ofSeconds(5);
  private static final Duration PACE_STEP = Duration.ofMillis(25);
  private static final int MOST_PACE_STEPS = 80;

  private final Store store;
  private final NodeRegistry registry;
  private final ChangeSignal signal;

  public DeploymentQueries(Store store, NodeRegistry registry, ChangeSignal signal) {
    this.store = store;
    this.registry = registry;
    this.signal = signal;
  }

  public Listings.History history(ModuleId module) {
    return new Listings.History(
        store.query(tx -> {
          List<Deployment> history = tx.deployments().history(module);
          if (history.isEmpty()) {
            StoredModuleFinder.load(tx, module);
          }
          Optional<Probation> probation = tx.probations().of(module);
          Set<Integer> proven =
              RollbackTargets.proven(history).map(Deployment::number).collect(Collectors.toSet());
          boolean held = tx.modules().installation(module).map(Installation::hold).isPresent();
          return history.stream()
              .map(each ->
                  view(
                          probation,
                          PastDeployments.shown(each, history, held),
                          List.of(),
                          List.of(),
                          0)
                      .withProven(proven.contains(each.number())))
              .toList();
        }));
  }

  /** A deployment with its progress. Given the last cursor, it waits briefly for a change. */
  public DeploymentView deployment(ModuleId module, int number, @Nullable Long seen) {
    if (seen != null) {
      pace(module, number);
      signal.await(seen, LONG_POLL);
    }
    long cursor = signal.cursor();
    return store.query(tx -> {
      Deployment deployment = find(tx, module, number);
      ModuleState state = tx.modules().load(tx.modules().installation(module).orElseThrow());
      NodeStatesSnapshot fleet = registry.fleet();
      Deployment shown = deployment;
      for (Problem trouble : deployment.stage().isOpen() ? signal.troubles() : List.<Problem>of()) {
        shown = shown.plusWarning(trouble);
      }
      return view(
              tx.probations().of(module),
              shown,
              DeploymentProgress.of(state, deployment, fleet),
              AssignmentViews.addresses(state, fleet),
              cursor)
          .withTraffic(
              RevisionTraffic.summed(
                  registry.traffic().revisions(state.installation()).values().stream()
                      .flatMap(List::stream)));
    });
  }

  /** A view costs more with each node, so it waits a millisecond for each, unless the end comes. */
  private void pace(ModuleId module, int number) {
    Duration pause = Duration.ofMillis(store.query(tx -> tx.assignments().count(module)));
    for (long step = Math.min(pause.dividedBy(PACE_STEP), MOST_PACE_STEPS);
        step > 0 && store.query(tx -> tx.deployments().isOpen(module, number));
        step--) {
      Sleep.pause(PACE_STEP);
    }
  }

  public boolean followsAProvider(ModuleId module, int number) {
    return store
        .query(tx -> tx.deployments().find(module, number))
        .filter(each -> each.has(RequestedChange.Rewire.class))
        .isPresent();
  }

  /** Null until there is a verdict. */
  public static @Nullable ChangeOutcome outcome(DeploymentStage stage) {
    return switch (stage) {
      case QUEUED, PREPARING, ROLLING, HALTING, ROLLING_BACK -> null;
      case DONE -> ChangeOutcome.DONE;
      case UNCHANGED -> ChangeOutcome.UNCHANGED;
      case ROLLED_BACK -> ChangeOutcome.ROLLED_BACK;
      case DEFERRED, PAUSED -> ChangeOutcome.PAUSED;
      case FAILED, CANCELLED, SUPERSEDED -> ChangeOutcome.FAILED;
    };
  }

  static Deployment find(Tx tx, ModuleId module, int number) {
    return tx.deployments()
        .find(module, number)
        .orElseThrow(() ->
            Problem.of(NO_SUCH_DEPLOYMENT, module + " has no deployment " + number).exception());
  }

  private static DeploymentView view(
      Optional<Probation> probation,
      Deployment deployment,
      List<ServiceProgress> progress,
      List<ServiceAddress> addresses,
      long cursor) {
    DeploymentProgressState attempt = deployment.attempt();
    return new DeploymentView(
        deployment.number(),
        deployment.cause(),
        deployment.stage(),
        outcome(deployment.stage()),
        attempt == null ? null : attempt.inputs().version(),
        deployment.createdAt(),
        deployment.endedAt(),
        probation
            .filter(each -> each.deployment() == deployment.number())
            .map(Probation::remaining)
            .orElse(null),
        deployment.problems(),
        deployment.warnings(),
        progress,
        addresses,
        List.of(),
        deployment.author(),
        null,
        cursor);
  }
}
