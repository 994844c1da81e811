package dev.muster.planner.rollout;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.compose.Folder;
import dev.muster.model.state.Assignment;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.RequestedChange;
import dev.muster.planner.Planning;
import dev.muster.planner.workload.ModulePlanningContext;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.TreeMap;
import java.util.TreeSet;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Where an update of a stateless module on one node goes, from each open stage, after each event.
 */
class RolloutTableTest {
  private static final List<DeploymentStage> COLUMNS =
      List.of(
          DeploymentStage.ROLLING,
          DeploymentStage.DEFERRED,
          DeploymentStage.HALTING,
          DeploymentStage.ROLLING_BACK);
  private static final int UPDATE = 2;

  private final Planning planning = new Planning();
  private RequestedChange first;
  private RequestedChange second;
  private ModuleState state;

  @BeforeEach
  void storeTwoVersions(@TempDir Path root) {
    first = up(planning.add(new Folder(root.resolve("app")).web("environment: {V: 1}")));
    second = up(planning.add(new Folder(root.resolve("app")).web("environment: {V: 2}")));
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          # The node   | ROLLING  | DEFERRED | HALTING      | ROLLING_BACK
          SILENT       | ROLLING  | ROLLING  | HALTING      | ROLLING_BACK
          STALE        | ROLLING  | ROLLING  | HALTING      | ROLLING_BACK
          APPLYING     | ROLLING  | ROLLING  | HALTING      | ROLLING_BACK
          YOUNG        | ROLLING  | ROLLING  | ROLLING_BACK | ROLLING_BACK
          AWAY         | DEFERRED | DEFERRED | ROLLED_BACK  | ROLLED_BACK
          APPLY_FAILED | HALTING  | HALTING  | ROLLING_BACK | HALTING
          CRASHED      | HALTING  | HALTING  | ROLLING_BACK | HALTING
          UNVERIFIED   | DONE     | DONE     | ROLLING_BACK | ROLLED_BACK
          HEALTHY      | DONE     | DONE     | ROLLING_BACK | ROLLED_BACK
          """)
  void afterTheNodeAnswers(
      NodeAnswer answer,
      DeploymentStage rolling,
      DeploymentStage deferred,
      DeploymentStage halting,
      DeploymentStage rollingBack) {
    assertThat(fromEachStage(() -> hear(answer)))
        .containsExactly(rolling, deferred, halting, rollingBack);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          # Command | ROLLING    | DEFERRED   | HALTING    | ROLLING_BACK
          cancel    | HALTING    | HALTING    | HALTING    | HALTING
          down      | SUPERSEDED | SUPERSEDED | SUPERSEDED | SUPERSEDED
          up        | ROLLING    | SUPERSEDED | HALTING    | ROLLING_BACK
          """)
  void afterACommand(
      String command,
      DeploymentStage rolling,
      DeploymentStage deferred,
      DeploymentStage halting,
      DeploymentStage rollingBack) {
    Runnable event =
        switch (command) {
          case "cancel" ->
              () ->
                  state = Rollout.cancel(state, context(NodeAnswer.SILENT), Instant.EPOCH).state();
          case "down" -> () -> submit(new RequestedChange.Down(false));
          default -> () -> submit(first);
        };

    assertThat(fromEachStage(event)).containsExactly(rolling, deferred, halting, rollingBack);
  }

  private List<DeploymentStage> fromEachStage(Runnable event) {
    return COLUMNS.stream()
        .map(from -> {
          reach(from);
          event.run();
          return stage();
        })
        .toList();
  }

  private void reach(DeploymentStage stage) {
    state = ModuleState.of(Planning.EMPTY);
    submit(first);
    hear(NodeAnswer.HEALTHY);
    submit(second);
    switch (stage) {
      case DEFERRED -> hear(NodeAnswer.AWAY);
      case HALTING -> hear(NodeAnswer.CRASHED);
      case ROLLING_BACK -> List.of(NodeAnswer.CRASHED, NodeAnswer.CRASHED).forEach(this::hear);
      default -> {}
    }
    assertThat(stage()).isEqualTo(stage);
  }

  private DeploymentStage stage() {
    return state.deployments().get(UPDATE - 1).stage();
  }

  private void submit(RequestedChange change) {
    state = Rollout.submit(state, change, context(NodeAnswer.SILENT), Instant.EPOCH).state();
  }

  private void hear(NodeAnswer answer) {
    state = Rollout.advance(state, context(answer), Instant.EPOCH, false).state();
  }

  private ModulePlanningContext context(NodeAnswer answer) {
    Assignment assignment = state.assignments().get("a");
    return planning.context(
        state.installation(), answer.about(assignment == null ? null : assignment.order()));
  }

  private static RequestedChange up(DeploymentInputs inputs) {
    return new RequestedChange.Up(
        inputs.version(),
        inputs.nodes(),
        inputs.secrets(),
        new TreeSet<>(List.of("web")),
        new TreeSet<>(),
        inputs.images(),
        false,
        false,
        new RequestedChange.Fill(new TreeMap<>(), false, false),
        null,
        null,
        null,
        null,
        null,
        false);
  }
}
