package dev.muster.controller.state;

import static java.util.function.Predicate.not;

import dev.muster.model.Digests;
import dev.muster.model.MapComparisons;
import dev.muster.model.source.BundleManifest;
import dev.muster.model.view.DeploymentDetail;
import dev.muster.planner.admission.FileDifferences;
import dev.muster.store.Tx;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;

/** Names the files that differ between two stored bundles. Only the groups that differ are read. */
public record ChangedFiles(Tx tx, String org) implements FileDifferences.BundleComparer {
  /** It runs in a transaction, which must stay short. */
  private static final int MOST_BYTES = 16 << 20;

  @Override
  public Optional<SortedMap<String, DeploymentDetail.Kind>> between(String old, String next) {
    Optional<BundleManifest> before = tx.bundles().manifest(org, old);
    Optional<BundleManifest> after = tx.bundles().manifest(org, next);
    if (before.isEmpty() || after.isEmpty()) {
      return Optional.empty();
    }
    try {
      SortedMap<String, String> were = files(before.get(), after.get());
      SortedMap<String, String> are = files(after.get(), before.get());
      SortedMap<String, DeploymentDetail.Kind> changes = new TreeMap<>();
      MapComparisons.differingKeys(were, are)
          .forEach(name ->
              changes.put(
                  name,
                  !were.containsKey(name)
                      ? DeploymentDetail.Kind.ADDED
                      : are.containsKey(name)
                          ? DeploymentDetail.Kind.CHANGED
                          : DeploymentDetail.Kind.REMOVED));
      return Optional.of(changes);
    } catch (IOException tooLargeOrNoArchive) {
      return Optional.empty();
    }
  }

  /** By name, a hash of each file in the groups that the other bundle lacks. */
  private SortedMap<String, String> files(BundleManifest own, BundleManifest other)
      throws IOException {
    ByteArrayOutputStream archive = new ByteArrayOutputStream();
    Set<List<String>> shared = Set.copyOf(other.groups());
    for (String segment :
        own.groups().stream().filter(not(shared::contains)).flatMap(List::stream).toList()) {
      String upload =
          tx.bundles().find(org, segment).orElseThrow(() -> new IOException("a segment is gone"));
      for (int number = 0, size = -1; archive.size() > size; number++) {
        size = archive.size();
        if (size > MOST_BYTES) {
          throw new IOException("too much has changed");
        }
        archive.write(tx.bundles().chunk(upload, number).toArray());
      }
    }
    SortedMap<String, String> files = new TreeMap<>();
    try (TarArchiveInputStream entries =
        new TarArchiveInputStream(new ByteArrayInputStream(archive.toByteArray()))) {
      for (TarArchiveEntry entry = entries.getNextEntry();
          entry != null;
          entry = entries.getNextEntry()) {
        if (!entry.isDirectory()) {
          files.put(
              entry.getName(),
              entry.getMode() + entry.getLinkName() + Digests.of(entries.readAllBytes()));
        }
      }
    }
    return files;
  }
}
