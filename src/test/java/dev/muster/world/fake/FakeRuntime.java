package dev.muster.world.fake;

import static java.util.Objects.requireNonNullElse;

import dev.muster.engine.runtime.BundleSource;
import dev.muster.engine.runtime.ExitStatus;
import dev.muster.engine.runtime.HealthCheckResult;
import dev.muster.engine.runtime.ReplicaInstance;
import dev.muster.engine.runtime.ReplicaStartRequest;
import dev.muster.engine.runtime.RuntimeHostLocation;
import dev.muster.engine.runtime.RuntimeObservation;
import dev.muster.model.Bytes;
import dev.muster.model.PersistentDataItem;
import dev.muster.model.Problem;
import dev.muster.model.ProblemCode;
import dev.muster.model.ProblemException;
import dev.muster.model.ResourceOwner;
import dev.muster.model.adoption.Adoption;
import dev.muster.model.adoption.ComposeProject;
import dev.muster.model.adoption.VolumeIdentity;
import dev.muster.model.plan.DataMount;
import dev.muster.model.plan.LogQuery;
import dev.muster.model.plan.ModuleWorkload;
import dev.muster.model.plan.ResourceWithNodeName;
import dev.muster.model.plan.SecretValue;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.report.DoctorFinding;
import dev.muster.model.report.LogLine;
import dev.muster.model.report.PublishedPortAddress;
import dev.muster.model.spec.CpuAndMemory;
import dev.muster.model.spec.ReplicaSpec;
import dev.muster.model.spec.RuntimeKind;
import dev.muster.support.Failures;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/**
 * Containers as a script. A replica's variables say how it behaves: {@code EXIT_AFTER} seconds with
 * {@code EXIT_CODE}, on the node {@code ONLY_ON} and in the {@code ONLY_SLOTS} where those are set;
 * {@code CHECK=never} or {@code CHECK=starting}; {@code START=fails}; {@code LISTENS_AFTER}
 * seconds.
 *
 * <p>One that is started with the secret {@code poison} crashes.
 */
public class FakeRuntime extends FakeVolumes {
  private static final class Container {
    ReplicaStartRequest launch;
    SortedMap<String, SecretValue> files;
    int runs;
    long startedAt;
    ExitStatus exit;
    boolean sick;
  }

  public final FakeImages images = new FakeImages(journal);

  public volatile boolean reachable = true;
  public volatile CpuAndMemory resources = new CpuAndMemory(4_000_000_000L, 8L << 30);

  /** What a survey of any draft finds. */
  public volatile List<Problem> objections = List.of();

  /** What every module has written here that no order shows. */
  public volatile List<PersistentDataItem> written = List.of();

  public volatile List<ComposeProject> projects = List.of();

  /** While it is, no container can be made. */
  public volatile boolean diskFull;

  /** The adoption in the last plan that was prepared. */
  public volatile Adoption adoption;

  private final Map<String, Container> containers = new ConcurrentSkipListMap<>();
  private final List<String> history = new CopyOnWriteArrayList<>();
  private final LongSupplier clock;

  public FakeRuntime(LongSupplier clock) {
    this.clock = clock;
  }

  public void end(String replica, ExitStatus exit) {
    named(replica).forEach(container -> container.exit = exit);
  }

  public void sicken(String replica, boolean sick) {
    named(replica).forEach(container -> container.sick = sick);
  }

  public void reboot() {
    containers.values().stream()
        .filter(each -> each.exit == null)
        .forEach(each -> each.exit = new ExitStatus(255, ExitStatus.Cause.OUTSIDE, false));
  }

  /** Each running replica, with its {@code V}. */
  public List<String> running() {
    return containers.values().stream()
        .filter(each -> instance(each).running())
        .map(each -> label(each.launch))
        .sorted()
        .toList();
  }

  String label(ReplicaInstance instance) {
    Container container = containers.get(instance.id());
    return container == null ? "gone" : label(container.launch);
  }

  /** The names of the top-level volumes that running replicas mount. */
  public List<String> mounted() {
    return containers.values().stream()
        .filter(each -> instance(each).running())
        .flatMap(each -> each.launch.service().volumes().values().stream())
        .map(ResourceWithNodeName::name)
        .toList();
  }

  /** Every start and stop, each with its {@code V}. */
  public List<String> history() {
    return history;
  }

  private static String label(ReplicaStartRequest launch) {
    return name(launch) + variable(launch, "V").map(v -> "=" + v).orElse("");
  }

  private static List<PublishedPortAddress> endpoints(ReplicaStartRequest launch) {
    return launch.service().shape().ports().stream()
        .map(port ->
            new PublishedPortAddress(
                port.target(),
                port.protocol(),
                requireNonNullElse(port.hostIp(), "0.0.0.0"),
                port.fixed().orElse(32_768)))
        .toList();
  }

