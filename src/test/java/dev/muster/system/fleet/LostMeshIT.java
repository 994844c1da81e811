package dev.muster.system.fleet;

import static dev.muster.system.Muster.eventually;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.manual.Page;
import dev.muster.system.Muster;
import dev.muster.testbed.TestImages;
import dev.muster.testbed.TestS3;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Every machine is gone. The manual rebuilds the mesh from the repository and one key. */
class LostMeshIT {
  private static final String GUIDE = "docs/guides/rebuilding.md";
  private static final String ADDRESS = "s3:https://s3.example.org/backups";

  @Test
  void theGuideBringsBackModulesSecretsAndRows(@TempDir Path folder) throws IOException {
    Files.writeString(folder.resolve("login.env"), TestS3.LOGIN);
    List<String> rows;
    try (Fleet fleet = new Fleet(Fleet.Kind.CONTAINERS);
        TestS3 s3 = new TestS3(fleet.addApart("s3").host(), folder.resolve("s3"))) {
      Reader reader = seat(fleet, s3, folder);
      Muster muster = fleet.muster();
      fleet.core().start("serve", "--listen", Reader.ADDRESSES.get(Fleet.CORE) + ":7420");
      Fleet.awaitController(fleet.core());
      fleet.join(fleet.machine(Fleet.EAST));
      RowWriter.startDatabase(muster, Fleet.EAST);
      rows = RowWriter.start(muster, "shop", Fleet.CORE).acknowledged();
      muster.runWithInput("opensesame", "secret", "set", "key").expect(0);

      reader.typeThrough("backup --repo");
      eventually()
          .untilAsserted(
              () -> assertThat(muster.ok("data", "snapshots", "postgres").out()).contains("dump"));
    }

    try (Fleet fleet = new Fleet(Fleet.Kind.CONTAINERS);
        TestS3 s3 = new TestS3(fleet.addApart("s3").host(), folder.resolve("s3"))) {
      Reader reader = seat(fleet, s3, folder);
      reader.skipTo("restore --from");
      reader.typeTheRest();

      RowWriter shop = new RowWriter(fleet.muster(), "shop");
      shop.awaitWrites();
      assertThat(shop.stored()).containsAll(rows);
      assertThat(fleet.muster().ok("secret", "get", "key").out()).startsWith("opensesame");
      eventually().untilAsserted(fleet::assertNoCondition);
    }
  }

  private static Reader seat(Fleet fleet, TestS3 s3, Path folder) throws IOException {
    Reader reader =
        new Reader(
            GUIDE,
            fleet,
            folder,
            Page.of(GUIDE).shellLines().stream()
                .map(Page.Line::command)
                .filter(command -> command.contains(ADDRESS))
                .map(command ->
                    new Reader.Departure(
                        command,
                        command.replace(ADDRESS, s3.repository()),
                        "the test's own S3 server"))
                .toArray(Reader.Departure[]::new));
    for (Machine machine : List.of(fleet.core(), fleet.add(Fleet.EAST))) {
      reader.sitAt(machine);
      TestImages.postgres(machine.docker());
    }
    return reader;
  }
}
