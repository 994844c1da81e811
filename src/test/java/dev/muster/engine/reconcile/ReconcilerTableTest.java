package dev.muster.engine.reconcile;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.compose.Folder;
import dev.muster.engine.runtime.AssignmentPortsState;
import dev.muster.engine.runtime.ExitStatus;
import dev.muster.engine.runtime.NodeNetwork;
import dev.muster.engine.runtime.ReplicaInstance;
import dev.muster.model.Problem;
import dev.muster.model.ProblemCode;
import dev.muster.model.plan.AssignmentDesiredState;
import dev.muster.model.plan.HaProxyAvailability;
import dev.muster.model.plan.ModuleWorkload;
import dev.muster.model.plan.Order;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.spec.RuntimeKind;
import dev.muster.planner.Planning;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * One pass over a replica that has passed its gate, for every pair of its remembered phase and what
 * its runtime shows. Each cell has the next phase, and the action if there is one.
 */
class ReconcilerTableTest {
  private static final long NOW = 100_000;
  private static final Map<String, ReplicaPhase> PHASES =
      Map.of(
          "Queued",
          new ReplicaPhase.Queued(),
          "Launching",
          new ReplicaPhase.Launching(false),
          "Running",
          new ReplicaPhase.Running(0, 0L, null),
          "BackingOff",
          new ReplicaPhase.BackingOff(NOW + 1, false),
          "Crashed",
          new ReplicaPhase.Crashed(),
          "Completed",
          new ReplicaPhase.Completed(),
          "Stopping",
          new ReplicaPhase.Stopping(),
          "Stopped",
          new ReplicaPhase.Stopped(),
          "StoppedFromOutside",
          new ReplicaPhase.StoppedFromOutside(),
          "Retiring",
          new ReplicaPhase.Retiring());

  private static final AssignmentPortsState NO_TRAFFIC =
      new AssignmentPortsState(
          HaProxyAvailability.ABLE,
          null,
          new TreeMap<>(),
          List.of(),
          List.of(),
          new TreeSet<>(),
          new TreeSet<>(),
          List.of(),
          List.of(),
          false,
          new TreeSet<>(),
          NodeNetwork.Use.NONE);

  private static Order order;
  private static ServicePlan web;

  /** {@code CRASHED} and {@code STOPPED} are ends of the run that is remembered. */
  private enum Shown {
    NOTHING,
    RUNNING,
    CRASHED,
    STOPPED,
    NO_ANSWER
  }

  @BeforeAll
  static void plan(@TempDir Path root) {
    Planning planning = new Planning();
    ModuleWorkload workload =
        planning.workload(planning.add(new Folder(root.resolve("app")).web("")));
    order =
        new Order(workload.owner(), 1, new AssignmentDesiredState.Run(workload.services(), false));
    web = workload.services().get("web");
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          # Phase            | Nothing         | Running         | Crashed            | Stopped
          Queued             | Launching Start | Launching Start | Launching Start    | Launching Start
          Launching          | Launching Start | Running         | Launching Start    | Launching Start
          Running            | Launching Start | Running         | BackingOff ReadLogs | StoppedFromOutside
          BackingOff         | BackingOff      | Running         | BackingOff         | BackingOff
          Crashed            | Crashed         | Running         | Crashed            | Crashed
          Completed          | Completed       | Completed       | Completed          | Completed
          Stopping           | Launching Start | Stopping Stop   | Launching Start    | Launching Start
          Stopped            | Launching Start | Running         | Launching Start    | Launching Start
          StoppedFromOutside | Launching Start | Running         | StoppedFromOutside | StoppedFromOutside
          Retiring           | Launching Start | Retiring Stop   | Retiring Stop      | Retiring Stop
          """)
  void nextPhaseAndAction(
      String phase, String nothing, String running, String crashed, String stopped) {
    assertThat(Stream.of(Shown.values()).map(shown -> pass(PHASES.get(phase), shown)))
        .as("nothing is done while the runtime does not answer")
        .containsExactly(nothing, running, crashed, stopped, phase);
  }

  private static String pass(ReplicaPhase phase, Shown shown) {
    ReplicaKey key = ReplicaKey.of(web, web.slots().getFirst());
    ReplicaState replica =
        ReplicaState.create(key, web.restartToken(), phase, 0)
            .withRun("run")
            .withProven(true)
            .withTrial(ReplicaGateProgress.begin(false, 0).passed(0));
    PersistentAssignmentState memory =
        PersistentAssignmentState.EMPTY
            .withWork(new GenerationProgress(1, false, true, true, List.of(), 0))
            .withReplicas(List.of(replica));
    ObservedState observed =
        new ObservedState(
            new TreeMap<>(),
            new TreeMap<>(),
            new TreeMap<>(),
            new TreeSet<>(),
            new TreeMap<>(),
            new TreeSet<>(),
            new TreeMap<>());
    ReplicaInstance up =
        new ReplicaInstance(
            RuntimeKind.DOCKER,
            "id",
            order.owner(),
            "web",
            1,
            web.revision(),
            true,
            "run",
            null,
            null,
            List.of());
    switch (shown) {
      case NOTHING -> {}
      case RUNNING -> observed.instances().put(key, up);
      case CRASHED ->
          observed
              .instances()
              .put(
                  key,
                  up.withRunning(false)
                      .withExit(new ExitStatus(1, ExitStatus.Cause.ITSELF, false)));
      case STOPPED ->
          observed
              .instances()
              .put(
                  key,
                  up.withRunning(false)
                      .withExit(
                          new ExitStatus(
                              143, ExitStatus.Cause.OUTSIDE, false, ExitStatus.Interruption.STOP)));
      case NO_ANSWER ->
          observed
              .blind()
              .put(RuntimeKind.DOCKER, Problem.of(ProblemCode.OPERATION_FAILED, "no answer"));
    }
    ReconcileResult result =
        Reconciler.reconcile(
            new ReconcileInput(
                new OrderWithEarlierPlans(order, "hash", List.of()),
                memory,
                observed,
                NO_TRAFFIC,
                List.of(),
                List.of(),
                NOW));
    return Stream.concat(
            result.memory().replicas().stream().map(ReplicaState::life), result.actions().stream())
        .map(each -> each.getClass().getSimpleName())
        .collect(Collectors.joining(" "));
  }
}
