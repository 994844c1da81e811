package dev.muster.engine.process.folders;

import dev.muster.engine.runtime.BundleMirror;
import dev.muster.engine.runtime.BundleMirrors;
import dev.muster.engine.runtime.BundleSource;
import dev.muster.engine.runtime.ReplicaStartRequest;
import dev.muster.model.Digests;
import dev.muster.model.ModuleId;
import dev.muster.model.ResourceOwner;
import dev.muster.model.plan.ServicePlan;
import dev.muster.support.SafeFiles;
import dev.muster.support.Tar;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.stream.Stream;

/** Caches each owner's bundles, so that a replica can be created without the controller. */
public record BundleCache(Path root) {
  public void fetch(ResourceOwner owner, String hash, BundleSource bundles) throws IOException {
    Path file = folder(owner).resolve(hash);
    if (Files.exists(file)) {
      return;
    }
    Path draft = Files.createTempFile(SafeFiles.privateDirectory(folder(owner)), ".", ".part");
    try (BundleMirror mirror = mirror(owner, hash, bundles);
        FileChannel out = FileChannel.open(draft, StandardOpenOption.WRITE)) {
      Tar.packContent(mirror.folder(), Channels.newOutputStream(out));
      out.force(true);
      Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  public BundleMirror mirror(ResourceOwner owner, String hash, BundleSource bundles)
      throws IOException {
    return mirrors().open(owner, "", hash, bundles);
  }

  /** Makes {@code target} a fresh copy of the service's files. */
  public void unpack(ReplicaStartRequest launch, Path target) throws IOException {
    Files.createDirectories(target);
    String hash = launch.service().shape().files();
    if (hash != null) {
      Path bundle = folder(launch.owner()).resolve(hash);
      try (InputStream in = new BufferedInputStream(Files.newInputStream(bundle))) {
        Tar.unpack(in, target);
      }
    }
  }

  public void keepOnly(ResourceOwner owner, List<ServicePlan> inUse) throws IOException {
    List<String> needed =
        inUse.stream().flatMap(service -> Stream.ofNullable(service.shape().files())).toList();
    if (needed.isEmpty()) {
      mirrors().delete(owner);
      SafeFiles.deleteTree(folder(owner));
    }
    for (Path file : SafeFiles.list(folder(owner))) {
      if (!needed.contains(SafeFiles.name(file)) && !SafeFiles.name(file).startsWith(".")) {
        Files.deleteIfExists(file);
      }
    }
  }

  private Path folder(ResourceOwner owner) {
    ModuleId module = owner.module();
    return root.resolve(
        Digests.ofParts(
            owner.mesh(), owner.node(), module.org(), module.name(), owner.installation()));
  }

  private BundleMirrors mirrors() {
    return new BundleMirrors(root.resolve(".mirrors"));
  }
}
