package dev.muster.engine.docker.volume;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.MISSING_VOLUME;
import static dev.muster.model.ProblemCode.VOLUME_CHANGED;
import static dev.muster.model.ProblemCode.VOLUME_IN_USE;

import dev.muster.engine.docker.api.DockerApi;
import dev.muster.engine.docker.api.DockerCall;
import dev.muster.engine.docker.api.DockerError;
import dev.muster.engine.docker.identity.Labels;
import dev.muster.engine.docker.identity.ResourceKind;
import dev.muster.engine.docker.wire.ContainerDetails;
import dev.muster.engine.runtime.ContainerWritingToVolume;
import dev.muster.model.PersistentDataItem;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.ResourceOwner;
import dev.muster.model.adoption.Adoption;
import dev.muster.model.adoption.VolumeIdentity;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.spec.VolumeSpec;
import dev.muster.support.Failures;
import dev.muster.support.Randoms;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes, lists and deletes an owner's volumes. */
public final class Volumes {
  private static final Duration DELETE_LIMIT = Duration.ofMinutes(10);

  private final DockerApi api;

  public Volumes(DockerApi api) {
    this.api = api;
  }

  private record User(
      String id,
      List<String> names,
      Map<String, String> labels,
      List<ContainerDetails.MountPoint> mounts) {}

  private record DiskUsage(List<Measured> volumes) {}

  private record Measured(String name, @Nullable Size usageData) {}

  /** Negative where the driver cannot tell. */
  private record Size(long size) {}

  private record NewVolume(
      String name,
      @Nullable String driver,
      Map<String, String> driverOpts,
      Map<String, String> labels) {}

  public List<Problem> check(ResourceOwner owner, List<ServicePlan> services) {
    return WantedVolume.of(services).stream()
        .flatMap(wanted -> obstacle(owner, wanted, inspect(wanted.name())).stream())
        .toList();
  }

  /** Makes those that are missing. */
  public void ensure(ResourceOwner owner, List<WantedVolume> volumes) {
    for (WantedVolume wanted : volumes) {
      Optional<Volume> volume = inspect(wanted.name());
      if (volume.isEmpty() && !wanted.spec().external() && wanted.adopted() == null) {
        // If another client created it first, Docker returns that volume.
        volume = Optional.of(create(owner, wanted));
      }
      ProblemException.throwIfAny(obstacle(owner, wanted, volume).stream().toList());
    }
  }

  public List<PersistentDataItem> data(ResourceOwner owner) {
    return Stream.concat(
            list(owner, ResourceKind.VOLUME, PersistentDataItem.Kind.VOLUME),
            list(owner, ResourceKind.ANONYMOUS_VOLUME, PersistentDataItem.Kind.ANONYMOUS_VOLUME))
        .toList();
  }

  /** Omits the time for Muster's own volumes, since copying Docker's folder changes it. */
  public Optional<VolumeIdentity> identityOf(ResourceOwner owner, String name) {
    return inspect(name)
        .map(volume -> {
          VolumeIdentity identity = volume.identity(api.engine().version());
          return new VolumeIdentity(
              identity.labels(),
              Labels.belongTo(volume.labels(), owner) ? null : identity.created(),
              api.engine().address().isLocal() ? volume.boundFolder() : null);
        });
  }

  public List<ContainerWritingToVolume> otherWriters(Set<String> names) {
    return api
        .list(DockerCall.get("containers/json").filter("volume", List.copyOf(names)), User[].class)
        .stream()
        .filter(user -> Labels.owner(user.labels()).isEmpty() && !user.names().isEmpty())
        .flatMap(user ->
            user.mounts().stream()
                .filter(ContainerDetails.MountPoint::rw)
                .flatMap(mount -> Stream.ofNullable(mount.name()))
                .filter(names::contains)
                .map(volume ->
                    new ContainerWritingToVolume(
                        user.id(), user.names().getLast().substring(1), volume)))
        .distinct()
        .sorted(
            Comparator.comparing(ContainerWritingToVolume::container)
                .thenComparing(ContainerWritingToVolume::volume))
        .toList();
  }

  /** Docker before 23 refuses to measure twice at once. */
  public synchronized Map<String, Long> sizes() {
    Map<String, Long> sizes = new HashMap<>();
    for (Measured volume :
        api.read(DockerCall.get("system/df").with("type", "volume"), DiskUsage.class).volumes()) {
      if (volume.usageData() != null && volume.usageData().size() >= 0) {
        sizes.put(volume.name(), volume.usageData().size());
      }
    }
    return sizes;
  }

