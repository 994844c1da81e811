package dev.muster.engine.docker;

import static dev.muster.model.ProblemCode.CANNOT_JOIN_NETWORK;

import dev.muster.engine.docker.adoption.AdoptionRunner;
import dev.muster.engine.docker.api.DockerApi;
import dev.muster.engine.docker.api.DockerCall;
import dev.muster.engine.docker.api.DockerLocator;
import dev.muster.engine.docker.check.DockerDoctorFindings;
import dev.muster.engine.docker.check.DockerPreflight;
import dev.muster.engine.docker.container.ContainerCopy;
import dev.muster.engine.docker.container.ContainerDrift;
import dev.muster.engine.docker.container.ContainerExec;
import dev.muster.engine.docker.container.ContainerFactory;
import dev.muster.engine.docker.container.ContainerLifecycle;
import dev.muster.engine.docker.container.ContainerLogs;
import dev.muster.engine.docker.container.ContainerStats;
import dev.muster.engine.docker.container.OneOffContainers;
import dev.muster.engine.docker.container.ResolverFiles;
import dev.muster.engine.docker.container.SecretFiles;
import dev.muster.engine.docker.container.StaleBindFinder;
import dev.muster.engine.docker.container.TaskKiller;
import dev.muster.engine.docker.container.TerminalExec;
import dev.muster.engine.docker.container.VolumePruneGuard;
import dev.muster.engine.docker.identity.Labels;
import dev.muster.engine.docker.image.DockerImages;
import dev.muster.engine.docker.network.BridgeGatewayFinder;
import dev.muster.engine.docker.network.ContainerAddressFinder;
import dev.muster.engine.docker.network.ContainerNetworkLister;
import dev.muster.engine.docker.network.Networks;
import dev.muster.engine.docker.spec.NetworkEndpointBuilder;
import dev.muster.engine.docker.volume.DockerStorage;
import dev.muster.engine.docker.volume.Volumes;
import dev.muster.engine.docker.volume.WantedVolume;
import dev.muster.engine.docker.watch.ContainerCache;
import dev.muster.engine.docker.watch.DockerErrorTranslator;
import dev.muster.engine.docker.watch.DockerWatcher;
import dev.muster.engine.docker.watch.ObservedContainer;
import dev.muster.engine.docker.wire.ContainerDetails;
import dev.muster.engine.runtime.BundleSource;
import dev.muster.engine.runtime.ContainerNetworks;
import dev.muster.engine.runtime.ContainerWritingToVolume;
import dev.muster.engine.runtime.ModuleNetworks;
import dev.muster.engine.runtime.NodeContext;
import dev.muster.engine.runtime.ReplicaInstance;
import dev.muster.engine.runtime.ReplicaRuntime;
import dev.muster.engine.runtime.ReplicaStartRequest;
import dev.muster.engine.runtime.ResourceUsage;
import dev.muster.engine.runtime.RuntimeHostLocation;
import dev.muster.engine.runtime.RuntimeObservation;
import dev.muster.engine.runtime.RuntimeStorage;
import dev.muster.engine.runtime.Stdio;
import dev.muster.model.Bytes;
import dev.muster.model.PersistentDataItem;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.ResourceOwner;
import dev.muster.model.adoption.ComposeProject;
import dev.muster.model.adoption.VolumeIdentity;
import dev.muster.model.plan.ExecOrRunCommand;
import dev.muster.model.plan.LogQuery;
import dev.muster.model.plan.ModuleWorkload;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.report.DoctorFinding;
import dev.muster.model.report.LogLine;
import dev.muster.model.report.StaleBind;
import dev.muster.model.spec.Mount;
import dev.muster.model.spec.ReplicaSpec;
import dev.muster.model.spec.RuntimeKind;
import dev.muster.support.Failures;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs replicas as containers. The constructor does no I/O. */
public final class DockerRuntime implements ReplicaRuntime {
  private final NodeContext node;
  private final DockerApi api;
  private final ContainerCache cache;
  private final DockerWatcher watcher;
  private final DockerErrorTranslator docker;
  private final Networks networks;
  private final Volumes volumes;
  private final AdoptionRunner adoptions;
  private final DockerPreflight preflight;
  private final DockerImages images;
  private final VolumePruneGuard holders;
  private final ContainerLifecycle lifecycle;
  private final OneOffContainers oneOffs;
  private final SecretFiles secretFiles;

