package dev.muster.controller.changes;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.AMBIGUOUS_DATA;
import static dev.muster.model.ProblemCode.DATA_IN_USE;
import static dev.muster.model.ProblemCode.MODULE_BUSY;
import static dev.muster.model.ProblemCode.NO_SUCH_DATA;
import static dev.muster.model.ProblemCode.UNSUPPORTED;
import static java.util.Objects.requireNonNull;

import dev.muster.controller.core.ChangeSignal;
import dev.muster.controller.nodes.NodeCalls;
import dev.muster.controller.nodes.NodeRegistry;
import dev.muster.controller.state.StoredModuleFinder;
import dev.muster.model.ClockReading;
import dev.muster.model.ModuleId;
import dev.muster.model.PersistentDataItem;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.ResourceOwner;
import dev.muster.model.plan.NodeCallRequest;
import dev.muster.model.report.DataItemStatus;
import dev.muster.model.report.DataReport;
import dev.muster.model.report.OrderProgress;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.state.Assignment;
import dev.muster.model.state.Event;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.model.view.ChangeResult;
import dev.muster.model.view.DataRemovalRequest;
import dev.muster.model.view.Listings;
import dev.muster.model.view.PlanStep;
import dev.muster.store.Store;
import dev.muster.store.Tx;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Lists the copies of modules' data on the nodes, and removes unused ones. */
public final class DataCopyAdmin {
  private static final Logger LOG = LoggerFactory.getLogger(DataCopyAdmin.class);

  private record Located(ResourceOwner owner, DataItemStatus copy) {}

  private final Store store;
  private final NodeRegistry registry;
  private final NodeCalls calls;
  private final ChangeSignal signal;
  private final Supplier<ClockReading> clock;

  public DataCopyAdmin(
      Store store,
      NodeRegistry registry,
      NodeCalls calls,
      ChangeSignal signal,
      Supplier<ClockReading> clock) {
    this.store = store;
    this.registry = registry;
    this.calls = calls;
    this.signal = signal;
    this.clock = clock;
  }

  /** With {@code sizes}, asks the nodes. For a silent node, its last report is used. */
  public Listings.Data list(String org, boolean sizes) {
    NodeStatesSnapshot fleet = registry.fleet();
    List<ResourceOwner> owners =
        store.read(tx ->
            StoredModuleFinder.stored(tx, org).stream()
                .flatMap(each -> owners(tx.modules().load(each)))
                .toList());
    Map<String, List<ResourceOwner>> toAsk =
        owners.stream()
            .filter(owner -> sizes && DataPreflight.canAnswer(fleet, owner))
            .collect(Collectors.groupingBy(ResourceOwner::node));
    Map<ResourceOwner, List<DataItemStatus>> measured = new HashMap<>();
    NodeCalls.onEach(toAsk.keySet(), node -> measure(node, requireNonNull(toAsk.get(node))))
        .forEach(measured::putAll);
    return new Listings.Data(
        owners.stream()
            .flatMap(owner ->
                measured.getOrDefault(owner, reported(owner, fleet)).stream()
                    .map(copy -> row(owner, copy)))
            .toList());
  }

  public ChangeResult remove(ModuleId module, DataRemovalRequest request) {
    Located found = store.read(tx -> removable(tx, module, request));
    ResourceOwner owner = found.owner();
    DataItemStatus copy = found.copy();
    PersistentDataItem item = copy.item();
    boolean deletes = !copy.external() && copy.loss() == null;
    String verb = deletes ? "deleted" : "forgotten";
    String reason = item.location() + (deletes ? "" : " is only forgotten, and nothing is deleted");
    PlanStep step =
        new PlanStep(item.key(), PlanStep.Action.PURGE, 0, List.of(reason), List.of(owner.node()));
    if (request.dryRun()) {
      return ChangeResult.of(ChangeOutcome.PLANNED, module, null).withPlan(List.of(step));
    }
    DataReport rest =
        calls.ask(owner.node(), new NodeCallRequest.RemoveData(owner, item), DataReport.class);
    ChangeResult result =
        store.write(tx -> {
          String message =
              "%s of %s on %s was %s".formatted(item.subject(), module, owner.node(), verb);
          tx.events()
              .add(
                  Event.about(
                      module, "data.removed", Event.Level.INFO, message, clock.get().wall()));
          if (rest.copies().isEmpty()) {
            dropTombstone(tx, owner);
          }
          return ChangeResult.of(ChangeOutcome.DONE, module, null).withPlan(List.of(step));
        });
    signal.changedAndWake();
    return result;
  }

