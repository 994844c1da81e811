package dev.muster.world;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.compose.Folder;
import dev.muster.compose.load.Bundle;
import dev.muster.compose.load.ConfigBindPacker;
import dev.muster.compose.load.LoadedModule;
import dev.muster.controller.ControllerServices;
import dev.muster.controller.access.callers.ControllerAddresses;
import dev.muster.controller.state.BundleStore;
import dev.muster.daemon.server.ControllerAssembly;
import dev.muster.link.Downlink;
import dev.muster.link.Message;
import dev.muster.link.Wire;
import dev.muster.model.ClockReading;
import dev.muster.model.Digests;
import dev.muster.model.ModuleId;
import dev.muster.model.NameValidator;
import dev.muster.model.network.MeshNetwork;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.result.DryRunAndOverrides;
import dev.muster.model.state.Condition;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.state.Node;
import dev.muster.model.view.AssignmentView;
import dev.muster.model.view.ChangeResult;
import dev.muster.model.view.DeploymentView;
import dev.muster.model.view.ModuleOperation;
import dev.muster.model.view.OperationRequest;
import dev.muster.model.view.Status;
import dev.muster.model.view.UpRequest;
import dev.muster.store.ScratchDatabase;
import dev.muster.store.Store;
import dev.muster.store.database.Database;
import dev.muster.world.fake.FakeRepositories;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

/** The real controller, planner, store and engines, on a manual clock and fake runtimes. */
public final class World implements AutoCloseable {
  public static final ModuleId APP = new ModuleId(NameValidator.DEFAULT_ORG, "app");

  private static final long LONGEST_TICK_MILLIS = 500;

  public final Folder folder;
  public final FakeRepositories repositories = new FakeRepositories();

  /** While the bus is down, the controller knows that, and no message passes. */
  public volatile boolean busUp = true;

  /** Runs after each step of any loop, to kill one at that very point. */
  public Runnable betweenSteps = () -> {};

  /** For going behind the store's back. */
  public final Database database;

  private final Path root;
  private final Store store;
  private final AtomicInteger backgroundJobs = new AtomicInteger();
  private final SortedMap<String, Machine> machines = new TreeMap<>();
  private volatile ControllerServices controller;
  private volatile boolean woken;
  private volatile long millis;

  public World(Path root, String... nodes) {
    this(root, ScratchDatabase::new, nodes);
  }

  World(Path root, Function<Path, Database> databases, String... nodes) {
    this.root = root;
    folder = new Folder(root.resolve(APP.name()));
    database = databases.apply(root.resolve("store"));
    store = Store.open(root.resolve("store"), database, null);
    store.update(tx -> tx.network().save(MeshNetwork.NEW.withMode(MeshNetwork.Mode.PLAIN)));
    startController();
    for (String name : nodes) {
      Machine machine = new Machine(this, name, root.resolve(name));
      machines.put(name, machine);
      controller.registry().enrol(new Node(name, machine.key.recipient(), null, new TreeMap<>()));
      machine.startEngine();
    }
    pass(Duration.ofSeconds(1));
  }

  public Path root() {
    return root;
  }

  public Machine node(String name) {
    return machines.get(name);
  }

  public Store store() {
    return store;
  }

  public ControllerServices controller() {
    return controller;
  }

  public void stopController() {
    controller = null;
  }

  public void startController() {
    Downlink link =
        new Downlink() {
          @Override
          public void listen(BiConsumer<String, Message> receiver) {}

          @Override
          public void send(String node, Message message) {
            if (busUp) {
              machines.get(node).receive(message);
            }
          }

          @Override
          public boolean isUp() {
            return busUp;
          }
        };
    controller =
        ControllerAssembly.services(
            store,
            link,
            ControllerAddresses.NONE,
            this::now,
            this::wake,
            repositories,
            this::inBackground);
  }

  /** Asks for the Compose text to run on every node, and does not wait. */
  public ChangeResult submit(String compose) {
    return submit(
        folder.compose(compose), List.copyOf(machines.keySet()), DryRunAndOverrides.PLAIN);
  }

  /** The first node is on the machine that has the folder. */
  public ChangeResult submit(Folder from, List<String> on, DryRunAndOverrides consent) {
    return submit(ConfigBindPacker.addTo(from.load(), root.resolve("store"), null), on, consent);
  }

  public ChangeResult submit(LoadedModule module, List<String> on, DryRunAndOverrides consent) {
    module.bundles().forEach(bundle -> upload(controller, bundle));
    return controller.changes().up(APP.org(), request(module, machines.firstKey(), on, consent));
  }

