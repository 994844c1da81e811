package dev.muster.model.view;

import java.util.List;

/**
 * What a change does to one service, on the nodes where that is the same.
 *
 * @param reasons the names of what changed, and never a value
 */
public record PlanStep(
    String service, Action action, int replicas, List<String> reasons, List<String> nodes) {

  /** What happens to a service. */
  public enum Action {
    CREATE,
    UPDATE,
    /** Its image has still to be pulled or built, and it is updated if that gives another. */
    REFRESH,
    RESTART,
    SCALE,
    START,
    STOP,
    /** Only how it is managed changes. Nothing restarts. */
    ADJUST,
    REMOVE,
    /** Not a service: a requirement that gets this provider. */
    BIND,
    /** Not a service: a volume or a network of a Compose project, which is used as it is. */
    ADOPT,
    /** Where a spread service's published ports answer. */
    PUBLISH,
    /** The shares of the requests that its new revision gets first. */
    CANARY,
    /** When a scheduled job runs next. */
    SCHEDULE,
    /** Not a service: data that comes from another node. */
    MOVE,
    /** Not a service: data that comes from a snapshot. */
    RESTORE,
    /** Not a service: data that is deleted. */
    PURGE,
    /** Its {@code rotate} hook runs first. Another module's is written {@code module/service}. */
    HOOK,
    KEEP
  }
}
