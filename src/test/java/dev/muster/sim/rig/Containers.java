package dev.muster.sim.rig;

import dev.muster.engine.docker.volume.Volume;
import dev.muster.engine.runtime.BundleSource;
import dev.muster.engine.runtime.ExitStatus;
import dev.muster.engine.runtime.ReplicaInstance;
import dev.muster.engine.runtime.ReplicaStartRequest;
import dev.muster.engine.runtime.RuntimeObservation;
import dev.muster.engine.runtime.Stdio;
import dev.muster.model.Problem;
import dev.muster.model.ProblemCode;
import dev.muster.model.ResourceOwner;
import dev.muster.model.plan.ExecOrRunCommand;
import dev.muster.model.plan.ModuleWorkload;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.spec.ReplicaSpec;
import dev.muster.world.fake.FakeRuntime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * A machine's container engine, which writes down what really ran. A replica with {@code
 * DIES_AFTER} crashes after so many milliseconds, and one with {@code DONE_AFTER} completes.
 */
public final class Containers extends FakeRuntime {
  public final Databases databases;

  private final Rig rig;
  private final Host host;
  private final List<Run> runs = new ArrayList<>();
  private volatile RuntimeObservation seen;
  private long looks;

  Containers(Rig rig, Host host) {
    super(rig.time::now);
    this.rig = rig;
    this.host = host;
    databases = new Databases(rig, this);
  }

  /** All that there have been, oldest first. */
  public List<Run> runs() {
    return runs;
  }

  public List<Run> alive() {
    return runs.stream().filter(Run::isRunning).toList();
  }

  public void crash(Run run) {
    if (run.isRunning()) {
      rig.trace.count("replica crashed", run.toString());
      end(run.id, new ExitStatus(1, ExitStatus.Cause.ITSELF, false));
      run.end();
      changed();
    }
  }

  private void complete(Run run) {
    if (run.isRunning()) {
      end(run.id, new ExitStatus(0, ExitStatus.Cause.ITSELF, false));
      run.complete();
      changed();
    }
  }

  /** It lasts until an engine has seen it, since none can be blamed for what it never could see. */
  public void sicken(Run run, long millis) {
    rig.trace.count("replica sick", run.toString());
    sicken(run.id, true);
    run.setHealthy(false);
    changed();
    cureAfter(millis, run, looks);
  }

  private void cureAfter(long millis, Run run, long looksBefore) {
    rig.time.after(
        millis,
        () -> {
          if (looks == looksBefore) {
            cureAfter(1_000, run, looksBefore);
          } else {
            sicken(run.id, false);
            running(run.id).filter(now -> !now.isBroken()).ifPresent(now -> now.setHealthy(true));
            changed();
          }
        });
  }

  public void setReachable(boolean answers) {
    reachable = answers;
    changed();
  }

  /** Starts a container that some other Muster has made. */
  public Run plant(ReplicaStartRequest launch) {
    boolean answered = reachable;
    reachable = true;
    seen = null;
    super.prepare(
        new ModuleWorkload(
            launch.owner(), new TreeMap<>(Map.of(launch.service().name(), launch.service()))),
        null);
    super.start(launch);
    setReachable(answered);
    return new Run(id(launch), launch, rig.time);
  }

  @Override
  public List<Volume> prune() {
    List<Volume> removed = super.prune();
    changed();
    return removed;
  }

  @Override
  public void reboot() {
    super.reboot();
    runs.forEach(Run::end);
    seen = null;
  }

  /** An engine's pass has looked at the containers. */
  void looked() {
    looks += reachable ? 1 : 0;
  }

  /** Nothing here changes by the mere passing of time, so one look serves until the next change. */
  @Override
  public RuntimeObservation observe() {
    RuntimeObservation last = seen;
    if (last == null) {
      last = super.observe();
      seen = last;
    }
    return last;
  }

  @Override
  public void prepare(ModuleWorkload workload, BundleSource bundles) {
    call(() -> super.prepare(workload, bundles));
  }

  @Override
  public void create(ReplicaStartRequest launch) {
    call(() -> super.create(launch));
  }

  @Override
  public void start(ReplicaStartRequest launch) {
    call(() -> {
      sicken(id(launch), running(id(launch)).filter(run -> !run.isHealthy()).isPresent());
      super.start(launch);
      if (running(id(launch)).isEmpty()) {
        begin(new Run(id(launch), launch, rig.time));
      }
    });
  }

  private void begin(Run run) {
    runs.add(run);
    rig.trace.note("start " + run + " " + run.launch.service().shape().environment());
    databases.started(run);
    rig.tell(witness -> witness.started(run));
    if (run.variable("DONE_AFTER") != null) {
      rig.time.after(Long.parseLong(run.variable("DONE_AFTER")), () -> complete(run));
    }
    if (run.variable("DIES_AFTER") != null) {
      rig.time.after(Long.parseLong(run.variable("DIES_AFTER")), () -> crash(run));
    }
  }

  @Override
  public void deliver(ReplicaInstance instance, ServicePlan service) {
    touch("deliver", instance, () -> super.deliver(instance, service));
  }

  @Override
  public void stop(ReplicaInstance instance, ReplicaSpec shape) {
    touch(
        "stop",
        instance,
        () -> {
          super.stop(instance, shape);
          running(instance.id()).ifPresent(Run::end);
        });
  }

  @Override
  public void remove(ReplicaInstance instance) {
    touch(
        "remove",
        instance,
        () -> {
          super.remove(instance);
          running(instance.id()).ifPresent(Run::end);
        });
  }

  @Override
  public void purge(ResourceOwner owner) {
    call(() -> {
      rig.tell(witness -> witness.touched("purge", owner));
      if (!data(owner).isEmpty()) {
        rig.trace.count("volume purged", Captions.of(owner));
        rig.tell(witness -> witness.volumeDeleted(owner));
      }
      super.purge(owner);
      databases.purged(owner);
    });
  }

  @Override
  public int exec(ReplicaInstance instance, ExecOrRunCommand invocation, Stdio stdio) {
    int[] exit = new int[1];
    touch(
        "exec",
        instance,
        () -> {
          Run run =
              running(instance.id())
                  .filter(_ -> !Thread.currentThread().isInterrupted())
                  .orElseThrow(() ->
                      Problem.of(ProblemCode.NOT_RUNNING, "the replica has ended").exception());
          exit[0] = databases.exec(run, invocation, stdio);
        });
    return exit[0];
  }

  @Override
  public void kill(ReplicaInstance instance, String mark) {
    touch("kill a task in", instance, () -> databases.kill(mark));
  }

  private Optional<Run> running(String id) {
    return runs.stream().filter(run -> run.isRunning() && run.id.equals(id)).findFirst();
  }

  private void touch(String verb, ReplicaInstance instance, Runnable action) {
    call(() -> {
      rig.trace.note(
          verb
              + " "
              + Captions.of(instance.owner())
              + " slot "
              + instance.slot()
              + " "
              + instance.revision().substring(0, 4));
      rig.tell(witness -> witness.touched(verb, instance.owner()));
      action.run();
    });
  }

  void call(Runnable action) {
    Incarnation engine = host.engine();
    engine.reach(Incarnation.Point.BEFORE_RUNTIME_CALL);
    requireReachable();
    try {
      action.run();
    } finally {
      seen = null;
    }
    engine.reach(Incarnation.Point.AFTER_RUNTIME_CALL);
  }

  private void changed() {
    seen = null;
    host.engine().wake();
  }
}
