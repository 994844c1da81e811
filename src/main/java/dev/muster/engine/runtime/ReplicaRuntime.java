package dev.muster.engine.runtime;

import dev.muster.model.Bytes;
import dev.muster.model.PersistentDataItem;
import dev.muster.model.Problem;
import dev.muster.model.ResourceOwner;
import dev.muster.model.adoption.ComposeProject;
import dev.muster.model.adoption.VolumeIdentity;
import dev.muster.model.plan.ExecOrRunCommand;
import dev.muster.model.plan.LogQuery;
import dev.muster.model.plan.ModuleWorkload;
import dev.muster.model.plan.PortFrontingRules;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.report.DoctorFinding;
import dev.muster.model.report.LogLine;
import dev.muster.model.report.StaleBind;
import dev.muster.model.spec.CpuAndMemory;
import dev.muster.model.spec.Mount;
import dev.muster.model.spec.ReplicaSpec;
import dev.muster.model.spec.RuntimeKind;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs replicas for one node of one mesh. A runtime decides nothing: it restarts nothing by itself,
 * and its replicas outlive it.
 *
 * <p>Every method may be called from many threads at once, for different replicas. Each can be
 * repeated after a crash at any point. Each but {@link #observe} may block, for a bounded time
 * unless it streams, and fails with a {@link dev.muster.model.ProblemException}. One that streams
 * ends when its thread is interrupted. Resources are found by their identity, never by name. One
 * that has our name but not our identity is an error, and is left untouched.
 */
public interface ReplicaRuntime extends AutoCloseable {
  /** Every process of a task has the task's mark in this variable. */
  String TASK_VARIABLE = "MUSTER_TASK";

  RuntimeKind kind();

  /** Starts to watch. {@code onChange} runs whenever {@link #observe} has something new. */
  void watch(Runnable onChange);

  /** Never blocks, and reflects every call to this runtime that has returned or thrown. */
  RuntimeObservation observe();

  /**
   * What would keep this runtime's services of the workload from running: a foreign or missing
   * resource, a port that something else holds, a key that this node cannot honour. It changes
   * nothing. What the workload's owner holds now is no obstacle.
   */
  List<Problem> check(ModuleWorkload workload);

  /** Warnings about the parts of the workload that this node would ignore. */
  default List<Problem> warnings(ModuleWorkload workload) {
    return List.of();
  }

  /**
   * Does all that can fail before anything is stopped: repeats {@link #check}, then makes the
   * networks and volumes and fetches the files and images that the workload needs.
   */
  void prepare(ModuleWorkload workload, BundleSource bundles);

  /** Fetches a service's files ahead of its order, and changes nothing else. */
  default void prefetch(ResourceOwner owner, ServicePlan service, BundleSource bundles)
      throws IOException {}

  /**
   * Starts the instance of this slot and revision, making it if there is none, with its secrets and
   * configs delivered, and runs its {@code post_start} hooks. One that runs is left alone.
   */
  void start(ReplicaStartRequest launch);

  /**
   * Makes the instance that {@link #start} would, and does not start it. It can be made while the
   * replica that it replaces still runs. A process has nothing to make.
   */
  default void create(ReplicaStartRequest launch) {}

  /**
   * Makes the service's name resolve to a replica started as {@link ReplicaStartRequest#unnamed}.
   */
  default void giveName(ReplicaStartRequest launch) {}

  /** Whether the replica runs and its service's name does not resolve to it. Never blocks. */
  default boolean isUnnamed(ReplicaInstance instance) {
    return false;
  }

  /**
   * What a running replica has lost that a restart gives back, such as "has lost its network
   * default". It never blocks.
   */
  default Optional<String> drift(ReplicaInstance instance, ServicePlan service) {
    return Optional.empty();
  }

  /** The values in a running replica's secret files, by name. It never blocks. */
  SortedMap<String, Bytes> deliveredSecrets(ReplicaInstance instance, ServicePlan service);

  /** Replaces the secret files of a running replica, atomically where the mount allows. */
  void deliver(ReplicaInstance instance, ServicePlan service);

  /** Puts a task's files where a running replica can read them, and returns the path of each. */
  SortedMap<String, String> writeTaskFiles(
      ReplicaInstance instance, String mark, SortedMap<String, Bytes> files);

  /** Deletes the files of the task with this mark. */
  void deleteTaskFiles(ReplicaInstance instance, String mark);

  /** Kills the remaining processes of the task, even if an earlier engine started it. */
  void kill(ReplicaInstance instance, String mark);

  /**
   * Runs the {@code pre_stop} hooks, signals, and kills what is left after the grace period.
   *
   * @param shape null if the node has lost the replica's plan, so that the defaults apply
   */
  void stop(ReplicaInstance instance, @Nullable ReplicaSpec shape);

  /** Removes an instance with its logs and secret files, killing it if need be. Data stays. */
  void remove(ReplicaInstance instance);

  /** Removes the owner's networks and files that none of {@code inUse} needs. Data stays. */
  void tidy(ResourceOwner owner, List<ServicePlan> inUse);

  /** The owner's data. A process's data folder counts only while it is not empty. */
  List<PersistentDataItem> data(ResourceOwner owner);

  /** Deletes one item of {@link #data}. Any other item is ignored. */
  void delete(ResourceOwner owner, PersistentDataItem item);

  /** What distinguishes this volume from a later one of its name; empty if there is none. */
  default Optional<VolumeIdentity> volumeIdentity(ResourceOwner owner, String volume) {
    return Optional.empty();
  }

  /** The running containers outside Muster that may write to these volumes. */
  default List<ContainerWritingToVolume> otherWriters(Set<String> volumes) {
    return List.of();
  }

  /** The bytes in each volume that can be measured, by name. */
  default Map<String, Long> volumeSizes() {
    return Map.of();
  }

  /** Whether the sources of its binds are paths of this machine. */
  default boolean bindsLocalPaths() {
    return false;
  }

  /** Deletes the data and built images of exactly this installation. */
  void purge(ResourceOwner owner);

  void logs(ReplicaInstance instance, LogQuery query, Consumer<LogLine> lines);

  /** Runs a command in a running replica, with its environment, and returns the exit code. */
  int exec(ReplicaInstance instance, ExecOrRunCommand invocation, Stdio stdio);

  /**
   * Runs a command in a new copy of a service, which publishes no port, is never observed and is
   * removed afterwards. Returns the exit code.
   */
  int run(ReplicaStartRequest launch, ExecOrRunCommand invocation, Stdio stdio);

  /** Writes a file or folder of a replica as a tar archive, with its base name at the top. */
  void copyOut(ReplicaInstance instance, String path, OutputStream tar);

  /**
   * Unpacks a tar archive with one entry at its top, as {@code cp -r} would: into {@code path} if
   * that is a folder, else as {@code path}.
   */
  void copyIn(ReplicaInstance instance, String path, InputStream tar);

  /** Where the engine can connect to a port that a running replica listens on. */
  InetSocketAddress reach(ReplicaInstance instance, int port);

  /** The pid of a process of this machine that is in a running replica's network. */
  default long processInNetworkOf(ReplicaInstance instance) {
    return ProcessHandle.current().pid();
  }

  /** Whether a running replica takes a connection on the port. */
  default boolean accepts(ReplicaInstance instance, int port, Duration timeout) {
    try (Socket socket = new Socket(Proxy.NO_PROXY)) {
      socket.connect(reach(instance, port), Math.toIntExact(timeout.toMillis()));
      return true;
    } catch (IOException refused) {
      return false;
    }
  }

  /**
   * The Compose projects here. A plan's adoption is carried out by {@link #prepare}, and one that
   * is pending is undone by a {@link #tidy} with nothing in use.
   */
  default List<ComposeProject> projects() {
    return List.of();
  }

  /** The binds whose files have changed since the instance was started. */
  default List<StaleBind> staleBinds(ReplicaInstance instance, List<Mount.Bind> binds) {
    return List.of();
  }

  /** What running instances use now. One that has ended meanwhile is left out. */
  default Map<ReplicaInstance, ResourceUsage> usage(List<ReplicaInstance> running) {
    return Map.of();
  }

  /** The machine's total processors and memory. It never blocks. */
  default CpuAndMemory resources() {
    return HostResources.ALL;
  }

  default RuntimeHostLocation location() {
    return new RuntimeHostLocation(false, PortFrontingRules.LOOPBACK);
  }

  /** What {@code doctor} says about this runtime. */
  List<DoctorFinding> diagnose();

  /** Stops watching. Replicas keep running. */
  @Override
  void close();
}
