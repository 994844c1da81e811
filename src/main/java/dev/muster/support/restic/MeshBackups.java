package dev.muster.support.restic;

import static java.util.Objects.requireNonNull;
import static java.util.function.Predicate.not;

import dev.muster.model.data.Repository;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The mesh's own backups in a repository. Several meshes may share one, each under its id. */
public record MeshBackups(Restic restic) {
  public static final String FILE = "mesh.backup";
  private static final String TAG = "muster-mesh";

  public MeshBackups(Repository repository) {
    this(new Restic(repository.meshPart()));
  }

  /** Makes the repository if need be, and shows that it can be written to. */
  public void prepare() {
    if (restic.open()) {
      restic.note("muster", List.of("muster-login-test"));
    } else {
      restic.create();
    }
  }

  /**
   * Stores {@link #FILE}, the only file in {@code folder}, reads it back, and removes older ones.
   */
  public String add(Path folder, String mesh, int keep) throws IOException {
    if (!restic.open()) {
      throw restic.gone();
    }
    String id = requireNonNull(restic.backUp(folder, mesh, List.of(TAG), null).id());
    Path copy = fetch(id, folder.resolve("read-back"));
    if (Files.mismatch(copy, folder.resolve(FILE)) >= 0) {
      throw new IOException("what the repository gives back is not what was written");
    }
    restic.forget(
        list().stream()
            .filter(each -> each.hostname().equals(mesh))
            .skip(keep)
            .map(Restic.Listed::id)
            .filter(not(id::equals))
            .toList());
    return id;
  }

  /** Newest first. The host name of each is its mesh's id. */
  public List<Restic.Listed> list() {
    return restic.list().orElse(List.of()).stream()
        .filter(each -> each.tags().contains(TAG))
        .toList();
  }

  public Path fetch(String snapshot, Path folder) {
    restic.restore(snapshot, folder, "/" + FILE);
    return folder.resolve(FILE);
  }
}
