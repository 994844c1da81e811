package dev.muster.model.data;

import dev.muster.model.ResourceOwner;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What the controller knows of one schedule, by its own clock.
 *
 * @param repository its id
 * @param snapshot the last that the node has reported; null for none
 * @param since when it first heard of that or, with none, when the schedule began
 */
public record BackupWatch(
    ResourceOwner owner, String repository, @Nullable String snapshot, Instant since) {}
