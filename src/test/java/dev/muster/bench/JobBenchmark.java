package dev.muster.bench;

import dev.muster.system.Muster;
import dev.muster.system.fleet.Fleet;
import dev.muster.system.fleet.Machine;
import dev.muster.testbed.TestImages;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Measures what 1,000 schedules cost a node at rest, and how late runs start beside them. */
public final class JobBenchmark {
  private static final int MODULES = 10;
  private static final int JOBS_EACH = 100;
  private static final int RUNS = 15;
  private static final Duration SETTLE = Duration.ofSeconds(20);
  private static final Duration REST = Duration.ofSeconds(40);
  private static final String FREQUENT =
      """
      services:
        container:
          image: %s
          command: [sh, -c, "touch /out/$$MUSTER_RUN_DUE"]
          volumes: ["%2$s/container:/out"]
          x-muster: {schedule: {every: 3s}}
        process:
          command: [sh, -c, "touch %2$s/process/$$MUSTER_RUN_DUE"]
          x-muster: {runtime: process, schedule: {every: 4s}}
      """;

  private JobBenchmark() {}

  public static void main(String[] arguments) throws IOException, InterruptedException {
    try (Fleet fleet = new Fleet(Fleet.Kind.CONTAINERS)) {
      fleet.serve(fleet.core(), "--no-node");
      Machine node = fleet.add("node");
      fleet.join(node);
      Muster muster = fleet.muster();
      List<Gauge> both =
          List.of(new Gauge(node.daemon().handle()), new Gauge(fleet.core().daemon().handle()));
      Sheet sheet = new Sheet("What", "Figure");
      muster.up("yearly", yearly(1)).expect(0);
      for (int modules : List.of(0, MODULES)) {
        IntStream.range(0, modules)
            .forEach(module -> muster.up("yearly" + module, yearly(JOBS_EACH)).expect(0));
        sheet.row("Schedules", 1 + modules * JOBS_EACH);
        Thread.sleep(SETTLE);
        sheet.row(
            "The engine at rest", Sheet.percent(Gauge.percentOfACore(both.subList(0, 1), REST)));
        sheet.row(
            "The controller at rest",
            Sheet.percent(Gauge.percentOfACore(both.subList(1, 2), SETTLE)));
      }
      Path out = Files.createTempDirectory("runs");
      List<Path> folders = List.of(out.resolve("container"), out.resolve("process"));
      for (Path folder : folders) {
        Files.createDirectory(folder);
      }
      muster.up("frequent", FREQUENT.formatted(TestImages.BUSYBOX, out)).expect(0);
      Muster.eventually()
          .atMost(Muster.LIMIT)
          .until(() -> folders.getLast().toFile().list().length >= RUNS);
      for (Path folder : folders) {
        Samples late = new Samples();
        for (File run : folder.toFile().listFiles()) {
          late.add(
              Duration.between(
                  Instant.parse(run.getName()), Instant.ofEpochMilli(run.lastModified())));
        }
        sheet.row("From the due time to a " + folder.getFileName() + "'s first write", late);
      }
      sheet.row("`job ls`", Samples.of(7, () -> muster.ok("job", "ls")));
      sheet.row("`job run`", Samples.of(7, () -> muster.ok("job", "run", "yearly", "job0")));
      System.out.print(sheet);
    }
  }

  /** Each has a time of its own, half a year away. */
  private static String yearly(int count) {
    int month = YearMonth.now(ZoneOffset.UTC).plusMonths(6).getMonthValue();
    return IntStream.range(0, count)
        .mapToObj(job ->
            "  job%d: {image: %s, command: [\"true\"], x-muster: {schedule: {cron: \"%d %d 1 %d *\"}}}\n"
                .formatted(job, TestImages.BUSYBOX, job % 60, job / 60, month))
        .collect(Collectors.joining("", "services:\n", ""));
  }
}
