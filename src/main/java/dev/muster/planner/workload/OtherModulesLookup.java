package dev.muster.planner.workload;

import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.access.Org;
import dev.muster.model.state.Deployment;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.NodeOccupancy;
import dev.muster.model.wiring.BindingInputs;
import dev.muster.model.wiring.Grant;
import dev.muster.model.wiring.ModuleBindings;
import dev.muster.planner.network.NetworkMembers;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/** What one module's planning may read of the others. */
public interface OtherModulesLookup {
  /**
   * Another module.
   *
   * @param state without its assignments
   * @param last its latest deployment
   */
  record Neighbour(
      ModuleState state,
      ModulePlanningContext context,
      ModuleBindings bindings,
      @Nullable Deployment last) {}

  Org org(String name);

  BindingInputs topology();

  NetworkMembers network();

  /** What others have taken on each node, as one module sees it. */
  NodeOccupancy occupancy(ModuleId module);

  List<Grant> grantsOf(ModuleId consumer);

  /** Newest first. */
  List<Deployment> history(ModuleId module);

  /** By variable name. */
  SortedMap<String, String> meshValues();

  Neighbour of(ModuleId module);

  /** Whether a module has new facts that could not be deployed. */
  boolean isStale(ModuleId module);

  /** Why a module accepts no change after a restore; empty if it does. */
  Optional<Problem> withheld(ModuleId module);

  /** Whether the org has any rule for backups. */
  boolean protectsAny(String org);

  boolean isProtected(ModuleId module);

  /** Random, and new for each decision. Passwords are made from it. */
  String seed();
}
