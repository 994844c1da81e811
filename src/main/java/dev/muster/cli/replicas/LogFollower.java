package dev.muster.cli.replicas;

import static java.util.function.Predicate.not;

import dev.muster.api.ApiPaths;
import dev.muster.api.client.TwoWayApiStream;
import dev.muster.cli.session.Session;
import dev.muster.model.ModuleId;
import dev.muster.model.ProblemException;
import dev.muster.model.view.Listings;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;

/** Follows a module's logs, also on the nodes that it gains meanwhile. */
final class LogFollower implements AutoCloseable {
  private static final Duration POLL_INTERVAL = Duration.ofSeconds(2);

  private final Session session;
  private final ModuleId module;
  private final Function<String, TwoWayApiStream> open;
  private final Consumer<TwoWayApiStream> print;
  private final Map<String, TwoWayApiStream> added = new HashMap<>();
  private final Set<String> known;
  private final Thread thread;

  /** {@code known} are the nodes that are followed already. */
  LogFollower(
      Session session,
      ModuleId module,
      Collection<String> known,
      Function<String, TwoWayApiStream> open,
      Consumer<TwoWayApiStream> print) {
    this.session = session;
    this.module = module;
    this.known = ConcurrentHashMap.newKeySet();
    this.known.addAll(known);
    this.open = open;
    this.print = print;
    thread = Thread.ofVirtual().unstarted(this::run);
  }

  void start() {
    thread.start();
  }

  @Override
  public synchronized void close() {
    thread.interrupt();
    added.values().forEach(TwoWayApiStream::close);
  }

  private void run() {
    try {
      while (true) {
        Thread.sleep(POLL_INTERVAL);
        try {
          session
              .api()
              .get(ApiPaths.org(module.org()) + "/modules", Listings.Modules.class)
              .modules()
              .stream()
              .filter(row -> row.name().equals(module.name()))
              .flatMap(row -> row.nodes().stream())
              .filter(not(known::contains))
              .forEach(this::follow);
        } catch (ProblemException e) {
          // The first stream reports a controller that has gone.
        }
      }
    } catch (InterruptedException closed) {
      Thread.currentThread().interrupt();
    }
  }

  /** A node that has yet to get the module refuses, and is asked again. */
  private synchronized void follow(String node) {
    if (!Thread.currentThread().isInterrupted()) {
      TwoWayApiStream stream = open.apply(node);
      added.put(node, stream);
      known.add(node);
      Thread.startVirtualThread(() -> {
        try (stream) {
          print.accept(stream);
        } catch (ProblemException e) {
          known.remove(node);
        }
      });
    }
  }
}
