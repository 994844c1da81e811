package dev.muster.model.data;

import dev.muster.model.ResourceOwner;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot that a risky deployment waits for.
 *
 * @param owner the module itself, or the provider that has its database
 * @param snapshot null until it is taken
 */
public record UpdateBackup(String job, ResourceOwner owner, @Nullable String snapshot) {}
