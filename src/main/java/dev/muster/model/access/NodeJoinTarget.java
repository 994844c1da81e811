package dev.muster.model.access;

import dev.muster.model.Problem;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a machine is checked against before it joins under some name.
 *
 * @param version the controller's
 * @param fingerprint of the mesh's CA
 * @param tokenHash of the token that a machine has joined with under that name; null if none has
 * @param advice on what could keep it from connecting
 */
public record NodeJoinTarget(
    String version,
    String fingerprint,
    HostPort controller,
    BusAddress bus,
    @Nullable String tokenHash,
    List<Problem> advice) {}
