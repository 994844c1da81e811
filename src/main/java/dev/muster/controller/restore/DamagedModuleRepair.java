package dev.muster.controller.restore;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.RECORD_DAMAGED;

import dev.muster.controller.core.ConditionUpdater;
import dev.muster.controller.state.ConditionScopes;
import dev.muster.controller.state.WiringUpdater;
import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.Words;
import dev.muster.model.plan.AssignmentDesiredState;
import dev.muster.model.plan.Order;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.restore.WithheldModule;
import dev.muster.model.secrets.SecretVersionRef;
import dev.muster.model.state.Assignment;
import dev.muster.model.state.Condition;
import dev.muster.model.state.Deployment;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.state.Installation;
import dev.muster.model.state.Layout;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.ModuleVersion;
import dev.muster.model.wiring.DeclaredWiringAndSettings;
import dev.muster.model.wiring.WiredModule;
import dev.muster.planner.restore.WithholdAndReleaseTransitions;
import dev.muster.planner.workload.InputsUpdater;
import dev.muster.store.Tx;
import dev.muster.store.table.NodePlanTable;
import dev.muster.store.table.UndecryptableRows;
import dev.muster.support.Randoms;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes a module's damaged records readable again, and pauses it if any were in use. */
final class DamagedModuleRepair {
  /** A node may still hold an order that the store has since deleted. */
  private static final long GENERATIONS_SKIPPED = 1_000_000;

  private final Tx tx;
  private final ModuleId module;
  private final Instant now;
  private final List<NodePlanTable.Listed> assignments;
  private final List<ModuleId> busy;
  private final List<UndecryptableRows.Row> rows = new ArrayList<>();
  private boolean lostSettings;

  DamagedModuleRepair(Tx tx, ModuleId module, Instant now) {
    this.tx = tx;
    this.module = module;
    this.now = now;
    assignments = tx.assignments().listedOf(module);
    busy = tx.deployments().busyModules();
  }

  void drop(UndecryptableRows.Row row) {
    rows.add(row);
    if (row.table().equals("assignments")) {
      NodePlanTable.Listed lost =
          assignments.stream()
              .filter(each ->
                  each.owner().node().equals(row.text("node"))
                      && each.owner().installation().equals(row.text("installation")))
              .findFirst()
              .orElseThrow();
      tx.damage()
          .replace(
              row,
              new Order(
                  lost.owner(),
                  lost.generation(),
                  new AssignmentDesiredState.Run(new TreeMap<>(), true)));
    } else if (!Set.of("versions", "modules").contains(row.table())) {
      tx.damage().delete(row);
    }
  }

  void rebuild() {
    DeclaredWiringAndSettings declared =
        tx.wiring()
            .wiredModule(module)
            .map(WiredModule::declared)
            .orElse(DeclaredWiringAndSettings.NONE);
    of("versions")
        .forEach(row -> tx.damage().replace(row, ModuleVersion.lost(module.name(), declared)));
    of("modules").forEach(row -> tx.damage().replace(row, fromHistory(declared)));
  }

  void pause() {
    Installation installation = tx.modules().installation(module).orElse(null);
    if (installation == null) {
      return;
    }
    ModuleState stored = tx.modules().load(installation);
    // A deployment under way may need any version, to go on or to go back.
    boolean inUse =
        hasLostFiles(stored)
            || busy.contains(module)
            || rows.stream()
                .anyMatch(row -> !Set.of("versions", "deployments").contains(row.table()));
    ModuleState state = stored;
    if (inUse) {
      state =
          WithholdAndReleaseTransitions.interrupted(
              stored,
              Problem.of(RECORD_DAMAGED, "a stored record of " + module + " was damaged"),
              now);
      tx.modules().save(stored, state);
      ModuleState interrupted = tx.modules().load(state.installation());
      state = standingStill(interrupted);
      tx.modules().save(interrupted, state);
      tx.probations().delete(module);
      WiringUpdater.update(
          tx,
          ModuleState.of(Installation.empty(module, installation.id(), 0)),
          state,
          number -> tx.versions().get(module, number),
          now);
    }
    boolean held = state.installation().hold() != null;
    boolean lostFiles = hasLostFiles(state);

    String message =
        "a stored record of %s was damaged (%s). Its replicas run on as they are. %s"
            .formatted(
                module,
                Words.some(rows.stream().map(UndecryptableRows.Row::table).distinct().toList()),
                lostSettings
                    ? "Its settings are lost: run `muster up` on its folder, and set them again"
                    : lostFiles
                        ? "Run `muster up` on its folder"
                        : held
                            ? "It is paused: check its settings, then go on"
                            : "Only its history has a gap, and its next deployment ends this condition");
    List<String> fixes = held && !lostFiles ? List.of(module.command("resume")) : List.of();
    String name = module.name();
    Condition damaged =
        new Condition("module." + name + ".damaged", module.org(), name, null, message, fixes, now);
    ConditionUpdater.replace(tx, ConditionScopes.damage(module), List.of(damaged), now);
  }

