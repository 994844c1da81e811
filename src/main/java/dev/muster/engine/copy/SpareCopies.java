package dev.muster.engine.copy;

import static dev.muster.model.ProblemCode.DATA_NOT_COPYABLE;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.util.Objects.requireNonNull;

import dev.muster.engine.data.HostDataInspector;
import dev.muster.model.PersistentDataItem;
import dev.muster.model.Problem;
import dev.muster.model.ResourceOwner;
import dev.muster.model.data.DataItem;
import dev.muster.support.Json;
import dev.muster.support.LibcFunction;
import dev.muster.support.SafeFiles;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import tools.jackson.core.JacksonException;

/**
 * The copies that are made beside a module's data and then exchanged with it, so that no name
 * changes and nothing is overwritten. After the exchange, the spare has the old data.
 */
final class SpareCopies {
  private static final int CURRENT_FOLDER = -100;
  private static final int RENAME_EXCHANGE = 2;
  private static final LibcFunction RENAME =
      new LibcFunction(
          "renameat2",
          "its file system cannot exchange two folders",
          FunctionDescriptor.of(JAVA_INT, JAVA_INT, ADDRESS, JAVA_INT, ADDRESS, JAVA_INT));

  enum State {
    FILLING,
    SWAPPING,
    SWAPPED
  }

  /**
   * One item's spare.
   *
   * @param folder beside the data, and so on its file system
   * @param inode of the new data, once that is complete
   * @param made the volume, if it was made for this copy
   */
  record Spare(
      String name,
      String key,
      String live,
      String folder,
      long inode,
      @Nullable PersistentDataItem made) {
    Path content() {
      return Path.of(folder, SnapshotMaker.DATA, name);
    }
  }

  /** With {@code borrowed}, its spares are the data that an earlier copy has replaced. */
  record Entry(String id, ResourceOwner owner, State state, List<Spare> spares, boolean borrowed) {
    Entry in(State next, List<Spare> now) {
      return new Entry(id, owner, next, now, borrowed);
    }
  }

  private final Path journal;
  private final Tools tools;
  private final Map<String, Entry> entries = new ConcurrentSkipListMap<>();

  SpareCopies(Path journal, Tools tools) throws IOException {
    this.journal = SafeFiles.privateDirectory(journal);
    this.tools = tools;
    try (DirectoryStream<Path> files = Files.newDirectoryStream(journal, "*.json")) {
      for (Path file : files) {
        try {
          Entry entry = Json.readWhole(Files.readAllBytes(file), Entry.class);
          entries.put(entry.id(), entry);
        } catch (JacksonException e) {
          LoggerFactory.getLogger(SpareCopies.class)
              .error("{} is damaged, so the data that it names is left as it is", file);
        }
      }
    }
  }

  Optional<Entry> find(String id) {
    return Optional.ofNullable(entries.get(id));
  }

  /** Refuses a place whose data could not be exchanged, before anything is copied. */
  static Spare beside(Path live, DataItem item, String copy, @Nullable PersistentDataItem made)
      throws IOException {
    Path parent = Files.createDirectories(requireNonNull(live.getParent()));
    if (Files.exists(live)
        && !Files.getAttribute(live, "unix:dev").equals(Files.getAttribute(parent, "unix:dev"))) {
      throw Problem.of(
              DATA_NOT_COPYABLE,
              live + " is the top of a file system, so no other copy can take its place")
          .withHint("Keep the data in a folder on that file system.")
          .exception();
    }
    return new Spare(
        item.name(),
        item.key(),
        live.toString(),
        live + ".muster-" + copy.substring(0, 8),
        0,
        made);
  }

  void save(Entry entry) throws IOException {
    SafeFiles.write(journal.resolve(entry.id() + ".json"), Json.bytes(entry));
    entries.put(entry.id(), entry);
  }

  /** Puts the spares in place. From the first write on, any engine completes that. */
  synchronized void swap(Entry entry) throws IOException {
    List<Spare> complete = new ArrayList<>();
    for (Spare each : entry.spares()) {
      if (Files.isSymbolicLink(each.content())) {
        throw new IOException("the copy of " + each.key() + " is a link");
      }
      complete.add(
          new Spare(
              each.name(),
              each.key(),
              each.live(),
              each.folder(),
              inode(each.content()),
              each.made()));
    }
    save(entry.in(State.SWAPPING, complete));
    completeSwaps(entry.owner());
  }

