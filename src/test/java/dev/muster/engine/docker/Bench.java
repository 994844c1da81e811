package dev.muster.engine.docker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;

import dev.muster.engine.runtime.ExitStatus;
import dev.muster.engine.runtime.NodeContext;
import dev.muster.engine.runtime.ReplicaInstance;
import dev.muster.engine.runtime.ReplicaStartRequest;
import dev.muster.engine.runtime.RuntimeObservation;
import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.ResourceOwner;
import dev.muster.model.plan.ExecOrRunCommand;
import dev.muster.model.plan.ModuleWorkload;
import dev.muster.model.plan.ResolvedImage;
import dev.muster.model.plan.ServicePlan;
import dev.muster.support.SafeFiles;
import dev.muster.testbed.DockerHost;
import dev.muster.testbed.TestImages;
import dev.muster.world.fake.FakeNetwork;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.awaitility.core.ConditionFactory;

/** A {@link DockerRuntime} of a mesh of its own, on a real engine, driven by hand. */
final class Bench implements AutoCloseable {
  /** Keys for a service that runs until it is told to stop, and then exits with 0. */
  static final String IDLE =
      "image: "
          + TestImages.BUSYBOX
          + ", command: [sh, -c, 'trap \"exit 0\" TERM; sleep 9999 & wait']";

  final DockerHost engine;
  final NodeContext node;
  final Path folder;
  final Map<String, String> shell = new HashMap<>();
  DockerRuntime runtime;
  String org = "default";
  private final Set<ResourceOwner> owners = ConcurrentHashMap.newKeySet();

  Bench(DockerHost engine) {
    this(engine, Map.of());
  }

  Bench(DockerHost engine, Map<String, String> variables) {
    this.engine = engine;
    TestImages.busybox(engine);
    try {
      folder = Files.createTempDirectory("muster-bench");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    shell.putAll(engine.environment());
    shell.putAll(variables);
    node =
        new NodeContext(
            UUID.randomUUID().toString(),
            "node",
            folder.resolve("state"),
            folder.resolve("memory"),
            Map.copyOf(shell));
    runtime = new DockerRuntime(node, FakeNetwork.NO_MEMBER);
  }

  static ConditionFactory eventually() {
    return await().atMost(Duration.ofSeconds(90)).pollDelay(Duration.ZERO).pollInSameThread();
  }

  static Problem problemOf(ThrowingCallable call) {
    ProblemException thrown = catchThrowableOfType(ProblemException.class, call);
    assertThat(thrown).as("a problem").isNotNull();
    return thrown.problems().getFirst();
  }

  /** Writes a file of the module {@code shop}. */
  Path write(String name, String content) {
    try {
      Path file = folder.resolve("shop").resolve(name);
      Files.createDirectories(file.getParent());
      return Files.writeString(file, content);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Draft draft(String compose) {
    return draft("shop", compose);
  }

  Draft draft(String module, String compose) {
    ResourceOwner owner =
        new ResourceOwner(node.mesh(), node.node(), new ModuleId(org, module), "first");
    owners.add(owner);
    return Draft.read(
        owner,
        write("compose.yaml", compose.replace("IDLE", IDLE).replace("BUSYBOX", TestImages.BUSYBOX))
            .getParent(),
        shell);
  }

  List<Problem> check(String compose) {
    return runtime.check(draft(compose).workload());
  }

  ResolvedImage obtain(Draft draft, String service) {
    return runtime
        .images()
        .obtain(draft.request(service, false), Map.of(), draft.bundles(), _ -> {});
  }

  ModuleWorkload prepare(Draft draft) {
    ModuleWorkload workload = draft.workload(service -> obtain(draft, service));
    runtime.prepare(workload, draft.bundles());
    return workload;
  }

  /**
   * Prepares the module, and starts the first replica of each service after those that it needs.
   */
  ModuleWorkload up(String compose) {
    ModuleWorkload workload = prepare(draft(compose));
    Set<String> started = new HashSet<>();
    workload.services().keySet().forEach(service -> startInOrder(workload, service, started));
    return workload;
  }

  ReplicaInstance start(ModuleWorkload workload, String service) {
    ReplicaStartRequest launch = launch(workload, service, 1);
    runtime.start(launch);
    return instances().stream()
        .filter(it -> it.owner().equals(workload.owner()) && it.service().equals(service))
        .filter(it -> it.revision().equals(launch.service().revision()))
        .findAny()
        .orElseThrow();
  }

  ReplicaStartRequest launch(ModuleWorkload workload, String service, int slot) {
    ServicePlan plan = workload.services().get(service);
    SortedMap<String, ReplicaInstance> peers = new TreeMap<>();
    plan.spec().dependsOn().keySet().forEach(peer -> peers.put(peer, instance(peer)));
    return new ReplicaStartRequest(workload.owner(), plan, plan.slots().get(slot - 1), peers);
  }

  List<ReplicaInstance> instances() {
    RuntimeObservation observation = runtime.observe();
    assertThat(observation).isInstanceOf(RuntimeObservation.Seen.class);
    return ((RuntimeObservation.Seen) observation).instances();
  }

  ReplicaInstance instance(String service) {
    List<ReplicaInstance> found =
        instances().stream().filter(it -> it.service().equals(service)).toList();
    assertThat(found).as("the instances of %s", service).hasSize(1);
    return found.getFirst();
  }

  ExitStatus awaitExit(String service) {
    eventually().untilAsserted(() -> assertThat(instance(service).exit()).isNotNull());
    return instance(service).exit();
  }

  /** The output of a script that has to succeed in the service's replica. */
  String sh(String service, String script) {
    Console console = new Console("");
    int code =
        runtime.exec(instance(service), ExecOrRunCommand.of(List.of("sh", "-c", script)), console);
    assertThat(code).as("%s: %s%s", script, console.out(), console.err()).isZero();
    return console.out().toString(UTF_8).strip();
  }

  String inspect(String service, String template) {
    return engine.docker("inspect", "--format", template, instance(service).id());
  }

  /** As after a crash of Muster. */
  void restartRuntime() {
    runtime.close();
    runtime = new DockerRuntime(node, FakeNetwork.NO_MEMBER);
    runtime.diagnose();
  }

  @Override
  public void close() throws IOException {
    try (DockerRuntime closing = runtime) {
      closing.diagnose();
      instances().parallelStream().forEach(closing::remove);
      for (ResourceOwner owner : owners) {
        closing.tidy(owner, List.of());
        closing.purge(owner);
      }
    } finally {
      SafeFiles.deleteTree(folder);
    }
  }

  private void startInOrder(ModuleWorkload workload, String service, Set<String> started) {
    if (started.add(service)) {
      workload
          .services()
          .get(service)
          .spec()
          .dependsOn()
          .keySet()
          .forEach(peer -> startInOrder(workload, peer, started));
      start(workload, service);
    }
  }
}
