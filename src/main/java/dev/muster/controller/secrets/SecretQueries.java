package dev.muster.controller.secrets;

import static dev.muster.model.ProblemCode.*;

import dev.muster.controller.core.ChangeSignal;
import dev.muster.controller.nodes.NodeRegistry;
import dev.muster.controller.state.CurrentSecrets;
import dev.muster.controller.state.StoredModuleFinder;
import dev.muster.model.Bytes;
import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.Suggestions;
import dev.muster.model.secrets.Rotation;
import dev.muster.model.secrets.Secret;
import dev.muster.model.secrets.SecretChangeResult;
import dev.muster.model.secrets.SecretId;
import dev.muster.model.secrets.SecretListing;
import dev.muster.model.secrets.SecretRequest;
import dev.muster.model.secrets.SecretVersionRef;
import dev.muster.model.state.Deployment;
import dev.muster.model.state.DeploymentStage;
import dev.muster.planner.secrets.RotationViews;
import dev.muster.planner.secrets.SecretUsingModule;
import dev.muster.store.Store;
import dev.muster.store.Tx;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** Answers {@code secret ls} and {@code secret get}, and reports a rotation's progress. */
public final class SecretQueries {
  private static final Duration LONG_POLL = Duration.ofSeconds(5);

  private final Store store;
  private final NodeRegistry registry;
  private final ChangeSignal signal;

  public SecretQueries(Store store, NodeRegistry registry, ChangeSignal signal) {
    this.store = store;
    this.registry = registry;
    this.signal = signal;
  }

  public SecretListing list(String org) {
    return store.read(tx -> {
      SecretUsageIndex users =
          new SecretUsageIndex(tx, StoredModuleFinder.knownOrg(tx, org), registry.fleet());
      return new SecretListing(
          tx.secrets().all(org).stream()
              .map(secret -> row(tx, secret, users.of(secret.id())))
              .toList());
    });
  }

  public SecretListing.Value get(String org, SecretRequest.Get request) {
    return store.read(tx -> {
      Secret secret =
          known(tx, SecretId.parse(StoredModuleFinder.knownOrg(tx, org), request.name()));
      SecretVersionRef version =
          request.version() == null ? secret.current() : version(tx, secret, request.version());
      Bytes content =
          request.sealed() ? tx.secrets().ageFile(version) : tx.secrets().value(version);
      return new SecretListing.Value(
          secret.id().toString(),
          version.number(),
          content.isText() ? content.text() : null,
          content);
    });
  }

  /** Given the last cursor, it waits briefly for a change. */
  public SecretChangeResult rotation(String org, String id, @Nullable Long seen) {
    if (seen != null) {
      signal.await(seen, LONG_POLL);
    }
    long cursor = signal.cursor();
    return store.read(tx -> {
      Rotation rotation =
          tx.secrets()
              .rotations()
              .find(id)
              .filter(found -> found.secret().org().equals(org))
              .orElseThrow(() ->
                  Problem.of(
                          NO_SUCH_ROTATION,
                          "the rotation is no longer known: its secret may have been removed")
                      .exception());
      SortedMap<String, Deployment> carriers = new TreeMap<>();
      rotation
          .deployments()
          .forEach((module, number) ->
              carrier(tx, new ModuleId(org, module), number)
                  .ifPresent(deployment -> carriers.put(module, deployment)));
      return RotationViews.of(rotation, carriers, cursor);
    });
  }

  static Secret known(Tx tx, SecretId id) {
    return tx.secrets()
        .find(id)
        .orElseThrow(() -> {
          List<String> names =
              tx.secrets().all(id.org()).stream().map(each -> each.id().toString()).toList();
          List<String> ofModules =
              names.stream().filter(name -> name.endsWith("/" + id.name())).toList();
          return ProblemException.of(
              Suggestions.unknown(
                  NO_SUCH_SECRET, id.toString(), ofModules.isEmpty() ? names : ofModules));
        });
  }

  static SecretVersionRef version(Tx tx, Secret secret, int number) {
    return tx.secrets()
        .version(secret.id(), number)
        .orElseThrow(() ->
            Problem.of(NO_SUCH_VERSION, "secret " + secret.id() + " has no version " + number)
                .withHint("It is at version " + secret.current().number() + ".")
                .exception());
  }

  /** The deployment, or the one that superseded it. */
  private static Optional<Deployment> carrier(Tx tx, ModuleId module, int number) {
    Optional<Deployment> deployment = tx.deployments().find(module, number);
    return deployment
        .filter(found -> found.stage() == DeploymentStage.SUPERSEDED)
        .flatMap(_ -> carrier(tx, module, number + 1))
        .or(() -> deployment);
  }

  private static SecretListing.Row row(Tx tx, Secret secret, List<SecretUsingModule> users) {
    Integer pending =
        tx.secrets().rotations().open(secret.id()).stream()
            .map(open -> open.to().number())
            .reduce((_, later) -> later)
            .orElse(null);
    CurrentSecrets values = new CurrentSecrets(tx);
    IntPredicate current = version -> values.hasSameValue(secret.id(), version, secret.current());
    List<SecretListing.Use> uses =
        users.stream()
            .flatMap(user ->
                user.reactions().stream()
                    .map(uptake ->
                        new SecretListing.Use(
                            uptake.module(),
                            uptake.service(),
                            uptake.onChange(),
                            user.hooked().contains(uptake.service()),
                            uptake.nodes(),
                            user.stale(uptake.service(), current),
                            List.copyOf(user.keys()))))
            .toList();
    Secret.Feed feed = secret.feed();
    return new SecretListing.Row(
        secret.id().toString(),
        secret.current().number(),
        pending,
        secret.changedAt(),
        feed == null ? null : feed.source(),
        uses);
  }
}
