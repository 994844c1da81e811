package dev.muster.controller.data;

import dev.muster.model.data.Repository;
import dev.muster.model.data.RepositoryAccess;
import dev.muster.model.data.Snapshot;
import dev.muster.support.restic.MeshBackups;
import dev.muster.support.restic.Restic;
import dev.muster.support.restic.SnapshotCatalog;
import java.util.List;

/** The controller's own calls to repositories. They block, so none runs in a transaction. */
public interface RepositoryClient {
  RepositoryClient RESTIC =
      new RepositoryClient() {
        @Override
        public void prepare(Repository repository) {
          new MeshBackups(repository).prepare();
        }

        @Override
        public List<Snapshot> snapshots(Repository repository, RepositoryAccess part) {
          List<Snapshot> found = new SnapshotCatalog(new Restic(part)).list();
          Restic whole = new Restic(repository.meshPart());
          if (found.isEmpty() && !whole.open()) {
            throw whole.gone();
          }
          return found;
        }
      };

  /** Fails unless it can be written to. */
  void prepare(Repository repository);

  /** Those of one module's part, newest first. */
  List<Snapshot> snapshots(Repository repository, RepositoryAccess part);
}
