package dev.muster.controller.wiring;

import static dev.muster.model.ProblemCode.*;

import dev.muster.controller.core.ChangeSignal;
import dev.muster.controller.core.GeneralEventFactory;
import dev.muster.controller.nodes.NodeRegistry;
import dev.muster.controller.state.CachingOtherModulesLookup;
import dev.muster.controller.state.StoredModuleFinder;
import dev.muster.controller.state.WiringUpdater;
import dev.muster.model.ClockReading;
import dev.muster.model.ModuleId;
import dev.muster.model.NameValidator;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.Words;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.result.DryRunAndOverrides;
import dev.muster.model.source.SettingValues;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.model.view.ChangeResult;
import dev.muster.model.view.WiringChoice;
import dev.muster.model.view.WiringChoiceRequest;
import dev.muster.model.view.WiringViews;
import dev.muster.model.wiring.BindingInputs;
import dev.muster.planner.settings.SettingViews;
import dev.muster.planner.wiring.WiringExplanations;
import dev.muster.planner.wiring.binding.PinAndSeatPlanner;
import dev.muster.planner.wiring.grants.GrantViews;
import dev.muster.planner.workload.InputsUpdater;
import dev.muster.planner.workload.OtherModulesLookup;
import dev.muster.store.Store;
import dev.muster.store.Tx;
import java.time.Instant;
import java.util.List;
import java.util.SortedMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Stores the operator's pins, seats and mesh values, and answers queries about the wiring. */
public final class WiringChangesAndQueries {
  private final Store store;
  private final NodeRegistry registry;
  private final ChangeSignal signal;
  private final Supplier<ClockReading> clock;

  public WiringChangesAndQueries(
      Store store, NodeRegistry registry, ChangeSignal signal, Supplier<ClockReading> clock) {
    this.store = store;
    this.registry = registry;
    this.signal = signal;
    this.clock = clock;
  }

  /** The result lists the deployments that the choice has started. */
  public ChangeResult choose(String org, WiringChoiceRequest request) {
    DryRunAndOverrides consent = request.consent();
    Function<Tx, ChangeResult> work =
        tx -> choose(tx, org, request.choice(), consent).checkedAgainst(consent);
    if (consent.dryRun()) {
      return store.read(work);
    }
    ChangeResult result = store.write(work);
    signal.changedAndWake();
    return result;
  }

  public ChangeResult followers(ModuleId module, int deployment) {
    List<ChangeResult> followers =
        store.write(tx ->
            tx.wiring().edition() == 0
                ? List.of()
                : tx.deployments()
                    .find(module, deployment)
                    .map(cause ->
                        new ConsumerRedeployer(tx, registry.fleet(), false, clock.get().wall())
                            .followersOf(module, cause.createdAt()))
                    .orElse(List.of()));
    if (!followers.isEmpty()) {
      signal.changedAndWake();
    }
    return ChangeResult.of(ChangeOutcome.DONE, List.of()).withRelated(followers);
  }

  public WiringViews.Explanation explain(ModuleId module, String node, boolean mayReadSettings) {
    return store.read(tx ->
        explanations(tx, module.org(), mayReadSettings)
            .explain(StoredModuleFinder.load(tx, module).id(), registry.fleet().known(node)));
  }

  public WiringViews.Graph graph(String org) {
    return store.read(tx -> explanations(tx, org, false).graph());
  }

  public WiringViews.Grants grants(String org) {
    return store.read(tx -> grantViews(tx, org).of(_ -> true, false));
  }

  /** A module's grants, with their passwords. */
  public WiringViews.Grants reveal(ModuleId module, @Nullable String provision) {
    return store.read(tx -> {
      StoredModuleFinder.load(tx, module);
      WiringViews.Grants found =
          grantViews(tx, module.org())
              .of(
                  grant ->
                      grant.consumer().equals(module)
                          && (provision == null || provision.equals(grant.provision())),
                  true);
      if (found.grants().isEmpty()) {
        throw Problem.of(
                NO_SUCH_GRANT,
                module
                    + " has no grant"
                    + (provision == null ? "" : " of " + Words.quoted(provision)))
            .withFixes("muster grant ls" + NameValidator.orgFlag(module.org()))
            .exception();
      }
      return found;
    });
  }

