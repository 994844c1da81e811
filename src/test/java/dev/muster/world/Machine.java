package dev.muster.world;

import dev.muster.engine.Engine;
import dev.muster.engine.NodeIdentity;
import dev.muster.engine.disk.FileEngineDisk;
import dev.muster.engine.runtime.EngineUpgrader;
import dev.muster.engine.runtime.NodeRuntimes;
import dev.muster.engine.runtime.ShippedFiles;
import dev.muster.link.Message;
import dev.muster.link.Uplink;
import dev.muster.link.stream.StreamEnd;
import dev.muster.model.ClockReading;
import dev.muster.model.report.HealthStatement;
import dev.muster.model.report.NodeReport;
import dev.muster.support.AgeKey;
import dev.muster.world.fake.FakeCommands;
import dev.muster.world.fake.FakeDataTools;
import dev.muster.world.fake.FakeFront;
import dev.muster.world.fake.FakeHost;
import dev.muster.world.fake.FakeNetwork;
import dev.muster.world.fake.FakeRuntime;
import dev.muster.world.fake.FakeUpkeep;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** One node of a {@link World}: the real engine over a fake runtime, and its end of the link. */
public final class Machine {
  public final FakeRuntime runtime;
  public final FakeFront front;
  public final FakeDataTools data;
  public final FakeNetwork network;
  public final FakeHost host = new FakeHost();

  /** Rewrites what the node sends; null loses the message. */
  public UnaryOperator<Message> outgoing = UnaryOperator.identity();

  public final List<Message> sent = new CopyOnWriteArrayList<>();
  public final List<Message> received = new CopyOnWriteArrayList<>();

  /** Gets the node's end of each stream. */
  public UnaryOperator<StreamEnd> streams = UnaryOperator.identity();

  /** It takes effect when the engine is next started. */
  public EngineUpgrader upgrader = EngineUpgrader.NONE;

  public volatile boolean linked = true;

  /** Runs within each of the controller's sends to this node. */
  public volatile Runnable onSend = () -> {};

  /** How far its time of day is ahead of the controller's. */
  public Duration clockAhead = Duration.ZERO;

  final String name;
  public final AgeKey key;

  private final World world;
  private final Path folder;
  private final Deque<Runnable> work = new ArrayDeque<>();
  private Engine engine;
  private int boots;

  Machine(World world, String name, Path folder) {
    this.world = world;
    this.name = name;
    this.folder = folder;
    try {
      this.key = AgeKey.loadOrCreate(Files.createDirectories(folder).resolve("node.key"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    this.runtime = new FakeRuntime(() -> world.now().millis());
    this.front = new FakeFront(runtime);
    this.data =
        new FakeDataTools(
            runtime,
            world.repositories,
            peer -> world.node(peer).linked ? world.node(peer).data : null,
            () -> now().wall());
    this.network = FakeNetwork.absent(name);
  }

  /** Starts the engine, as after a kill: what the last one had under way is lost. */
  public void startEngine() {
    work.clear();
    Uplink link =
        new Uplink() {
          @Override
          public void listen(Consumer<Message> receiver) {}

          @Override
          public void send(Message message) {
            Message rewritten = linked ? outgoing.apply(message) : null;
            if (rewritten != null) {
              sent.add(rewritten);
              world.toController(name, rewritten);
            }
          }
        };
    try {
      engine =
          new Engine(
              new NodeIdentity(world.mesh(), name, key),
              new FileEngineDisk(folder, key),
              new NodeRuntimes(
                  List.of(runtime),
                  runtime.images,
                  new ShippedFiles(folder.resolve("shipped")),
                  front,
                  host,
                  network,
                  data,
                  host,
                  new FakeUpkeep(),
                  new FakeUpkeep(),
                  upgrader),
              link,
              ticket -> streams.apply(world.controller().calls().tickets().claim(ticket)),
              work::add,
              world::wake,
              "boot " + boots,
              now());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public void reboot() {
    boots++;
    runtime.reboot();
    front.reboot();
    startEngine();
  }

  public void receive(Message message) {
    onSend.run();
    if (linked) {
      received.add(message);
      engine.receive(World.overTheWire(message));
    }
  }

  public HealthStatement lastStatement() {
    for (Message message : sent.reversed()) {
      if (message instanceof Message.Stated(HealthStatement statement)) {
        return statement;
      }
      if (message instanceof Message.Report(NodeReport report)) {
        return report.health();
      }
    }
    throw new AssertionError(name + " has stated nothing");
  }

  public long step() {
    while (!work.isEmpty()) {
      try {
        work.poll().run();
      } catch (FakeCommands.Hang e) {
        // Its result never comes.
      }
    }
    long due = engine.step(now());
    return work.isEmpty() ? due : world.now().millis();
  }

  private ClockReading now() {
    return new ClockReading(
        world.now().millis(), Instant.EPOCH.plusMillis(world.now().millis()).plus(clockAhead));
  }
}
