package dev.muster.engine.docker.container;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.REPLICA_GONE;

import dev.muster.engine.docker.api.DockerApi;
import dev.muster.engine.docker.api.DockerCall;
import dev.muster.engine.docker.api.DockerError;
import dev.muster.engine.docker.identity.Labels;
import dev.muster.engine.docker.identity.ReplicaId;
import dev.muster.engine.docker.spec.CreateRequests;
import dev.muster.engine.docker.spec.ServiceReferenceResolver;
import dev.muster.engine.docker.watch.ContainerCache;
import dev.muster.engine.docker.watch.ObservedContainer;
import dev.muster.engine.docker.wire.ContainerDetails;
import dev.muster.engine.docker.wire.MountSpec;
import dev.muster.engine.runtime.ReplicaInstance;
import dev.muster.engine.runtime.ReplicaStartRequest;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.ResourceOwner;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.spec.ReplicaSpec;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts, stops and removes replicas. */
public final class ContainerLifecycle {
  /** Filling a new volume from the image, or many starts at once, can take minutes. */
  static final Duration LIMIT = Duration.ofMinutes(5);

  private static final Logger LOG = LoggerFactory.getLogger(ContainerLifecycle.class);

  private final DockerApi api;
  private final ContainerCache cache;
  private final ContainerFactory factory;
  private final SecretFiles secretFiles;
  private final ContainerNamer names;
  private final ContainerHooks hooks;
  private final VolumePruneGuard holders;

  /** The containers that this process has fully created, and not yet started. */
  private final Set<String> unstarted = ConcurrentHashMap.newKeySet();

  public ContainerLifecycle(
      DockerApi api,
      ContainerCache cache,
      ContainerFactory factory,
      SecretFiles secretFiles,
      VolumePruneGuard holders) {
    this.holders = holders;
    this.api = api;
    this.cache = cache;
    this.factory = factory;
    this.secretFiles = secretFiles;
    this.names = new ContainerNamer(api);
    this.hooks = new ContainerHooks(new ContainerExec(api));
  }

  public void create(ReplicaStartRequest launch) {
    withContainer(launch, _ -> {});
  }

  public void start(ReplicaStartRequest launch) {
    withContainer(
            launch,
            container -> {
              String id = container.instance().id();
              names.restore(container.details(), launch);
              unstarted.remove(id);
              cache.change(
                  id, () -> api.run(DockerCall.post("containers", id, "start").within(LIMIT)));
            })
        .ifPresent(id -> runPostStart(id, launch));
  }

  public void giveName(ReplicaStartRequest launch) {
    cache
        .find(ReplicaId.of(launch))
        .flatMap(known -> cache.current(known.instance()))
        .filter(container -> container.instance().running())
        .ifPresent(container ->
            cache.change(
                container.instance().id(), () -> factory.giveName(launch, container.details())));
  }

  private void runPostStart(String id, ReplicaStartRequest launch) {
    Optional<Problem> failure =
        hooks.run(id, launch.service().name(), "post_start", launch.service().shape().postStart());
    if (failure.isPresent()) {
      // Stop it, or it would be mistaken for a ready replica.
      halt(id, Duration.ZERO);
      throw ProblemException.of(failure.get());
    }
  }

  public void stop(ReplicaInstance instance, @Nullable ReplicaSpec shape) {
    if (cache.current(instance).filter(it -> it.instance().running()).isEmpty()) {
      return;
    }
    if (shape != null) {
      hooks
          .run(instance.id(), instance.service(), "pre_stop", shape.preStop())
          .ifPresent(failure -> LOG.warn("{}: {}", instance.owner().module(), failure.message()));
    }
    halt(
        instance.id(), shape == null ? ReplicaSpec.DEFAULT_STOP_GRACE : shape.stopGraceOrDefault());
  }

  public void remove(ReplicaInstance instance) {
    ReplicaId replica = ReplicaId.of(instance);
    cache.current(instance).ifPresent(this::delete);
    // A repeated call must not take the files of a container that has been made since.
    if (cache.find(replica).isEmpty()) {
      secretFiles.delete(instance.owner(), SecretFiles.keyOf(replica));
    }
  }

