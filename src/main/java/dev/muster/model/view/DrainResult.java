package dev.muster.model.view;

import dev.muster.model.ExternalName;
import dev.muster.model.GenerateWithMethods;
import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.result.AuditedChangeResult;
import dev.muster.model.result.BegunWork;
import dev.muster.model.result.ChangeOutcome;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What {@code node drain} prints: each module's progress in leaving a node.
 *
 * @param problems why modules that ought to move cannot
 * @param warnings why the others stay
 */
@ExternalName("Drainage")
@GenerateWithMethods
public record DrainResult(
    ChangeOutcome outcome,
    String node,
    List<Row> modules,
    List<Problem> problems,
    List<Problem> warnings)
    implements AuditedChangeResult, DrainResultBuilder.With {
  /** The states of a module on a node that it is to leave. */
  public enum State {
    MOVING,
    /** It moves once a temporary obstacle has gone. */
    WAITING,
    /** It ought to move, and cannot. */
    STUCK,
    /** Muster is not allowed to move it. */
    STAYS,
    MOVED
  }

  /**
   * One module.
   *
   * @param to the nodes that it goes to
   * @param deployment the one that takes it off the node
   */
  public record Row(
      String org,
      String module,
      State state,
      List<String> to,
      @Nullable Integer deployment,
      @Nullable Problem why) {
    public ModuleId id() {
      return new ModuleId(org, module);
    }

    public Row moved() {
      return new Row(org, module, State.MOVED, to, deployment, null);
    }
  }

  public static DrainResult of(String node, List<Row> rows) {
    List<Problem> problems = reasons(rows, State.STUCK);
    boolean going =
        rows.stream().anyMatch(row -> row.state() == State.MOVING || row.state() == State.WAITING);
    return new DrainResult(
        going
            ? ChangeOutcome.ACCEPTED
            : problems.isEmpty() ? ChangeOutcome.DONE : ChangeOutcome.FAILED,
        node,
        rows,
        problems,
        reasons(rows, State.STAYS));
  }

  @Override
  public List<BegunWork> begun() {
    return outcome == ChangeOutcome.ACCEPTED ? List.of(new BegunWork.OfDrain(node)) : List.of();
  }

  private static List<Problem> reasons(List<Row> rows, State state) {
    return rows.stream()
        .filter(row -> row.state() == state)
        .flatMap(row -> Stream.ofNullable(row.why()))
        .toList();
  }
}
