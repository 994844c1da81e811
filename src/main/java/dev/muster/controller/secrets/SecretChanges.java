package dev.muster.controller.secrets;

import static dev.muster.model.ProblemCode.*;

import dev.muster.controller.core.ChangeSignal;
import dev.muster.controller.nodes.NodeRegistry;
import dev.muster.controller.state.SecretTaskAndConditionSync;
import dev.muster.controller.state.StoredModuleFinder;
import dev.muster.model.Bytes;
import dev.muster.model.ClockReading;
import dev.muster.model.Digests;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.result.DryRunAndOverrides;
import dev.muster.model.secrets.RotateHookSelection;
import dev.muster.model.secrets.Rotation;
import dev.muster.model.secrets.Secret;
import dev.muster.model.secrets.SecretChangeResult;
import dev.muster.model.secrets.SecretId;
import dev.muster.model.secrets.SecretRequest;
import dev.muster.model.secrets.SecretResult;
import dev.muster.model.secrets.SecretVersionRef;
import dev.muster.model.state.Event;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.planner.secrets.RotationEvents;
import dev.muster.planner.secrets.RotationViews;
import dev.muster.planner.secrets.SecretUsingModule;
import dev.muster.store.Store;
import dev.muster.store.Tx;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;

/** Applies operators' changes to secrets. A dry run is the same code, rolled back. */
public final class SecretChanges {
  private final Store store;
  private final NodeRegistry registry;
  private final ChangeSignal signal;
  private final Supplier<ClockReading> clock;

  public SecretChanges(
      Store store, NodeRegistry registry, ChangeSignal signal, Supplier<ClockReading> clock) {
    this.store = store;
    this.registry = registry;
    this.signal = signal;
    this.clock = clock;
  }

  public SecretResult set(String org, SecretRequest.SetValue request) {
    SecretId id = SecretId.parse(org, request.name());
    if (id.module() != null) {
      throw Problem.of(
              SECRET_OF_MODULE, "secret " + id + " comes from a file or a variable of its module")
          .withHint("Change it there, and run `muster up` on the module's folder.")
          .exception();
    }
    Bytes value = Objects.requireNonNullElseGet(request.value(), SecretVersionCreator::generated);
    return finish(
        org,
        request.consent(),
        tx -> {
          tx.secrets().find(id).ifPresent(secret -> release(tx, secret));
          return offer(tx, id, value, request.noHooks(), request.consent());
        });
  }

  /** The old value becomes a new version, by a rotation like any other. */
  public SecretResult rollback(String org, SecretRequest.Rollback request) {
    return finish(
        org,
        request.consent(),
        tx -> {
          Secret secret = SecretQueries.known(tx, SecretId.parse(org, request.name()));
          SecretVersionRef old =
              request.to() == null
                  ? secret.previous()
                  : SecretQueries.version(tx, secret, request.to());
          if (old == null) {
            throw Problem.of(
                    NOTHING_TO_ROLL_BACK_TO, "secret " + secret.id() + " has had no other version")
                .exception();
          }
          DryRunAndOverrides consent = request.consent();
          String plan = Digests.ofParts(secret.current().id(), old.id());
          consent.requirePlan(plan);
          return offer(tx, secret.id(), tx.secrets().value(old), request.noHooks(), consent)
              .rollingBackTo(old.number(), consent.dryRun() ? plan : null);
        });
  }

  public SecretResult remove(String org, SecretRequest.Remove request) {
    DryRunAndOverrides consent = request.consent();
    return finish(
        org,
        consent,
        tx -> {
          SecretId id = SecretQueries.known(tx, SecretId.parse(org, request.name())).id();
          ProblemException.throwIfAny(
              new SecretUsageIndex(tx, org, registry.fleet())
                  .of(id).stream().flatMap(user -> obstacle(id, user, consent).stream()).toList());
          Instant now = clock.get().wall();
          SecretTaskAndConditionSync.delete(tx, id, now);
          String message = "secret " + id + " was removed, with all its versions";
          tx.events()
              .add(RotationEvents.about(id, "secret.removed", Event.Level.INFO, message, now));
          return SecretResult.of(consent.dryRun() ? ChangeOutcome.PLANNED : ChangeOutcome.DONE);
        });
  }

  /** The result of an offer, as far as it is known before the loop has run. */
  static SecretChangeResult view(
      Tx tx,
      SecretId id,
      SecretVersionCreator.Offer offer,
      boolean dryRun,
      NodeStatesSnapshot fleet) {
    Rotation rotation = offer.rotation();
    int number = offer.version().number();
    if (rotation == null) {
      return offer.first()
          ? SecretChangeResult.plain(
              id, dryRun ? ChangeOutcome.PLANNED : ChangeOutcome.DONE, null, number)
          : SecretChangeResult.plain(id, ChangeOutcome.UNCHANGED, number, number);
    }
    return dryRun
        ? RotationViews.preview(
            RotationRunner.planned(
                tx,
                rotation,
                SecretQueries.known(tx, id),
                new SecretUsageIndex(tx, id.org(), fleet).of(id),
                fleet))
        : RotationViews.of(rotation, new TreeMap<>(), 0);
  }

  private SecretResult offer(
      Tx tx, SecretId id, Bytes value, boolean noHooks, DryRunAndOverrides consent) {
    RotateHookSelection hooking = RotateHookSelection.of(noHooks, consent);
    SecretVersionCreator.Offer offer =
        SecretVersionCreator.make(tx, id, value, hooking, consent.command(), clock.get().wall());
    return SecretResult.of(List.of(view(tx, id, offer, consent.dryRun(), registry.fleet())));
  }

  /** Detaches a secret from its driver. Refuses while any module still names that driver. */
  private void release(Tx tx, Secret secret) {
    Secret.Feed feed = secret.feed();
    if (feed == null) {
      return;
    }
    SecretId id = secret.id();
    if (new SecretUsageIndex(tx, id.org(), registry.fleet())
        .of(id).stream()
            .flatMap(user -> user.specs().stream())
            .anyMatch(spec -> spec.source() != null)) {
      throw Problem.of(SECRET_HAS_DRIVER, "secret " + id + " comes from " + feed.source().place())
          .withHint("Change it there. Then wait for the next round, or:")
          .withFixes(id.command("refresh"))
          .exception();
    }
    SecretVersionCreator.keep(tx, secret.withFeed(null), clock.get().wall());
  }

  private static Optional<Problem> obstacle(
      SecretId id, SecretUsingModule user, DryRunAndOverrides consent) {
    if (user.isUp() || !user.state().isIdle()) {
      return Optional.of(
          Problem.of(SECRET_IN_USE, "secret " + id + " is used by " + user.id().name())
              .withHint("Take it out of that module and run `muster up`, or take the module down.")
              .withFixes(user.id().command("down")));
    }
    if (user.state().assignments().isEmpty() || consent.forces(SECRET_IN_USE)) {
      return Optional.empty();
    }
    return Optional.of(
        consent.offer(
            Problem.of(
                    SECRET_IN_USE,
                    user.id().name() + " is down, but keeps data that may need secret " + id)
                .withHint("Purge that data, or remove the secret all the same:")
                .withFixes(user.id().command("down", "--purge"))));
  }

  private SecretResult finish(
      String org, DryRunAndOverrides consent, Function<Tx, SecretResult> work) {
    Function<Tx, SecretResult> checked =
        tx -> {
          StoredModuleFinder.knownOrg(tx, org);
          return work.apply(tx);
        };
    if (consent.dryRun()) {
      return store.read(checked);
    }
    SecretResult result = store.write(checked);
    signal.changedAndWake();
    return result;
  }
}
