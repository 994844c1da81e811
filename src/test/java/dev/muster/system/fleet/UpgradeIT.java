package dev.muster.system.fleet;

import static dev.muster.system.fleet.Fleet.CORE;
import static dev.muster.system.fleet.Fleet.EAST;
import static dev.muster.system.fleet.Fleet.WEST;
import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.system.Muster;
import dev.muster.testbed.DockerHost;
import dev.muster.testbed.TestImages;
import dev.muster.testbed.TestRegistry;
import dev.muster.testbed.Turns;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * A fleet that the released commit runs is upgraded one machine at a time, under its containers.
 */
@Order(1)
@Tag(Turns.HEAVY)
class UpgradeIT {
  private static final String SHOP =
      """
      x-idle: &idle
        command: [sleep, "3600"]
        stop_grace_period: 0s
        deploy: {update_config: {monitor: 0s}}
      services:
        built: {<<: *idle, build: app, environment: {VERSION: "%d"}, secrets: [key]}
        pulled: {<<: *idle, image: "%s", volumes: ["./page:/page:ro"]}
        web:
          <<: *idle
          build: app
          command: [httpd, -f, -h, /etc]
          ports: [{target: 80, published: "8080", app_protocol: http}]
      secrets: {key: {file: key}}
      """;
  private static final String DATABASE =
      """
      services:
        db:
          build: .
          command: [sleep, "3600"]
          volumes: [data:/data]
          stop_grace_period: 0s
          deploy: {update_config: {monitor: 0s}}
      volumes: {data: }
      """;

  @Test
  void nothingIsRebuiltOrRestartedAndTheNextUpIsUnchanged() throws IOException {
    try (Fleet fleet = new Fleet(Fleet.Kind.CONTAINERS);
        TestRegistry registry = TestRegistry.startForAll(fleet.core().docker())) {
      Muster muster = fleet.muster().released(true);
      DockerHost core = fleet.core().docker();
      fleet.serve(fleet.core(), "--node", CORE);
      fleet.add(EAST).muster().released(true);
      fleet.join(fleet.machine(EAST));
      registry.logIn(Path.of(core.environment().get("DOCKER_CONFIG")));
      String image = registry.push(TestImages.variant(core, "ENV PULLED=1"), "app:1");
      String dockerfile =
          "FROM " + TestImages.BUSYBOX + "\nRUN cat /proc/sys/kernel/random/uuid >/built";
      muster.write("shop/app/Dockerfile", dockerfile);
      muster.write("shop/page", "page");
      muster.write("shop/key", "key");
      muster.write("db/Dockerfile", dockerfile);
      // The release cannot run one module on both image stores, so each store has its own.
      muster.up("shop", SHOP.formatted(1, image), "--on", EAST).expect(0);
      muster.up("db", DATABASE, "--on", CORE).expect(0);
      String before = everything(fleet);

      for (String node : List.of(CORE, EAST)) {
        upgrade(fleet, node);

        assertThat(muster.up("shop", SHOP.formatted(1, image), "--json").expect(0).outcome())
            .isEqualTo("unchanged");
        assertThat(muster.up("db", DATABASE, "--json").expect(0).outcome()).isEqualTo("unchanged");
        assertThat(everything(fleet)).as("after the upgrade of %s", node).isEqualTo(before);
        assertThat(fleet.machine(EAST).host().get("http://127.0.0.1:8080/passwd")).isPresent();
      }

      // The images that the release resolved on overlay2 now reach the containerd store.
      fleet.join(fleet.add(WEST));
      muster.ok("assign", WEST, "shop");
      assertThat(built(muster, WEST)).isEqualTo(built(muster, EAST));
      assertThat(everything(fleet)).isEqualTo(before);

      // And a node that still has the release takes this controller's orders.
      restart(fleet, EAST, true);
      muster.up("shop", SHOP.formatted(2, image)).expect(0);
      assertThat(
              fleet
                  .machine(EAST)
                  .docker()
                  .run("sh", "-c", "docker inspect $(docker ps --quiet)")
                  .orFail())
          .contains("VERSION=2");

      // What needs a stream is refused by name, and the work goes on.
      String running = everything(fleet);
      String tooOld = "the Muster on east is too old";
      assertThat(muster.run("exec", "--node", EAST, "shop", "built", "env").expect(1).err())
          .contains(tooOld);
      muster.write("shop/app/new", "file");
      assertThat(muster.up("shop", SHOP.formatted(2, image)).expect(1).err()).contains(tooOld);
      assertThat(everything(fleet)).isEqualTo(running);
    }
  }

  @Test
  void trafficInClearIsListedAndMovesOverOnlyWhenAsked() throws IOException {
    try (Fleet fleet = new Fleet(Fleet.Kind.CONTAINERS)) {
      Muster muster = fleet.muster().released(true);
      fleet.serve(fleet.core(), "--node", CORE);
      fleet.add(EAST).muster().released(true);
      fleet.join(fleet.machine(EAST));
      muster.up("pages", NetworkModules.provider("pages", true, "pages"), "--on", EAST).expect(0);
      muster.up("app", NetworkModules.consumer("pages", true), "--on", CORE).expect(0);
      String before = everything(fleet);
      String provider = fleet.machine(EAST).docker().docker("ps", "--quiet");
      Supplier<String> answer =
          () ->
              muster
                  .run("exec", "app", "app", "sh", "-c", "echo $AT; " + NetworkModules.ask("$AT"))
                  .out();
      String inClear = answer.get().lines().findFirst().orElseThrow();

      upgrade(fleet, CORE);
      assertThat(muster.run("network", "private").expect(1).err())
          .contains("east cannot join the private network: its Muster is too old");
      upgrade(fleet, EAST);
      assertThat(muster.ok("conditions").out())
          .contains("network.clear", "app on core to pages on east", "muster network private");
      assertThat(everything(fleet)).isEqualTo(before);
      assertThat(answer.get()).startsWith(inClear + "\npages");

      assertThat(muster.ok("network", "private").err()).contains("each by a deployment: app");

      Muster.eventually()
          .until(() ->
              fleet.conditions().isEmpty()
                  && fleet.core().host().get("http://" + inClear + "/large").isEmpty());
      assertThat(answer.get()).doesNotContain(inClear).contains("\npages");
      assertThat(fleet.machine(EAST).docker().docker("ps", "--quiet")).isEqualTo(provider);
    }
  }

  private static void upgrade(Fleet fleet, String node) {
    restart(fleet, node, false);
  }

  /** A node stays ready over a quick restart, so this waits for the new engine's own report. */
  private static void restart(Fleet fleet, String node, boolean released) {
    fleet.machine(node).stop();
    fleet.machine(node).muster().released(released);
    fleet.restart(node);
    fleet.awaitReady(CORE, EAST);
    Muster.eventually()
        .until(() ->
            fleet
                .list("nodes", "node", "ls")
                .anyMatch(each ->
                    each.path("name").asString().equals(node) && each.has("platform") != released));
  }

  private static String built(Muster muster, String node) {
    return muster.ok("exec", "--node", node, "shop", "built", "cat", "/built").out();
  }

  /** The first two machines' images, and their containers with the time of each start. */
  private static String everything(Fleet fleet) {
    String script =
        "docker images --quiet --no-trunc | sort; docker ps --all --quiet | sort | xargs docker inspect --format '{{.Id}} {{.State.Status}} {{.State.StartedAt}}'";
    return Stream.of(CORE, EAST)
        .map(node -> fleet.machine(node).docker().run("sh", "-c", script).orFail())
        .collect(Collectors.joining("\n"));
  }
}