  public boolean isAsAdopted(Adoption.Volume adopted) {
    return inspect(adopted.name()).filter(found -> isSame(found, adopted)).isPresent();
  }

  public void delete(List<PersistentDataItem> data) {
    List<Problem> problems = new ArrayList<>();
    for (PersistentDataItem item : data) {
      DockerCall delete = DockerCall.delete("volumes", item.location()).within(DELETE_LIMIT);
      if (!api.tryUnlessGone(delete, DockerError::isConflict)) {
        problems.add(
            Problem.of(VOLUME_IN_USE, "a container still uses the volume " + item.location())
                .withHint(
                    "Remove what `docker ps -a --filter volume=%s` lists, and try again."
                        .formatted(item.location())));
      }
    }
    ProblemException.throwIfAny(problems);
  }

  private Stream<PersistentDataItem> list(
      ResourceOwner owner, ResourceKind kind, PersistentDataItem.Kind item) {
    return api
        .read(DockerCall.get("volumes").labelled(Labels.of(owner, kind)), Volume.Listing.class)
        .volumes()
        .stream()
        .map(
            it -> new PersistentDataItem(item, it.labels().getOrDefault(Labels.KEY, ""), it.name()))
        .sorted(Comparator.comparing(PersistentDataItem::key));
  }

  Optional<Volume> inspect(String name) {
    return api.find(DockerCall.get("volumes", name), Volume.class);
  }

  private Volume create(ResourceOwner owner, WantedVolume wanted) {
    VolumeSpec spec = wanted.spec();
    Map<String, String> labels =
        Labels.make(spec.labels(), owner, wanted.kind(), wanted.key(), wanted.definition());
    labels.put(Labels.VOLUME_ID, Randoms.id());
    NewVolume request = new NewVolume(wanted.name(), spec.driver(), spec.driverOpts(), labels);
    try {
      return api.read(DockerCall.post("volumes/create").body(request), Volume.class);
    } catch (DockerError error) {
      Problem problem = Failures.problems("make the volume " + wanted.key(), error).getFirst();
      throw ProblemException.of(problem.withKey(wanted.composeKey()), error);
    }
  }

  private boolean isSame(Volume found, Adoption.Volume adopted) {
    return found.identity(api.engine().version()).isSameAs(adopted.identity());
  }

  private Optional<Problem> obstacle(
      ResourceOwner owner, WantedVolume wanted, Optional<Volume> found) {
    String name = wanted.name();
    Adoption.Volume adopted = wanted.adopted();
    Problem problem;
    if (adopted != null) {
      if (found.filter(each -> isSame(each, adopted)).isPresent()) {
        return Optional.empty();
      }
      String what = found.isEmpty() ? " is gone" : " has been replaced by another of that name";
      problem =
          Problem.of(
                  found.isEmpty() ? MISSING_VOLUME : FOREIGN_VOLUME,
                  "the adopted volume " + name + what)
              .withHint(
                  "To use a volume of that name as it is, write `external: true` with its `name`. To start empty, run `%s` first."
                      .formatted(owner.module().command("down", "--purge")));
    } else if (wanted.spec().external()) {
      if (found.isPresent()) {
        return Optional.empty();
      }
      problem =
          Problem.of(MISSING_VOLUME, "the external volume " + name + " does not exist")
              .withHint("Make it with `docker volume create " + name + "`, or drop `external`.");
    } else if (found.isEmpty()) {
      return Optional.empty();
    } else if (!Labels.belongTo(found.get().labels(), owner)) {
      problem =
          Labels.foreign("volume", name, found.get().labels(), owner)
              .withHint(
                  wanted.spec().explicitName() == null
                      ? "It was left as it is. Remove it if it is not needed, or give this module another name."
                      : "To use it as it is, write `external: true`. Otherwise choose another name.");
    } else if (!wanted.definition().equals(found.get().labels().get(Labels.DEFINITION))) {
      problem =
          Problem.of(
                  VOLUME_CHANGED,
                  "the volume %s was made with another driver, other options or other labels, and Docker cannot change a volume"
                      .formatted(wanted.key()))
              .withHint(
                  "Put its definition back, or give it a new key to start an empty volume beside it. `%s` deletes all of the module's data."
                      .formatted(owner.module().command("down", "--purge")));
    } else {
      return Optional.empty();
    }
    return Optional.of(problem.withKey(wanted.composeKey()));
  }
}
