package dev.muster.model.view;

import dev.muster.model.GenerateWithMethods;
import dev.muster.model.Problem;
import dev.muster.model.result.Author;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.traffic.RevisionTraffic;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A deployment, as {@code history} lists it and {@code up} follows it.
 *
 * @param outcome null until there is a verdict
 * @param probation about how much is left of it; null if it is not on probation
 * @param traffic the module's requests, summed over its nodes
 * @param proven only in the history: whether its version has passed, and has not failed since
 * @param cursor pass it back to wait for the next change
 */
@GenerateWithMethods
public record DeploymentView(
    int number,
    String cause,
    DeploymentStage state,
    @Nullable ChangeOutcome outcome,
    @Nullable Integer version,
    Instant createdAt,
    @Nullable Instant endedAt,
    @Nullable Duration probation,
    List<Problem> problems,
    List<Problem> warnings,
    List<ServiceProgress> progress,
    List<ServiceAddress> addresses,
    List<RevisionTraffic> traffic,
    @Nullable Author author,
    @Nullable Boolean proven,
    long cursor)
    implements DeploymentViewBuilder.With {}
