package dev.muster.engine.process;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.INTERRUPTED;
import static dev.muster.model.ProblemCode.NOT_OBSERVED;
import static dev.muster.model.ProblemCode.NOT_RUNNING;

import dev.muster.engine.host.TaskProcessKiller;
import dev.muster.engine.process.folders.BundleCache;
import dev.muster.engine.process.folders.SecretFolders;
import dev.muster.engine.process.folders.SlotFolders;
import dev.muster.engine.process.os.ProcessTree;
import dev.muster.engine.process.os.ProcessUsage;
import dev.muster.engine.runtime.BundleSource;
import dev.muster.engine.runtime.NodeContext;
import dev.muster.engine.runtime.ReplicaInstance;
import dev.muster.engine.runtime.ReplicaRuntime;
import dev.muster.engine.runtime.ReplicaStartRequest;
import dev.muster.engine.runtime.ResourceUsage;
import dev.muster.engine.runtime.RuntimeObservation;
import dev.muster.engine.runtime.RuntimeStorage;
import dev.muster.engine.runtime.Stdio;
import dev.muster.model.Bytes;
import dev.muster.model.PersistentDataItem;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.ResourceOwner;
import dev.muster.model.plan.ExecOrRunCommand;
import dev.muster.model.plan.LogQuery;
import dev.muster.model.plan.ModuleWorkload;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.report.DoctorFinding;
import dev.muster.model.report.LogLine;
import dev.muster.model.spec.ReplicaSpec;
import dev.muster.model.spec.RuntimeKind;
import dev.muster.support.Failures;
import dev.muster.support.Tar;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.channels.ClosedByInterruptException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs replicas as host processes. All that it knows is in its folder and in {@code /proc}, so a
 * new engine carries on where the last one stopped.
 */
public final class ProcessRuntime implements ReplicaRuntime {
  private static final String SUBJECT = "processes";

  private final ProcessReplicaStore replicas;
  private final BundleCache bundleCache;
  private final SlotFolders slots;
  private final ProcessPreflight preflight;
  private final ProcessLifecycle lifecycle;
  private final SecretFolders secrets;
  private final Thread watcher;
  private volatile Runnable onChange = () -> {};

  /** Why the folder has not been read; null once it has. */
  private volatile @Nullable Problem unread =
      Problem.of(NOT_OBSERVED, "host processes have not been checked yet");

  public ProcessRuntime(NodeContext node) {
    Path root = node.stateDir().toAbsolutePath();
    replicas = new ProcessReplicaStore(root.resolve("instances"));
    bundleCache = new BundleCache(root.resolve("bundles"));
    slots =
        new SlotFolders(
            root.resolve("data"),
            owner -> replicas.instances().stream().anyMatch(each -> each.owner().equals(owner)));
    ProcessPortAllocator ports = new ProcessPortAllocator(slots, replicas);
    preflight = new ProcessPreflight(slots, ports);
    secrets = new SecretFolders(node.memoryDir().toAbsolutePath());
    lifecycle =
        new ProcessLifecycle(
            root.resolve("one-offs"),
            new ProcessCommandBuilder(node.environment()),
            secrets,
            bundleCache,
            slots,
            ports);
    ExitWatcher exits = new ExitWatcher(replicas, () -> onChange.run());
    watcher = Thread.ofPlatform().daemon().name("process-exits").unstarted(exits::watch);
  }

  public RuntimeStorage storage() {
    return new ProcessStorage(slots, replicas);
  }

  @Override
  public RuntimeKind kind() {
    return RuntimeKind.PROCESS;
  }

  @Override
  public void watch(Runnable listener) {
    onChange = listener;
    load();
    watcher.start();
    listener.run();
  }

  @Override
  public RuntimeObservation observe() {
    Problem problem = unread;
    return problem == null
        ? new RuntimeObservation.Seen(replicas.instances())
        : new RuntimeObservation.Unreachable(problem);
  }

  @Override
  public List<Problem> check(ModuleWorkload workload) {
    return call("check the host processes", () -> preflight.check(workload));
  }

