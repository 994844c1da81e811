package dev.muster.model.view;

import static java.util.Objects.requireNonNullElse;

import dev.muster.model.GenerateWithMethods;
import dev.muster.model.PersistentDataItem;
import dev.muster.model.report.DoctorFinding;
import dev.muster.model.state.AutoPlacement;
import dev.muster.model.state.Condition;
import dev.muster.model.state.Event;
import dev.muster.model.state.Layout;
import java.time.Instant;
import java.util.List;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The documents that list things. */
public final class Listings {
  private Listings() {}

  /** {@code history}, newest first. */
  public record History(List<DeploymentView> deployments) {}

  /** {@code data ls}. */
  public record Data(List<DataRow> data) {}

  /**
   * Data on a node.
   *
   * @param inUse whether a service there has it
   * @param external whether it is a path of the host or an external volume, which is never deleted
   * @param lastUsed when it was left behind, where that is known
   * @param bytes null unless sizes were asked for, and it could be measured
   * @param backup null unless it is in use, and the module writes to it
   * @param backedUpAt the time of the last snapshot that has it
   * @param verifiedAt when a snapshot from its node last passed a verification
   */
  @GenerateWithMethods
  public record DataRow(
      String org,
      String module,
      String node,
      PersistentDataItem.Kind kind,
      String key,
      String location,
      boolean inUse,
      DataState state,
      boolean external,
      @Nullable Instant lastUsed,
      @Nullable Long bytes,
      @Nullable BackupState backup,
      @Nullable Instant backedUpAt,
      @Nullable Instant verifiedAt)
      implements ListingsDataRowBuilder.With {
    /** A controller of the first release states only {@code inUse}. */
    public DataRow {
      state = requireNonNullElse(state, inUse ? DataState.IN_USE : DataState.LEFT_BEHIND);
    }
  }

  /** How data is backed up. */
  public enum BackupState {
    UNPROTECTED,
    /**
     * Muster does not copy it: a path of the host, an external volume, or one of another driver.
     */
    NOT_COPIED,
    /** It is protected, and in no snapshot yet. */
    PENDING,
    UNVERIFIED,
    /** The last verification has passed. */
    VERIFIED,
    FAILING
  }

  /** The state of a copy of data. */
  public enum DataState {
    IN_USE,
    LEFT_BEHIND,
    /** It is gone, or has been replaced by something else. */
    MISSING
  }

  /** {@code module ls}. */
  public record Modules(List<ModuleRow> modules) {}

  /**
   * A stored module.
   *
   * @param any null where the operator has chosen its nodes
   */
  public record ModuleRow(
      String org,
      String name,
      int version,
      String source,
      List<String> nodes,
      @Nullable AutoPlacement any,
      @Nullable Spread spread) {}

  /**
   * A placement by {@code --spread}.
   *
   * @param replicas by service and node
   * @param answering by service, the nodes on which its published ports answer
   */
  public record Spread(
      List<String> among,
      SortedMap<String, SortedMap<String, Integer>> replicas,
      SortedMap<String, SortedSet<String>> answering) {
    public static @Nullable Spread of(@Nullable Layout layout) {
      return layout == null
          ? null
          : new Spread(layout.among(), layout.replicas(), layout.answering());
    }

    /** As it is typed. */
    public String flags() {
      return "--spread" + among.stream().map(each -> " --on " + each).collect(Collectors.joining());
    }
  }

  /** A module's services, also those that have no replica. */
  public record Services(List<ServiceRow> services) {}

  /**
   * One service, as the operator wants it.
   *
   * @param replicas on each node or, if the module is spread, in all; null if it cannot be scaled
   */
  public record ServiceRow(
      String name, @Nullable Integer replicas, boolean stopped, boolean scheduled) {}

  /** {@code node ls}. */
  public record Nodes(List<NodeView> nodes) {}

  /** {@code conditions}. */
  public record Conditions(List<Condition> conditions) {}

  /** {@code events}, oldest first. */
  public record Events(List<Event> events) {}

  /** {@code doctor}. */
  public record Findings(List<DoctorFinding> findings) {}

  /** The segments of a bundle that the controller lacks. */
  public record MissingSegments(List<String> missing) {}
}
