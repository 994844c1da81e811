package dev.muster.planner.workload;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.SECRET_MISSING;
import static java.util.Objects.requireNonNull;

import dev.muster.model.Bytes;
import dev.muster.model.Digests;
import dev.muster.model.Problem;
import dev.muster.model.plan.OfferedPort;
import dev.muster.model.plan.ResolvedImage;
import dev.muster.model.plan.ResourceWithNodeName;
import dev.muster.model.plan.SecretValue;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.plan.SlotDnsAndVolumeNames;
import dev.muster.model.secrets.SecretVersionRef;
import dev.muster.model.spec.Dependency;
import dev.muster.model.spec.ImageSource;
import dev.muster.model.spec.ModuleSpec;
import dev.muster.model.spec.Mount;
import dev.muster.model.spec.NetworkSpec;
import dev.muster.model.spec.ReplicaSpec;
import dev.muster.model.spec.SecretChangePolicy;
import dev.muster.model.spec.SecretOrConfigMount;
import dev.muster.model.spec.ServiceSpec;
import dev.muster.model.spec.VolumeSpec;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.Layout;
import dev.muster.planner.naming.DerivedResourceNames;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives each service of a spec its names, its secrets and its revision. */
final class ServicePlanFactory {
  private static final int REVISION_CHARACTERS = 8;

  private final String salt;
  private final ModuleSpec module;
  private final DeploymentInputs inputs;
  private final SortedMap<String, ResolvedImage> images;
  private final VersionAndSecretLookup storedInputs;
  private final DerivedResourceNames names;
  private final SortedMap<String, List<OfferedPort>> offered;
  private final @Nullable SortedMap<String, Integer> counts;
  private final SortedMap<String, ServicePlan> plans = new TreeMap<>();

  ServicePlanFactory(
      String salt,
      WorkloadRenderer.Basis basis,
      VersionAndSecretLookup storedInputs,
      DerivedResourceNames names) {
    this.salt = salt;
    this.module = basis.spec();
    this.inputs = basis.inputs();
    this.images = basis.images();
    this.offered = basis.offered();
    this.counts = basis.counts();
    this.storedInputs = storedInputs;
    this.names = names;
  }

  SortedMap<String, ServicePlan> all() {
    module.services().values().forEach(this::planOf);
    return plans;
  }

  /** Rendering has refused cycles, so this ends. */
  private ServicePlan planOf(ServiceSpec service) {
    ServicePlan known = plans.get(service.name());
    if (known != null) {
      return known;
    }
    ReplicaSpec shape = service.shape();
    ResolvedImage image = images.get(SharedImageReferences.supplierOf(service, module));
    SortedMap<String, ResourceWithNodeName<NetworkSpec>> networks =
        networks(shape, module, inputs.layout(), names);
    SortedMap<String, ResourceWithNodeName<VolumeSpec>> volumes =
        pick(namedVolumes(shape), this::volume);
    SortedMap<String, SecretValue> secrets = pick(sources(shape.secrets()), this::secret);
    SortedMap<String, Bytes> configs = pick(sources(shape.configs()), module.configs()::get);

    List<OfferedPort> ports = offered.getOrDefault(service.name(), List.of());
    String revision =
        hash(
            ports.stream().map(OfferedPort::withoutAddress).toList(),
            BindShipping.ofRevision(shape),
            image == null ? "" : image.identity(),
            networks,
            volumes,
            versions(service, secrets, SecretChangePolicy.ROLL),
            configs,
            ofDependencies(service, (name, _) -> shape.isTiedTo(name), ServicePlan::revision));
    // A container from before would take the replicas on its node for all that there are.
    if (inputs.layout() != null && !inputs.layout().inherited().contains(service.name())) {
      revision = hash(revision, "spread");
    }
    String restartToken =
        hash(
            inputs.controls().restarts().getOrDefault(service.name(), 0),
            ofDependencies(
                service,
                (name, dependency) -> dependency.restart() || shape.isTiedTo(name),
                other -> other.revision() + other.restartToken()),
            versions(service, secrets, SecretChangePolicy.RESTART));

    // Replicas that were not replaced still have the folder mounted, with the files that failed.
    if (!shape.restoredBundles().isEmpty()) {
      restartToken = hash(restartToken, shape.restoredBundles());
    }
    ServicePlan plan =
        new ServicePlan(
            runnable(service.withPlacement(null), image != null)
                .withReplicas(counts == null ? service.replicas() : null),
            revision,
            restartToken,
            inputs.controls().isStopped(service.name()),
            image,
            slots(service, image),
            networks,
            volumes,
            secrets,
            configs,
            ports,
            null,
            null);
    plans.put(service.name(), plan);
    return plan;
  }