  private Located removable(Tx tx, ModuleId module, DataRemovalRequest request) {
    ModuleState state = StoredModuleFinder.load(tx, module);
    NodeStatesSnapshot fleet = registry.fleet();
    Optional.ofNullable(request.node()).ifPresent(node -> fleet.known(node));
    if (!state.isIdle() || tx.restore().isWithheld(module)) {
      throw Problem.of(
              MODULE_BUSY,
              module + " is being deployed, or is held since a restore, and may need its data")
          .withFixes(module.command("status"))
          .exception();
    }
    List<Located> named =
        owners(state)
            .filter(owner -> request.node() == null || request.node().equals(owner.node()))
            .flatMap(owner -> reported(owner, fleet).stream().map(copy -> new Located(owner, copy)))
            .filter(each ->
                List.of(each.copy().item().key(), each.copy().item().location())
                    .contains(request.name()))
            .toList();
    List<Located> unused = named.stream().filter(each -> !each.copy().inUse()).toList();
    if (named.isEmpty()) {
      throw Problem.of(
              NO_SUCH_DATA,
              module
                  + " has no data named "
                  + request.name()
                  + (request.node() == null ? "" : " on " + request.node()))
          .withHint("`muster data ls` lists the names and locations.")
          .exception();
    }
    if (unused.isEmpty()) {
      Located used = named.getFirst();
      throw Problem.of(
              DATA_IN_USE, used.copy().item().subject() + " is in use on " + used.owner().node())
          .withHint(
              "Take it out of the file and run `muster up`, or take the module down. To start without data that is missing, use --leave-data.")
          .exception();
    }
    if (unused.size() > 1) {
      throw Problem.of(
              AMBIGUOUS_DATA,
              module + " has " + unused.size() + " unused copies of " + request.name())
          .withHint("Name one:")
          .withFixes(
              unused.stream().map(each -> each.copy().removal(each.owner())).toArray(String[]::new))
          .exception();
    }
    ResourceOwner owner = unused.getFirst().owner();
    if (fleet
        .node(owner.node())
        .lastReport()
        .progressOf(owner)
        .map(OrderProgress::dataReport)
        .isEmpty()) {
      throw Problem.of(UNSUPPORTED, "the engine on " + owner.node() + " is too old to remove data")
          .withHint("Upgrade Muster there.")
          .exception();
    }
    return unused.getFirst();
  }

  /** The tombstone was kept only to record the data left on the node. */
  private static void dropTombstone(Tx tx, ResourceOwner owner) {
    ModuleState state = StoredModuleFinder.load(tx, owner.module());
    Assignment last = state.assignments().get(owner.node());
    if (state.isIdle()
        && last != null
        && last.order().owner().equals(owner)
        && last.order().removes()
        && last.passed()) {
      tx.assignments().delete(owner);
    }
  }

  private Map<ResourceOwner, List<DataItemStatus>> measure(
      String node, List<ResourceOwner> owners) {
    Map<ResourceOwner, List<DataItemStatus>> copies = new HashMap<>();
    try {
      DataReport[] reports =
          calls.ask(node, new NodeCallRequest.MeasureData(owners), DataReport[].class);
      for (int i = 0; i < Math.min(reports.length, owners.size()); i++) {
        copies.put(owners.get(i), reports[i].listed());
      }
    } catch (ProblemException e) {
      LOG.debug("cannot measure the data on {}: {}", node, e.getMessage());
    }
    return copies;
  }

  private static Stream<ResourceOwner> owners(ModuleState state) {
    return state.assignments().values().stream().map(each -> each.order().owner());
  }

  private static List<DataItemStatus> reported(ResourceOwner owner, NodeStatesSnapshot fleet) {
    return fleet.node(owner.node()).lastReport().dataOf(owner);
  }

  private static Listings.DataRow row(ResourceOwner owner, DataItemStatus copy) {
    PersistentDataItem item = copy.item();
    Listings.DataState there =
        copy.inUse() ? Listings.DataState.IN_USE : Listings.DataState.LEFT_BEHIND;
    return new Listings.DataRow(
        owner.module().org(),
        owner.module().name(),
        owner.node(),
        item.kind(),
        item.key(),
        item.location(),
        copy.inUse(),
        copy.loss() == null ? there : Listings.DataState.MISSING,
        copy.external(),
        copy.lastUsed(),
        copy.bytes(),
        null,
        null,
        null);
  }
}
