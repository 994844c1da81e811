package dev.muster.controller.data;

import static dev.muster.model.ProblemCode.MODULE_BUSY;
import static dev.muster.model.ProblemCode.MODULE_EXISTS;
import static dev.muster.model.ProblemCode.SNAPSHOT_DIFFERS;

import dev.muster.controller.changes.ModuleChangeService;
import dev.muster.controller.nodes.NodeRegistry;
import dev.muster.controller.state.ModuleContextFactory;
import dev.muster.controller.state.StoredModuleFinder;
import dev.muster.model.Bytes;
import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.data.DataDocuments;
import dev.muster.model.data.Snapshot;
import dev.muster.model.data.TransferPart;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.result.DryRunAndOverrides;
import dev.muster.model.spec.ModuleSpec;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.Installation;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.ModuleVersion;
import dev.muster.model.state.RequestedChange;
import dev.muster.model.view.ChangeResult;
import dev.muster.model.view.ModuleOperation;
import dev.muster.model.view.UpRequest;
import dev.muster.model.wiring.BindingInputs;
import dev.muster.model.wiring.Pin;
import dev.muster.model.wiring.WiredModule;
import dev.muster.planner.admission.OperationPlanner;
import dev.muster.planner.data.ProviderRelocation;
import dev.muster.planner.data.SnapshotChoice;
import dev.muster.planner.data.TransferPlanner;
import dev.muster.planner.wiring.links.BindingLinkBuilder;
import dev.muster.planner.workload.ModulePlanningContext;
import dev.muster.store.Store;
import dev.muster.store.Tx;
import dev.muster.support.Randoms;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** Implements {@code data move} and {@code data restore}, each as a deployment. */
public record DataTransfers(
    Store store, NodeRegistry registry, ModuleChangeService changes, RepositoryAdmin repositories) {
  private interface Planning {
    RequestedChange.Transfer of(Tx tx, TransferPlanner planner);
  }

  public ChangeResult move(ModuleId module, DataDocuments.MoveData request) {
    boolean arrived =
        store.query(tx -> {
          ModuleState state = StoredModuleFinder.load(tx, module);
          return new TransferPlanner(
                  state,
                  ModuleContextFactory.of(tx, state.installation(), registry.fleet()),
                  request.consent(),
                  "")
              .hasArrived(request);
        });
    return arrived
        ? ChangeResult.of(ChangeOutcome.UNCHANGED, module, null)
        : submit(module, request.consent(), (_, planner) -> planner.move(request));
  }

  public ChangeResult restore(ModuleId module, DataDocuments.RestoreData request) {
    if (request.undo()) {
      return submit(
          module,
          request.consent(),
          (tx, planner) -> planner.undo(tx.deployments().history(module)));
    }
    ModuleId of = request.of() == null ? module : new ModuleId(module.org(), request.of());
    DataDocuments.Snapshots all = repositories.snapshots(of, request.repository());
    ChangeResult result =
        submit(
            module,
            request.consent(),
            (tx, planner) ->
                planner.restore(
                    request,
                    all.snapshots(),
                    snapshot -> new TransferPart.Origin(all.repository(), of, snapshot),
                    request.rollback()
                        ? (RequestedChange.Rollback)
                            new OperationPlanner(planner.state(), planner.context())
                                .change(
                                    new ModuleOperation.Rollback(null),
                                    () -> tx.deployments().history(module))
                        : null));
    return of.equals(module) ? result : result.plusWarnings(grantsLeftOut(module, of));
  }

  /** A provider's commands restore a grant only under the name that it had. */
  private List<Problem> grantsLeftOut(ModuleId copy, ModuleId original) {
    return store.query(tx -> tx.wiring().grantsOf(original)).stream()
        .map(grant -> grant.provider().module())
        .distinct()
        .map(provider ->
            Problem.of(
                    SNAPSHOT_DIFFERS,
                    "what %s keeps in %s is not copied: %s starts empty there"
                        .formatted(original, provider, copy))
                .withHint(
                    "`data restore "
                        + provider.name()
                        + " --as NAME` copies the provider, with that data."))
        .toList();
  }

  /** Installs a stopped copy of the module on one node, with its files, settings and secrets. */
  public ChangeResult copy(ModuleId original, DataDocuments.CopyModule request) {
    ModuleId copy = new ModuleId(original.org(), request.name());
    List<Snapshot> snapshots = repositories.snapshots(original, request.repository()).snapshots();
    boolean exists =
        store.query(tx ->
            tx.modules()
                .installation(copy)
                .map(Installation::inputs)
                .filter(inputs -> inputs.version() != 0)
                .map(inputs -> {
                  if (!original
                      .name()
                      .equals(tx.versions().get(copy, inputs.version()).template().copyOf())) {
                    throw Problem.of(MODULE_EXISTS, copy + " exists, and is no copy of " + original)
                        .withHint("Choose another name.")
                        .exception();
                  }
                  return !inputs.placement().isNowhere();
                })
                .orElse(false));
    if (exists) {
      return ChangeResult.of(ChangeOutcome.UNCHANGED, copy, null);
    }
    UpRequest up =
        store.write(tx -> {
          ModuleState state = StoredModuleFinder.load(tx, original);
          DeploymentInputs inputs = state.installation().inputs();
          ModuleSpec spec =
              ModuleContextFactory.of(tx, state.installation(), registry.fleet())
                  .renderer()
                  .spec(inputs);
          SnapshotChoice.Chosen first =
              new SnapshotChoice(state, spec, snapshots)
                  .choose(request.snapshots(), SnapshotChoice.Purpose.COPY)
                  .getFirst();
          ModuleVersion version = tx.versions().get(original, inputs.version());
          SortedMap<String, Bytes> secrets = new TreeMap<>();
          inputs
              .secrets()
              .forEach((key, value) -> {
                if (value.external() == null) {
                  secrets.put(key, tx.secrets().value(value));
                }
              });
          if (!request.consent().dryRun()) {
            Installation empty =
                tx.modules()
                    .installation(copy)
                    .orElseGet(() -> Installation.empty(copy, Randoms.id(), 0));
            tx.modules().save(empty.passing(empty.inputs().withSettings(inputs.settings())));
          }
          return new UpRequest(
              version.template().copiedAs(copy.name()),
              secrets,
              version.logins(),
              null,
              Optional.ofNullable(request.to()).or(() -> Optional.ofNullable(first.node())).stream()
                  .toList(),
              null,
              false,
              false,
              true,
              false,
              false,
              null,
              null,
              false,
              request.consent());
        });
    return changes.up(copy.org(), up);
  }

  private ChangeResult submit(ModuleId module, DryRunAndOverrides consent, Planning planning) {
    String id = Randoms.id();
    return changes.transfer(
        module,
        consent,
        (tx, state) -> {
          if (tx.data().runs().stream()
              .anyMatch(run -> run.module().equals(module) && !run.open().isEmpty())) {
            throw Problem.of(MODULE_BUSY, module + " is being backed up, verified or restored")
                .withHint("Try again when that has ended.")
                .exception();
          }
          ModulePlanningContext context =
              ModuleContextFactory.of(tx, state.installation(), registry.fleet());
          RequestedChange.Transfer transfer =
              planning.of(tx, new TransferPlanner(state, context, consent, id));
          DeploymentInputs next = transfer.inputs();
          WiredModule moved =
              BindingLinkBuilder.wiredModule(state.installation(), next, context.template(next));
          for (TransferPart part : transfer.parts()) {
            if (!part.to().equals(part.from()) && !moved.declared().isEmpty()) {
              BindingInputs before = tx.wiring().topology();
              List<Pin> pins =
                  new ProviderRelocation(module, part.from(), part.to(), next.placement())
                      .check(moved, context.meshView(), consent);
              tx.wiring()
                  .saveChoices(
                      before, pins.stream().reduce(before, BindingInputs::with, (one, _) -> one));
            }
          }
          return transfer;
        });
  }
}
