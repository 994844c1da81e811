package dev.muster.system.machine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.system.Muster;
import dev.muster.testbed.Commands;
import dev.muster.testbed.DockerHost;
import dev.muster.testbed.DockerRelease;
import dev.muster.testbed.TestImages;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.JsonNode;

/** On both kinds of Docker, a service gets the data that it had or does not start. */
class LostDataIT {
  private static final String FILE =
      """
      services:
        db:
          image: %s
          command: [sleep, "9999"]
          restart: always
          stop_grace_period: 0s
          environment: {V: "%d"}
          volumes: ["%s:/data"]
          deploy: {update_config: {monitor: 0s}}
          %s
      volumes: {data: }
      """;

  /** One story on each engine, which is private because the story prunes, stops and fills it. */
  @ParameterizedTest
  @EnumSource(names = {"OLD", "CURRENT"})
  void throughPrunesOtherWritersAMissingDiskAndAFullOne(DockerRelease release) throws IOException {
    try (DockerHost engine = DockerHost.start(release);
        Muster muster = Muster.on(engine)) {
      TestImages.busybox(engine);
      Story story = new Story(engine, muster);
      story.aPruneFindsNoVolumeUnused();
      story.anotherWriterKeepsTheServiceDown();
      story.aFullDiskLeavesTheOldReplicaRunning();
      story.aRenamedVolumeIsRefusedAndItsOldCopyCanBeRemoved();
      story.aPrunedVolumeIsNotMadeAnew();
      story.aBindWaitsForItsDisk();
      story.aVolumeThatIsABindWaitsForItsFolder();
    }
  }

  private record Story(DockerHost engine, Muster muster) {
    void aPruneFindsNoVolumeUnused() {
      muster.up("shop", file(1), "--no-start").expect(0);
      assertThat(unusedVolumes()).isEmpty();
      muster.ok("start", "shop");
      write("precious");

      AtomicBoolean updating = new AtomicBoolean(true);
      CompletableFuture<Void> pruning =
          CompletableFuture.runAsync(
              () -> {
                while (updating.get()) {
                  pruneVolumes();
                }
              },
              Thread::startVirtualThread);
      // Docker keeps only its last 256 events, and each prune adds one.
      Path log = muster.home().resolveSibling("docker-events");
      Process events =
          engine.startClient(
              log,
              "events",
              "--since",
              Instant.now().toString(),
              "--filter",
              "type=container",
              "--filter",
              "label=dev.muster.kind=replica",
              "--format",
              "{{.Action}}");
      try {
        muster.up("shop", file(2)).expect(0);
        // The old service goes before the renamed one comes.
        muster.up("shop", file(2).replace("db:", "renamed:")).expect(0);
        muster.up("shop", file(2)).expect(0);
        muster.ok("scale", "shop", "db=0");
        assertThat(unusedVolumes()).isEmpty();
        muster.ok("scale", "shop", "db=1");
      } finally {
        updating.set(false);
        pruning.join();
        Commands.stop(events);
      }

      assertThat(read()).isEqualTo("precious");
      assertThat(engine.docker("ps", "--all", "--quiet").lines()).hasSize(1);
      assertThat(Commands.read(log).lines().filter(List.of("create", "die")::contains).toList())
          .startsWith("create", "die");
    }

    void anotherWriterKeepsTheServiceDown() {
      String volume = row("data").path("location").asString();
      engine.docker(
          "run",
          "--detach",
          "--name",
          "reader",
          "-v",
          volume + ":/data:ro",
          TestImages.BUSYBOX,
          "sleep",
          "9999");
      engine.docker(
          "run",
          "--detach",
          "--name",
          "twin",
          "-v",
          volume + ":/data",
          TestImages.BUSYBOX,
          "sleep",
          "9999");
      assertThat(refusal(muster.up("shop", file(3), "--json")).path("message").asString())
          .contains("the container twin");

      engine.docker("kill", replica());
      Muster.eventually()
          .until(
              () -> muster.ok("status").out().contains("db.1 could not start: the container twin"));
      assertThat(conditions()).anyMatch(id -> id.endsWith(".other-writer"));
      assertThat(replica()).isEmpty();

      engine.docker("rm", "--force", "twin");
      Muster.eventually().until(() -> !replica().isEmpty());
      engine.docker("rm", "--force", "reader");
    }

    /** Docker writes each container's settings to this folder as it makes one. */
    void aFullDiskLeavesTheOldReplicaRunning() throws IOException {
      String running = replica();
      Path containers =
          Path.of(engine.docker("info", "--format", "{{.DockerRootDir}}"), "containers");
      Path kept = containers.resolveSibling("kept");
      Files.createDirectory(kept);
      String id = engine.docker("inspect", "--format", "{{.Id}}", running);
      onHost("mount", "--bind", containers.toString(), kept.toString());
      onHost("mount", "-t", "tmpfs", "-o", "size=4k", "tmpfs", containers.toString());
      try {
        onHost(
            "sh",
            "-c",
            "mkdir $1/$2 && mount --bind $3/$2 $1/$2 && ! cp /dev/zero $1/filler",
            "sh",
            containers.toString(),
            id,
            kept.toString());

        Muster.Result result = muster.up("shop", file(3), "--json").expect(1);

        assertThat(result.outcome()).isEqualTo("rolled-back");
        assertThat(result.json().at("/problems/0/code").asString()).isEqualTo("disk-full");
        assertThat(replica()).isEqualTo(running);
      } finally {
        onHost("umount", "--lazy", containers.toString(), kept.toString());
      }
    }