  public DockerRuntime(NodeContext node, ModuleNetworks privateNetwork) {
    this.node = node;
    api = new DockerApi(new DockerLocator(node.environment()));
    cache = new ContainerCache(api, node.mesh(), node.node());
    watcher = new DockerWatcher(api, cache);
    docker = new DockerErrorTranslator(watcher);
    networks = new Networks(api, node.environment(), privateNetwork);
    volumes = new Volumes(api);
    preflight = new DockerPreflight(api, networks, volumes);
    adoptions = new AdoptionRunner(api, networks, volumes, node.stateDir().resolve("adoptions"));
    images = new DockerImages(api, docker, node, privateNetwork);
    ContainerFactory factory =
        new ContainerFactory(
            api,
            images,
            networks,
            volumes,
            new ResolverFiles(node.stateDir().resolve("resolvers")));
    secretFiles = new SecretFiles(node, () -> api.engine().info().forwardsPorts());
    holders = new VolumePruneGuard(api, cache);
    lifecycle = new ContainerLifecycle(api, cache, factory, secretFiles, holders);
    oneOffs = new OneOffContainers(api, factory, secretFiles, privateNetwork::refresh);
  }

  public ContainerNetworks.Source networking() {
    return new ContainerNetworkLister(
        api, () -> observe() instanceof RuntimeObservation.Seen, node.mesh(), node.node());
  }

  public RuntimeStorage storage() {
    return new DockerStorage(api, docker, volumes);
  }

  public DockerImages images() {
    return images;
  }

  @Override
  public RuntimeKind kind() {
    return RuntimeKind.DOCKER;
  }

  @Override
  public void watch(Runnable onChange) {
    watcher.watch(onChange);
  }

  @Override
  public RuntimeObservation observe() {
    return watcher.observe();
  }

  @Override
  public List<Problem> check(ModuleWorkload workload) {
    List<ServicePlan> services = own(workload.services().values());
    return services.isEmpty()
        ? List.of()
        : docker.get(
            "check " + workload.owner().module(),
            () ->
                Stream.concat(
                        adoptions.check(services).stream(),
                        preflight.check(workload.owner(), services).stream())
                    .toList());
  }

  @Override
  public List<Problem> warnings(ModuleWorkload workload) {
    return docker.get(
        "check " + workload.owner().module(),
        () -> preflight.warnings(own(workload.services().values())));
  }

  @Override
  public void prepare(ModuleWorkload workload, BundleSource bundles) {
    ProblemException.throwIfAny(check(workload));
    ResourceOwner owner = workload.owner();
    List<ServicePlan> services = own(workload.services().values());
    if (!services.isEmpty()) {
      docker.run(
          "prepare " + owner.module(),
          () -> {
            services.forEach(service -> images.require(owner, service));
            networks.ensure(owner, services);
            volumes.ensure(owner, WantedVolume.of(services));
            adoptions.take(owner, services);
            if (!WantedVolume.of(services).isEmpty()) {
              holders.hold(owner, volumeNames(owner));
            }
          });
    }
  }

  @Override
  public void create(ReplicaStartRequest launch) {
    docker.run("make the container of " + launch.service().name(), () -> lifecycle.create(launch));
  }

  @Override
  public void start(ReplicaStartRequest launch) {
    docker.run("start " + launch.service().name(), () -> lifecycle.start(launch));
  }

