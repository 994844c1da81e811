package dev.muster.engine.docker.container;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.muster.engine.docker.spec.ContainerInputs;
import dev.muster.engine.docker.spec.ServedNames;
import dev.muster.engine.docker.wire.MountSpec;
import dev.muster.model.Digests;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.spec.HostnameAndDnsOptions;
import dev.muster.model.spec.Mount;
import dev.muster.model.spec.ReplicaSpec;
import dev.muster.model.spec.SecretOrConfigMount;
import dev.muster.support.Failures;
import dev.muster.support.SafeFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The {@code resolv.conf} of a container that is only on internal networks. Some Dockers, such as
 * Debian 12's, pass on none of its questions and answer SERVFAIL. So it gets Muster's name server
 * as its second, which every C library then asks.
 */
public record ResolverFiles(Path folder) {
  private static final String TARGET = "/etc/resolv.conf";

  /** Empty for any other container, and for one that mounts a file of its own there. */
  Optional<MountSpec> mountFor(ServicePlan service, ServedNames names) {
    ReplicaSpec shape = service.shape();
    if (names.resolver() == null
        || !service.networks().values().stream().allMatch(network -> network.spec().internal())
        || Stream.concat(
                shape.mounts().stream().map(Mount::target),
                Stream.concat(shape.configs().stream(), shape.secrets().stream())
                    .map(SecretOrConfigMount::target))
            .anyMatch(TARGET::equals)) {
      return Optional.empty();
    }
    HostnameAndDnsOptions options = ContainerInputs.optionsOf(service).addressing();
    byte[] text =
        (line("nameserver", List.of("127.0.0.11"))
                + line("nameserver", List.of(names.resolver()))
                + line("search", options.dnsSearch())
                + line(
                    "options",
                    Stream.concat(Stream.of("ndots:0"), options.dnsOpt().stream()).toList()))
            .getBytes(UTF_8);
    // Named by its content, so a container's file never changes and replicas share one.
    Path file = folder.toAbsolutePath().resolve(Digests.of(text));
    try {
      write(file, text);
    } catch (IOException e) {
      throw Failures.cannot("write the resolv.conf of " + service.name(), e);
    }
    return Optional.of(new MountSpec("bind", file.toString(), TARGET, true, null, null, null));
  }

  private synchronized void write(Path file, byte[] text) throws IOException {
    if (Files.notExists(file)) {
      SafeFiles.privateDirectory(folder);
      SafeFiles.write(file, text);
    }
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-r--r--"));
  }

  private static String line(String key, List<String> words) {
    return words.isEmpty() ? "" : key + " " + String.join(" ", words).replaceAll("\\s", " ") + "\n";
  }
}
