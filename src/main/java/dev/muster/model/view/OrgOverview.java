package dev.muster.model.view;

import dev.muster.model.ExternalName;
import dev.muster.model.Problem;
import dev.muster.model.state.Condition;
import dev.muster.model.state.DeploymentStage;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An org at a glance: what is wrong, and the state of every assignment, without its replicas.
 *
 * @param notices about the installation itself
 */
@ExternalName("Overview")
public record OrgOverview(
    List<NodeView> nodes, List<Column> modules, List<Condition> conditions, List<Problem> notices) {
  /**
   * One module.
   *
   * @param deployment the number of the one that is under way
   * @param pending the settings that wait for {@code converge} on any of its nodes
   * @param scaled the services whose count the operator has set, which may have no replica
   * @param shared whether it offers something to other orgs
   * @param failure null while a condition says that the module waits for the operator
   */
  public record Column(
      String name,
      int version,
      @Nullable Integer deployment,
      List<String> pending,
      List<String> scaled,
      boolean shared,
      List<Cells> assignments,
      @Nullable Failure failure) {}

  /**
   * A deployment that did not pass, and that no later one has made up for.
   *
   * @param why its first problem
   */
  public record Failure(
      int deployment, String cause, DeploymentStage state, Instant endedAt, String why) {}

  /**
   * A module's assignments that are in one state.
   *
   * @param nodes indexes into the overview's list of nodes
   */
  public record Cells(AssignmentView.State state, List<Integer> nodes) {}

  /** Grows whenever anything may have changed. Pass it back to wait for the next change. */
  public record Cursor(long cursor) {}
}