  @Override
  public void giveName(ReplicaStartRequest launch) {
    docker.run(
        "put " + launch.service().name() + " under its name", () -> lifecycle.giveName(launch));
  }

  @Override
  public long processInNetworkOf(ReplicaInstance instance) {
    if (networking().areElsewhere()) {
      throw Problem.of(
              CANNOT_JOIN_NETWORK,
              "Muster cannot enter the network of a container whose Docker is rootless or on another machine")
          .withHint("Try the connection with `muster exec`.")
          .exception();
    }
    return docker.get(
        "inspect " + instance.service(),
        () ->
            api.read(DockerCall.get("containers", instance.id(), "json"), ContainerDetails.class)
                .state()
                .pid());
  }

  @Override
  public boolean isUnnamed(ReplicaInstance instance) {
    return instance.running()
        && cache
            .known(instance)
            .map(ObservedContainer::details)
            .filter(details ->
                details.config().labels().containsKey(Labels.UNNAMED)
                    && NetworkEndpointBuilder.withoutName(details, instance.service()).stream()
                        .anyMatch(details.networkSettings().networks()::containsKey))
            .isPresent();
  }

  @Override
  public Optional<String> drift(ReplicaInstance instance, ServicePlan service) {
    return cache
        .known(instance)
        .flatMap(container -> ContainerDrift.of(container, service, secretFiles));
  }

  @Override
  public SortedMap<String, Bytes> deliveredSecrets(ReplicaInstance instance, ServicePlan service) {
    return secretFiles.read(instance, service);
  }

  @Override
  public void deliver(ReplicaInstance instance, ServicePlan service) {
    secretFiles.replace(instance, service);
  }

  @Override
  public SortedMap<String, String> writeTaskFiles(
      ReplicaInstance instance, String mark, SortedMap<String, Bytes> files) {
    return secretFiles.writeTaskFiles(instance, mark, files);
  }

  @Override
  public void deleteTaskFiles(ReplicaInstance instance, String mark) {
    secretFiles.deleteTaskFiles(instance, mark);
  }

  @Override
  public void kill(ReplicaInstance instance, String mark) {
    docker.run(
        "end a task in " + instance.service(),
        () -> TaskKiller.kill(new ContainerExec(api), instance.id(), mark));
  }

  @Override
  public void stop(ReplicaInstance instance, @Nullable ReplicaSpec shape) {
    docker.run("stop " + instance.service(), () -> lifecycle.stop(instance, shape));
  }

  @Override
  public void remove(ReplicaInstance instance) {
    docker.run("remove " + instance.service(), () -> lifecycle.remove(instance));
  }

  @Override
  public void tidy(ResourceOwner owner, List<ServicePlan> inUse) {
    docker.run(
        "tidy up after " + owner.module(),
        () -> {
          List<String> held = inUse.isEmpty() ? List.of() : volumeNames(owner);
          holders.hold(owner, held);
          holders.release(owner, volume -> !held.contains(volume));
          oneOffs.tidy(owner);
          lifecycle.tidy(owner, own(inUse), oneOffs::isActive);
          networks.tidy(owner, own(inUse));
          adoptions.tidy(owner, inUse);
          if (inUse.isEmpty()) {
            images.deleteContexts(owner);
          }
        });
  }

  @Override
  public List<PersistentDataItem> data(ResourceOwner owner) {
    return docker.get(
        "list the volumes of " + owner.module(),
        () -> Stream.concat(volumes.data(owner).stream(), adoptions.data(owner).stream()).toList());
  }

  @Override
  public void delete(ResourceOwner owner, PersistentDataItem item) {
    docker.run(
        "delete " + item.subject(),
        () -> {
          holders.release(owner, item.location()::equals);
          volumes.delete(data(owner).stream().filter(item::equals).toList());
        });
  }

  @Override
  public Optional<VolumeIdentity> volumeIdentity(ResourceOwner owner, String volume) {
    return docker.get("look at the volume " + volume, () -> volumes.identityOf(owner, volume));
  }