  @Override
  public boolean accepts(ReplicaInstance instance, int port, Duration timeout) {
    Container container = containers.get(instance.id());
    return container != null
        && clock.getAsLong() - container.startedAt
            >= variable(container.launch, "LISTENS_AFTER").map(Long::parseLong).orElse(0L) * 1_000;
  }

  @Override
  public RuntimeHostLocation location() {
    return new RuntimeHostLocation(false, "172.17.0.1");
  }

  /** Each running replica with the value of a secret: in its file, or as it was started with. */
  public List<String> values(String secret, boolean inFile) {
    return containers.values().stream()
        .filter(each -> instance(each).running() && each.files.containsKey(secret))
        .map(each ->
            name(each.launch)
                + "="
                + (inFile ? each.files : each.launch.service().secrets())
                    .get(secret)
                    .value()
                    .text())
        .sorted()
        .toList();
  }

  /** By a name such as {@code web.1}, or by an instance's id. */
  private Stream<Container> named(String replica) {
    return containers.entrySet().stream()
        .filter(
            each -> each.getKey().equals(replica) || name(each.getValue().launch).equals(replica))
        .map(Map.Entry::getValue);
  }

  private static String name(ReplicaStartRequest launch) {
    return launch.service().name() + "." + launch.slot().number();
  }

  protected static String id(ReplicaStartRequest launch) {
    return launch.owner().mesh()
        + "/"
        + launch.owner().module()
        + "/"
        + launch.owner().installation()
        + "/"
        + name(launch)
        + "/"
        + launch.service().revision();
  }

  private static Optional<String> variable(ReplicaStartRequest launch, String name) {
    return Optional.ofNullable(launch.service().shape().environment().get(name));
  }

  private ReplicaInstance instance(Container container) {
    ReplicaStartRequest launch = container.launch;
    if (container.runs == 0) {
      return new ReplicaInstance(
          RuntimeKind.DOCKER,
          id(launch),
          launch.owner(),
          launch.service().name(),
          launch.slot().number(),
          launch.service().revision(),
          false,
          "",
          null,
          null,
          List.of());
    }
    String slot = String.valueOf(launch.slot().number());
    boolean poisoned =
        launch.service().secrets().values().stream()
            .anyMatch(secret -> secret.value().text().equals("poison"));
    if (container.exit == null && poisoned && clock.getAsLong() - container.startedAt >= 1_000) {
      container.exit = new ExitStatus(1, ExitStatus.Cause.ITSELF, false);
    }
    boolean here = variable(launch, "ONLY_ON").map(launch.owner().node()::equals).orElse(true);
    long life =
        variable(launch, "EXIT_AFTER")
            .filter(_ -> here && variable(launch, "ONLY_SLOTS").orElse(slot).contains(slot))
            .map(Long::parseLong)
            .orElse(Long.MAX_VALUE / 2_000);
    if (container.exit == null && clock.getAsLong() - container.startedAt >= life * 1_000) {
      container.exit =
          new ExitStatus(
              Integer.parseInt(variable(launch, "EXIT_CODE").orElse("1")),
              ExitStatus.Cause.ITSELF,
              false);
    }
    String check = container.sick ? "never" : variable(launch, "CHECK").orElse("");
    HealthCheckResult result =
        switch (check) {
          case "never" -> new HealthCheckResult(HealthCheckResult.State.FAILING, "no answer");
          case "starting" -> new HealthCheckResult(HealthCheckResult.State.STARTING, "");
          default -> null;
        };
    return new ReplicaInstance(
        RuntimeKind.DOCKER,
        id(launch),
        launch.owner(),
        launch.service().name(),
        launch.slot().number(),
        launch.service().revision(),
        container.exit == null,
        container.startedAt + "#" + container.runs,
        container.exit,
        result,
        container.exit == null ? endpoints(launch) : List.of());
  }

  protected final void requireReachable() {
    if (observe() instanceof RuntimeObservation.Unreachable(Problem problem)) {
      throw ProblemException.of(problem);
    }
  }

  @Override
  public RuntimeKind kind() {
    return RuntimeKind.DOCKER;
  }

  @Override
  public RuntimeObservation observe() {
    return reachable
        ? new RuntimeObservation.Seen(containers.values().stream().map(this::instance).toList())
        : new RuntimeObservation.Unreachable(
            Problem.of(ProblemCode.DOCKER_UNREACHABLE, "Docker does not answer"));
  }

  @Override
  public List<Problem> check(ModuleWorkload workload) {
    requireReachable();
    return objections;
  }

  @Override
  public CpuAndMemory resources() {
    return resources;
  }

