package dev.muster.engine.docker;

import static java.util.Objects.requireNonNullElse;

import dev.muster.compose.load.Archives;
import dev.muster.compose.load.LoadOptions;
import dev.muster.compose.load.LoadedModule;
import dev.muster.compose.load.ModuleLoader;
import dev.muster.compose.render.TemplateEntryKeys;
import dev.muster.compose.render.TemplateRenderer;
import dev.muster.engine.runtime.BundleSource;
import dev.muster.model.Digests;
import dev.muster.model.ResourceOwner;
import dev.muster.model.plan.ImageRequest;
import dev.muster.model.plan.ModuleWorkload;
import dev.muster.model.plan.ResolvedImage;
import dev.muster.model.plan.ResourceWithNodeName;
import dev.muster.model.plan.SecretValue;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.plan.SlotDnsAndVolumeNames;
import dev.muster.model.spec.ModuleSpec;
import dev.muster.model.spec.Mount;
import dev.muster.model.spec.NetworkSpec;
import dev.muster.model.spec.ReplicaSpec;
import dev.muster.model.spec.ServiceSpec;
import dev.muster.model.spec.VolumeSpec;
import dev.muster.support.Json;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.IntStream;

/** A Compose file, read by the real reader and planned as simply as the runtime allows. */
public record Draft(ResourceOwner owner, LoadedModule loaded, ModuleSpec spec) {
  public static Draft read(ResourceOwner owner, Path folder, Map<String, String> environment) {
    LoadedModule loaded =
        ModuleLoader.load(
            new LoadOptions(
                folder,
                folder,
                owner.module().name(),
                List.of(),
                List.of(),
                List.of(),
                environment,
                null),
            _ -> _ -> null);
    return new Draft(
        owner, loaded, TemplateRenderer.render(loaded.template(), new TreeMap<>()).spec());
  }

  BundleSource bundles() {
    return hash ->
        Archives.of(
            loaded.bundles().stream().filter(it -> it.hash().equals(hash)).findAny().orElseThrow());
  }

  ImageRequest request(String service, boolean forcePull) {
    // As in the product, every org but the first is limited.
    boolean confined = !owner.module().org().equals("default");
    SortedMap<String, String> agents = new TreeMap<>();
    Optional.ofNullable(
            loaded.template().notes().get(TemplateEntryKeys.sshAgent(service, "default")))
        .filter(socket -> !socket.isEmpty())
        .ifPresent(socket -> agents.put("default", socket));
    return new ImageRequest(
        owner,
        service,
        spec.services().get(service).image(),
        name(service),
        forcePull,
        loaded.logins(),
        loaded.secrets(),
        agents,
        confined,
        List.of(),
        null);
  }

  /** Without images, as a dry run has it. */
  ModuleWorkload workload() {
    return workload(_ -> null);
  }

  public ModuleWorkload workload(Function<String, ResolvedImage> images) {
    SortedMap<String, ServicePlan> plans = new TreeMap<>();
    spec.services().forEach((name, service) -> plans.put(name, plan(service, images.apply(name))));
    return new ModuleWorkload(owner, plans);
  }

  /** The name that the module's thing with this key has on the engine. */
  String name(String key) {
    return owner.module().name()
        + "-"
        + key
        + "-"
        + Digests.ofParts(owner.mesh(), key).substring(0, 8);
  }

  private ServicePlan plan(ServiceSpec service, ResolvedImage image) {
    ReplicaSpec shape = service.shape();
    SortedMap<String, ResourceWithNodeName<NetworkSpec>> networks = new TreeMap<>();
    for (String key : shape.networks().keySet()) {
      NetworkSpec network = spec.networks().get(key);
      networks.put(
          key,
          new ResourceWithNodeName<>(
              requireNonNullElse(network.explicitName(), name(key)), network));
    }
    SortedMap<String, ResourceWithNodeName<VolumeSpec>> volumes = new TreeMap<>();
    Set<String> anonymous = new TreeSet<>(image == null ? List.of() : image.volumes());
    for (Mount mount : shape.mounts()) {
      if (mount instanceof Mount.Volume it && it.source() == null) {
        anonymous.add(it.target());
      } else if (mount instanceof Mount.Volume it) {
        VolumeSpec volume = spec.volumes().get(it.source());
        volumes.put(
            it.source(),
            new ResourceWithNodeName<>(
                requireNonNullElse(volume.explicitName(), name(it.source())), volume));
      }
    }
    SortedMap<String, SecretValue> secrets = new TreeMap<>();
    loaded
        .secrets()
        .forEach((name, value) ->
            secrets.put(name, new SecretValue(1, Digests.ofParts(value.text()), value)));
    List<SlotDnsAndVolumeNames> slots =
        IntStream.rangeClosed(1, requireNonNullElse(service.replicas(), 1))
            .mapToObj(number -> slot(service.name() + "-" + number, number, anonymous))
            .toList();
    String revision = Digests.ofParts(Json.text(shape), String.valueOf(image)).substring(0, 8);
    return new ServicePlan(
        service,
        revision,
        "",
        false,
        image,
        slots,
        networks,
        volumes,
        secrets,
        spec.configs(),
        List.of(),
        null,
        null);
  }

  private SlotDnsAndVolumeNames slot(String key, int number, Set<String> anonymous) {
    SortedMap<String, String> volumes = new TreeMap<>();
    anonymous.forEach(target -> volumes.put(target, name(key + target.replace('/', '-'))));
    return new SlotDnsAndVolumeNames(number, name(key), volumes);
  }
}