  void completeSwaps(ResourceOwner owner) throws IOException {
    for (Entry entry : entries.values()) {
      if (entry.state() == State.SWAPPING && entry.owner().equals(owner)) {
        complete(entry.id());
      }
    }
  }

  List<PersistentDataItem> kept(ResourceOwner owner) {
    return entries.values().stream()
        .filter(entry -> entry.owner().equals(owner))
        .flatMap(entry ->
            keptBy(entry)
                .map(spare ->
                    PersistentDataItem.kept(
                        spare.key(), entry.id().substring(0, 8), spare.content().toString())))
        .toList();
  }

  void delete(ResourceOwner owner, PersistentDataItem item) throws IOException {
    for (Entry entry : entries.values()) {
      for (Spare spare : keptBy(entry).toList()) {
        if (entry.owner().equals(owner) && spare.content().toString().equals(item.location())) {
          tools.delete(Path.of(spare.folder()));
        }
      }
    }
  }

  /**
   * The copies that were begun, and are no longer wanted. It forgets those of which nothing is
   * left.
   */
  List<Entry> abandoned(List<String> wanted) throws IOException {
    List<Entry> unwanted =
        entries.values().stream().filter(entry -> !wanted.contains(entry.id())).toList();
    for (Entry entry : unwanted) {
      if (entry.state() == State.SWAPPED && keptBy(entry).findAny().isEmpty()) {
        forget(entry);
      }
    }
    return unwanted.stream().filter(entry -> entry.state() == State.FILLING).toList();
  }

  void empty(Entry entry) throws IOException {
    for (Spare spare : entry.borrowed() ? List.<Spare>of() : entry.spares()) {
      tools.delete(Path.of(spare.folder()));
    }
  }

  void forget(Entry entry) throws IOException {
    Files.deleteIfExists(journal.resolve(entry.id() + ".json"));
    entries.remove(entry.id());
  }

  private synchronized void complete(String id) throws IOException {
    Entry entry = find(id).filter(each -> each.state() == State.SWAPPING).orElse(null);
    if (entry == null) {
      return;
    }
    try {
      for (Spare spare : entry.spares()) {
        if (!isInPlace(spare)) {
          exchange(spare);
        }
      }
    } catch (IOException e) {
      for (Spare spare : entry.spares()) {
        if (isInPlace(spare)) {
          exchange(spare);
        }
      }
      save(entry.in(State.FILLING, entry.spares()));
      throw e;
    }
    for (Spare spare : entry.spares()) {
      tools.flush(Path.of(spare.live()));
    }
    save(entry.in(State.SWAPPED, entry.spares()));
    if (entry.spares().stream()
        .allMatch(spare ->
            Files.notExists(spare.content()) || HostDataInspector.isEmpty(spare.content()))) {
      empty(entry);
    }
  }

  private static Stream<Spare> keptBy(Entry entry) {
    return entry.spares().stream()
        .filter(spare ->
            entry.state() == State.SWAPPED && !entry.borrowed() && Files.exists(spare.content()));
  }

  private static boolean isInPlace(Spare spare) throws IOException {
    return Files.exists(Path.of(spare.live())) && inode(Path.of(spare.live())) == spare.inode();
  }

  private static void exchange(Spare spare) throws IOException {
    Path live = Path.of(spare.live());
    if (Files.notExists(live)) {
      Files.move(spare.content(), live, StandardCopyOption.ATOMIC_MOVE);
    } else if (Files.notExists(spare.content())) {
      Files.move(live, spare.content(), StandardCopyOption.ATOMIC_MOVE);
    } else {
      try (Arena arena = Arena.ofConfined()) {
        RENAME.call(
            CURRENT_FOLDER,
            arena.allocateFrom(spare.content().toString()),
            CURRENT_FOLDER,
            arena.allocateFrom(spare.live()),
            RENAME_EXCHANGE);
      }
    }
  }

  private static long inode(Path path) throws IOException {
    return (long) Files.getAttribute(path, "unix:ino", LinkOption.NOFOLLOW_LINKS);
  }
}
