package dev.muster.controller.nodes;

import static dev.muster.model.ProblemCode.REPOSITORY_FAILED;

import dev.muster.link.stream.StreamEnd;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.StreamPart;
import dev.muster.model.data.NodeDataPlan;
import dev.muster.model.data.Repository;
import dev.muster.model.data.RepositoryAccess;
import dev.muster.model.plan.NodeCallRequest;
import dev.muster.store.Store;
import dev.muster.support.StreamParts;
import dev.muster.support.restic.Restic;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Serves a node the data that its own plan names, and no other. */
record DataRelay(Store store, NodeCalls calls) {
  private static final Map<String, Object> CREATING = new ConcurrentHashMap<>();

  /** Joins the node's stream to one from the node that has the data. The controller stores none. */
  boolean pass(String node, NodeCallRequest.SendData wanted, StreamEnd stream) throws IOException {
    boolean planned =
        planOf(node).jobs().stream()
            .flatMap(job -> job.copy().stream())
            .anyMatch(copy ->
                wanted.owner().node().equals(copy.node())
                    && copy.draft().owner().equals(wanted.owner().on(node))
                    && copy.items().stream().anyMatch(item -> item.name().equals(wanted.item())));
    if (!planned) {
      throw new IOException("that data is not moving to " + node);
    }
    try (StreamEnd from = calls.open(wanted.owner().node(), wanted)) {
      Thread.startVirtualThread(() -> passBack(stream, from));
      StreamPart part = from.receive();
      for (; !StreamParts.isLast(part); part = from.receive()) {
        stream.send(part);
      }
      return StreamParts.result(part, Boolean.class);
    }
  }

  boolean serve(String node, NodeCallRequest.RepositoryFile request, StreamEnd stream)
      throws IOException {
    if (!Repository.isFolder(request.location())
        || planOf(node).repositoryAt(request.location()).isEmpty()) {
      throw noWork(node);
    }
    return new RepositoryFolder(Path.of(request.location())).serve(request, stream);
  }

  /** One at a time, since restic lets two make the same repository, each with a key of its own. */
  boolean create(String node, String location) {
    RepositoryAccess part = planOf(node).repositoryAt(location).orElseThrow(() -> noWork(node));
    synchronized (CREATING.computeIfAbsent(location, _ -> new Object())) {
      Restic restic = new Restic(part);
      if (!restic.open()) {
        // Else a bucket or a disk that is gone would be made anew, and look like a backup.
        if (!new Restic(part.meshPart()).open()) {
          throw restic.gone();
        }
        restic.create();
      }
    }
    return true;
  }

  private static ProblemException noWork(String node) {
    return Problem.of(REPOSITORY_FAILED, node + " has no work in that repository").exception();
  }

  private static void passBack(StreamEnd from, StreamEnd to) {
    try {
      while (true) {
        to.send(from.receive());
      }
    } catch (ProblemException ended) {
      // The other direction reports why.
    }
  }

  private NodeDataPlan planOf(String node) {
    return store.query(tx -> tx.data().planOf(node)).orElse(NodeDataPlan.NONE);
  }
}
