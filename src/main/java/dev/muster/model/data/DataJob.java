package dev.muster.model.data;

import dev.muster.model.ResourceOwner;
import dev.muster.model.plan.ModuleWorkload;
import dev.muster.model.plan.SecretValue;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import org.jspecify.annotations.Nullable;

/** Work on a module's data that one node is to do. Doing it twice does no harm. */
public record DataJob(String id, ResourceOwner owner, Work work) {
  /** The kinds of work. */
  public sealed interface Work {}

  /** Takes a snapshot. */
  public record BackUp(RepositoryAccess repository, Snapshot.Reason reason) implements Work {}

  /** Restores a snapshot into a scratch copy, and checks that. */
  public record Verify(Stored from, List<SecretUpdate> updates) implements Work {}

  /** Removes this node's expired snapshots. */
  public record Prune(RepositoryAccess repository, Retention keep) implements Work {}

  /** Takes a snapshot, and then gives one consumer the data that it had in an earlier one. */
  public record RestoreGrant(Stored from, List<SecretUpdate> updates, String service, String grant)
      implements Work {}

  /** Makes a spare copy beside the data, while the services run. */
  public record Fill(Copy copy) implements Work {}

  /** Once the services have stopped, completes the spare copy and swaps it in. */
  public record Swap(Copy copy) implements Work {}

  /** A snapshot, with its repository. */
  public record Stored(RepositoryAccess repository, Snapshot snapshot) {}

  /**
   * A {@code rotate} hook that takes restored data from an older value to the current one.
   *
   * @param old the values that the data may have, likeliest first
   */
  public record SecretUpdate(
      String service, String secret, List<SecretValue> old, List<String> command) {}

  /**
   * The data that a node is to get. It has one of the three sources.
   *
   * @param draft what the node is then to run
   * @param services those whose data it is
   * @param node the one that has it now
   * @param kept the id of the copy that replaced it here
   */
  public record Copy(
      String id,
      ModuleWorkload draft,
      SortedSet<String> services,
      @Nullable String node,
      @Nullable Stored snapshot,
      @Nullable String kept,
      List<SecretUpdate> updates) {
    public List<DataItem> items() {
      return DataItem.copied(draft.services().values()).stream()
          .filter(item -> item.isUsedByAny(services))
          .filter(item -> snapshot == null || snapshot.snapshot().items().contains(item.name()))
          .toList();
    }
  }

  public Optional<Copy> copy() {
    return Optional.ofNullable(
        switch (work) {
          case Fill fill -> fill.copy();
          case Swap swap -> swap.copy();
          default -> null;
        });
  }

  public Optional<RepositoryAccess> repository() {
    return switch (work) {
      case BackUp each -> Optional.of(each.repository());
      case Prune each -> Optional.of(each.repository());
      case Verify each -> Optional.of(each.from().repository());
      case RestoreGrant each -> Optional.of(each.from().repository());
      case Fill _, Swap _ -> copy().map(Copy::snapshot).map(Stored::repository);
    };
  }
}