    void aRenamedVolumeIsRefusedAndItsOldCopyCanBeRemoved() {
      String renamed = file(2).replace("{data: }", "{data: {name: shop_data}}");
      assertThat(refusal(muster.up("shop", renamed, "--json")).path("code").asString())
          .isEqualTo("data-left-behind");
      assertThat(
              refusal(muster.run("data", "rm", "shop", "data", "--json")).path("code").asString())
          .isEqualTo("data-in-use");

      muster.up("shop", renamed, "--leave-data").expect(0);
      assertThat(muster.ok("data", "ls").out())
          .containsPattern("data +left-behind +8 B ")
          .containsPattern("data +in-use +0 B .*shop_data");
      assertThat(unusedVolumes()).isEmpty();

      muster.ok("data", "rm", "shop", "data");
      assertThat(engine.docker("volume", "ls", "--quiet")).isEqualTo("shop_data");
      muster.ok("down", "shop", "--purge");
    }

    void aPrunedVolumeIsNotMadeAnew() {
      muster.up("shop", file(1)).expect(0);
      muster.ok("stop", "shop");
      engine.docker("container", "prune", "--force");
      pruneVolumes();

      assertThat(row("data").path("state").asString()).isEqualTo("missing");
      Muster.eventually()
          .until(() -> conditions().stream().anyMatch(id -> id.endsWith(".data-missing")));
      assertThat(refusal(muster.run("start", "shop", "--json")).at("/fixes/0").asString())
          .endsWith("--leave-data");
      muster.ok("down", "shop");
      assertThat(refusal(muster.up("shop", file(1), "--json")).path("code").asString())
          .isEqualTo("data-missing");
      assertThat(engine.docker("volume", "ls", "--quiet")).isEmpty();

      muster.up("shop", file(1), "--leave-data").expect(0);
      assertThat(row("data").path("state").asString()).isEqualTo("in-use");
      muster.ok("down", "shop", "--purge");
    }

    void aBindWaitsForItsDisk() throws IOException {
      Path source = muster.write("disk/pg/f", "precious");
      Path disk = source.getParent();
      muster.up("shop", FILE.formatted(TestImages.BUSYBOX, 1, source, "")).expect(0);

      engine.stopDaemon();
      Path away = Files.move(disk, disk.resolveSibling("away"));
      Files.createDirectory(disk);
      engine.startDaemon();

      Muster.eventually()
          .until(() ->
              muster.ok("status").out().contains("db.1 could not start: the folder " + source));
      assertThat(conditions()).anyMatch(id -> id.endsWith(".data-missing"));
      assertThat(source).doesNotExist();

      Files.delete(disk);
      Files.move(away, disk);
      Muster.eventually().until(() -> !replica().isEmpty());
      assertThat(read()).isEqualTo("precious");

      muster.ok("down", "shop");
      muster.ok("data", "rm", "shop", source.toString());
      assertThat(source.resolve("f")).hasContent("precious");
      assertThat(muster.ok("data", "ls").out()).contains("No module keeps any data");
    }

    void aVolumeThatIsABindWaitsForItsFolder() throws IOException {
      Path folder = muster.write("bound/f", "precious");
      String file =
          FILE.formatted(TestImages.BUSYBOX, 1, "data", "")
              .replace(
                  "{data: }",
                  "{data: {driver_opts: {type: none, o: bind, device: " + folder + "}}}");
      muster.up("mounted", file).expect(0);
      muster.ok("stop", "mounted");

      Files.move(folder, folder.resolveSibling("unmounted"));
      Files.createFile(Files.createDirectory(folder).resolve(".gitkeep"));

      assertThat(refusal(muster.run("start", "mounted", "--json")).path("message").asString())
          .endsWith("is a bind of " + folder + ", which has been replaced by an empty one");
    }

    private static String file(int version) {
      return FILE.formatted(TestImages.BUSYBOX, version, "data", "container_name: shop-db");
    }

    private static JsonNode refusal(Muster.Result result) {
      assertThat(result.expect(1).outcome()).as("%s", result).isEqualTo("refused");
      return result.json().at("/problems/0");
    }

    private void write(String text) {
      engine.docker("exec", "shop-db", "sh", "-c", "printf " + text + " >/data/f");
    }

    private String read() {
      return muster.ok("exec", "shop", "db", "cat", "/data/f").out();
    }

    private String replica() {
      return engine.docker("ps", "--quiet", "--filter", "label=dev.muster.kind=replica");
    }

    private JsonNode row(String key) {
      return muster
          .ok("data", "ls", "--json")
          .json()
          .path("data")
          .valueStream()
          .filter(row -> row.path("key").asString().equals(key))
          .findFirst()
          .orElseThrow();
    }

    private List<String> conditions() {
      return muster.ok("conditions", "--json").json().findValuesAsString("id");
    }

    private String unusedVolumes() {
      return engine.docker("volume", "ls", "--quiet", "--filter", "dangling=true");
    }

    private void pruneVolumes() {
      String all = engine.release() == DockerRelease.OLD ? "--force" : "--all";
      engine.docker("volume", "prune", "--force", all);
    }

    private void onHost(String... command) {
      engine.run(command).orFail();
    }
  }
}
