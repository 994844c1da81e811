package dev.muster.system.fleet;

import static dev.muster.system.Muster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.system.Muster;
import dev.muster.testbed.Commands;
import dev.muster.testbed.DockerHost;
import dev.muster.testbed.TestImages;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** Every kind of data comes through a backup, a restore and a move exactly as it was. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class AlteredFilesIT {
  private static final String EVERY_KIND =
      """
      services:
        app:
          image: %s
          command: [sleep, "86400"]
          volumes: [named:/named, /anonymous, "./my files:/bound"]
          stop_grace_period: 0s
          deploy: {update_config: {monitor: 0s}}
        process:
          x-muster: {runtime: process}
          command: [sh, -c, "touch $$MUSTER_DATA_DIR/started; exec sleep 86400"]
          deploy: {update_config: {monitor: 0s}}
      volumes: {named: }
      """
          .formatted(TestImages.BUSYBOX);

  private static final String FILL =
      """
      cd "$0"
      mkdir -m 2750 'a folder'
      echo text >'a folder/naïve *'
      chown -R 1234:5678 'a folder'
      ln 'a folder/naïve *' hard
      ln -s /etc/passwd soft
      truncate -s 200M sparse
      echo end >>sparse
      mkfifo pipe
      setfattr -n user.colour -v blue hard
      chmod 4711 sparse
      touch -d '2001-02-03 04:05:06.789' sparse
      """;

  private static final String DESCRIBE =
      """
      cd "$0"
      find . ! -name started ! -type d -printf '%p %y %m %U:%G %n %s %l %T@\\n' -o -type d -printf '%p %m %U:%G\\n' | sort
      cat hard
      tail -c 4 sparse
      getfattr -d hard
      [ "$(du -k sparse | cut -f 1)" -lt 10000 ] && echo has holes
      """;

  private Fleet fleet;
  private Muster muster;
  private ToolGates gates;

  @BeforeAll
  void start(@TempDir Path folder) throws IOException {
    fleet = new Fleet(Fleet.Kind.CONTAINERS);
    muster = fleet.muster();
    fleet.serve(fleet.core(), "--node", Fleet.CORE);
    gates = ToolGates.on(fleet.add(Fleet.EAST), "rsync", "sync");
    fleet.join(fleet.machine(Fleet.EAST));
    muster.ok("repo", "add", "disk", folder.toString());
  }

  @AfterAll
  void stop() throws IOException {
    fleet.close();
  }

  @Test
  void ownersModesLinksHolesAndAttributesStay() {
    muster.write("files/my files/.keep", "");
    muster.up("files", EVERY_KIND, "--on", Fleet.CORE).expect(0);
    eventually().until(() -> foldersOn("files", Fleet.CORE).size() == 4);
    foldersOn("files", Fleet.CORE).forEach(folder -> Commands.output("sh", "-ec", FILL, folder));
    List<String> original = describe(Fleet.CORE);
    assertThat(original)
        .hasSize(4)
        .allSatisfy(text -> assertThat(text).contains("1234:5678 2", "blue", "has holes"));

    muster.ok("data", "backup", "files");
    muster.ok("data", "verify", "files");
    foldersOn("files", Fleet.CORE).forEach(folder -> Commands.output("touch", folder + "/later"));
    List<String> later = describe(Fleet.CORE);
    muster.ok("data", "restore", "files");
    assertThat(describe(Fleet.CORE)).containsExactlyInAnyOrderElementsOf(original);

    muster.ok("data", "restore", "files", "--undo");
    assertThat(describe(Fleet.CORE)).containsExactlyInAnyOrderElementsOf(later);

    muster.ok("data", "move", "files", "--to", Fleet.EAST);
    assertThat(describe(Fleet.EAST)).containsExactlyInAnyOrderElementsOf(later);
    assertThat(
            muster
                .ok("exec", "files", "app", "cat", "/named/hard", "/anonymous/hard", "/bound/hard")
                .out())
        .isEqualTo("text\n".repeat(3));

    muster.ok("data", "restore", "files");
    assertThat(describe(Fleet.EAST)).containsExactlyInAnyOrderElementsOf(original);
    muster.ok("down", "files", "--purge");
    assertThat(muster.ok("data", "ls").out()).doesNotContain("files");
  }

  @Test
  void namesThatWereOneFileWhenAMoveBeganArriveAsTheyEnded() throws IOException {
    muster.write("links/my files/.keep", "");
    muster.up("links", EVERY_KIND, "--on", Fleet.CORE).expect(0);
    eventually().until(() -> foldersOn("links", Fleet.CORE).size() == 4);
    List<String> old = foldersOn("links", Fleet.CORE);
    old.forEach(folder -> Commands.output("sh", "-ec", FILL, folder));

    gates.holdAt("checksum");
    try (Running move = new Running(muster, "data", "move", "links", "--to", Fleet.EAST)) {
      gates.awaitHeld();
      old.forEach(
          folder -> Commands.output("sh", "-c", "cd \"$0\"; rm hard; echo new >hard", folder));
      gates.open();
      move.awaitEnd().expect(0);
    }

    assertThat(foldersOn("links", Fleet.EAST))
        .map(folder ->
            Commands.output("cat", folder + "/hard", folder + "/a folder/naïve *").strip())
        .containsExactlyElementsOf(Collections.nCopies(4, "new\ntext"));
    muster.ok("down", "links", "--purge");
  }

  @Test
  void twoNodesFirstBackupsShareOneRepositoryAndADumpHidesNoOtherVolume() {
    String dumping =
        """
        services:
          app:
            image: %s
            command: [sh, -c, "%s; exec sleep 86400"]
            volumes: [db:/db, uploads:/uploads]
            stop_grace_period: 0s
            deploy: {update_config: {monitor: 0s}}
            x-muster: {backup: {dump: [echo, rows], restore: [sh, -c, "cat >/db/rows"]}}
        volumes: {db: , uploads: }
        """;
    muster
        .up(
            "both",
            dumping.formatted(TestImages.BUSYBOX, "echo rows >/db/rows"),
            "--on",
            Fleet.CORE,
            "--on",
            Fleet.EAST)
        .expect(0);
    muster.ok("exec", "both", "app", "--node", Fleet.EAST, "touch", "/uploads/picture");
    muster.ok("data", "backup", "both");
    muster.ok("exec", "both", "app", "--node", Fleet.EAST, "rm", "/uploads/picture");
    muster.ok("data", "restore", "both");
    assertThat(muster.ok("exec", "both", "app", "--node", Fleet.EAST, "ls", "/uploads").out())
        .isEqualTo("picture\n");
    assertThat(
            Commands.output(
                    "sh",
                    "-c",
                    muster.ok("data", "key", "both").out() + "ls $RESTIC_REPOSITORY/keys")
                .lines())
        .hasSize(1);
    muster.ok("down", "both", "--purge");

    muster
        .up("other", dumping.formatted(TestImages.BUSYBOX, "[ -e /uploads/x ]"), "--on", Fleet.CORE)
        .expect(0);
    muster.ok("exec", "other", "app", "touch", "/uploads/picture");
    muster.ok("data", "backup", "other");
    assertThat(muster.run("data", "verify", "other").expect(1).err())
        .contains("stands for uploads");
    muster.ok("down", "other", "--purge");
  }

  @Test
  void aFullFolderFailsTheBackupAndSaysSo(@TempDir Path small) {
    Commands.output(
        "nsenter",
        "--mount",
        "--target",
        "" + fleet.core().daemon().handle().pid(),
        "mount",
        "-t",
        "tmpfs",
        "-o",
        "size=3m",
        "small",
        small.toString());
    try {
      muster.ok("repo", "add", "small", small.toString());
      muster.write("big/my files/.keep", "");
      muster.up("big", EVERY_KIND, "--on", Fleet.CORE).expect(0);
      muster.ok("exec", "big", "app", "sh", "-c", "head -c 8000000 /dev/urandom >/named/noise");
      assertThat(muster.run("data", "backup", "big", "--repo", "small").expect(1).err())
          .contains("repository's folder")
          .containsIgnoringCase("no space left");
      muster.ok("down", "big", "--purge");
    } finally {
      muster.run("repo", "rm", "small");
      Commands.output(
          "nsenter",
          "--mount",
          "--target",
          "" + fleet.core().daemon().handle().pid(),
          "umount",
          small.toString());
    }
  }

  @Test
  void aWriterIsFrozenForTheLastDifferenceAndNoCrashLeavesItSo() throws IOException {
    String counter =
        """
        services:
          app:
            image: %s
            command: [sh, -c, "cd /data; i=0; while :; do i=$$((i+1)); echo $$i >>a; echo $$i >>z; usleep 2000; done"]
            volumes: [data:/data]
            stop_grace_period: 0s
            healthcheck: {test: [CMD, "true"], interval: 1s}
            deploy: {update_config: {monitor: 0s}}
        volumes: {data: }
        """
            .formatted(TestImages.BUSYBOX);
    muster.up("counter", counter, "--on", Fleet.EAST).expect(0);
    DockerHost docker = fleet.machine(Fleet.EAST).docker();
    String container = docker.docker("ps", "--quiet", "--filter", "name=^counter-");
    Path stat =
        Path.of("/proc", docker.docker("inspect", "--format", "{{.State.Pid}}", container), "stat");

    gates.holdWhile("grep -q ') T ' " + stat);
    try (Running backup = new Running(muster, "data", "backup", "counter")) {
      gates.awaitHeld();
      fleet.machine(Fleet.EAST).daemon().kill();
      eventually().untilAsserted(() -> assertThat(Commands.read(stat)).doesNotContain(") T "));
      gates.open();
      fleet.restart(Fleet.EAST);
      backup.awaitEnd().expect(0);
    }

    String key = muster.ok("data", "key", "counter").out();
    List<Long> lines =
        Stream.of("a", "z")
            .map(file ->
                Commands.output(
                        "sh", "-c", key + "restic --no-cache dump latest /data/data/" + file)
                    .lines()
                    .count())
            .toList();
    assertThat(lines.getFirst() - lines.getLast()).isBetween(0L, 1L);
    assertThat(docker.docker("ps", "--quiet", "--filter", "name=^counter-")).isEqualTo(container);
    muster.ok("down", "counter", "--purge");
  }

  private List<String> describe(String node) {
    return foldersOn("files", node).stream()
        .map(folder -> Commands.output("sh", "-c", DESCRIBE, folder))
        .toList();
  }

  private List<String> foldersOn(String module, String node) {
    return fleet
        .list("data", "data", "ls")
        .filter(each ->
            each.path("module").asString().equals(module)
                && each.path("node").asString().equals(node)
                && each.path("state").asString().equals("in-use"))
        .map(each -> each.path("location").asString())
        .map(location ->
            location.startsWith("/")
                ? location
                : fleet
                    .machine(node)
                    .docker()
                    .docker("volume", "inspect", "--format", "{{.Mountpoint}}", location))
        .toList();
  }
}
