package dev.muster.engine.usage;

import dev.muster.model.report.UsageMinute;
import dev.muster.model.traffic.RequestCounts;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The figures of one module or one machine, by the minute of the engine's clock. */
final class MinuteSeries {
  private static final class Minute {
    private double busy;
    private double elapsed;
    private @Nullable Long memoryBytes;
    private @Nullable Double diskPercent;
    private RequestCounts requests = RequestCounts.NONE;
  }

  private final NavigableMap<Long, Minute> minutes = new TreeMap<>();

  /** The processor was {@code busy} for this much of {@code elapsed}, in any one unit. */
  void addCpu(long minute, double busy, double elapsed) {
    at(minute).busy += busy;
    at(minute).elapsed += elapsed;
  }

  /** A minute keeps its highest reading. */
  void addMemory(long minute, long bytes) {
    Long before = at(minute).memoryBytes;
    at(minute).memoryBytes = before == null ? bytes : Math.max(before, bytes);
  }

  void setDisk(long minute, double percent) {
    at(minute).diskPercent = percent;
  }

  void addRequests(long minute, RequestCounts counts) {
    at(minute).requests = at(minute).requests.plus(counts);
  }

  void forgetBefore(long minute) {
    minutes.headMap(minute).clear();
  }

  boolean isEmpty() {
    return minutes.isEmpty();
  }

  /**
   * Until the minute under way has a reading, it has that of the one before. Otherwise a sum over
   * several nodes would dip at its end.
   */
  UsageMinute get(long now, int ago) {
    Minute own = minutes.getOrDefault(now - ago, new Minute());
    Minute read = ago == 0 && own.memoryBytes == null ? minutes.getOrDefault(now - 1, own) : own;
    RequestCounts counts = own.requests.clamped();
    return new UsageMinute(
        ago,
        read.elapsed > 0 ? Double.valueOf(100 * read.busy / read.elapsed) : null,
        read.memoryBytes,
        read.diskPercent,
        counts.requests(),
        counts.errors());
  }

  private Minute at(long minute) {
    return minutes.computeIfAbsent(minute, _ -> new Minute());
  }
}