  public static void upload(ControllerServices controller, Bundle bundle) {
    upload(controller, APP.org(), bundle);
  }

  public static void upload(ControllerServices controller, String org, Bundle bundle) {
    try {
      BundleStore store = controller.bundles();
      if (!store.has(org, bundle.hash())) {
        bundle.read(
            Set.copyOf(store.register(org, bundle.manifest())),
            segment -> store.put(org, Digests.of(segment), new ByteArrayInputStream(segment)));
        assertThat(store.register(org, bundle.manifest())).isEmpty();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static UpRequest request(
      LoadedModule module, String origin, List<String> on, DryRunAndOverrides consent) {
    return new UpRequest(
        module.template(),
        module.secrets(),
        module.logins(),
        origin,
        on,
        null,
        false,
        false,
        false,
        false,
        false,
        null,
        null,
        false,
        consent);
  }

  public ChangeResult submit(ModuleOperation operation) {
    return controller
        .changes()
        .operate(APP, new OperationRequest(operation, DryRunAndOverrides.PLAIN));
  }

  public DeploymentView up(String compose) {
    return verdict(submit(compose));
  }

  public DeploymentView run(ModuleOperation operation) {
    return verdict(submit(operation));
  }

  /** Brings the module up, and forgets what that took. */
  public void install(String compose) {
    assertThat(up(compose).state()).isEqualTo(DeploymentStage.DONE);
    machines.values().forEach(machine -> machine.runtime.journal.clear());
  }

  public DeploymentView deployment(ChangeResult accepted) {
    assertThat(accepted.outcome()).isEqualTo(ChangeOutcome.ACCEPTED);
    return controller
        .deployments()
        .deployment(new ModuleId(accepted.org(), accepted.module()), accepted.deployment(), null);
  }

  public DeploymentView verdict(ChangeResult accepted) {
    passUntil(() -> deployment(accepted).outcome() != null);
    return deployment(accepted);
  }

  public Status status() {
    return controller.reports().status(APP.org(), null);
  }

  public AssignmentView assignment() {
    return status().assignments().getFirst();
  }

  public List<String> conditions() {
    return status().conditions().stream().map(Condition::id).toList();
  }

  public void pass(Duration time) {
    long end = millis + time.toMillis();
    passUntil(() -> millis >= end);
  }

  /** Unlike {@link #pass}, it does not run on to the next tick. */
  public void passExactly(Duration time) {
    long end = millis + time.toMillis();
    for (long due = settle(); millis < end; due = settle()) {
      millis = Math.clamp(due, millis + 1, Math.min(end, millis + LONGEST_TICK_MILLIS));
    }
  }

  /** Time goes by in which no loop runs. */
  public void stall(Duration time) {
    millis += time.toMillis();
  }

  public void passUntil(BooleanSupplier condition) {
    long end = millis + Duration.ofMinutes(20).toMillis();
    for (long due = settle(); !condition.getAsBoolean(); due = settle()) {
      assertThat(millis).as("the condition has not come to hold by now").isLessThan(end);
      millis = Math.clamp(due, millis + 1, millis + LONGEST_TICK_MILLIS);
    }
  }

  public ClockReading now() {
    return new ClockReading(millis, Instant.EPOCH.plusMillis(millis));
  }

  /** Hands the controller a message as if the node had sent it. */
  public void toController(String node, Message message) {
    ControllerServices current = controller;
    if (current != null && busUp) {
      current.listener().receive(node, overTheWire(message));
    }
  }

  /** Runs passes until nothing more happens at this instant, and returns when the next is due. */
  private long settle() {
    for (int passes = 0; passes < 1_000; passes++) {
      woken = false;
      long due = controller == null ? ClockReading.NEVER : controller.loop().step(now());
      betweenSteps.run();
      for (Machine machine : machines.values()) {
        due = Math.min(due, machine.step());
        betweenSteps.run();
      }
      if (!woken && due > millis) {
        return due;
      }
    }
    throw new AssertionError("a loop spins");
  }

  public String mesh() {
    return store.mesh().id();
  }

  private void inBackground(Runnable work) {
    backgroundJobs.incrementAndGet();
    Thread.startVirtualThread(() -> {
      try {
        work.run();
      } finally {
        backgroundJobs.decrementAndGet();
      }
    });
  }

  /** Whether the controller reads a secret or sends a notification, which takes real time. */
  public boolean isBusyInBackground() {
    return backgroundJobs.get() > 0;
  }

  void wake() {
    woken = true;
  }

  static Message overTheWire(Message message) {
    try {
      return Wire.decode(Wire.encode(message));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    store.close();
  }
}
