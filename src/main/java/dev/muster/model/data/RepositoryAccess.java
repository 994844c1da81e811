package dev.muster.model.data;

import java.util.SortedMap;
import java.util.TreeMap;

/**
 * All that opens one module's restic repository.
 *
 * @param name and {@code id} are those of the {@link Repository} that it is part of
 */
public record RepositoryAccess(
    String name,
    String id,
    String location,
    String password,
    SortedMap<String, String> credentials) {
  /** The same repository, reached at another address. */
  public RepositoryAccess at(String address, SortedMap<String, String> login) {
    return new RepositoryAccess(name, id, address, password, login);
  }

  /** The variables that restic reads. */
  public SortedMap<String, String> variables() {
    SortedMap<String, String> all = new TreeMap<>(credentials);
    all.put("RESTIC_REPOSITORY", location);
    all.put("RESTIC_PASSWORD", password);
    return all;
  }

  @Override
  public String toString() {
    return name;
  }

  /** The part beside this one that has the mesh's own backups, and is made first. */
  public RepositoryAccess meshPart() {
    return new RepositoryAccess(
        name,
        id,
        location.replaceFirst("[^/:]*$", Repository.MESH_PART),
        Repository.MESH_PASSWORD,
        credentials);
  }
}
