package dev.muster.model.view;

import dev.muster.model.ExternalName;
import java.util.List;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/** A change to a stored module. No services means all of them. */
@ExternalName("Operation")
public sealed interface ModuleOperation {
  /** {@code assign}. */
  record Assign(String node) implements ModuleOperation {}

  /** {@code unassign}. */
  record Unassign(String node) implements ModuleOperation {}

  /** {@code scale}. */
  record Scale(SortedMap<String, Integer> counts) implements ModuleOperation {}

  /** {@code stop}. */
  record Stop(List<String> services) implements ModuleOperation {}

  /**
   * {@code start}, with all that the services depend on.
   *
   * @param dependenciesOnly for {@code run}: only what they depend on
   */
  record Start(List<String> services, boolean dependenciesOnly) implements ModuleOperation {}

  /** {@code restart}. */
  record Restart(List<String> services) implements ModuleOperation {}

  /**
   * {@code rollback}.
   *
   * @param to a deployment's number; null for the last other version that passed
   */
  record Rollback(@Nullable Integer to) implements ModuleOperation {}

  /** {@code set}, for one node or, with none, for the module. */
  record Set(@Nullable String node, SortedMap<String, String> values) implements ModuleOperation {}

  /** {@code unset}. */
  record Unset(@Nullable String node, List<String> names, boolean keepAbsent)
      implements ModuleOperation {}

  /** {@code converge}. */
  record Converge() implements ModuleOperation {}

  /** {@code grant rotate}. */
  record RotateGrant(String provision) implements ModuleOperation {}

  /** {@code rebalance}. */
  record Rebalance() implements ModuleOperation {}

  /** {@code resume}. */
  record Resume() implements ModuleOperation {}

  /** {@code promote}. */
  record Promote() implements ModuleOperation {}

  /** {@code cancel}. */
  record Cancel() implements ModuleOperation {}

  /** {@code down}. */
  record Down(boolean purge) implements ModuleOperation {}
}
