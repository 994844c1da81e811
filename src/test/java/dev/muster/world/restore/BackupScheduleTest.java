package dev.muster.world.restore;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.controller.restore.BackupService;
import dev.muster.model.ClockReading;
import dev.muster.model.restore.BackupRequest;
import dev.muster.model.restore.BackupSchedule;
import dev.muster.store.StoreBackups;
import dev.muster.support.AgeKey;
import dev.muster.world.Scenario;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class BackupScheduleTest extends Scenario {
  private static final AgeKey KEY = AgeKey.generate();
  private static final Duration HOUR = Duration.ofHours(1);

  private ClockReading now = new ClockReading(0, Instant.parse("2030-01-01T00:00:00Z"));
  private Path folder;
  private BackupService backups;

  @BeforeEach
  void scheduleHourly() {
    folder = world.root().resolve("backups");
    backups = new BackupService(world.store(), world.controller().signal(), () -> now.wall());
    schedule(folder);
  }

  @Test
  void itKeepsTheNewestAndNoFileOfAnybodyElseGoes() throws IOException {
    Files.writeString(folder.resolve("muster-20000101T000000Z.backup"), "by hand");

    Stream.of(59, 1, 60, 60).forEach(minutes -> pass(Duration.ofMinutes(minutes)));

    assertThat(folder.toFile().list()).hasSize(3).contains("muster-20000101T000000Z.backup");
    for (String hour : List.of("02", "03")) {
      Path file =
          folder.resolve("muster-%.8s-20300101T%s0000Z.backup".formatted(world.mesh(), hour));
      assertThat(StoreBackups.check(file, List.of(KEY)).mesh()).isEqualTo(world.mesh());
    }
  }

  @Test
  void aFailureIsAConditionUntilOneHasBeenWrittenAgain() throws IOException {
    Path unmounted = Files.move(folder, world.root().resolve("elsewhere"));

    pass(HOUR);
    assertThat(world.status().conditions())
        .singleElement()
        .satisfies(each -> assertThat(each.id()).isEqualTo("backup.failed"))
        .satisfies(
            each -> assertThat(each.message()).contains("2030-01-01T00:00:00Z", folder.toString()));

    Files.move(unmounted, folder);
    pass(Duration.ofMinutes(5));
    assertThat(world.conditions()).isEmpty();
    assertThat(folder.toFile().list()).hasSize(2);
  }

  @Test
  void aScheduleThatCannotWorkIsRefusedAndTheOldOneStays() throws IOException {
    Path file = Files.createFile(world.root().resolve("file"));

    assertThat(refusal(() -> schedule(file)).message())
        .contains("cannot write a backup in " + file);
    assertThat(refusal(() -> schedule(Path.of("relative"))).code()).isEqualTo("invalid-schedule");

    assertThat(backups.schedule().schedule().folder()).isEqualTo(folder.toString());
    backups.schedule(new BackupRequest.Schedule(null, false), TreeMap::new);
    pass(HOUR);
    assertThat(folder.toFile().list()).hasSize(1);
  }

  private void schedule(Path to) {
    BackupSchedule hourly =
        new BackupSchedule(
            to.toString(), HOUR.toSeconds(), 2, List.of(KEY.recipient()), null, null, null);
    backups.schedule(new BackupRequest.Schedule(hourly, false), TreeMap::new);
  }

  private void pass(Duration time) {
    now = new ClockReading(now.millis() + time.toMillis(), now.wall().plus(time));
    backups.step(now, TreeMap::new);
  }
}
