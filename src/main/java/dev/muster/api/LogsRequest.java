package dev.muster.api;

import dev.muster.model.plan.LogQuery;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The request of {@code muster logs}.
 *
 * @param services empty for all
 * @param node null for all
 */
public record LogsRequest(
    List<String> services, @Nullable String node, LogQuery query, @Nullable Integer deployment) {}
