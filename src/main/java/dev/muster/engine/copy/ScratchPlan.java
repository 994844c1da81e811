package dev.muster.engine.copy;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.muster.model.PersistentDataItem;
import dev.muster.model.data.DataItem;
import dev.muster.model.plan.DataMount;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.plan.SlotDnsAndVolumeNames;
import dev.muster.model.spec.ContainerOptions;
import dev.muster.model.spec.Mount;
import dev.muster.model.spec.Namespaces;
import dev.muster.model.spec.ReplicaSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Turns a service into one that has no network, and can write only to scratch folders. */
final class ScratchPlan {
  private final Map<String, Path> restored;
  private final Path spare;
  private final List<Mount> mounts = new ArrayList<>();

  private ScratchPlan(Map<String, Path> restored, Path spare) {
    this.restored = restored;
    this.spare = spare;
  }

  /**
   * The service's first replica.
   *
   * @param service with its shipped binds placed
   * @param restored by {@link DataItem#name}, what it gets in place of its data
   * @param spare where it gets empty folders for all else that it writes to
   */
  static ServicePlan of(ServicePlan service, Map<String, Path> restored, Path spare)
      throws IOException {
    ScratchPlan scratch = new ScratchPlan(restored, spare);
    for (Mount mount : service.shape().mounts()) {
      switch (mount) {
        case Mount.Volume volume when volume.source() != null ->
            scratch.add(
                mount,
                DataItem.name(PersistentDataItem.Kind.VOLUME, volume.source()),
                volume.subpath());
        case Mount.Bind bind
            when restored.containsKey(nameOf(bind))
                || (!bind.readOnly() && !bind.isMachineSetting() && DataMount.holdsData(bind)) ->
            scratch.add(mount, nameOf(bind), null);
        case Mount.Bind bind when bind.shipment() != null || DataMount.holdsData(bind) ->
            scratch.mounts.add(bind.withReadOnly(true));
        case Mount.Tmpfs _ -> scratch.mounts.add(mount);
        // Anonymous volumes follow below. Sockets such as Docker's stay out.
        default -> {}
      }
    }
    for (DataMount mount : DataMount.of(service)) {
      if (mount.slot() == 1) {
        scratch.add(
            new Mount.Tmpfs(mount.target(), false, null, null),
            DataItem.name(mount.kind(), mount.key()),
            null);
      }
    }
    ReplicaSpec shape = service.shape();
    ContainerOptions container = requireNonNull(shape.container());
    ReplicaSpec apart =
        shape
            .with(List.of(), scratch.mounts)
            .withNetworks(new TreeMap<>())
            .withContainer(
                container
                    .nameless()
                    .withVolumesFrom(List.of())
                    .withNamespaces(
                        new Namespaces(
                            "none", null, null, null, container.namespaces().user(), null)));
    return service
        .with()
        .spec(service.spec().withShape(apart).withDependsOn(new TreeMap<>()))
        .slots(
            List.of(
                new SlotDnsAndVolumeNames(
                    1, service.slots().getFirst().name() + "-scratch", new TreeMap<>())))
        .networks(new TreeMap<>())
        .volumes(new TreeMap<>())
        .offered(List.of())
        .adoption(null)
        .role(null)
        .build();
  }

  private static String nameOf(Mount.Bind bind) {
    return DataItem.name(PersistentDataItem.Kind.FOLDER, bind.written());
  }

  private void add(Mount mount, String name, @Nullable String subpath) throws IOException {
    Path root = restored.get(name);
    if (root == null) {
      root = Files.createDirectories(spare.resolve(name));
      Files.setPosixFilePermissions(root, PosixFilePermissions.fromString("rwxrwxrwx"));
    }
    Path source = root.resolve(requireNonNullElse(subpath, ""));
    // Docker would follow a link in restored data to the host's own files.
    if (Files.isSymbolicLink(root)
        || (Files.exists(source) && !source.toRealPath().startsWith(root.toRealPath()))) {
      throw new IOException(
          "the restored " + mount.target() + " is a link that leads out of its volume");
    }
    if (Files.notExists(source)) {
      source = Files.createDirectories(spare.resolve(name + "-" + mounts.size()));
    }
    mounts.add(
        new Mount.Bind(
            source.toString(),
            null,
            mount.target(),
            mount.readOnly(),
            false,
            null,
            "z",
            null,
            null,
            null,
            null,
            null));
  }
}
