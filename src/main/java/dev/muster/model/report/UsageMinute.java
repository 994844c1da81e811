package dev.muster.model.report;

import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One minute of a module or a machine. What was not measured in it is null.
 *
 * @param ago 0 for the minute that is under way
 * @param cpuPercent of one core for a module, and of all cores for a machine
 * @param diskPercent how full the fullest disk is that the node keeps its work on
 * @param requests on fronted HTTP ports, with the {@code errors} among them
 */
public record UsageMinute(
    int ago,
    @Nullable Double cpuPercent,
    @Nullable Long memoryBytes,
    @Nullable Double diskPercent,
    long requests,
    long errors) {
  /** How many minutes a node keeps. */
  public static final int KEPT = 60;

  /** Adds the same minute of another node. */
  public UsageMinute plus(UsageMinute other) {
    return new UsageMinute(
        ago,
        merged(cpuPercent, other.cpuPercent, Double::sum),
        merged(memoryBytes, other.memoryBytes, Long::sum),
        merged(diskPercent, other.diskPercent, Math::max),
        requests + other.requests,
        errors + other.errors);
  }

  private static <T> @Nullable T merged(@Nullable T one, @Nullable T other, BinaryOperator<T> how) {
    return one == null ? other : other == null ? one : how.apply(one, other);
  }
}
