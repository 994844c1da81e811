package dev.muster.engine.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.muster.model.PersistentDataItem;
import dev.muster.model.ResourceOwner;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.spec.Mount;
import dev.muster.model.spec.ShippedBind;
import dev.muster.support.Failures;
import dev.muster.support.SafeFiles;
import dev.muster.support.Tar;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The shipped binds on this node. Configuration is kept by its hash, so that revisions do not share
 * it; a seed is unpacked once and is data from then on. Each folder is created atomically.
 */
public record ShippedFiles(Path root) {
  private static final String FILES = "files";
  private static final String DATA = "data";
  private static final String CONTENT = "content";
  private static final String KEY = "key";

  /** The service with each shipped bind pointing at its place on this node. */
  public ServicePlan placed(ResourceOwner owner, ServicePlan service) {
    return service.with(
        service
            .shape()
            .withBinds(bind -> {
              ShippedBind shipment = bind.shipment();
              return shipment == null
                  ? bind
                  : bind.from(folderOf(owner, shipment).resolve(CONTENT).toString(), shipment);
            }));
  }

  /** Fetches what is not here yet. */
  public void fetch(ResourceOwner owner, ServicePlan service, BundleSource bundles) {
    for (Mount.Bind bind : service.shape().binds()) {
      ShippedBind shipment = bind.shipment();
      if (shipment != null && Files.notExists(folderOf(owner, shipment))) {
        try {
          unpack(owner, shipment, bind.written(), bundles);
        } catch (IOException e) {
          throw Failures.cannot("unpack " + bind.written(), e);
        }
      }
    }
  }

  /** Removes the configuration that nothing uses, and with {@code purge} the data. */
  public void tidy(ResourceOwner owner, List<ServicePlan> inUse, boolean purge) {
    Set<Path> needed =
        inUse.stream()
            .flatMap(service -> service.shape().binds().stream())
            .map(Mount.Bind::shipment)
            .filter(Objects::nonNull)
            .map(shipment -> folderOf(owner, shipment))
            .collect(Collectors.toSet());
    try {
      if (inUse.isEmpty()) {
        mirrors().delete(owner);
      }
      for (Path folder : purge ? List.of(homeOf(owner)) : list(homeOf(owner).resolve(FILES))) {
        if (!needed.contains(folder)) {
          SafeFiles.deleteTree(folder);
        }
      }
    } catch (IOException e) {
      throw Failures.cannot("remove shipped files", e);
    }
  }

  public List<PersistentDataItem> data(ResourceOwner owner) {
    try {
      List<PersistentDataItem> data = new ArrayList<>();
      for (Path folder : list(homeOf(owner).resolve(DATA))) {
        data.add(
            new PersistentDataItem(
                PersistentDataItem.Kind.FOLDER,
                Files.readString(folder.resolve(KEY)),
                folder.resolve(CONTENT).toString()));
      }
      return data;
    } catch (IOException e) {
      throw Failures.cannot("list shipped data", e);
    }
  }

  /** Deletes one item of {@link #data}. Any other item is ignored. */
  public void delete(ResourceOwner owner, PersistentDataItem item) {
    try {
      for (Path folder : list(homeOf(owner).resolve(DATA))) {
        if (folder.resolve(CONTENT).toString().equals(item.location())) {
          SafeFiles.deleteTree(folder);
        }
      }
    } catch (IOException e) {
      throw Failures.cannot("delete " + item.subject(), e);
    }
  }

  private void unpack(ResourceOwner owner, ShippedBind shipment, String key, BundleSource bundles)
      throws IOException {
    Path folder = folderOf(owner, shipment);
    Path parent = Files.createDirectories(requireNonNull(folder.getParent()));
    // The draft goes beside the configuration, so that tidy removes it after a crash.
    Path draft =
        Files.createTempDirectory(Files.createDirectories(parent.resolveSibling(FILES)), "draft-");
    try (InputStream tar = archive(owner, shipment, bundles, draft)) {
      Path unpacked = Files.createDirectory(draft.resolve("unpacked"));
      Tar.unpack(tar, unpacked);
      tar.transferTo(OutputStream.nullOutputStream());
      Files.move(shipment.file() ? list(unpacked).getFirst() : unpacked, draft.resolve(CONTENT));
      if (Files.isSymbolicLink(draft.resolve(CONTENT))) {
        throw new IOException("it was sent as a link, which Docker would follow on this machine");
      }
      SafeFiles.write(draft.resolve(KEY), key.getBytes(UTF_8));
      SafeFiles.syncTree(draft);
      Files.move(draft, folder, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      SafeFiles.deleteTree(draft);
    }
  }

  /** A seed comes once, so only configuration is worth a mirror. */
  private InputStream archive(
      ResourceOwner owner, ShippedBind shipment, BundleSource bundles, Path draft)
      throws IOException {
    if (shipment.seed()) {
      return shipment.bundle().isEmpty()
          ? InputStream.nullInputStream()
          : bundles.open(shipment.bundle());
    }
    Path archive = draft.resolve("archive");
    try (BundleMirror mirror =
            mirrors().open(owner, shipment.folder(), shipment.bundle(), bundles);
        OutputStream out = Files.newOutputStream(archive)) {
      Tar.packContent(mirror.folder(), out);
    }
    return new BufferedInputStream(
        Files.newInputStream(archive, StandardOpenOption.DELETE_ON_CLOSE));
  }

  /** Fetches configuration ahead of its order. */
  public void prefetch(ResourceOwner owner, ServicePlan service, BundleSource bundles)
      throws IOException {
    for (Mount.Bind bind : service.shape().binds()) {
      ShippedBind shipment = bind.shipment();
      if (shipment != null && !shipment.seed() && Files.notExists(folderOf(owner, shipment))) {
        mirrors().open(owner, shipment.folder(), shipment.bundle(), bundles).close();
      }
    }
  }

  private BundleMirrors mirrors() {
    return new BundleMirrors(root.resolve(".mirrors"));
  }

  private Path folderOf(ResourceOwner owner, ShippedBind shipment) {
    return shipment.seed()
        ? homeOf(owner).resolve(DATA).resolve(shipment.folder())
        : homeOf(owner)
            .resolve(FILES)
            .resolve(shipment.folder() + "-" + shipment.bundle().substring(0, 16));
  }

  private Path homeOf(ResourceOwner owner) {
    return root.resolve(owner.module().org())
        .resolve(owner.module().name())
        .resolve(owner.installation());
  }

  private static List<Path> list(Path folder) throws IOException {
    try (Stream<Path> children = Files.list(folder)) {
      return children.sorted().toList();
    } catch (NoSuchFileException e) {
      return List.of();
    }
  }
}
