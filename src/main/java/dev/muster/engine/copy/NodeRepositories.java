package dev.muster.engine.copy;

import dev.muster.link.stream.StreamEnd;
import dev.muster.model.ProblemException;
import dev.muster.model.data.Repository;
import dev.muster.model.data.RepositoryAccess;
import dev.muster.model.plan.NodeCallRequest;
import dev.muster.support.StreamParts;
import dev.muster.support.restic.Restic;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Opens repositories for this node: straight, or through the controller for a folder there. */
record NodeRepositories(Tools tools, Path cache, Function<NodeCallRequest, StreamEnd> controller) {
  private static final Duration HEAD_START = Duration.ofSeconds(10);

  /** What is done with an open repository. */
  interface Use<T> {
    T of(Restic restic) throws IOException;
  }

  /** A restore uses no cache, so that it shows what the repository itself still has. */
  <T> T read(RepositoryAccess repository, Use<T> use) throws IOException {
    return with(repository, null, use);
  }

  <T> T write(RepositoryAccess repository, Use<T> use) throws IOException {
    return with(repository, cache, use);
  }

  void create(RepositoryAccess repository) {
    try (StreamEnd stream =
        controller.apply(new NodeCallRequest.CreateRepository(repository.location()))) {
      StreamParts.result(stream.receive(), Boolean.class);
    }
  }

  private <T> T with(RepositoryAccess repository, @Nullable Path cached, Use<T> use)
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
      try {
        return restic.watched(HEAD_START, () -> use.of(restic));
      } catch (ProblemException e) {
        throw relay == null ? e : relay.explain(e);
      }
    }
  }
}
