package dev.muster.model.spec;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A container's host name, and how it resolves other names.
 *
 * @param extraHosts as {@code host:address}
 * @param links as {@code SERVICE} or {@code SERVICE:ALIAS}
 * @param roundRobin whether its names lead to its replicas, and not to one address
 */
public record HostnameAndDnsOptions(
    @Nullable String hostname,
    @Nullable String domainname,
    @Nullable String macAddress,
    List<String> dns,
    List<String> dnsOpt,
    List<String> dnsSearch,
    List<String> extraHosts,
    List<String> expose,
    List<String> links,
    List<String> externalLinks,
    boolean roundRobin) {}