  /** Deletes the secrets and configs that no container has and none of {@code inUse} needs. */
  public void tidy(ResourceOwner owner, List<ServicePlan> inUse, Predicate<String> isOneOff) {
    Set<String> existing =
        cache.instances().stream()
            .filter(instance -> instance.owner().equals(owner))
            .map(instance -> SecretFiles.keyOf(ReplicaId.of(instance)))
            .collect(Collectors.toSet());
    secretFiles.tidy(owner, inUse, isOneOff.or(existing::contains));
  }

  /** Passes the replica's container, created if needed, to {@code then}. Empty if it is running. */
  private Optional<String> withContainer(
      ReplicaStartRequest launch, Consumer<ObservedContainer> then) {
    ReplicaId replica = ReplicaId.of(launch);
    Optional<ObservedContainer> known =
        cache.find(replica).flatMap(it -> cache.current(it.instance()));
    if (known.filter(it -> it.instance().running()).isPresent()) {
      return Optional.empty();
    }
    factory.ensureStorage(launch, true);
    List<MountSpec> files = secretFiles.deliver(launch, SecretFiles.keyOf(replica));
    return Optional.of(
        factory.onLiveNetworks(
            launch.owner(),
            () -> {
              ObservedContainer container = usable(launch, files);
              then.accept(container);
              return container.instance().id();
            },
            () -> cache.find(replica).ifPresent(this::delete)));
  }

  private ObservedContainer usable(ReplicaStartRequest launch, List<MountSpec> files) {
    Optional<ObservedContainer> known = cache.find(ReplicaId.of(launch));
    if (known.isPresent() && canRun(known.get(), launch)) {
      return known.get();
    }
    known.ifPresent(this::delete);
    String id = make(launch, files);
    unstarted.add(id);
    return cache
        .refresh(id)
        .orElseThrow(() ->
            Problem.of(REPLICA_GONE, "the container of " + launch.service().name() + " is gone")
                .exception());
  }

  /** A container that an earlier process created but never started may lack some networks. */
  private boolean canRun(ObservedContainer container, ReplicaStartRequest launch) {
    ContainerDetails details = container.details();
    boolean whole =
        details.state().status().equals("exited")
            && ContainerDrift.lostNetwork(details, launch.service()).isEmpty();
    return (whole || unstarted.contains(details.id()))
        && new ServiceReferenceResolver(launch)
            .definition()
            .equals(details.config().labels().get(Labels.DEFINITION));
  }

  /** Uses the slot's name while the previous replica still has the {@code container_name}. */
  private String make(ReplicaStartRequest launch, List<MountSpec> files) {
    String name = ContainerNamer.of(launch.service(), launch.slot());
    try {
      return factory.create(name, launch, null, files);
    } catch (DockerError error) {
      if (!error.isConflict()) {
        throw error;
      }
      ContainerDetails holder = names.holder(name).orElseThrow(() -> error);
      String derived = ContainerNamer.derived(launch.service(), launch.slot());
      boolean halfMade =
          holder.state().started().isEmpty()
              && ReplicaId.read(holder.config().labels()).equals(Optional.of(ReplicaId.of(launch)));
      if (halfMade) {
        cache.change(holder.id(), () -> factory.delete(holder.id(), false));
      } else if (!name.equals(derived)
          && Labels.belongTo(holder.config().labels(), launch.owner())) {
        return factory.create(derived, launch, null, files);
      } else {
        names.takeFrom(holder, launch);
      }
      return factory.create(name, launch, null, files);
    }
  }

  private void halt(String id, Duration grace) {
    DockerCall stop =
        DockerCall.post("containers", id, "stop").with("t", CreateRequests.seconds(grace));
    cache.change(id, () -> api.runUnlessGone(stop.within(grace.plus(LIMIT))));
  }

  private void delete(ObservedContainer container) {
    String id = container.instance().id();
    holders.holdBefore(container, () -> cache.change(id, () -> factory.delete(id, false)));
    unstarted.remove(id);
  }
}
