package dev.muster.model.state;

import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/**
 * How the planner treats each kind of {@link RequestedChange}. A new kind does not compile until it
 * is listed in {@link #of}.
 */
public enum ChangePlanningRule {
  /** It says which version is to run, so a later one supersedes it. */
  CHOOSES_VERSION,
  /** It stores a value that the operator has set. */
  SETS_VALUE,
  /** It takes the current facts. Other changes keep those that the module runs with. */
  RELINKS,
  /** It may change a spread module's services or counts, and brings no layout for them. */
  RESCHEDULES,
  /** It may change what is mounted at a path. Other changes carry only edits already checked. */
  EDITS_MOUNTS,
  /** It can leave a setting pending, which its plan then says. */
  REPORTS_PENDING,
  /** It lets a paused or failed module continue. */
  LIFTS_HOLD,
  /** It lifts a hold only if the value that it changes caused the hold. */
  CHANGES_VALUE,
  /** It only stops or removes replicas, so neither a hold nor an org's limits refuse it. */
  ONLY_REMOVES,
  /** The controller asks for it, to finish what another change began. */
  FOLLOWS_UP;

  static Set<ChangePlanningRule> of(RequestedChange change) {
    return switch (change) {
      case RequestedChange.Up _ ->
          EnumSet.of(CHOOSES_VERSION, RELINKS, EDITS_MOUNTS, REPORTS_PENDING, LIFTS_HOLD);
      case RequestedChange.Rollback _ ->
          EnumSet.of(CHOOSES_VERSION, RELINKS, RESCHEDULES, EDITS_MOUNTS, LIFTS_HOLD);
      case RequestedChange.Set _ ->
          EnumSet.of(SETS_VALUE, CHANGES_VALUE, RELINKS, RESCHEDULES, EDITS_MOUNTS);
      case RequestedChange.Unset _ ->
          EnumSet.of(
              SETS_VALUE, CHANGES_VALUE, RELINKS, RESCHEDULES, EDITS_MOUNTS, REPORTS_PENDING);
      case RequestedChange.Secret _ -> EnumSet.of(CHANGES_VALUE);
      case RequestedChange.Assign _ -> EnumSet.of(RELINKS, EDITS_MOUNTS, REPORTS_PENDING);
      case RequestedChange.Converge _ -> EnumSet.of(RELINKS, RESCHEDULES, EDITS_MOUNTS);
      case RequestedChange.Rotate _, RequestedChange.Move _ -> EnumSet.of(RELINKS, EDITS_MOUNTS);
      case RequestedChange.Rewire rewire when rewire.liftsHold() ->
          EnumSet.of(RELINKS, EDITS_MOUNTS, FOLLOWS_UP, LIFTS_HOLD);
      case RequestedChange.Rewire _ -> EnumSet.of(RELINKS, EDITS_MOUNTS, FOLLOWS_UP);
      case RequestedChange.Catchup _ -> EnumSet.of(FOLLOWS_UP);
      case RequestedChange.Resume _, RequestedChange.Transfer _ -> EnumSet.of(RELINKS, LIFTS_HOLD);
      case RequestedChange.Down _ -> EnumSet.of(ONLY_REMOVES, LIFTS_HOLD);
      case RequestedChange.Stop _, RequestedChange.Unassign _ -> EnumSet.of(ONLY_REMOVES);
      case RequestedChange.Scale _ -> EnumSet.of(RESCHEDULES);
      case RequestedChange.Start _, RequestedChange.Restart _ ->
          EnumSet.noneOf(ChangePlanningRule.class);
    };
  }

  public boolean isOn(RequestedChange change) {
    return change.has(this);
  }

  public boolean isOnAny(List<RequestedChange> changes) {
    return changes.stream().anyMatch(this::isOn);
  }

  public boolean isOnAll(List<RequestedChange> changes) {
    return changes.stream().allMatch(this::isOn);
  }
}
