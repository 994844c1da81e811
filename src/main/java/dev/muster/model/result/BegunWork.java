package dev.muster.model.result;

import dev.muster.model.ModuleId;

/** Something that a change has begun, and whose verdict comes after the change's answer. */
public sealed interface BegunWork {
  /**
   * A deployment.
   *
   * @param cancelled whether the change was to cancel it, so that undoing it is a success
   */
  record OfDeployment(ModuleId module, int number, boolean cancelled) implements BegunWork {}

  /** A secret's rotation. */
  record OfRotation(String id) implements BegunWork {}

  /** A backup, a verification or a consumer's restore. */
  record OfDataRun(String id) implements BegunWork {}

  /** One run of a scheduled job. */
  record OfJobRun(String module, String service, String id) implements BegunWork {}

  /** A node's drain. */
  record OfDrain(String node) implements BegunWork {}

  /** One node's upgrade to {@code version}. */
  record OfUpgrade(String node, String attempt, String version) implements BegunWork {}

  /** A part of the change that failed at once, while the others go on. */
  record Failed(ChangeOutcome outcome) implements BegunWork {}
}
