package dev.muster.engine.copy;

import dev.muster.link.stream.StreamEnd;
import dev.muster.model.data.Repository;
import dev.muster.model.data.RepositoryAccess;
import dev.muster.model.plan.NodeCallRequest;
import dev.muster.support.restic.Restic;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Opens repositories for this node: straight, or through the controller for a folder there. */
record NodeRepositories(Tools tools, Path cache, Function<NodeCallRequest, StreamEnd> controller) {
  /** What is done with an open repository. */
  interface Use<T> {
    T of(Restic restic) throws IOException;
  }

  /** A restore uses no cache, so that it shows what the repository itself still has. */
  <T> T read(RepositoryAccess repository, Use<T> use) throws IOException {
    return with(repository, null, false, use);
  }

  <T> T write(RepositoryAccess repository, boolean mayCreate, Use<T> use) throws IOException {
    return with(repository, cache, mayCreate, use);
  }

  private <T> T with(
      RepositoryAccess repository, @Nullable Path cached, boolean mayCreate, Use<T> use)
      throws IOException {
    try (RepositoryRelay relay =
        Repository.isFolder(repository.location())
            ? new RepositoryRelay(repository, controller)
            : null) {
      if (relay != null) {
        relay.check();
      }
      Restic restic =
          new Restic(relay == null ? repository : relay.access(), tools.variables(), cached);
      if (!restic.open()) {
        if (!mayCreate) {
          throw restic.gone();
        }
        restic.create();
      }
      return use.of(restic);
    }
  }
}
