package dev.muster.system.fleet;

import static dev.muster.system.Muster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.support.ProcessId;
import dev.muster.support.ThisBuild;
import dev.muster.system.Muster;
import dev.muster.testbed.Commands;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.jar.JarOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code node upgrade} leaves no node without an engine, and restarts no replica. */
class StrandedNodeIT {
  private static final String MODULE =
      """
      services:
        app:
          x-muster: {runtime: process}
          command: [sh, -c, 'echo $$$$ >"%s/${MUSTER_NODE}"; exec sleep 3600']
          deploy: {update_config: {monitor: 0s}}
      """;

  @TempDir Path pids;

  @Test
  void aBrokenVersionStopsAtTheFirstNodeAndAGoodOneReachesAll() throws IOException {
    try (Fleet fleet = Fleet.ofThree(Fleet.Kind.PROCESSES)) {
      Muster muster = fleet.muster();
      muster.up("shop", MODULE.formatted(pids), "--on", "role=edge").expect(0);
      List<Long> replicas = List.of(replica("east"), replica("west"));
      String old = versions(fleet).get("east");
      assertThat(muster.ok("node", "upgrade").out()).contains("Nothing to do");

      runControllerOn(
          fleet, "broken", "[ -z \"${MUSTER_TRIAL:-}\" ] || { echo no start; exit 1; }");
      Muster.Result failed = muster.run("node", "upgrade").expect(1);
      assertThat(failed.text())
          .contains("east stays at " + old, "did not come up", "no start", "0 of 2 nodes")
          .doesNotContain("west");
      assertThat(versions(fleet)).containsEntry("east", old).containsEntry("west", old);
      assertThat(fleet.conditions()).contains("node.east.upgrade-failed");

      runControllerOn(fleet, "later", "");
      String later = ThisBuild.RELEASE + "+later";
      assertThat(muster.ok("node", "upgrade", "--dry-run").text()).contains("Would upgrade west");
      assertThat(muster.ok("node", "upgrade").out()).contains("2 of 2 nodes to " + later);
      assertThat(muster.ok("node", "ls").out().lines().skip(1))
          .allMatch(row -> row.contains(later));
      assertThat(fleet.conditions()).doesNotContain("node.east.upgrade-failed");
      Machine east = fleet.machine("east");
      east.assertUp();
      assertThat(east.muster().home().resolve("upgrade/builds").toFile().list())
          .containsExactly("later");
      assertThat(List.of(replica("east"), replica("west"))).isEqualTo(replicas);
      assertThat(replicas).allMatch(pid -> ProcessId.of(pid).isPresent());

      // The new engine has the old one's children, and has to notice and collect one that ends.
      ProcessHandle.of(replicas.getFirst()).orElseThrow().destroyForcibly();
      eventually().until(() -> replica("east") != replicas.getFirst());
      eventually()
          .until(() ->
              east.daemon()
                  .handle()
                  .children()
                  .allMatch(child -> ProcessId.of(child.pid()).isPresent()));

      east.stop();
      fleet.restart("east");
      east.daemon().awaitText("is running");
      assertThat(east.daemon().handle().info().commandLine().orElseThrow())
          .contains("-Dmuster.build=later");
    }
  }

  /**
   * Starts the controller again as another build, with one more jar and a line more in its script.
   */
  private static void runControllerOn(Fleet fleet, String id, String line) throws IOException {
    Path upgrade = fleet.muster().home().resolve("upgrade");
    Path build = Files.createDirectories(upgrade.resolve("builds/" + id));
    Commands.output(
        "sh",
        "-c",
        "cp -R \"$0\"/lib \"$0\"/*.sh \"$1\"",
        Muster.build().toString(),
        build.toString());
    Files.createSymbolicLink(build.resolve("runtime"), Path.of(System.getProperty("java.home")));
    new JarOutputStream(
            Files.newOutputStream(build.resolve("lib/" + id + ".jar")),
            new java.util.jar.Manifest())
        .close();
    Files.writeString(build.resolve("launch.sh"), line + "\n", StandardOpenOption.APPEND);
    Commands.output(
        "ln", "-sfn", build.toString(), upgrade + "/for-" + Muster.build().getFileName());
    fleet.core().stop();
    fleet.restart(Fleet.CORE);
    fleet.awaitReady(Fleet.CORE, Fleet.EAST, Fleet.WEST);
  }

  private static Map<String, String> versions(Fleet fleet) {
    return Documents.byKey(fleet.list("nodes", "node", "ls"), "name", "version");
  }

  private long replica(String node) {
    return Long.parseLong(
        eventually()
            .ignoreExceptions()
            .until(() -> Files.readString(pids.resolve(node)), text -> text.endsWith("\n"))
            .strip());
  }
}
