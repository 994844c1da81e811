package dev.muster.controller.secrets;

import static dev.muster.model.ProblemCode.*;

import dev.muster.model.Bytes;
import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.Suggestions;
import dev.muster.model.result.DryRunAndOverrides;
import dev.muster.model.secrets.RotateHookSelection;
import dev.muster.model.secrets.Secret;
import dev.muster.model.secrets.SecretId;
import dev.muster.model.secrets.SecretVersionRef;
import dev.muster.model.spec.SecretDriverRef;
import dev.muster.model.spec.SecretSpec;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.planner.secrets.SecretUsingModule;
import dev.muster.store.Tx;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Finds the version of each secret that an {@code up} will use. */
public final class SecretVersionSelector {
  /** A secret whose source has not been read yet. {@code key} is the module's name for it. */
  record Wanted(String key, SecretId id, SecretDriverRef source) {}

  /** No transaction may wait for a driver, so {@link SecretPoller} reads these and tries again. */
  static final class UnreadException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final transient List<Wanted> wanted;

    UnreadException(List<Wanted> wanted) {
      super("some secrets have not been read from their drivers");
      this.wanted = wanted;
    }

    List<Wanted> wanted() {
      return wanted;
    }
  }

  private final Tx tx;
  private final ModuleId module;
  private final DryRunAndOverrides consent;
  private final Instant now;
  private final SecretUsageIndex users;
  private final List<Problem> problems = new ArrayList<>();
  private final List<Wanted> unread = new ArrayList<>();

  public SecretVersionSelector(
      Tx tx, ModuleId module, NodeStatesSnapshot fleet, DryRunAndOverrides consent, Instant now) {
    this.tx = tx;
    this.module = module;
    this.consent = consent;
    this.now = now;
    this.users = new SecretUsageIndex(tx, module.org(), fleet);
  }

  /**
   * A changed value is stored as pending, and its deployment waits for its rotation.
   *
   * @param given the values of those from a file or a variable, and those just read from a driver
   */
  public SortedMap<String, SecretVersionRef> versions(
      SortedMap<String, SecretSpec> specs, SortedMap<String, Bytes> given) {
    SortedMap<String, SecretVersionRef> versions = new TreeMap<>();
    specs.forEach((key, spec) -> {
      try {
        version(key, spec, specs.values(), given.get(key))
            .ifPresent(version -> versions.put(key, version));
      } catch (ProblemException e) {
        e.problems().forEach(problem -> problems.add(problem.withKey("secrets." + key)));
      }
    });
    ProblemException.throwIfAny(problems);
    if (!unread.isEmpty()) {
      throw new UnreadException(unread);
    }
    return versions;
  }

  private Optional<SecretVersionRef> version(
      String key, SecretSpec spec, Collection<SecretSpec> siblings, @Nullable Bytes given) {
    SecretId id = SecretId.of(module, key, spec.external());
    if (spec.external() == null) {
      if (given == null) {
        throw Problem.of(SECRET_MISSING, "secret " + key + " has no value").exception();
      }
      return Optional.of(offer(id, given));
    }
    Secret secret = tx.secrets().find(id).orElse(null);
    Secret.Feed feed = secret == null ? null : secret.feed();
    List<SecretDriverRef> own =
        siblings.stream()
            .filter(other -> id.name().equals(other.external()))
            .map(SecretSpec::source)
            .filter(Objects::nonNull)
            .toList();
    SecretDriverRef source = own.isEmpty() && feed == null ? null : agreedSource(id, own);
    if (source != null && (feed == null || !feed.source().isSamePlaceAs(source))) {
      if (secret != null && consent.deployer()) {
        throw Problem.of(
                FORBIDDEN,
                "this would replace the org's secret "
                    + id
                    + " with "
                    + source.place()
                    + ", and a deployer may not set a secret")
            .withHint(
                "Have an operator run this `up` once, or give the secret a `name` of its own.")
            .exception();
      }
      return fed(new Wanted(key, id, source), given);
    }
    if (secret != null) {
      if (feed != null) {
        SecretVersionCreator.keep(
            tx,
            secret.withFeed(
                source == null ? null : new Secret.Feed(source, feed.seen(), feed.trouble())),
            now);
      }
      return Optional.of(secret.current());
    }
    if (spec.generate()) {
      return Optional.of(offer(id, SecretVersionCreator.generated()));
    }
    List<String> known =
        tx.secrets().all(module.org()).stream().map(each -> each.id().toString()).toList();
    String guess =
        Suggestions.nearest(id.name(), known)
            .map(near -> "Did you mean " + near + "? If not, give")
            .orElse("Give");
    throw Problem.of(SECRET_MISSING, "the org's store has no secret " + id)
        .withHint(guess + " its value on standard input to:")
        .withFixes(id.command("set"))
        .exception();
  }

  /** The one source that all of the secret's users name, with the shortest refresh interval. */
  private @Nullable SecretDriverRef agreedSource(SecretId id, List<SecretDriverRef> own) {
    List<Map.Entry<String, SecretDriverRef>> named = new ArrayList<>();
    for (SecretUsingModule user : users.of(id)) {
      if (!user.id().equals(module) && user.isUp()) {
        user.specs().stream()
            .map(SecretSpec::source)
            .filter(Objects::nonNull)
            .forEach(source -> named.add(Map.entry(user.id().name(), source)));
      }
    }
    own.forEach(source -> named.add(Map.entry(module.name(), source)));
    for (Map.Entry<String, SecretDriverRef> other : named) {
      if (!own.isEmpty() && !other.getValue().isSamePlaceAs(own.getFirst())) {
        throw Problem.of(
                SECRET_HAS_TWO_SOURCES,
                "secret %s is to come from %s, but %s has it come from %s"
                    .formatted(
                        id, own.getFirst().place(), other.getKey(), other.getValue().place()))
            .withHint(
                "Give it a `name` of its own. To move it, leave `driver` in just one module first.")
            .exception();
      }
    }
    return named.stream()
        .map(Map.Entry::getValue)
        .min(
            Comparator.comparing((SecretDriverRef each) -> each.refresh().isZero())
                .thenComparing(SecretDriverRef::refresh))
        .orElse(null);
  }

  private Optional<SecretVersionRef> fed(Wanted wanted, @Nullable Bytes given) {
    if (tx.secrets().drivers().find(module.org(), wanted.source().driver()).isEmpty()) {
      throw SecretDriverCache.unknown(
          tx, new SecretDriverCache.Key(module.org(), wanted.source().driver()));
    }
    if (given == null) {
      unread.add(wanted);
      return Optional.empty();
    }
    SecretVersionRef version = offer(wanted.id(), given);
    Secret secret = tx.secrets().find(wanted.id()).orElseThrow();
    SecretVersionCreator.keep(
        tx, secret.withFeed(new Secret.Feed(wanted.source(), version, null)), now);
    return Optional.of(version);
  }

  private SecretVersionRef offer(SecretId id, Bytes value) {
    return SecretVersionCreator.make(
            tx, id, value, RotateHookSelection.of(false, consent), consent.command(), now)
        .version();
  }
}
