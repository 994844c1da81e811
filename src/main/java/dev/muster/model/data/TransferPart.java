package dev.muster.model.data;

import dev.muster.model.ModuleId;
import java.util.List;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The data that one node gets in a move or a restore.
 *
 * @param copy names its spare copy on that node, and its jobs
 * @param from the node that has the services now: {@code to} for a restore in place; null if none
 *     has
 * @param snapshot null unless it comes from one
 * @param kept null unless it is the data that the copy of this id replaced
 * @param secrets by name, the ids of the versions that restored data has
 */
public record TransferPart(
    String copy,
    @Nullable String from,
    String to,
    SortedSet<String> services,
    @Nullable Origin snapshot,
    @Nullable String kept,
    SortedMap<String, String> secrets) {
  /** A snapshot of {@code module}, in the repository of that name. */
  public record Origin(String repository, ModuleId module, Snapshot snapshot) {}

  public boolean isMove() {
    return snapshot == null && kept == null;
  }

  public String fillJob() {
    return copy + "-fill";
  }

  public String swapJob() {
    return copy + "-swap";
  }

  public List<String> nodes() {
    return Stream.concat(Stream.ofNullable(from), Stream.of(to)).distinct().toList();
  }
}
