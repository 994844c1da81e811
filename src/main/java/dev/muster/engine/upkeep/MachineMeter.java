package dev.muster.engine.upkeep;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.muster.model.report.DiskUsage;
import dev.muster.model.report.NodeUsage;
import dev.muster.support.LibcFunction;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Measures this machine's processors, memory and disks. */
final class MachineMeter {
  /** Java tells no file system's inodes. */
  private static final LibcFunction STATVFS =
      new LibcFunction(
          "statvfs",
          "its file system gives no sizes",
          FunctionDescriptor.of(JAVA_INT, ADDRESS, ADDRESS));

  private MachineMeter() {}

  static NodeUsage usage(List<DiskUsage> disks) throws IOException {
    // The fourth and fifth are idle time, and those after the eighth are counted twice.
    long[] ticks =
        Stream.of(Files.readAllLines(Path.of("/proc/stat")).getFirst().split(" +"))
            .skip(1)
            .limit(8)
            .mapToLong(Long::parseLong)
            .toArray();
    long all = LongStream.of(ticks).sum();
    Map<String, Long> memory =
        Files.readAllLines(Path.of("/proc/meminfo")).stream()
            .collect(
                Collectors.toMap(
                    line -> line.substring(0, line.indexOf(':')),
                    line ->
                        1024
                            * Long.parseLong(
                                line.substring(line.indexOf(':')).replaceAll("\\D", ""))));
    long total = memory.getOrDefault("MemTotal", 0L);
    return new NodeUsage(
        all - ticks[3] - ticks[4],
        all,
        total,
        total - memory.getOrDefault("MemAvailable", 0L),
        disks);
  }

  /** One for each file system. A folder that is not on this machine is left out. */
  static List<DiskUsage> disks(List<Path> folders) throws IOException {
    Map<Object, DiskUsage> byDevice = new LinkedHashMap<>();
    for (Path folder : folders.stream().filter(Files::exists).toList()) {
      try (Arena arena = Arena.ofConfined()) {
        MemorySegment sizes = arena.allocate(JAVA_LONG, 32);
        STATVFS.call(arena.allocateFrom(folder.toString()), sizes);
        long block = sizes.getAtIndex(JAVA_LONG, 1);
        byDevice.putIfAbsent(
            Files.getAttribute(folder, "unix:dev"),
            new DiskUsage(
                folder.toString(),
                block * sizes.getAtIndex(JAVA_LONG, 2),
                block * sizes.getAtIndex(JAVA_LONG, 4),
                sizes.getAtIndex(JAVA_LONG, 5),
                sizes.getAtIndex(JAVA_LONG, 7)));
      }
    }
    return List.copyOf(byDevice.values());
  }
}
