package dev.muster.planner.rollout;

import static dev.muster.model.ProblemCode.COPYING_DATA;
import static dev.muster.model.ProblemCode.NO_SUCH_NODE;
import static java.util.Objects.requireNonNull;
import static java.util.function.Predicate.not;

import dev.muster.model.Problem;
import dev.muster.model.data.NodeDataReport;
import dev.muster.model.data.TransferPart;
import dev.muster.model.plan.AssignmentDesiredState;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.state.Assignment;
import dev.muster.model.state.Deployment;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.DeploymentProgressState;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.state.NodeState;
import dev.muster.model.state.RequestedChange;
import dev.muster.model.state.TransferProgress;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The first steps of a move or a restore: copy while it runs, stop, and swap the copy in. Only then
 * do the module's inputs change, and the waves start it like any other deployment.
 */
record TransferSteps(
    MutableRolloutState rollout, Deployment deployment, RequestedChange.Transfer transfer) {
  TransferSteps(MutableRolloutState rollout, Deployment deployment) {
    this(rollout, deployment, deployment.transfer().orElseThrow());
  }

  static boolean areUnderWay(Deployment deployment) {
    return deployment
        .transferStep()
        .filter(step -> step != TransferProgress.Step.START)
        .isPresent();
  }

  /** Sets the prepared inputs aside until the data is there. */
  void begin() {
    DeploymentProgressState attempt = deployment.started();
    rollout.put(
        deployment.withAttempt(
            attempt
                .withInputs(rollout.installation.inputs())
                .withTransfer(new TransferProgress(TransferProgress.Step.COPY, attempt.inputs()))));
  }

  void step() {
    switch (progress().step()) {
      case COPY -> copy();
      case STOP -> awaitStop();
      case SWAP -> awaitSwap();
      case START -> throw new IllegalStateException("the waves start the services");
    }
  }

  /** Gives each node an order that stops these services and changes nothing else. */
  static void stop(MutableRolloutState rollout, SortedMap<String, SortedSet<String>> services) {
    SortedMap<String, AssignmentDesiredState> orders = new TreeMap<>();
    services.forEach((node, names) -> {
      SortedMap<String, ServicePlan> plans = new TreeMap<>(rollout.servicesOn(node));
      plans.replaceAll((name, plan) -> plan.withStopped(plan.stopped() || names.contains(name)));
      orders.put(node, new AssignmentDesiredState.Run(plans, true));
    });
    rollout.issue(orders);
  }

  private void copy() {
    List<Problem> failures = failures(TransferPart::fillJob);
    List<Problem> waits =
        Stream.concat(
                waits(TransferPart::fillJob).stream(),
                JobWaits.beforeStopping(rollout, transfer).stream())
            .toList();
    if (!failures.isEmpty()) {
      rollout.move(deployment.withProblems(failures), DeploymentStage.FAILED);
    } else if (!waits.isEmpty()) {
      rollout.put(deployment.withProblems(waits));
    } else {
      SortedMap<String, SortedSet<String>> stopping = toStop();
      stop(rollout, stopping);
      rollout.move(
          at(TransferProgress.Step.STOP, deployment.started().touching(stopping.keySet())),
          DeploymentStage.ROLLING);
    }
  }

  /**
   * A restore stops all that could use the data, so that nothing writes what it had read before.
   */
  private SortedMap<String, SortedSet<String>> toStop() {
    SortedMap<String, SortedSet<String>> stopping = new TreeMap<>();
    for (Assignment each : rollout.state().running()) {
      SortedSet<String> all = new TreeSet<>(each.order().services().keySet());
      for (TransferPart part : transfer.parts()) {
        if (part.isMove() && each.node().equals(part.from())) {
          stopping.put(each.node(), part.services());
        } else if (!part.isMove()
            && (part.nodes().contains(each.node())
                || (progress().other().layout() != null
                    && rollout.fleet.node(each.node()).isReady()))) {
          stopping.put(each.node(), all);
        }
      }
    }
    return stopping;
  }

  private void awaitStop() {
    List<Problem> failures = new ArrayList<>(removedNodes());
    boolean waiting = false;
    for (String node : deployment.started().touched()) {
      switch (rollout.judge(node)) {
        case Gate.Failed(List<Problem> problems) -> failures.addAll(problems);
        case Gate.Away(Problem why) -> failures.add(why);
        case Gate.Waiting _ -> waiting = true;
        case Gate.Passed _ -> {}
      }
    }
    if (!failures.isEmpty()) {
      FailureRecovery.halt(rollout, deployment.withProblems(failures));
    } else if (!waiting) {
      rollout.put(at(TransferProgress.Step.SWAP, deployment.started()));
    }
  }

  /**
   * A move does not stay stopped for a node that is away. A restore must, since it may have
   * swapped.
   */
  private void awaitSwap() {
    List<Problem> failures = new ArrayList<>(failures(TransferPart::swapJob));
    if (transfer.isMove()) {
      nodes()
          .filter(NodeState::isAway)
          .map(node -> NodeState.unreachable(node.name()))
          .forEach(failures::add);
    }
    List<Problem> waits = waits(TransferPart::swapJob);
    if (!failures.isEmpty()) {
      FailureRecovery.halt(rollout, deployment.withProblems(failures));
    } else if (!waits.isEmpty()) {
      rollout.put(deployment.withProblems(waits));
    } else {
      DeploymentProgressState attempt = deployment.started();
      DeploymentInputs next = progress().other();
      // No later failure may lead back to the old node by itself.
      DeploymentInputs fallback =
          attempt.afterHold()
                  && transfer.code() == null
                  && attempt.fallback().version() != next.version()
                  && attempt.fallback().version() != 0
              ? attempt
                  .fallback()
                  .placedAs(next)
                  .withCarried(next.carried())
                  .withWired(next.wired())
              : next;
      rollout.put(
          deployment
              .withProblems(List.of())
              .withAttempt(
                  attempt
                      .with()
                      .inputs(next)
                      .fallback(fallback)
                      .touched(new TreeSet<>())
                      .transfer(new TransferProgress(TransferProgress.Step.START, attempt.inputs()))
                      .build()));
    }
  }

  private List<Problem> failures(Function<TransferPart, String> job) {
    return Stream.concat(
            removedNodes().stream(),
            transfer.parts().stream()
                .flatMap(part ->
                    resultOf(part, job)
                        .filter(NodeDataReport.Result::ended)
                        .map(NodeDataReport.Result::problem)
                        .map(why -> Gate.onNode(why, rollout.fleet.node(part.to())))
                        .stream()))
        .toList();
  }

  private List<Problem> waits(Function<TransferPart, String> job) {
    Stream<Problem> absent =
        nodes().filter(node -> !node.isReady()).map(node -> NodeState.unreachable(node.name()));
    Stream<Problem> working =
        transfer.parts().stream()
            .filter(part -> resultOf(part, job).filter(NodeDataReport.Result::succeeded).isEmpty())
            .map(part ->
                resultOf(part, job)
                    .map(NodeDataReport.Result::problem)
                    .orElseGet(() ->
                        Problem.of(
                            COPYING_DATA,
                            part.to()
                                + (progress().step() == TransferProgress.Step.COPY
                                    ? " is making its copy of the data"
                                    : " is completing its copy, and swaps it in"))));
    return Stream.concat(absent, working).distinct().toList();
  }

  private Optional<NodeDataReport.Result> resultOf(
      TransferPart part, Function<TransferPart, String> job) {
    return Optional.ofNullable(rollout.fleet.nodes().get(part.to()))
        .flatMap(node -> node.lastReport().dataWork())
        .flatMap(report -> report.resultOf(job.apply(part)));
  }

  private Stream<NodeState> nodes() {
    return transfer.nodes().stream()
        .flatMap(node -> Stream.ofNullable(rollout.fleet.nodes().get(node)));
  }

  private List<Problem> removedNodes() {
    return transfer.nodes().stream()
        .filter(not(rollout.fleet.nodes()::containsKey))
        .map(node -> Problem.of(NO_SUCH_NODE, "node " + node + " was removed"))
        .toList();
  }

  private Deployment at(TransferProgress.Step step, DeploymentProgressState attempt) {
    return deployment
        .withProblems(List.of())
        .withAttempt(attempt.withTransfer(progress().withStep(step)));
  }

  private TransferProgress progress() {
    return requireNonNull(deployment.started().transfer());
  }
}
