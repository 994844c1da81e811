package dev.muster.model.report;

import dev.muster.model.Words;
import dev.muster.model.plan.EngineUpgrade;
import dev.muster.model.spec.CpuAndMemory;
import dev.muster.model.spec.RuntimeKind;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The resources and runtimes that a node reports.
 *
 * @param silent the runtimes that do not answer, by name, since a later engine may have more
 * @param platform that of its containers, such as {@code linux/arm64}; null until Docker has
 *     answered
 * @param streams whether its engine opens connections for bulk data
 * @param canaries whether its engine counts and splits requests
 * @param version of its engine; null from one that does not say
 * @param shortages what its disks are nearly out of
 * @param upgrade null unless one is under way or has failed
 */
public record NodeCapabilities(
    CpuAndMemory resources,
    List<String> silent,
    @Nullable String platform,
    boolean streams,
    boolean canaries,
    @Nullable String version,
    List<String> shortages,
    @Nullable EngineUpgrade upgrade) {

  public boolean isSilent(RuntimeKind runtime) {
    return silent.contains(Words.of(runtime));
  }
}
