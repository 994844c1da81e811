package dev.muster.controller.access.members;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.ORG_LOSES_NODE;

import dev.muster.controller.access.callers.ControllerAddresses;
import dev.muster.controller.core.BetweenPassesRunner;
import dev.muster.controller.core.ConditionUpdater;
import dev.muster.controller.nodes.NodeRegistry;
import dev.muster.controller.state.WiringUpdater;
import dev.muster.model.MapComparisons;
import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.Words;
import dev.muster.model.access.AccessChangeResult;
import dev.muster.model.access.MeshAdminRequest;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.result.DryRunAndOverrides;
import dev.muster.model.state.Event;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.Node;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.planner.admission.NodeFromModuleRemover;
import dev.muster.store.Store;
import dev.muster.store.Tx;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Labels and removes nodes. */
public final class NodeAdmin {

  private final Store store;
  private final BetweenPassesRunner lock;
  private final NodeRegistry registry;
  private final ControllerAddresses endpoints;
  private final @Nullable String ownNode;
  private final InstantSource clock;

  public NodeAdmin(
      Store store,
      NodeRegistry registry,
      BetweenPassesRunner lock,
      ControllerAddresses endpoints,
      @Nullable String ownNode,
      InstantSource clock) {
    this.store = store;
    this.lock = lock;
    this.registry = registry;
    this.endpoints = endpoints;
    this.ownNode = ownNode;
    this.clock = clock;
  }

  /** Labels select nodes at {@code up}. Changing one moves nothing. */
  public AccessChangeResult label(String name, MeshAdminRequest.Label request) {
    return lock.betweenPasses(() -> {
      Node node = known(name);
      SortedMap<String, String> labels = NodeLabelValidator.merged(node.labels(), request.set());
      request.remove().forEach(labels::remove);
      if (labels.equals(node.labels())) {
        return AccessChangeResult.of(ChangeOutcome.UNCHANGED, name);
      }
      Node next = node.withLabels(labels);
      List<Problem> warnings = orgsCutOff(node, next);
      if (!request.dryRun()) {
        registry.enrol(next, tx -> tx.events().add(labelled(node, next)));
      }
      return AccessChangeResult.of(
              request.dryRun() ? ChangeOutcome.PLANNED : ChangeOutcome.DONE, name)
          .withWarnings(warnings);
    });
  }

  private Event labelled(Node before, Node after) {
    String changes =
        MapComparisons.differingKeys(before.labels(), after.labels()).stream()
            .map(key ->
                after.labels().containsKey(key)
                    ? "got the label " + key + "=" + after.labels().get(key)
                    : "lost the label " + key + "=" + before.labels().get(key))
            .collect(Collectors.joining(", and "));
    return Event.aboutNode(
        after.name(), "node.labelled", "node " + after.name() + " " + changes, clock.instant());
  }

  private List<Problem> orgsCutOff(Node before, Node after) {
    return store.read(tx ->
        tx.orgs().all().stream()
            .filter(org -> org.mayUse(before) && !org.mayUse(after))
            .map(org -> cutOff(tx, org.name(), after.name()))
            .toList());
  }

  private static Problem cutOff(Tx tx, String org, String node) {
    List<String> there =
        tx.modules().installations(org).stream()
            .filter(each -> each.inputs().placement().includes(node))
            .map(each -> each.module().name())
            .toList();
    String message = "without that label, the org " + org + " may not use " + node;
    return there.isEmpty()
        ? Problem.of(ORG_LOSES_NODE, message)
        : Problem.of(ORG_LOSES_NODE, message + ", where it runs " + Words.some(there))
            .withHint("What runs there keeps running, and can only be stopped or taken down.");
  }

  /** Returns once the node is disconnected. */
  public AccessChangeResult remove(String name, MeshAdminRequest.RemoveNode request) {
    List<Problem> warnings = new ArrayList<>(lock.betweenPasses(() -> evict(name, request)));
    endpoints.membersChanged();
    warnings.addAll(endpoints.adviceOnRemoving(name));
    return AccessChangeResult.of(
            request.dryRun() ? ChangeOutcome.PLANNED : ChangeOutcome.DONE, name)
        .withWarnings(warnings);
  }

