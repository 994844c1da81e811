package dev.muster.engine.docker.volume;

import dev.muster.engine.docker.api.ApiVersion;
import dev.muster.model.Digests;
import dev.muster.model.adoption.VolumeIdentity;
import dev.muster.support.Json;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A volume that exists. */
public record Volume(
    String name,
    Map<String, String> labels,
    @Nullable String createdAt,
    Map<String, String> options,
    String mountpoint) {
  /** The engine's list of them. */
  public record Listing(List<Volume> volumes) {}

  public VolumeIdentity identity(ApiVersion engine) {
    return new VolumeIdentity(
        Digests.ofParts(Json.text(new TreeMap<>(labels))),
        createdAt != null && engine.has(ApiVersion.Feature.STEADY_VOLUME_AGE)
            ? OffsetDateTime.parse(createdAt).toInstant()
            : null,
        null);
  }

  /** The folder that {@code driver_opts} bind it to, or null. */
  @Nullable String boundFolder() {
    return options.getOrDefault("o", "").matches("(.*,)?r?bind(,.*)?")
        ? options.get("device")
        : null;
  }
}
