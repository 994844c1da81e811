package dev.muster.model.plan;

import static java.util.Objects.requireNonNull;

import dev.muster.model.PersistentDataItem;
import dev.muster.model.spec.Mount;
import dev.muster.model.spec.ShippedBind;
import dev.muster.model.spec.VolumeSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A path in a service that leads to something which outlives its replicas.
 *
 * @param slot of an anonymous volume; 0 for what all replicas share
 * @param key as in {@link PersistentDataItem}, or a bind's source as it was written
 * @param source a volume's name, a path of the host, or the name of a seeded bind's folder
 * @param external whether it is the user's, and so never deleted
 */
public record DataMount(
    String service,
    int slot,
    String target,
    PersistentDataItem.Kind kind,
    String key,
    String source,
    @Nullable String subpath,
    boolean writable,
    boolean external) {
  /** Sockets, devices and the kernel's files. Removable disks are mounted in /run/media. */
  private static final Pattern NO_DATA =
      Pattern.compile("(/var)?/run(?!/media/)(/.*)?|/(dev|proc|sys)(/.*)?");

  public static List<DataMount> of(ServicePlan service) {
    List<DataMount> mounts = new ArrayList<>();
    for (Mount mount : service.shape().mounts()) {
      if (mount instanceof Mount.Volume volume && volume.source() != null) {
        ResourceWithNodeName<VolumeSpec> named =
            requireNonNull(service.volumes().get(volume.source()));
        mounts.add(
            new DataMount(
                service.name(),
                0,
                bare(mount.target()),
                PersistentDataItem.Kind.VOLUME,
                volume.source(),
                named.name(),
                volume.subpath(),
                !mount.readOnly(),
                named.spec().external()));
      } else if (mount instanceof Mount.Bind bind && holdsData(bind)) {
        ShippedBind seed = bind.shipment();
        mounts.add(
            new DataMount(
                service.name(),
                0,
                bare(mount.target()),
                PersistentDataItem.Kind.FOLDER,
                bind.written(),
                seed == null ? bind.source() : seed.folder(),
                null,
                !mount.readOnly(),
                seed == null));
      }
    }
    for (SlotDnsAndVolumeNames slot : service.slots()) {
      slot.volumes()
          .forEach((target, name) ->
              mounts.add(
                  new DataMount(
                      service.name(),
                      slot.number(),
                      bare(target),
                      PersistentDataItem.Kind.ANONYMOUS_VOLUME,
                      service.name() + "." + slot.number() + ":" + target,
                      name,
                      null,
                      true,
                      false)));
    }
    return mounts;
  }

  /** Whether a replica of the service mounts the item, or has it as its data folder. */
  public static boolean uses(ServicePlan service, PersistentDataItem item) {
    return of(service).stream().anyMatch(mount -> mount.leadsTo(item))
        || service.slots().stream()
            .anyMatch(slot -> item.isFolderOf(service.name(), slot.number()));
  }

  public boolean leadsTo(PersistentDataItem item) {
    boolean seed = kind == PersistentDataItem.Kind.FOLDER && !external;
    return seed ? item.kind() == kind && item.key().equals(key) : source.equals(item.location());
  }

  /** A path without a final slash. */
  public static String bare(String path) {
    return path.replaceAll("(?<=.)/+$", "");
  }

  public static boolean holdsData(Mount.Bind bind) {
    ShippedBind shipment = bind.shipment();
    return shipment == null
        ? bind.relative() != null || !NO_DATA.matcher(bind.source()).matches()
        : shipment.seed();
  }
}