  /** The service without how its image was made, so that only another image is a change. */
  private static ServiceSpec runnable(ServiceSpec service, boolean resolved) {
    ImageSource source = service.image();

    return resolved && source != null
        ? service.withImage(
            new ImageSource(
                source.reference(), null, source.platform(), ImageSource.Pull.MISSING, null))
        : service;
  }

  private List<SlotDnsAndVolumeNames> slots(ServiceSpec service, @Nullable ResolvedImage image) {
    List<Mount> mounts = service.shape().mounts();
    SortedSet<String> targets = new TreeSet<>(image == null ? List.of() : image.volumes());
    targets.removeIf(target -> isMounted(service.shape(), target));
    mounts.stream()
        .filter(mount -> mount instanceof Mount.Volume volume && volume.source() == null)
        .forEach(mount -> targets.add(mount.target()));
    int count =
        counts == null
            ? inputs.controls().replicasOf(service)
            : counts.getOrDefault(service.name(), 0);
    return IntStream.rangeClosed(1, count)
        .mapToObj(slot ->
            new SlotDnsAndVolumeNames(
                slot,
                names.replica(service.name(), slot),
                pick(
                    targets.stream(),
                    target -> names.anonymousVolume(service.name(), slot, bare(target)))))
        .toList();
  }

  private static boolean isMounted(ReplicaSpec shape, String target) {
    Stream<String> tmpfs =
        shape.container() == null
            ? Stream.empty()
            : shape.container().tmpfs().stream().map(entry -> entry.split(":", 2)[0]);
    return Stream.concat(shape.mounts().stream().map(Mount::target), tmpfs)
        .anyMatch(mounted -> bare(mounted).equals(bare(target)));
  }

  private static String bare(String path) {
    return path.length() > 1 && path.endsWith("/")
        ? bare(path.substring(0, path.length() - 1))
        : path;
  }

  private SortedMap<String, String> ofDependencies(
      ServiceSpec service,
      BiPredicate<String, Dependency> which,
      Function<ServicePlan, String> what) {
    return pick(
        service.dependsOn().entrySet().stream()
            .filter(entry -> which.test(entry.getKey(), entry.getValue()))
            .map(Map.Entry::getKey)
            .filter(module.services()::containsKey),
        name -> what.apply(planOf(requireNonNull(module.services().get(name)))));
  }

  /** A network's key holds no slash, so the names of new networks are no other key's. */
  static SortedMap<String, ResourceWithNodeName<NetworkSpec>> networks(
      ReplicaSpec shape, ModuleSpec module, @Nullable Layout layout, DerivedResourceNames names) {
    return pick(
        shape.networks().keySet().stream(),
        key -> {
          NetworkSpec spec = requireNonNull(module.networks().get(key));
          String derived =
              layout != null && layout.newNetworks() && spec.spread().mayHaveServedNames()
                  ? key + "/spread"
                  : key;
          return new ResourceWithNodeName<>(
              spec.explicitName() == null ? names.network(derived) : spec.explicitName(),
              layout == null ? spec : spec.spread());
        });
  }

  private ResourceWithNodeName<VolumeSpec> volume(String key) {
    VolumeSpec spec = requireNonNull(module.volumes().get(key));
    return new ResourceWithNodeName<>(
        spec.explicitName() == null ? names.volume(key) : spec.explicitName(), spec);
  }

  /** The version ids of the secrets for which the service has this {@code on_change} policy. */
  private SortedMap<String, String> versions(
      ServiceSpec service, SortedMap<String, SecretValue> secrets, SecretChangePolicy way) {
    return pick(
        secrets.keySet().stream()
            .filter(name ->
                requireNonNull(module.secrets().get(name)).onChange().get(service.name()) == way),
        name -> requireNonNull(secrets.get(name)).id());
  }

  private SecretValue secret(String name) {
    SecretVersionRef secret = inputs.secrets().get(name);
    if (secret == null) {
      throw Problem.of(SECRET_MISSING, "secret " + name + " has no value")
          .withKey("secrets." + name)
          .exception();
    }
    return new SecretValue(secret.number(), secret.id(), storedInputs.secret(secret));
  }

  private String hash(Object... parts) {
    return Digests.ofParts(salt, CanonicalForm.of(List.of(parts)))
        .substring(0, REVISION_CHARACTERS);
  }

  private static Stream<String> namedVolumes(ReplicaSpec shape) {
    return shape.mounts().stream()
        .flatMap(mount ->
            mount instanceof Mount.Volume volume
                ? Stream.ofNullable(volume.source())
                : Stream.empty());
  }

  private static Stream<String> sources(List<SecretOrConfigMount> references) {
    return references.stream().map(SecretOrConfigMount::source);
  }

  private static <T> SortedMap<String, T> pick(
      Stream<String> keys, Function<String, @Nullable T> value) {
    SortedMap<String, T> picked = new TreeMap<>();
    keys.forEach(key -> picked.put(key, requireNonNull(value.apply(key))));
    return picked;
  }
}