  @Override
  public void prefetch(ResourceOwner owner, ServicePlan service, BundleSource bundles)
      throws IOException {
    String files = service.shape().files();
    if (files != null) {
      bundleCache.mirror(owner, files, bundles).close();
    }
  }

  @Override
  public void prepare(ModuleWorkload workload, BundleSource bundles) {
    ProblemException.throwIfAny(check(workload));
    for (ServicePlan service : ProcessPreflight.processes(workload)) {
      String files = service.shape().files();
      if (files != null) {
        perform(
            "fetch the files of " + service.name(),
            () -> bundleCache.fetch(workload.owner(), files, bundles));
      }
    }
  }

  @Override
  public void start(ReplicaStartRequest launch) {
    perform(
        "start " + launch.service().name(),
        () -> {
          ProcessReplica replica = replicas.findOrCreate(launch, bundleCache);
          change(replica, () -> lifecycle.start(replica, launch));
        });
  }

  @Override
  public Optional<String> drift(ReplicaInstance instance, ServicePlan service) {
    return secrets.lost(instance.id(), service).map(name -> "has lost the file of " + name);
  }

  @Override
  public SortedMap<String, Bytes> deliveredSecrets(ReplicaInstance instance, ServicePlan service) {
    return secrets.read(instance.id(), service);
  }

  @Override
  public void deliver(ReplicaInstance instance, ServicePlan service) {
    perform(
        "write the secrets of " + service.name(),
        () -> secrets.replace(existing(instance).id(), service));
  }

  @Override
  public SortedMap<String, String> writeTaskFiles(
      ReplicaInstance instance, String mark, SortedMap<String, Bytes> files) {
    return call(
        "write a file for a command",
        () -> secrets.writeTaskFiles(existing(instance).id(), mark, files));
  }

  @Override
  public void deleteTaskFiles(ReplicaInstance instance, String mark) {
    perform(
        "delete a command's file", () -> secrets.deleteTaskFiles(existing(instance).id(), mark));
  }

  @Override
  public void kill(ReplicaInstance instance, String mark) {
    TaskProcessKiller.kill(TASK_VARIABLE + "=" + mark);
  }

  @Override
  public void stop(ReplicaInstance instance, @Nullable ReplicaSpec shape) {
    perform(
        "stop " + instance.service(),
        () -> {
          Optional<ProcessReplica> replica = replicas.find(instance);
          if (replica.isPresent()) {
            change(replica.get(), () -> lifecycle.stop(replica.get(), shape));
          }
        });
  }

  @Override
  public void remove(ReplicaInstance instance) {
    perform(
        "remove " + instance.service(),
        () -> {
          Optional<ProcessReplica> replica = replicas.find(instance);
          if (replica.isPresent()) {
            change(replica.get(), () -> delete(replica.get()));
          }
        });
  }

  @Override
  public void tidy(ResourceOwner owner, List<ServicePlan> inUse) {
    perform("tidy the files of " + owner.module(), () -> bundleCache.keepOnly(owner, inUse));
  }

  @Override
  public List<PersistentDataItem> data(ResourceOwner owner) {
    return call("list the data of " + owner.module(), () -> slots.data(owner));
  }

  @Override
  public void purge(ResourceOwner owner) {
    perform("delete the data of " + owner.module(), () -> slots.delete(owner, _ -> true));
  }

  @Override
  public void delete(ResourceOwner owner, PersistentDataItem item) {
    perform(
        "delete " + item.subject(), () -> slots.delete(owner, Path.of(item.location())::equals));
  }

  @Override
  public void logs(ReplicaInstance instance, LogQuery query, Consumer<LogLine> lines) {
    perform(
        "read the logs of " + instance.service(),
        () -> {
          try {
            ProcessLogReader.read(existing(instance), query, lines);
          } catch (InterruptedException | ClosedByInterruptException readerLeft) {
            Thread.currentThread().interrupt();
          }
        });
  }

  @Override
  public int exec(ReplicaInstance instance, ExecOrRunCommand invocation, Stdio stdio) {
    return call(
        "run a command in " + instance.service(),
        () -> {
          ProcessRun run =
              existing(instance)
                  .running()
                  .filter(ProcessRun::isAlive)
                  .orElseThrow(() -> gone(instance, "is not running"));
          return BlockingCommandRunner.exec(run, invocation, stdio);
        });
  }

