package dev.muster.planner.admission;

import static java.util.Objects.requireNonNull;
import static java.util.function.Predicate.not;

import dev.muster.compose.render.TemplateEntryKeys;
import dev.muster.model.Words;
import dev.muster.model.source.CapturedModuleSource;
import dev.muster.model.view.DeploymentDetail.Difference;
import dev.muster.model.view.DeploymentDetail.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** Names the files that differ between the bundles of two versions. */
public final class FileDifferences {
  private static final int MOST_FILES = 20;

  /** Finds the files that differ between two bundles. */
  public interface BundleComparer {
    /** Empty if that cannot be told. */
    Optional<SortedMap<String, Kind>> between(String old, String next);
  }

  private FileDifferences() {}

  static List<Difference> of(
      CapturedModuleSource old, CapturedModuleSource next, BundleComparer bundles) {
    List<Difference> found = new ArrayList<>();
    SortedMap<String, Kind> files = new TreeMap<>();
    for (String key : next.bundles().keySet()) {
      String folder = TemplateEntryKeys.shownPath(key, next.directory());
      String is = requireNonNull(next.bundles().get(key));
      counterpart(old, key, folder)
          .filter(not(is::equals))
          .ifPresent(was ->
              bundles
                  .between(was, is)
                  .ifPresentOrElse(
                      changes ->
                          changes.forEach((file, kind) ->
                              files.put(
                                  "file "
                                      + (key.contains("-file:")
                                          ? folder
                                          : folder.isEmpty() ? file : folder + "/" + file),
                                  kind)),
                      () ->
                          files.put(
                              "files in " + (folder.isEmpty() ? "." : folder), Kind.CHANGED)));
    }
    files.entrySet().stream()
        .limit(MOST_FILES)
        .forEach(
            file -> found.add(new Difference(null, file.getKey(), file.getValue(), null, null)));
    if (files.size() > MOST_FILES) {
      found.add(
          new Difference(
              null, Words.count(files.size() - MOST_FILES, "more file"), Kind.CHANGED, null, null));
    }
    return found;
  }

  /** Keys hold absolute paths, which differ between two clones. */
  private static Optional<String> counterpart(CapturedModuleSource old, String key, String folder) {
    List<String> alike =
        old.bundles().keySet().stream()
            .filter(each ->
                each.split(":", 2)[0].equals(key.split(":", 2)[0])
                    && TemplateEntryKeys.shownPath(each, old.directory()).equals(folder))
            .toList();
    return Optional.ofNullable(old.bundles().get(alike.size() == 1 ? alike.getFirst() : key));
  }
}