  @Override
  public List<ComposeProject> projects() {
    return projects;
  }

  @Override
  public void prepare(ModuleWorkload workload, BundleSource bundles) {
    requireReachable();
    if (workload.services().values().stream()
        .anyMatch(
            service -> service.image() != null && service.image().id().equals("overflowing"))) {
      throw new StackOverflowError();
    }
    workload.services().values().forEach(service -> adoption = service.adoption());
    workload.services().values().forEach(service -> makeVolumes(workload.owner(), service));
  }

  /** Removes the containers that do not run, and then the volumes that no container has. */
  public List<Volume> prune() {
    containers.values().removeIf(each -> !instance(each).running());
    return pruneVolumes();
  }

  public List<Volume> pruneVolumes() {
    List<Volume> unused =
        volumes.values().stream()
            .flatMap(owned -> owned.values().stream())
            .filter(volume ->
                containers.values().stream()
                    .noneMatch(each ->
                        each.launch.owner().equals(volume.owner())
                            && DataMount.uses(each.launch.service(), volume.item())))
            .sorted(Comparator.comparingInt(Volume::serial))
            .toList();
    unused.forEach(volume -> volumesOf(volume.owner()).remove(volume.item().location()));
    return unused;
  }

  @Override
  public void create(ReplicaStartRequest launch) {
    requireReachable();
    make(launch);
  }

  private Container make(ReplicaStartRequest launch) {
    if (diskFull && !containers.containsKey(id(launch))) {
      throw Failures.cannot("make a container", new IOException("no space left on device"));
    }
    makeVolumes(launch.owner(), launch.service());
    return containers.computeIfAbsent(
        id(launch),
        _ -> {
          Container made = new Container();
          made.launch = launch;
          return made;
        });
  }

  @Override
  public void start(ReplicaStartRequest launch) {
    requireReachable();
    if (variable(launch, "START").isPresent()) {
      throw Problem.of(ProblemCode.OPERATION_FAILED, "no such program").exception();
    }
    Container container = make(launch);
    if (container.runs == 0 || container.exit != null) {
      container.launch = launch;
      container.files = launch.service().secrets();
      container.runs++;
      container.startedAt = clock.getAsLong();
      container.exit = null;
      journal.add("start " + name(launch));
      history.add("start " + label(launch));
    }
  }

  @Override
  public SortedMap<String, Bytes> deliveredSecrets(ReplicaInstance instance, ServicePlan service) {
    SortedMap<String, Bytes> values = new TreeMap<>();
    named(instance.id())
        .forEach(container ->
            container.files.forEach((name, version) -> values.put(name, version.value())));
    return values;
  }

  @Override
  public void deliver(ReplicaInstance instance, ServicePlan service) {
    requireReachable();
    named(instance.id()).forEach(container -> container.files = service.secrets());
    journal.add("deliver " + instance.service() + "." + instance.slot());
  }

  @Override
  public void stop(ReplicaInstance instance, ReplicaSpec shape) {
    requireReachable();
    end(instance.id(), new ExitStatus(143, ExitStatus.Cause.OUTSIDE, false));
    history.add("stop " + label(instance));
    journal.add("stop " + instance.service() + "." + instance.slot());
  }

  @Override
  public void remove(ReplicaInstance instance) {
    requireReachable();
    containers.remove(instance.id());
  }

  @Override
  public List<PersistentDataItem> data(ResourceOwner owner) {
    return Stream.concat(volumesOf(owner).values().stream().map(Volume::item), written.stream())
        .toList();
  }

  @Override
  public Optional<VolumeIdentity> volumeIdentity(ResourceOwner owner, String volume) {
    requireReachable();
    return Optional.ofNullable(volumesOf(owner).get(volume))
        .map(found -> new VolumeIdentity("serial " + found.serial(), null, null));
  }

  @Override
  public void purge(ResourceOwner owner) {
    data(owner).forEach(item -> journal.add("purge " + item.key()));
    volumes.remove(owner);
  }

  @Override
  public void logs(ReplicaInstance instance, LogQuery query, Consumer<LogLine> lines) {
    lines.accept(new LogLine(null, true, "last words of " + instance.service()));
  }

  @Override
  public void watch(Runnable onChange) {}

  @Override
  public void tidy(ResourceOwner owner, List<ServicePlan> inUse) {
    if (inUse.isEmpty() && adoption != null && adoption.pending()) {
      journal.add("hand back " + adoption.project());
      adoption = null;
    }
  }

  @Override
  public void close() {}

  @Override
  public List<DoctorFinding> diagnose() {
    return List.of();
  }

  @Override
  public InetSocketAddress reach(ReplicaInstance instance, int port) {
    throw new UnsupportedOperationException();
  }
}
