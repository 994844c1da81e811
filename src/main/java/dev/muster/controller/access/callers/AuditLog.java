package dev.muster.controller.access.callers;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.OPERATION_FAILED;
import static dev.muster.model.ProblemCode.OUTCOME_UNKNOWN;

import dev.muster.controller.core.ChangeSignal;
import dev.muster.controller.query.BackwardSearch;
import dev.muster.controller.state.StoredModuleFinder;
import dev.muster.model.ProblemException;
import dev.muster.model.SearchWords;
import dev.muster.model.Words;
import dev.muster.model.access.AuditEntry;
import dev.muster.model.access.Token;
import dev.muster.model.result.AuditedChangeResult;
import dev.muster.model.result.BegunWork;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.view.ChangeResult;
import dev.muster.store.Store;
import dev.muster.store.Tx;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Records who does what. An entry is written before the action, so a crash cannot hide it. */
public final class AuditLog {
  private static final Logger LOG = LoggerFactory.getLogger(AuditLog.class);
  private static final int KEPT = 50_000;

  /** The minimum age for deletion, so that a token cannot flood the log to hide its actions. */
  private static final Duration KEPT_AT_LEAST = Duration.ofDays(90);

  private static final int MAX_ACTION_LENGTH = 500;

  private final Store store;
  private final ChangeSignal signal;
  private final InstantSource clock;

  public AuditLog(Store store, ChangeSignal signal, InstantSource clock) {
    this.store = store;
    this.signal = signal;
    this.clock = clock;
  }

  /** Runs and records an action. One that changes and reveals nothing leaves no entry. */
  public <T> T record(Token caller, @Nullable String org, String action, Supplier<T> work) {
    Optional<AuditEntry> begun = begin(caller, org, action);
    T result = attempt(begun, work);
    ChangeOutcome outcome =
        result instanceof AuditedChangeResult change ? change.outcome() : ChangeOutcome.DONE;
    List<BegunWork> awaited =
        result instanceof AuditedChangeResult change ? toAwait(change) : List.of();
    begun.ifPresent(entry ->
        end(
            entry.ended(
                awaited.isEmpty() ? outcome : ChangeOutcome.ACCEPTED,
                result instanceof ChangeResult change ? change.deployment() : null),
            awaited));
    return result;
  }

  /** A change that has failed in part stays failed, however the rest of it ends. */
  private static List<BegunWork> toAwait(AuditedChangeResult change) {
    List<BegunWork> work = new ArrayList<>(change.begun());
    if (!work.isEmpty() && !change.outcome().isSuccess()) {
      work.add(new BegunWork.Failed(change.outcome()));
    }
    return work;
  }

  /** For an action that goes on after it has begun. Its entry has no outcome until it gives one. */
  public <T> T recordLater(
      Token caller,
      @Nullable String org,
      String action,
      Function<Consumer<ChangeOutcome>, T> work) {
    Optional<AuditEntry> begun = begin(caller, org, action);
    return attempt(
        begun,
        () -> work.apply(outcome -> begun.ifPresent(entry -> end(entry.ended(outcome, null)))));
  }

  private <T> T attempt(Optional<AuditEntry> begun, Supplier<T> work) {
    try {
      return work.get();
    } catch (ProblemException e) {
      begun.ifPresent(entry -> {
        if (!e.is(OUTCOME_UNKNOWN)) {
          end(
              entry.ended(
                  e.is(OPERATION_FAILED) ? ChangeOutcome.FAILED : ChangeOutcome.UNCHANGED, null));
        }
      });
      throw e;
    }
  }

  /** The newest entries of one org, or of all if {@code org} is null. */
  public AuditEntry.Listing last(@Nullable String org, long count) {
    int limit = Math.clamp(count, 1, KEPT);
    return new AuditEntry.Listing(store.read(tx -> tx.audit().last(known(tx, org), limit)));
  }

  /** Like {@link #last}, but only entries with these words, and perhaps the mesh's too. */
  public AuditEntry.Listing search(
      @Nullable String org, boolean withMesh, SearchWords words, long count) {
    return new AuditEntry.Listing(
        BackwardSearch.last(
            Math.clamp(count, 1, KEPT),
            end ->
                store.query(
                    tx -> tx.audit().before(known(tx, org), withMesh, end, BackwardSearch.BATCH)),
            AuditEntry::sequence,
            each ->
                words.areIn(
                    each.who(),
                    each.org(),
                    each.action(),
                    each.outcome() == null ? "unknown" : Words.of(each.outcome()))));
  }

  public AuditEntry.Listing after(@Nullable String org, long sequence, int limit) {
    return new AuditEntry.Listing(
        store.read(tx -> tx.audit().after(known(tx, org), sequence, limit)));
  }

  private Optional<AuditEntry> begin(Token caller, @Nullable String org, String action) {
    String line =
        action
            .substring(0, Math.min(action.length(), MAX_ACTION_LENGTH))
            .replaceAll("\\p{Cc}", " ");
    try {
      return Optional.of(
          store.write(tx -> {
            AuditEntry entry =
                new AuditEntry(
                    tx.audit().nextSequence(),
                    clock.instant(),
                    caller.name(),
                    caller.role(),
                    org,
                    line,
                    null,
                    null);
            tx.audit().add(entry);
            return entry;
          }));
    } catch (ProblemException e) {
      if (!caller.isMeshAdmin()) {
        throw e;
      }
      // A mesh admin must still be able to enter a replica and free the disk.
      LOG.warn("cannot write the audit entry of {}: {} ({})", caller.name(), line, e.getMessage());
      return Optional.empty();
    }
  }

  private void end(AuditEntry entry) {
    end(entry, List.of());
  }

  /** {@link AuditVerdictLoop} follows what is {@code awaited}. */
  private void end(AuditEntry entry, List<BegunWork> awaited) {
    try {
      store.update(tx -> {
        if (!awaited.isEmpty()) {
          tx.audit()
              .await(
                  new AuditEntry.Awaited(
                      entry.sequence(), entry.org(), awaited, ChangeOutcome.ACCEPTED));
        }
        if (entry.outcome() == ChangeOutcome.PLANNED
            || entry.outcome() == ChangeOutcome.UNCHANGED) {
          tx.audit().delete(entry);
        } else {
          tx.audit().update(entry);
          tx.audit().trim(entry.org(), KEPT, clock.instant().minus(KEPT_AT_LEAST));
        }
      });
      if (!awaited.isEmpty()) {
        signal.changedAndWake();
      }
    } catch (ProblemException e) {
      LOG.warn("cannot store the outcome of audit entry {}: {}", entry.sequence(), e.getMessage());
    }
  }

  private static @Nullable String known(Tx tx, @Nullable String org) {
    return org == null ? null : StoredModuleFinder.knownOrg(tx, org);
  }
}
