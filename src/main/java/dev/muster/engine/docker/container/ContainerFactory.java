package dev.muster.engine.docker.container;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.muster.engine.docker.api.DockerApi;
import dev.muster.engine.docker.api.DockerCall;
import dev.muster.engine.docker.api.DockerError;
import dev.muster.engine.docker.image.DockerImages;
import dev.muster.engine.docker.network.Networks;
import dev.muster.engine.docker.spec.ContainerInputs;
import dev.muster.engine.docker.spec.ContainerMounts;
import dev.muster.engine.docker.spec.CreateRequests;
import dev.muster.engine.docker.spec.NetworkEndpointBuilder;
import dev.muster.engine.docker.spec.ServedNames;
import dev.muster.engine.docker.spec.ServiceReferenceResolver;
import dev.muster.engine.docker.volume.Volumes;
import dev.muster.engine.docker.volume.WantedVolume;
import dev.muster.engine.docker.wire.ContainerDetails;
import dev.muster.engine.docker.wire.CreatedResponse;
import dev.muster.engine.docker.wire.EndpointSettings;
import dev.muster.engine.docker.wire.MountSpec;
import dev.muster.engine.runtime.ReplicaStartRequest;
import dev.muster.model.ResourceOwner;
import dev.muster.model.plan.ExecOrRunCommand;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.spec.Mount;
import dev.muster.support.Failures;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes containers, with the volumes and networks that they need. */
public record ContainerFactory(
    DockerApi api,
    DockerImages images,
    Networks networks,
    Volumes volumes,
    ResolverFiles resolvers) {
  private static final Logger LOG = LoggerFactory.getLogger(ContainerFactory.class);
  private static final Pattern STALE_REFERENCE =
      Pattern.compile(
          "(?is).*(network \\S+ not found|no such network|no such container|(?<!bind: )address already in use).*");

  private record Disconnect(String container) {}

  private record Connect(String container, EndpointSettings endpointConfig) {}

  /** Done first, since Docker would create a volume without our labels, or mount a foreign one. */
  void ensureStorage(ReplicaStartRequest launch, boolean replica) {
    volumes.ensure(launch.owner(), WantedVolume.named(launch.service()));
    if (replica) {
      volumes.ensure(launch.owner(), WantedVolume.anonymous(launch.service(), launch.slot()));
    }
    for (Mount mount : launch.service().shape().mounts()) {
      if (mount instanceof Mount.Bind bind
          && bind.createHostPath()
          && !ContainerMounts.fitsShortForm(bind)) {
        makeFolder(Path.of(bind.source()));
      }
    }
  }

  /** Creates the source of a bind that Docker cannot be asked to create. */
  private void makeFolder(Path folder) {
    try {
      if (api.engine().address().isLocal() && Files.notExists(folder)) {
        Files.createDirectories(folder);
      }
    } catch (IOException e) {
      throw Failures.cannot("make the folder " + folder, e);
    }
  }

  /**
   * Runs {@code work}. If the container refers to a network, container or address that is no longer
   * available, runs {@code undo} and tries once more.
   */
  <T> T onLiveNetworks(ResourceOwner owner, Supplier<T> work, Runnable undo) {
    try {
      return work.get();
    } catch (DockerError error) {
      if (!STALE_REFERENCE.matcher(error.reason()).matches()) {
        throw error;
      }
      networks.forget(owner);
      undo.run();
      return work.get();
    }
  }

  /** Creates a container on all its networks and returns its id. Deletes it if a join fails. */
  String create(
      String name,
      ReplicaStartRequest launch,
      @Nullable ExecOrRunCommand invocation,
      List<MountSpec> files) {
    ServicePlan service = launch.service();
    DockerImages.Local image = images.local(service);
    Map<String, String> ids = networks.ids(launch.owner(), service);
    ServedNames names = networks.servedNames(launch.owner(), service, ids);
    ContainerInputs plan =
        new ContainerInputs(
            api.engine(),
            launch,
            image.id(),
            invocation,
            ids,
            names,
            Stream.concat(files.stream(), resolvers.mountFor(service, names).stream()).toList(),
            borrowed(launch));

    DockerCall create =
        DockerCall.post("containers/create")
            .with("name", name)
            .with("platform", image.platform())
            .body(CreateRequests.of(plan))
            .within(ContainerLifecycle.LIMIT);
    CreatedResponse created = api.read(create, CreatedResponse.class);
    created.warnings().forEach(warning -> LOG.warn("Docker says of {}: {}", name, warning));
    try {
      for (NetworkEndpointBuilder.Join join : NetworkEndpointBuilder.afterwards(plan)) {
        connect(created.id(), join.settings());
      }
    } catch (DockerError error) {
      delete(created.id(), invocation != null);
      throw error;
    }
    return created.id();
  }

  /**
   * Docker takes aliases only when a container joins a network, so the container leaves and joins
   * again. It keeps its addresses, and with them its connections.
   */
  void giveName(ReplicaStartRequest launch, ContainerDetails container) {
    ServicePlan service = launch.service();
    Map<String, String> ids = networks.ids(launch.owner(), service);
    ContainerInputs plan =
        new ContainerInputs(
            api.engine(),
            launch,
            "",
            null,
            ids,
            networks.servedNames(launch.owner(), service, ids),
            List.of(),
            Set.of());
    List<String> lacking = NetworkEndpointBuilder.withoutName(container, service.name());
    // The hostname leads to its first line in /etc/hosts, and each join moves a line to the end.
    String hosts = lacking.size() > 1 ? hostsFile(container.id()) : "";
    Map<String, ContainerDetails.Joined> joins = container.networkSettings().networks();
    List<NetworkEndpointBuilder.Join> rejoined =
        NetworkEndpointBuilder.all(plan).stream()
            .filter(each -> lacking.contains(each.network()))
            .sorted(
                Comparator.comparingInt(each ->
                    hosts.indexOf(
                        "\n" + requireNonNull(joins.get(each.network())).ipAddress() + "\t")))
            .toList();
    // All are left first, since before Docker 28 leaving one network deletes the lines of all.
    for (NetworkEndpointBuilder.Join join : rejoined) {
      String network = requireNonNull(join.settings().networkId());
      api.run(
          DockerCall.post("networks", network, "disconnect").body(new Disconnect(container.id())));
    }
    for (NetworkEndpointBuilder.Join join : rejoined) {
      ContainerDetails.Joined joined = requireNonNull(joins.get(join.network()));
      try {
        connect(container.id(), join.settings().keeping(joined));
      } catch (DockerError takesNoStaticAddress) {
        connect(container.id(), join.settings());
      }
    }
  }

  /** The container's /etc/hosts, still in a tar archive, whose header matches no address. */
  private String hostsFile(String container) {
    ByteArrayOutputStream archive = new ByteArrayOutputStream();
    api.download(
        DockerCall.get("containers", container, "archive").with("path", "/etc/hosts"), archive);
    return archive.toString(UTF_8);
  }

  private void connect(String container, EndpointSettings settings) {
    api.run(
        DockerCall.post("networks", requireNonNull(settings.networkId()), "connect")
            .body(new Connect(container, settings)));
  }

  /** Kills and deletes a container, or waits if its deletion is already in progress. */
  void delete(String id, boolean withAnonymousVolumes) {
    DockerCall delete =
        DockerCall.delete("containers", id).with("force", true).with("v", withAnonymousVolumes);
    if (!api.tryUnlessGone(
        delete.within(ContainerLifecycle.LIMIT), e -> e.mentions("already in progress"))) {
      api.runUnlessGone(DockerCall.post("containers", id, "wait").with("condition", "removed"));
    }
  }

  private Set<String> borrowed(ReplicaStartRequest launch) {
    return new ServiceReferenceResolver(launch)
        .volumesFrom().stream()
            .map(entry -> DockerCall.get("containers", entry.split(":", 2)[0], "json"))
            .flatMap(inspect -> api.read(inspect, ContainerDetails.class).mounts().stream())
            .map(ContainerDetails.MountPoint::destination)
            .collect(Collectors.toSet());
  }
}