  @Override
  public List<ContainerWritingToVolume> otherWriters(Set<String> names) {
    return docker.get("list the users of volumes", () -> volumes.otherWriters(names));
  }

  @Override
  public Map<String, Long> volumeSizes() {
    return docker.get("measure the volumes", volumes::sizes);
  }

  @Override
  public boolean bindsLocalPaths() {
    return docker.get("ask Docker", () -> api.engine().address().isLocal());
  }

  @Override
  public List<ComposeProject> projects() {
    return docker.get("look for Compose projects", adoptions::projects);
  }

  @Override
  public void purge(ResourceOwner owner) {
    docker.run(
        "purge " + owner.module(),
        () -> {
          oneOffs.tidy(owner);
          holders.release(owner, _ -> true);
          volumes.delete(volumes.data(owner));
          adoptions.purge(owner);
          images.purge(owner);
        });
  }

  @Override
  public void logs(ReplicaInstance instance, LogQuery query, Consumer<LogLine> lines) {
    docker.run(
        "read the log of " + instance.service(),
        () -> new ContainerLogs(api).read(cache.require(instance), query, lines));
  }

  @Override
  public int exec(ReplicaInstance instance, ExecOrRunCommand invocation, Stdio stdio) {
    String action = "run a command in " + instance.service();
    return docker.get(
        action,
        () -> {
          try {
            return new TerminalExec(new ContainerExec(api))
                .run(cache.running(instance).instance().id(), invocation, stdio);
          } catch (IOException e) {
            throw Failures.cannot(action, e);
          }
        });
  }

  @Override
  public int run(ReplicaStartRequest launch, ExecOrRunCommand invocation, Stdio stdio) {
    return docker.get(
        "run a copy of " + launch.service().name(), () -> oneOffs.run(launch, invocation, stdio));
  }

  @Override
  public void copyOut(ReplicaInstance instance, String path, OutputStream tar) {
    docker.run(
        "copy " + path + " out of " + instance.service(),
        () -> new ContainerCopy(api).out(cache.require(instance).instance(), path, tar));
  }

  @Override
  public void copyIn(ReplicaInstance instance, String path, InputStream tar) {
    docker.run(
        "copy to " + path + " in " + instance.service(),
        () -> new ContainerCopy(api).in(cache.require(instance).instance(), path, tar));
  }

  @Override
  public InetSocketAddress reach(ReplicaInstance instance, int port) {
    return docker.get(
        "reach " + instance.service(),
        () -> new ContainerAddressFinder(api).to(cache.running(instance), port));
  }

  @Override
  public List<StaleBind> staleBinds(ReplicaInstance instance, List<Mount.Bind> binds) {
    return docker.get(
        "look at the binds of " + instance.service(),
        () -> new StaleBindFinder(api).of(instance, binds));
  }

  @Override
  public Map<ReplicaInstance, ResourceUsage> usage(List<ReplicaInstance> running) {
    return docker.get("measure the containers", () -> new ContainerStats(api).of(running));
  }

  @Override
  public RuntimeHostLocation location() {
    return docker.get("look at Docker's default bridge", () -> BridgeGatewayFinder.location(api));
  }

  @Override
  public List<DoctorFinding> diagnose() {
    try {
      return docker.get(
          "ask Docker", () -> DockerDoctorFindings.of(api.connect(), node.environment()));
    } catch (ProblemException e) {
      return List.of(DockerDoctorFindings.unreachable(e.problems().getFirst()));
    }
  }

  @Override
  public void close() {
    watcher.close();
    api.close();
  }

  private List<String> volumeNames(ResourceOwner owner) {
    return data(owner).stream().map(PersistentDataItem::location).toList();
  }

  private static List<ServicePlan> own(Collection<ServicePlan> services) {
    return services.stream().filter(it -> it.shape().runtime() == RuntimeKind.DOCKER).toList();
  }
}