  public WiringViews.SettingRows settings(ModuleId module) {
    return store.read(tx -> {
      if (tx.modules()
          .installation(module)
          .filter(each -> !each.inputs().settings().equals(SettingValues.NONE))
          .isEmpty()) {
        StoredModuleFinder.load(tx, module);
      }
      OtherModulesLookup.Neighbour own =
          new CachingOtherModulesLookup(tx, registry.fleet()).of(module);
      return SettingViews.of(own.context(), InputsUpdater.projected(own.state()));
    });
  }

  public WiringViews.SettingRows meshValues() {
    return new WiringViews.SettingRows(
        store.read(tx -> tx.wiring().meshValues()).entrySet().stream()
            .map(entry ->
                new WiringViews.SettingRow(
                    entry.getKey(),
                    null,
                    entry.getValue(),
                    WiringViews.Source.OPERATOR,
                    null,
                    false,
                    null))
            .toList());
  }

  private ChangeResult choose(Tx tx, String org, WiringChoice choice, DryRunAndOverrides consent) {
    NodeStatesSnapshot fleet = registry.fleet();
    Instant now = clock.get().wall();
    BindingInputs before = tx.wiring().topology();
    BindingInputs after =
        new PinAndSeatPlanner(StoredModuleFinder.knownOrg(tx, org), before, fleet, consent)
            .apply(choice);
    long edition = tx.wiring().edition();
    tx.wiring().saveChoices(before, after);
    SortedMap<String, String> values = tx.wiring().meshValues();
    if (choice instanceof WiringChoice.MeshValues change
        && !PinAndSeatPlanner.meshValues(values, change).equals(values)) {
      tx.wiring().replaceMeshValues(PinAndSeatPlanner.meshValues(values, change));
    }
    if (tx.wiring().edition() == edition) {
      return ChangeResult.of(ChangeOutcome.UNCHANGED, List.of());
    }
    String eventOrg = choice instanceof WiringChoice.MeshValues ? null : org;
    tx.events().add(GeneralEventFactory.info(eventOrg, "wiring.changed", describe(choice), now));
    WiringUpdater.resolve(tx, now);
    List<ChangeResult> related =
        new ConsumerRedeployer(tx, fleet, consent.dryRun(), now)
            .submitDue().stream()
                .filter(each -> choice instanceof WiringChoice.MeshValues || org.equals(each.org()))
                .toList();
    List<Problem> refusals = related.stream().flatMap(each -> each.problems().stream()).toList();
    ProblemException.throwIfAny(
        refusals.stream()
            .filter(each -> !each.is(CONSUMER_STALE))
            .filter(each -> !consent.forces(each))
            .map(each -> consent.offer(each.withFixes()))
            .toList());
    return ChangeResult.of(consent.dryRun() ? ChangeOutcome.PLANNED : ChangeOutcome.DONE, List.of())
        .plusWarnings(refusals)
        .withRelated(
            related.stream().filter(each -> each.outcome() != ChangeOutcome.REFUSED).toList());
  }

  private static String describe(WiringChoice choice) {
    return switch (choice) {
      case WiringChoice.Pin pin ->
          pin.provision()
              + " on "
              + pin.node()
              + " was pinned to "
              + pin.fromNode()
              + "/"
              + pin.module()
              + (pin.consumer() == null ? "" : " for " + pin.consumer());
      case WiringChoice.Unpin unpin ->
          unpin.provision()
              + " on "
              + unpin.node()
              + " was unpinned"
              + (unpin.consumer() == null ? "" : " for " + unpin.consumer());
      case WiringChoice.GiveSeat give ->
          "the seat " + give.seat() + " was given to " + give.node() + "/" + give.module();
      case WiringChoice.FreeSeat free -> "the seat " + free.seat() + " was freed";
      case WiringChoice.MeshValues values ->
          "the mesh's values were changed: "
              + Words.some(
                  Stream.concat(values.set().keySet().stream(), values.unset().stream()).toList());
    };
  }

  private GrantViews grantViews(Tx tx, String org) {
    return new GrantViews(
        StoredModuleFinder.knownOrg(tx, org), new CachingOtherModulesLookup(tx, registry.fleet()));
  }

  private WiringExplanations explanations(Tx tx, String org, boolean mayReadSettings) {
    return new WiringExplanations(
        StoredModuleFinder.knownOrg(tx, org),
        new CachingOtherModulesLookup(tx, registry.fleet()),
        mayReadSettings);
  }
}
