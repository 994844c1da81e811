package dev.muster.daemon.node;

import dev.muster.engine.Engine;
import dev.muster.engine.NodeIdentity;
import dev.muster.engine.disk.FileEngineDisk;
import dev.muster.engine.runtime.NodeRuntimes;
import dev.muster.engine.runtime.ShippedFiles;
import dev.muster.home.ExternalNatsCredentialPaths;
import dev.muster.home.Home;
import dev.muster.home.NodeRunFlags;
import dev.muster.link.nats.BusConnectOptions;
import dev.muster.link.nats.NatsUplink;
import dev.muster.model.access.PortableToken;
import dev.muster.support.AgeKey;
import dev.muster.support.LoopThread;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;

/**
 * A node as {@code node run} makes it, with the real engine, files, join and bus connection, over
 * runtimes of the caller's. A thousand of them fit in one JVM.
 */
public final class CrowdNode implements AutoCloseable {
  /**
   * Each real node has a processor for its handshake. A thousand that share two would all time out,
   * so here they take turns.
   */
  private static final Semaphore HANDSHAKES = new Semaphore(32, true);

  private final AtomicBoolean hasTurn = new AtomicBoolean();
  private final LoopThread loop;
  private final LoopThread renewal;
  private final Queue<Runnable> work = new ConcurrentLinkedQueue<>();
  private final Home home;
  private final AgeKey key;
  private final NodeJoinAndCheckInClient membership;
  private final NatsUplink link;
  private final String name;
  private String mesh;

  public CrowdNode(Path folder, String token, String address) throws IOException {
    this(folder, token, address, Thread.ofPlatform().daemon().factory());
  }

  /** Joins, and does not connect yet. */
  public CrowdNode(Path folder, String token, String address, ThreadFactory threads)
      throws IOException {
    loop = new LoopThread("engine", threads);
    renewal = new LoopThread("check-in", threads);
    PortableToken ticket = PortableToken.parse(token, PortableToken.Kind.JOIN);
    name = ticket.name();
    home = new Home(folder.resolve(name));
    home.create();
    key = EngineBootstrap.keyOf(home);
    NodeRunFlags flags = new NodeRunFlags(ticket, address, null, ExternalNatsCredentialPaths.NONE);
    membership =
        NodeJoinAndCheckInClient.join(home, ticket, flags, key.recipient(), id -> mesh = id);
    link = new NatsUplink(name, this::accessInTurn, threads);
  }

  private BusConnectOptions accessInTurn() {
    endTurn();
    HANDSHAKES.acquireUninterruptibly();
    hasTurn.set(true);
    return membership.busAccess();
  }

  private void endTurn() {
    if (hasTurn.getAndSet(false)) {
      HANDSHAKES.release();
    }
  }

  public void start(Function<ShippedFiles, NodeRuntimes> runtimes) throws IOException {
    // Fake runtimes never block, and are not made for threads, so their work runs on the loop.
    Executor onLoop =
        task -> {
          work.add(task);
          loop.wake();
        };
    Engine engine =
        new Engine(
            new NodeIdentity(mesh, name, key),
            new FileEngineDisk(home.engine(), key),
            runtimes.apply(new ShippedFiles(home.engine().resolve("shipped"))),
            link,
            new StreamDialer(membership::api),
            onLoop,
            loop::wake,
            "boot",
            LoopThread.now());
    link.listen(message -> {
      endTurn();
      engine.receive(message);
    });
    loop.start(now -> {
      for (Runnable task = work.poll(); task != null; task = work.poll()) {
        task.run();
      }
      return engine.step(now);
    });
    renewal.start(new CertificateCheckInSchedule(membership::checkIn, link::isUp)::step);
  }

  public boolean isConnected() {
    return link.isUp();
  }

  @Override
  public void close() {
    renewal.close();
    loop.close();
    link.close();
    endTurn();
  }
}
