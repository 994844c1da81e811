package dev.muster.model.spec;

import dev.muster.model.GenerateWithMethods;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The service keys that only a container has.
 *
 * @param containerName an explicit {@code container_name}
 * @param tmpfs as {@code path} or {@code path:options}
 * @param volumesFrom as {@code SERVICE} or {@code container:NAME}, each with an optional {@code
 *     :ro} or {@code :rw}
 * @param ociRuntime Compose's {@code runtime}
 * @param addressing host name, DNS and link options
 */
@GenerateWithMethods
public record ContainerOptions(
    @Nullable String containerName,
    SortedMap<String, String> labels,
    SortedMap<String, String> annotations,
    @Nullable Boolean init,
    boolean tty,
    boolean stdinOpen,
    List<String> tmpfs,
    List<String> volumesFrom,
    SortedMap<String, String> storageOpt,
    @Nullable String logDriver,
    SortedMap<String, String> logOptions,
    @Nullable String ociRuntime,
    @Nullable String isolation,
    Privileges privileges,
    Namespaces namespaces,
    HostnameAndDnsOptions addressing,
    ContainerResourceLimits limits,
    Devices devices)
    implements ContainerOptionsBuilder.With {
  /** For a copy of the service: without its name, and the labels that a proxy may route by. */
  public ContainerOptions nameless() {
    return withContainerName(null).withLabels(new TreeMap<>());
  }
}