  private boolean hasLostFiles(ModuleState state) {
    int version = InputsUpdater.projected(state).version();
    return version > 0 && tx.versions().get(module, version).isLost();
  }

  private ModuleState standingStill(ModuleState state) {
    SortedMap<String, Assignment> all = new TreeMap<>(state.assignments());
    of("assignments")
        .forEach(row ->
            all.computeIfPresent(
                row.text("node"), (_, lost) -> new Assignment(lost.order(), false)));
    Installation installation = state.installation();
    Installation held =
        installation.hold() != null || installation.inputs().placement().isNowhere()
            ? installation
            : installation.holding(
                installation.inputs(), installation.passed(), DeploymentStage.PAUSED);
    return WithholdAndReleaseTransitions.frozen(
        new ModuleState(held, all, List.of(), null), WithheldModule.of(module));
  }

  /** Rebuilds the installation from the inputs of the last deployment that started. */
  private Installation fromHistory(DeclaredWiringAndSettings declared) {
    List<Deployment> history = tx.deployments().history(module);
    Optional<NodePlanTable.Listed> newest =
        assignments.stream().max(Comparator.comparingLong(NodePlanTable.Listed::generation));
    int count =
        Stream.concat(
                history.stream().map(Deployment::number),
                of("deployments").map(UndecryptableRows.Row::number))
            .reduce(0, Math::max);
    Installation empty =
        Installation.empty(
                module,
                newest.map(each -> each.owner().installation()).orElseGet(Randoms::id),
                count)
            .withGeneration(
                newest.map(NodePlanTable.Listed::generation).orElse(0L) + GENERATIONS_SKIPPED);
    return history.stream()
        .filter(each ->
            each.attempt() != null
                && (!each.started().touched().isEmpty()
                    || each.stage() == DeploymentStage.DONE
                    || each.stage() == DeploymentStage.UNCHANGED))
        .findFirst()
        .filter(last -> !last.purges())
        .map(last ->
            switch (last.stage()) {
              case DONE, UNCHANGED -> empty.passing(last.started().inputs());
              case ROLLED_BACK -> empty.passing(last.started().fallback());
              default ->
                  empty.holding(
                      last.started().inputs(), last.started().fallback(), DeploymentStage.PAUSED);
            })
        .orElseGet(() -> fromOrders(empty, declared));
  }

  /**
   * With its history lost too, it keeps the nodes of its orders, so that its consumers are not
   * bound elsewhere. It may use any secret, and so none changes behind its hooks.
   */
  private Installation fromOrders(Installation empty, DeclaredWiringAndSettings declared) {
    List<Order> orders =
        assignments.stream()
            .map(each -> tx.assignments().order(each.owner()))
            .filter(order -> order.owner().installation().equals(empty.id()) && !order.removes())
            .toList();
    if (orders.isEmpty()) {
      return empty;
    }
    SortedMap<String, SecretVersionRef> secrets = new TreeMap<>();
    tx.secrets().all(module.org()).stream()
        .filter(
            secret -> secret.id().module() == null || module.name().equals(secret.id().module()))
        .forEach(secret -> secrets.put(secret.id().name(), secret.current()));
    DeploymentInputs inputs =
        DeploymentInputs.NONE
            .withVersion(tx.versions().add(module, ModuleVersion.lost(module.name(), declared)))
            .withNodes(
                orders.stream()
                    .map(order -> order.owner().node())
                    .collect(Collectors.toCollection(TreeSet::new)))
            .withLayout(layoutOf(orders))
            .withSecrets(secrets);
    lostSettings = true;
    return empty.holding(inputs, inputs, DeploymentStage.PAUSED);
  }

  /** A spread module stays so, or each of its nodes would get a database of its own. */
  private static @Nullable Layout layoutOf(List<Order> orders) {
    SortedMap<String, SortedMap<String, Integer>> replicas = new TreeMap<>();
    for (Order order : orders) {
      for (ServicePlan plan : order.services().values()) {
        if (plan.role() != null) {
          replicas
              .computeIfAbsent(plan.name(), _ -> new TreeMap<>())
              .put(order.owner().node(), plan.slots().size());
        }
      }
    }
    return replicas.isEmpty()
        ? null
        : Layout.EMPTY
            .withReplicas(replicas)
            .withAmong(orders.stream().map(order -> order.owner().node()).toList());
  }

  private Stream<UndecryptableRows.Row> of(String table) {
    return rows.stream().filter(row -> row.table().equals(table));
  }
}
