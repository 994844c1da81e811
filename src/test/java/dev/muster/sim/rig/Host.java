package dev.muster.sim.rig;

import dev.muster.engine.Engine;
import dev.muster.engine.NodeIdentity;
import dev.muster.engine.runtime.BundleSource;
import dev.muster.engine.runtime.EngineUpgrader;
import dev.muster.engine.runtime.NodeRuntimes;
import dev.muster.engine.runtime.ShippedFiles;
import dev.muster.link.Message;
import dev.muster.link.Uplink;
import dev.muster.model.network.NetworkPlan;
import dev.muster.model.plan.Order;
import dev.muster.model.plan.ServicePlan;
import dev.muster.support.AgeKey;
import dev.muster.world.fake.FakeFront;
import dev.muster.world.fake.FakeHost;
import dev.muster.world.fake.FakeNetwork;
import dev.muster.world.fake.FakeUpkeep;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** One machine: the real engine, over a fake disk, runtime and front. */
public final class Host {
  public final String name;
  public final FakeNetwork network;
  public final Containers containers;
  public final FakeFront front;
  private final FakeHost setup = new FakeHost();

  final AgeKey key = AgeKey.generate();

  private final Rig rig;
  private final Site site;
  private final Disk disk;
  final Copies data;
  private final ShippedFiles shipments;
  private volatile Incarnation life;
  private volatile Engine engine;
  private int boots;
  private final Map<List<Object>, Runnable> fetches = new LinkedHashMap<>();

  Host(Rig rig, Site site, String name, Path folder) {
    this.rig = rig;
    this.site = site;
    this.name = name;
    this.network = new FakeNetwork(name);
    containers = new Containers(rig, this);
    front = new FakeFront(containers);
    data = new Copies(rig, site, this);
    disk = new Disk(rig, this, folder);
    shipments = new ShippedFiles(folder.resolve(name));
  }

  public Incarnation engine() {
    return life;
  }

  public void setDiskFull(boolean full) {
    disk.full = full;
  }

  /** A fetch from the controller needs threads, so the engine finds an order's files in place. */
  public void supply(Order order, BundleSource bundles) {
    for (ServicePlan plan : order.services().values()) {
      if (!plan.shape().binds().isEmpty()) {
        fetches.put(
            List.of(order.owner(), plan.shape().binds()),
            () -> shipments.fetch(order.owner(), plan, bundles));
      }
    }
  }

  /** Copies the engine's files, and returns what puts that copy back. */
  public Runnable snapshot() {
    Runnable putBack = disk.snapshot();
    NetworkPlan plan = network.plan;
    return () ->
        rewind(() -> {
          putBack.run();
          network.plan = plan;
        });
  }

  public void loseLedger() {
    rewind(disk::loseLedger);
  }

  private void rewind(Runnable files) {
    life.kill();
    files.run();
    rig.tell(witness -> witness.rewound(name));
  }

  public void reboot() {
    life.kill();
    boots++;
    containers.reboot();
    front.reboot();
  }

  /** A plan that some other mesh's controller has sent astray. */
  public void misdeliver(Message.Plan plan) {
    Engine current = engine;
    life.run(() -> current.receive(plan));
  }

  void heal() {
    disk.full = false;
    containers.setReachable(true);
    containers.databases.mishaps.clear();
    life.heal();
    start();
  }

  void start() {
    if (life != null && life.isAlive()) {
      return;
    }
    Incarnation born =
        new Incarnation(
            rig, "the engine of " + name, () -> rig.time.after(site.downtime(), this::start));
    life = born;
    born.run(() -> {
      try {
        Engine made =
            new Engine(
                new NodeIdentity(site.mesh(), name, key),
                disk,
                new NodeRuntimes(
                    List.of(containers),
                    containers.images,
                    shipments,
                    front,
                    setup,
                    network,
                    data,
                    setup,
                    new FakeUpkeep(),
                    new FakeUpkeep(),
                    EngineUpgrader.NONE),
                uplink(born),
                site.controllers::claim,
                work ->
                    rig.time.after(
                        rig.dice.oneIn(20)
                            ? rig.dice.anyScale(100, 4_000)
                            : rig.dice.between(1, 40),
                        () -> {
                          fetches.values().forEach(Runnable::run);
                          born.run(work);
                        }),
                born::wake,
                "boot " + boots,
                born.now());
        engine = made;
        rig.trace.note("the engine of " + name + " starts");
        born.drive(now -> {
          containers.looked();
          return made.step(now);
        });
      } catch (IOException diskFull) {
        born.kill();
      }
    });
  }

  void receive(Message message) {
    // It is treated as lost, since its fetch would need threads.
    if (message instanceof Message.Prefetch) {
      return;
    }
    Engine current = engine;
    life.run(() -> {
      if (message instanceof Message.Plan plan) {
        rig.tell(witness -> witness.planArrived(name, plan));
      }
      current.receive(message);
    });
  }

  /** Whether the frame was taken. This runs on the stream's own thread. */
  boolean receiveAtOnce(Message.Frame frame) {
    boolean running = life.isRunning();
    if (running) {
      engine.receive(frame);
    }
    return running;
  }

  private Uplink uplink(Incarnation sender) {
    return new Uplink() {
      @Override
      public void listen(Consumer<Message> receiver) {}

      @Override
      public void send(Message message) {
        if (message instanceof Message.Frame frame) {
          site.controllers.receiveAtOnce(name, frame);
          return;
        }
        // A heartbeat comes so often that it would be nearly all that the engine is killed at.
        boolean matters = !(message instanceof Message.Heartbeat);
        if (matters) {
          sender.reach(Incarnation.Point.BEFORE_SEND);
          rig.tell(witness -> witness.nodeSaid(name, message));
        }
        site.network.carry(name, true, message, arrived -> site.controllers.receive(name, arrived));
        if (matters) {
          sender.reach(Incarnation.Point.AFTER_SEND);
        }
      }
    };
  }
}
