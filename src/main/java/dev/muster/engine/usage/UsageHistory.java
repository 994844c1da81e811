package dev.muster.engine.usage;

import dev.muster.model.ModuleId;
import dev.muster.model.report.NodeUsage;
import dev.muster.model.report.ReplicaUsage;
import dev.muster.model.report.UsageMinute;
import dev.muster.model.traffic.RequestCounts;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A node's last hour, made of its readings. Times are minutes of the engine's clock. */
final class UsageHistory {
  private record Replica(String service, int slot, String revision) {
    static Replica of(ReplicaUsage usage) {
      return new Replica(usage.service(), usage.slot(), usage.revision());
    }
  }

  private final MinuteSeries machine = new MinuteSeries();
  private final Map<ModuleId, MinuteSeries> modules = new HashMap<>();
  private final long began;
  private Map<ModuleId, List<ReplicaUsage>> lastReplicas = Map.of();
  private @Nullable NodeUsage lastMachine;

  UsageHistory(long began) {
    this.began = began;
  }

  synchronized void addMachine(long minute, NodeUsage now) {
    if (lastMachine != null) {
      machine.addCpu(
          minute,
          (double) (now.busyTicks() - lastMachine.busyTicks()),
          (double) (now.allTicks() - lastMachine.allTicks()));
    }
    lastMachine = now;
    machine.addMemory(minute, now.usedMemoryBytes());
    now.disks().stream()
        .filter(disk -> disk.bytes() > 0)
        .mapToDouble(disk -> 100.0 * (disk.bytes() - disk.freeBytes()) / disk.bytes())
        .max()
        .ifPresent(percent -> machine.setDisk(minute, percent));
  }

  synchronized void addReplicas(long minute, List<ReplicaUsage> replicas) {
    Map<ModuleId, List<ReplicaUsage>> byModule =
        replicas.stream()
            .collect(Collectors.groupingBy(each -> new ModuleId(each.org(), each.module())));
    byModule.forEach((module, now) -> {
      seriesOf(module).addMemory(minute, now.stream().mapToLong(ReplicaUsage::memoryBytes).sum());
      List<ReplicaUsage> before = lastReplicas.get(module);
      if (before != null) {
        seriesOf(module).addCpu(minute, 1000 * cpuSeconds(before, now), time(now) - time(before));
      }
    });
    lastReplicas = byModule;
  }

  synchronized void addRequests(long minute, ModuleId module, RequestCounts counts) {
    seriesOf(module).addRequests(minute, counts);
  }

  synchronized void forgetOld(long now) {
    long oldest = now - UsageMinute.KEPT + 1;
    machine.forgetBefore(oldest);
    modules.values().forEach(series -> series.forgetBefore(oldest));
    modules.values().removeIf(MinuteSeries::isEmpty);
  }

  /** With the machine's disk. */
  synchronized List<UsageMinute> ofModule(long now, ModuleId module) {
    MinuteSeries series = modules.getOrDefault(module, new MinuteSeries());
    return ages(now)
        .mapToObj(ago ->
            series
                .get(now, ago)
                .plus(new UsageMinute(ago, null, null, machine.get(now, ago).diskPercent(), 0, 0)))
        .toList();
  }

  /** With the requests of one org's modules. */
  synchronized List<UsageMinute> ofMachine(long now, String org) {
    return ages(now)
        .mapToObj(ago ->
            modules.entrySet().stream()
                .filter(each -> each.getKey().org().equals(org))
                .map(each -> each.getValue().get(now, ago))
                .map(each -> new UsageMinute(ago, null, null, null, each.requests(), each.errors()))
                .reduce(machine.get(now, ago), UsageMinute::plus))
        .toList();
  }

  private IntStream ages(long now) {
    return IntStream.range(0, (int) Math.min(UsageMinute.KEPT, now - began + 1));
  }

  private MinuteSeries seriesOf(ModuleId module) {
    return modules.computeIfAbsent(module, _ -> new MinuteSeries());
  }

  /** A replica that is new or has restarted has used all of its time since the last reading. */
  private static double cpuSeconds(List<ReplicaUsage> before, List<ReplicaUsage> now) {
    Map<Replica, Double> had =
        before.stream().collect(Collectors.toMap(Replica::of, ReplicaUsage::cpuSeconds, Math::max));
    return now.stream()
        .mapToDouble(each -> {
          double gained = each.cpuSeconds() - had.getOrDefault(Replica.of(each), 0.0);
          return gained < 0 ? each.cpuSeconds() : gained;
        })
        .sum();
  }

  private static double time(List<ReplicaUsage> reading) {
    return (double) reading.stream().mapToLong(ReplicaUsage::sampledAtMillis).max().orElseThrow();
  }
}
