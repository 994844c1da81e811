package dev.muster.model.spec;

import java.util.List;

/**
 * A service's {@code x-muster.backup}. An empty command is absent.
 *
 * @param dump prints all of its data
 * @param restore reads that from its standard input, in a replica that was started empty
 * @param check fails if restored data is not usable
 * @param grants whether both limit themselves to the grant in {@code MUSTER_GRANT_NAME}, if that is
 *     set
 */
public record BackupCommands(
    List<String> dump, List<String> restore, List<String> check, boolean grants) {
  public static final BackupCommands NONE =
      new BackupCommands(List.of(), List.of(), List.of(), false);
}