  @Override
  public int run(ReplicaStartRequest launch, ExecOrRunCommand invocation, Stdio stdio) {
    return call(
        "run a copy of " + launch.service().name(),
        () -> lifecycle.runOnce(launch, invocation, stdio));
  }

  @Override
  public void copyOut(ReplicaInstance instance, String path, OutputStream tar) {
    perform("copy " + path, () -> Tar.pack(existing(instance).files().resolve(path), tar));
  }

  @Override
  public void copyIn(ReplicaInstance instance, String path, InputStream tar) {
    perform("copy to " + path, () -> Tar.copyTo(tar, existing(instance).files().resolve(path)));
  }

  @Override
  public InetSocketAddress reach(ReplicaInstance instance, int port) {
    return ProcessPortAllocator.reach(instance.endpoints(), port);
  }

  @Override
  public Map<ReplicaInstance, ResourceUsage> usage(List<ReplicaInstance> running) {
    Map<ProcessTree, ReplicaInstance> trees = new HashMap<>();
    for (ReplicaInstance instance : running) {
      replicas
          .find(instance)
          .flatMap(ProcessReplica::running)
          .ifPresent(run -> trees.put(run.tree(), instance));
    }
    return ProcessUsage.of(trees);
  }

  @Override
  public List<DoctorFinding> diagnose() {
    List<DoctorFinding> findings = new ArrayList<>();
    try {
      call("try a process", preflight::checkTools)
          .ifPresent(missing -> findings.add(error(missing)));
    } catch (ProblemException e) {
      e.problems().forEach(problem -> findings.add(error(problem)));
    }
    for (String folder : replicas.unreadable()) {
      String hint = "Check that nothing runs from it, and move it away.";
      findings.add(
          new DoctorFinding(SUBJECT, DoctorFinding.Level.WARNING, "cannot read " + folder, hint));
    }
    return findings.isEmpty()
        ? List.of(
            new DoctorFinding(SUBJECT, DoctorFinding.Level.OK, "host processes can run", null))
        : findings;
  }

  @Override
  public void close() {
    onChange = () -> {};
    watcher.interrupt();
  }

  private synchronized void load() {
    if (unread != null) {
      try {
        lifecycle.discardOneOffs();
        replicas.load();
        unread = null;
      } catch (IOException e) {
        unread = Failures.problems("read the state of host processes", e).getFirst();
      }
    }
  }

  private void delete(ProcessReplica replica) throws IOException {
    lifecycle.kill(replica);
    replicas.delete(replica);
  }

  private void change(ProcessReplica replica, Step step) throws IOException, InterruptedException {
    replica.lock.lockInterruptibly();
    try {
      step.run();
    } finally {
      replica.lock.unlock();
      onChange.run();
    }
  }

  private ProcessReplica existing(ReplicaInstance instance) {
    return replicas.find(instance).orElseThrow(() -> gone(instance, "has been removed"));
  }

  private static ProblemException gone(ReplicaInstance instance, String state) {
    String replica = "replica " + instance.slot() + " of " + instance.service();
    return Problem.of(NOT_RUNNING, replica + " " + state)
        .withFixes(instance.owner().module().command("status"))
        .exception();
  }

  private static DoctorFinding error(Problem problem) {
    return new DoctorFinding(SUBJECT, DoctorFinding.Level.ERROR, problem.message(), problem.hint());
  }

  private interface Step {
    void run() throws IOException, InterruptedException;
  }

  private interface Query<T> {
    T get() throws IOException, InterruptedException;
  }

  private void perform(String action, Step step) {
    call(
        action,
        () -> {
          step.run();
          return true;
        });
  }

  /** Loads the state if needed, runs the query, and turns any failure into a problem. */
  private <T> T call(String action, Query<T> query) {
    load();
    Problem problem = unread;
    if (problem != null) {
      throw ProblemException.of(problem);
    }
    try {
      return query.get();
    } catch (IOException | UncheckedIOException e) {
      throw Failures.cannot(action, e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw Problem.of(INTERRUPTED, "cannot " + action + ": interrupted").exception(e);
    }
  }
}