  /** Whether the name belongs to another machine that has joined or has a join token. */
  public boolean isRemote(String node) {
    return store.read(tx -> tx.access().enrolment(node)).isPresent();
  }

  /** The modules that run on a node, are assigned to it, or keep data there. */
  public List<ModuleId> modulesOn(String node) {
    return store.read(tx ->
        modules(tx).stream()
            .filter(state ->
                state.assignments().containsKey(node)
                    || NodeFromModuleRemover.isAssigned(state, node))
            .map(ModuleState::id)
            .toList());
  }

  /** Deletes everything stored about a node, so that its name can be reused. */
  public void forget(String node) {
    Instant now = clock.instant();
    NodeStatesSnapshot fleet = registry.fleet();
    registry.remove(
        node,
        tx -> {
          WiringUpdater.dropPinsOn(tx, node);
          for (ModuleState state : modules(tx)) {
            ModuleState rest = NodeFromModuleRemover.without(node, state, fleet);
            tx.modules().save(state, rest);
            WiringUpdater.update(
                tx, state, rest, number -> tx.versions().get(state.id(), number), now);
          }
          tx.assignments().on(node).forEach(listed -> tx.assignments().delete(listed.owner()));
          tx.claims().deleteOn(node);
          tx.placement().deleteOn(node);
          for (String scope : List.of("health/", "inventory/", "reach/")) {
            ConditionUpdater.replace(tx, scope + node, List.of(), now);
          }
          tx.events()
              .add(Event.aboutNode(node, "node.removed", "node " + node + " was removed", now));
        });
  }

  private List<Problem> evict(String name, MeshAdminRequest.RemoveNode request) {
    known(name);
    if (name.equals(ownNode) || isOfAController(name)) {
      throw Problem.of(OWN_NODE, name + " is the controller's own machine")
          .withHint(
              "Take its modules off it, and start the controller with `muster serve"
                  + " --no-node`.")
          .exception();
    }
    List<ModuleId> assigned =
        store.read(tx ->
            modules(tx).stream()
                .filter(state -> NodeFromModuleRemover.isAssigned(state, name))
                .map(ModuleState::id)
                .toList());
    if (!assigned.isEmpty()
        && !request.force()
        && !request.allow().contains(NODE_IN_USE.toString())) {
      throw ProblemException.of(stillAssigned(name, assigned));
    }
    List<Problem> warnings = new ArrayList<>();
    if (!assigned.isEmpty()) {
      warnings.add(
          Problem.of(
                  LEFT_RUNNING, "what " + name + " ran is left running there: " + listed(assigned))
              .withHint("Muster can no longer stop it. Do that on the machine itself."));
    }
    List<ModuleId> gone =
        modulesOn(name).stream().filter(module -> !assigned.contains(module)).toList();
    if (!gone.isEmpty()) {
      warnings.add(
          Problem.of(
              DATA_LEFT,
              "data of " + listed(gone) + " stays on " + name + ", and is no longer listed"));
    }
    if (!request.dryRun()) {
      forget(name);
    }
    return warnings;
  }

  private boolean isOfAController(String node) {
    return store.read(tx -> tx.controllers().all()).stream()
        .flatMap(row -> Stream.ofNullable(row.presence().node()))
        .anyMatch(own -> own.name().equals(node));
  }

  private Node known(String name) {
    NodeStatesSnapshot fleet = registry.fleet();
    return fleet.node(fleet.known(name)).node();
  }

  private static Problem stillAssigned(String node, List<ModuleId> modules) {
    return Problem.of(NODE_IN_USE, "modules are assigned to " + node + ": " + listed(modules))
        .withHint(
            "Take each off it first, with `muster node drain "
                + node
                + "` or `muster unassign "
                + node
                + " MODULE`. If the machine is gone for good:")
        .withFixes("muster node rm " + node + " " + DryRunAndOverrides.allowing(NODE_IN_USE));
  }

  private static String listed(List<ModuleId> modules) {
    return Words.some(modules.stream().map(ModuleId::toString).toList());
  }

  private static List<ModuleState> modules(Tx tx) {
    return tx.modules().installations().stream().map(tx.modules()::load).toList();
  }
}
