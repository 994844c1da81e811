package dev.muster.planner.data;

import static dev.muster.model.ProblemCode.DATA_LEFT_BEHIND;
import static dev.muster.model.ProblemCode.INVALID_PLACEMENT;
import static dev.muster.model.ProblemCode.MODULE_BUSY;
import static dev.muster.model.ProblemCode.MODULE_HELD;
import static dev.muster.model.ProblemCode.NODE_NEEDED;
import static dev.muster.model.ProblemCode.NOT_SPREAD;
import static dev.muster.model.ProblemCode.NO_SUCH_DATA;
import static dev.muster.model.ProblemCode.NO_SUCH_SERVICE;
import static dev.muster.model.ProblemCode.STALE_DATA;
import static java.util.Objects.requireNonNullElse;

import dev.muster.model.Digests;
import dev.muster.model.NameValidator;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.ResourceOwner;
import dev.muster.model.Suggestions;
import dev.muster.model.Words;
import dev.muster.model.adoption.Adoption;
import dev.muster.model.data.DataDocuments;
import dev.muster.model.data.DataItem;
import dev.muster.model.data.Snapshot;
import dev.muster.model.data.TransferPart;
import dev.muster.model.plan.Order;
import dev.muster.model.report.DataItemStatus;
import dev.muster.model.result.DryRunAndOverrides;
import dev.muster.model.spec.ServiceSpec;
import dev.muster.model.state.Assignment;
import dev.muster.model.state.Deployment;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.Installation;
import dev.muster.model.state.Layout;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.Placement;
import dev.muster.model.state.RequestedChange;
import dev.muster.model.state.TransferProgress;
import dev.muster.planner.placement.SpreadScheduler;
import dev.muster.planner.placement.TransferPlacer;
import dev.muster.planner.workload.InputsUpdater;
import dev.muster.planner.workload.ModuleHoldRules;
import dev.muster.planner.workload.ModulePlanningContext;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Makes the change for {@code data move} and {@code data restore}. {@code id} is random. */
public record TransferPlanner(
    ModuleState state, ModulePlanningContext context, DryRunAndOverrides consent, String id) {
  /** Whether all that the request names is on its node and on no other, with nothing under way. */
  public boolean hasArrived(DataDocuments.MoveData request) {
    Placement placement = state.installation().inputs().placement();
    String service = request.service();
    List<String> nodes =
        new ModuleData(state, context.fleet())
            .orders().stream()
                .map(order -> order.owner().node())
                .filter(node -> service == null || placement.has(service, node))
                .toList();
    return state.isIdle()
        && state.installation().hold() == null
        && nodes.size() == 1
        && nodes.getFirst().equals(request.to());
  }

  public RequestedChange.Transfer move(DataDocuments.MoveData request) {
    requireIdle(false);
    DeploymentInputs inputs = state.installation().inputs();
    String service = request.service();
    SortedMap<String, ServiceSpec> known = context.renderer().spec(inputs).services();
    if (service != null && !known.containsKey(service)) {
      throw ProblemException.of(Suggestions.unknown(NO_SUCH_SERVICE, service, known.keySet()));
    }
    if (service != null && inputs.layout() == null && known.size() > 1) {
      throw Problem.of(NOT_SPREAD, state.id() + " is not spread, so its services share a node")
          .withHint("Move all of it, or first run `muster up --spread` on its folder.")
          .exception();
    }
    List<Order> sources =
        new ModuleData(state, context.fleet())
            .ordersOrRefuse().stream()
                .filter(
                    order -> request.from() == null || order.owner().node().equals(request.from()))
                .filter(order ->
                    service == null || inputs.placement().has(service, order.owner().node()))
                .toList();
    if (sources.size() != 1) {
      List<String> nodes = sources.stream().map(order -> order.owner().node()).toList();
      throw (nodes.isEmpty()
              ? Problem.of(
                  NO_SUCH_DATA,
                  requireNonNullElse(service, state.id().toString())
                      + " has no data "
                      + (request.from() == null ? "to move" : "on " + request.from()))
              : Problem.of(NODE_NEEDED, state.id() + " has data on " + Words.some(nodes))
                  .withHint("Say which is to move.")
                  .withFixes(
                      consent.retry(
                          nodes.stream()
                              .limit(3)
                              .map(node -> "--from " + node)
                              .toArray(String[]::new))))
          .exception();
    }
    Order source = sources.getFirst();
    String from = source.owner().node();
    if (from.equals(request.to())) {
      throw Problem.of(
              INVALID_PLACEMENT, "that data of " + state.id() + " is on " + from + " already")
          .exception();
    }
    ModuleData.requireAble(context.fleet().node(from));
    if (ModuleData.isLeftBehind(source, context.fleet())) {
      throw Problem.of(
              STALE_DATA, state.id() + " has left " + from + ", so the copy there may be old")
          .withFixes(NameValidator.command(state.id().org(), "muster data ls"))
          .exception();
    }
    TransferPlacer placer = new TransferPlacer(state, context, inputs);
    List<DataItem> items = ModuleData.of(source, context.fleet());
    SortedSet<String> services =
        placer.togetherWith(
            service != null
                ? List.of(service)
                : items.stream()
                    .filter(item -> item.obstacle() == null)
                    .flatMap(item -> item.users().stream())
                    .filter(name -> inputs.placement().has(name, from))
                    .toList());
    items.stream()
        .filter(item -> item.isUsedByAny(services))
        .forEach(item -> requireMovable(item, source));
    String to = request.to() == null ? placer.choose(services) : request.to();
    List<TransferPart> parts =
        List.of(new TransferPart(id, from, to, services, null, null, new TreeMap<>()));
    return new RequestedChange.Transfer(parts, placer.place(parts), null);
  }

  /**
   * Restores snapshots.
   *
   * @param origin makes what names one, with its repository
   * @param code where the module's code goes back to, if it does
   */
  public RequestedChange.Transfer restore(
      DataDocuments.RestoreData request,
      List<Snapshot> snapshots,
      Function<Snapshot, TransferPart.Origin> origin,
      RequestedChange.@Nullable Rollback code) {
    requireIdle(code != null);
    DeploymentInputs inputs =
        code == null
            ? state.installation().inputs()
            : InputsUpdater.apply(state.installation().inputs(), code);
    List<SnapshotChoice.Chosen> chosen =
        new SnapshotChoice(state, context.renderer().spec(inputs), snapshots)
            .choose(
                request.snapshots(),
                request.of() == null
                    ? SnapshotChoice.Purpose.RESTORE
                    : SnapshotChoice.Purpose.COPY);
    List<SnapshotChoice.Chosen> lost =
        chosen.stream().flatMap(each -> lostOf(each).stream()).toList();
    if (request.snapshots().isEmpty() && !lost.isEmpty()) {
      // What is still there is not replaced unasked, when the task is to bring back what is lost.
      chosen = lost;
    }
    if (request.to() != null
        && chosen.stream().map(SnapshotChoice.Chosen::node).distinct().count() > 1) {
      throw Problem.of(NODE_NEEDED, state.id() + " has data on several nodes, and --to takes one")
          .withHint("Choose it with --snapshot.")
          .withFixes(state.id().command("data snapshots"))
          .exception();
    }
    TransferPlacer placer = new TransferPlacer(state, context, inputs);
    List<TransferPart> parts = new ArrayList<>();
    for (SnapshotChoice.Chosen each : chosen) {
      SortedSet<String> services =
          request.of() != null && chosen.size() > 1
              ? each.services()
              : placer.togetherWith(each.services());
      if (parts.stream()
          .noneMatch(part ->
              Objects.equals(part.from(), each.node())
                  && !Collections.disjoint(part.services(), services))) {
        String to =
            request.to() != null
                ? request.to()
                : each.node() != null
                    ? each.node()
                    : lastNodeOf(services).orElseGet(() -> placer.choose(services));
        parts.add(
            new TransferPart(
                Digests.ofParts(id, Integer.toString(parts.size())).substring(0, 32),
                each.node(),
                to,
                services,
                origin.apply(each.snapshot()),
                null,
                each.snapshot().secrets()));
      }
    }
    return restoring(parts, placer, code);
  }

  /** For those of its services that have no node, or whose data is missing there. */
  private Optional<SnapshotChoice.Chosen> lostOf(SnapshotChoice.Chosen chosen) {
    String node = chosen.node();
    Assignment assignment = node == null ? null : state.assignments().get(node);
    if (assignment == null) {
      return Optional.of(chosen).filter(_ -> node == null);
    }
    List<DataItemStatus> copies = reportedOn(assignment.node());
    SortedSet<String> services =
        DataItem.of(assignment.order().services().values()).stream()
            .filter(item ->
                copies.stream()
                    .anyMatch(copy -> item.is(copy.item()) && copy.inUse() && copy.loss() != null))
            .flatMap(item -> item.users().stream())
            .filter(chosen.services()::contains)
            .collect(Collectors.toCollection(TreeSet::new));
    return Optional.of(new SnapshotChoice.Chosen(chosen.snapshot(), node, services))
        .filter(_ -> !services.isEmpty());
  }

  private List<DataItemStatus> reportedOn(String node) {
    return context.fleet().node(node).lastReport().dataOf(context.owner(node));
  }

  private boolean hasKept(TransferPart part) {
    String suffix = "@" + requireNonNullElse(part.kept(), part.copy()).substring(0, 8);
    return reportedOn(part.to()).stream()
        .anyMatch(copy -> copy.item().isKept() && copy.item().key().endsWith(suffix));
  }

  /** Swaps back what the last restore in place has replaced. {@code history} is newest first. */
  public RequestedChange.Transfer undo(List<Deployment> history) {
    requireIdle(false);
    DeploymentInputs inputs = state.installation().inputs();
    Deployment last =
        history.stream()
            .filter(each ->
                each.transferStep()
                    .filter(step -> step.compareTo(TransferProgress.Step.SWAP) >= 0)
                    .isPresent())
            .findFirst()
            .filter(each ->
                each.transfer().orElseThrow().parts().stream()
                    .allMatch(part ->
                        part.to().equals(part.from())
                            && part.services().stream()
                                .allMatch(service -> inputs.placement().has(service, part.to()))))
            .orElseThrow(() ->
                Problem.of(
                        NO_SUCH_DATA,
                        "no restore has replaced the data that " + state.id() + " has now")
                    .exception());
    SortedMap<String, String> secrets = new TreeMap<>();
    last.started().inputs().secrets().forEach((name, version) -> secrets.put(name, version.id()));
    List<TransferPart> restored = last.transfer().orElseThrow().parts();
    // A part that only brought back lost data has replaced nothing.
    List<TransferPart> parts =
        restored.stream()
            .filter(part -> hasKept(part) || restored.stream().noneMatch(this::hasKept))
            .map(part ->
                new TransferPart(
                    Digests.ofParts(id, part.copy()).substring(0, 32),
                    part.to(),
                    part.to(),
                    part.services(),
                    null,
                    requireNonNullElse(part.kept(), part.copy()),
                    secrets))
            .toList();
    return restoring(parts, new TransferPlacer(state, context, inputs), null);
  }

  private RequestedChange.Transfer restoring(
      List<TransferPart> parts, TransferPlacer placer, RequestedChange.@Nullable Rollback code) {
    DeploymentInputs placed = placer.place(parts);
    parts.stream()
        .flatMap(part -> part.nodes().stream())
        .forEach(node -> ModuleData.requireAble(context.fleet().node(node)));
    // Restarts every service with dependencies: migrations run again on the older data, and apps
    // drop their caches.
    SortedMap<String, Integer> restarts = new TreeMap<>(placed.controls().restarts());
    context.renderer().spec(placed).services().values().stream()
        .filter(service -> !service.dependsOn().isEmpty())
        .forEach(service -> restarts.merge(service.name(), 1, Integer::sum));
    List<String> homeless =
        parts.stream()
            .filter(part -> part.from() == null)
            .flatMap(part -> part.services().stream())
            .toList();
    DeploymentInputs next =
        withoutLostAdoptions(placed)
            .withControls(placed.controls().withRestarts(restarts).withUnstarted(new TreeSet<>()))
            .withImages(placed.images().withoutUnpullable(homeless::contains));
    return new RequestedChange.Transfer(
        parts,
        code == null ? next : SpreadScheduler.following(state, context, next, List.of(code)),
        code);
  }

  /** An adopted volume that is lost gives way to one of Muster's own. */
  private DeploymentInputs withoutLostAdoptions(DeploymentInputs inputs) {
    Adoption adoption = inputs.adoption();
    if (adoption == null || !context.fleet().nodes().containsKey(adoption.node())) {
      return inputs.withAdoption(null);
    }
    List<String> lost =
        context
            .fleet()
            .node(adoption.node())
            .lastReport()
            .dataOf(context.owner(adoption.node()))
            .stream()
            .filter(copy -> copy.loss() != null)
            .map(copy -> copy.item().location())
            .toList();
    return inputs.withAdoption(
        adoption.keeping(
            adoption.volumes().stream().filter(each -> !lost.contains(each.name())).toList(),
            adoption.networks()));
  }

  /** A module that is down is restored where it was. */
  private Optional<String> lastNodeOf(SortedSet<String> services) {
    Installation installation = state.installation();
    Layout layout = installation.inputs().layout();
    return (layout == null ? installation.lastNodes() : layout.of(services.first()).keySet())
        .stream()
            .filter(node ->
                installation.inputs().placement().isNowhere()
                    && state.assignments().containsKey(node))
            .findFirst();
  }

  private void requireMovable(DataItem item, Order source) {
    ResourceOwner owner = source.owner();
    context.fleet().node(owner.node()).lastReport().dataOf(owner).stream()
        .filter(copy -> item.is(copy.item()) && copy.inUse() && copy.loss() != null)
        .findFirst()
        .ifPresent(copy -> {
          throw copy.missing(owner.module(), item.users().first()).exception();
        });
    if (item.obstacle() != null && !item.shared() && !consent.leavesDataBehind()) {
      throw Problem.of(
              DATA_LEFT_BEHIND,
              "%s writes to %s, which %s and would stay on %s"
                  .formatted(
                      Words.some(item.writers()), item.subject(), item.obstacle(), owner.node()))
          .withHint("Go on only if the new node has it too, or can do without it.")
          .withFixes(consent.retry("--leave-data"))
          .exception();
    }
  }

  /** It lifts a hold, and so must not roll out unasked a version that has failed. */
  private void requireIdle(boolean takesCodeBack) {
    if (!state.isIdle()) {
      throw Problem.of(MODULE_BUSY, state.id() + " has a deployment under way")
          .withFixes(state.id().command("wait"), state.id().command("cancel"))
          .exception();
    }
    Installation installation = state.installation();
    if (installation.hold() != null
        && installation.established()
        && !takesCodeBack
        && !consent.allows(MODULE_HELD)
        && !ModuleHoldRules.isSameVersion(
            installation.passed().placedAs(installation.inputs()), installation.inputs())) {
      throw consent
          .offer(
              Problem.of(
                      MODULE_HELD,
                      state.id()
                          + " is paused on a version that has not passed, and this would start that version")
                  .withHint("`data restore --rollback` takes the code back too. Or go on with it:"))
          .exception();
    }
  }
}
