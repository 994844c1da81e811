package dev.muster.model.plan;

import dev.muster.model.Bytes;
import dev.muster.model.ResourceOwner;
import dev.muster.model.spec.ImageSource;
import dev.muster.model.spec.RegistryLogin;
import java.util.List;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * Asks a node for a service's image.
 *
 * @param buildName the repository under which images built for this service are kept
 * @param forcePull {@code up --pull}: ask the registry again, for base images too
 * @param secrets the values that the build uses, by the name of the module's secret
 * @param sshAgents the sockets of the SSH agents that the build uses, by id, where they are on this
 *     node
 * @param confined whether the module's org is denied access to the host
 * @param networks the private ranges that a confined build may reach
 * @param counterpart the service's image on nodes of another platform, if that is resolved
 */
public record ImageRequest(
    ResourceOwner owner,
    String service,
    ImageSource source,
    String buildName,
    boolean forcePull,
    List<RegistryLogin> logins,
    SortedMap<String, Bytes> secrets,
    SortedMap<String, String> sshAgents,
    boolean confined,
    List<String> networks,
    @Nullable ResolvedImage counterpart) {}
