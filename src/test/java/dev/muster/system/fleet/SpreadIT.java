package dev.muster.system.fleet;

import static dev.muster.system.Muster.eventually;
import static dev.muster.system.fleet.Fleet.CORE;
import static dev.muster.system.fleet.Fleet.EAST;
import static dev.muster.system.fleet.Fleet.WEST;
import static dev.muster.system.fleet.NetworkModules.ask;
import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.system.Muster;
import dev.muster.testbed.DockerHost;
import dev.muster.testbed.Load;
import dev.muster.testbed.ProgramImages;
import dev.muster.testbed.TestImages;
import dev.muster.testbed.Turns;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A Compose project is adopted on one node, and then spread over three. */
@Order(1)
@Tag(Turns.HEAVY)
class SpreadIT {
  private static final String STACK =
      """
      x-quick: &quick {monitor: 1s}
      x-client: &client
        image: %1$s
        init: true
        environment: {PGHOST: db, PGUSER: postgres, PGPASSWORD: secret}
        tmpfs: [/var/lib/postgresql/data]
        networks: [back]
        deploy: {update_config: *quick}
      networks: {front: , back: {internal: true}}
      volumes: {data: }
      services:
        proxy:
          image: %2$s
          init: true
          command: [sh, -c, 'printf "defaults\\nmode http\\ntimeout connect 9s\\ntimeout client 1m\\ntimeout server 1m\\noption http-server-close\\nlisten in\\nbind :80\\nserver web web:80\\n" >/tmp/c; exec haproxy -f /tmp/c']
          ports: ["8080:80"]
          networks: [front]
          depends_on: {web: {condition: service_healthy}}
          deploy: {update_config: *quick}
        web:
          image: %3$s
          init: true
          command: [sh, -c, 'mkdir -p /www/cgi-bin; printf "#!/bin/sh\\necho\\necho $$NAME \\$$(echo PING | nc -w 9 store 6379)\\n" >/www/cgi-bin/who; chmod +x /www/cgi-bin/who; [ $$NAME != bad ] || exit 1; echo serving; exec httpd -f -h /www']
          environment: {NAME: %5$s}
          ports: [{target: 80, published: "8081", app_protocol: http}]
          networks: [front, back]
          healthcheck: {test: [CMD, pidof, httpd], interval: 2s}
          depends_on: {migrate: {condition: service_completed_successfully}, cache: {condition: service_healthy}}
          deploy: {replicas: %6$d, update_config: *quick}
        worker:
          <<: *client
          command: [sh, -c, 'while sleep 2; do psql -qc "insert into work values (1)"; done']
          depends_on: {migrate: {condition: service_completed_successfully}}
        migrate:
          <<: *client
          command: [psql, -c, "create table if not exists work (n int); create table if not exists runs (n int); insert into runs values (1)"]
          depends_on: {db: {condition: service_healthy}}
        db:
          image: %1$s
          environment: {POSTGRES_PASSWORD: secret}
          volumes: [data:/var/lib/postgresql/data]
          networks: [back]
          healthcheck: {test: [CMD, pg_isready, -h, 127.0.0.1], interval: 2s, start_period: 1m}
          deploy: {update_config: *quick}
        cache:
          image: %4$s
          init: true
          command: [valkey-server, --protected-mode, "no", --save, ""]
          hostname: store
          networks: [back]
          healthcheck: {test: [CMD, valkey-cli, ping], interval: 2s}
          deploy: {update_config: *quick}
      """;

  private Fleet fleet;
  private Muster muster;
  private List<String> images;

  @Test
  void aStackIsAdoptedSpreadDrainedAndCutInTwo() throws IOException {
    try (Fleet three = Fleet.ofThree(Fleet.Kind.CONTAINERS)) {
      fleet = three;
      muster = fleet.muster();
      for (String node : List.of(CORE, EAST, WEST)) {
        DockerHost docker = fleet.machine(node).docker();
        images =
            List.of(
                TestImages.postgres(docker),
                ProgramImages.haproxy(docker),
                TestImages.BUSYBOX,
                ProgramImages.valkey(docker));
      }
      adoptedAndSpread();
      namesAndNetworksSpanTheNodes();
      aBadWebIsTakenBackEverywhere();
      aDrainLosesNoRequest();
      theDatabaseIsNotStartedTwice();
    }
  }

  private void adoptedAndSpread() {
    Path project = muster.write("shop/compose.yaml", stack("one", 1));
    fleet
        .machine(WEST)
        .docker()
        .docker("compose", "--project-directory", project.toString(), "up", "--detach");
    muster.up("shop", stack("one", 1), "--adopt", "shop", "--on", WEST).expect(0);
    sql("create table orders as select 'kept' as note; delete from runs");

    Muster.Result spread = muster.up("shop", stack("one", 3), "--spread").expect(0);

    assertThat(spread.text()).containsPattern("publish +web +on core, east, west +port 8081");
    assertThat(nodesOf("web")).containsExactly(CORE, EAST, WEST);
    assertThat(nodesOf("db")).containsExactly(WEST);
    assertThat(sql("select note from orders")).isEqualTo("kept");
    assertThat(sql("select count(*) from runs")).as("the migration's runs").isEqualTo("1");
    assertThat(nodesOf("worker")).doesNotContain(WEST);
    sql("delete from work");
    eventually().until(() -> !sql("select count(*) from work").equals("0"));
    assertThat(muster.ok("status", "shop").out())
        .contains("shop, spread over core, east, west: healthy", "web.1 on east");
    assertThat(muster.ok("logs", "shop", "db").out()).contains("ready to accept connections");
    assertThat(muster.ok("run", "shop", "migrate", "psql", "-Atc", "select note from orders").out())
        .contains("kept");
    assertThat(muster.up("shop", stack("one", 3), "--json").expect(0).outcome())
        .isEqualTo("unchanged");
  }

  private void namesAndNetworksSpanTheNodes() {
    for (String node : List.of(CORE, EAST, WEST)) {
      assertThat(page(node, 8081)).as(node).isEqualTo("one +PONG");
      String addresses = "$(nslookup -type=A tasks.web | awk '/^Address: / {print $2}')";
      assertThat(
              muster
                  .ok(
                      "exec",
                      "--node",
                      node,
                      "shop",
                      "web",
                      "sh",
                      "-c",
                      "for at in " + addresses + "; do " + ask("$at") + "; done")
                  .out()
                  .lines())
          .as("each replica, from %s", node)
          .hasSize(3);
    }
    String cache = muster.ok("exec", "shop", "cache", "hostname", "-i").out().strip();
    for (String target : List.of("cache", cache)) {
      assertThat(
              muster
                  .run(
                      "exec",
                      "shop",
                      "proxy",
                      "sh",
                      "-c",
                      "echo PING | nc -w 2 " + target + " 6379")
                  .out())
          .as("another network")
          .isEmpty();
    }
    assertThat(muster.ok("network", "check", "shop", "worker", "db:5432").out())
        .containsPattern("connection +ok");
  }

  private void aBadWebIsTakenBackEverywhere() throws IOException {
    try (Load load = load(WEST, 8080)) {
      muster.up("shop", stack("two", 3)).expect(0);
      assertThat(muster.up("shop", stack("bad", 3), "--json").expect(1).outcome())
          .isEqualTo("rolled-back");
      load.assertNoneLost(10);
    }
    assertThat(Stream.of(CORE, EAST, WEST).map(node -> page(node, 8081))).containsOnly("two +PONG");
    assertThat(sql("select count(*) from runs")).isEqualTo("1");
  }

  private void aDrainLosesNoRequest() throws IOException {
    try (Load proxied = load(WEST, 8080);
        Load direct = load(EAST, 8081)) {
      muster.ok("node", "drain", EAST);
      assertThat(fleet.machine(EAST).docker().docker("ps", "--quiet")).isEmpty();
      assertThat(nodesOf("web")).hasSize(3);
      assertThat(fleet.machine(EAST).host().run("sh", "-c", ask("127.0.0.1:8081")).out())
          .startsWith("two");
      muster.ok("node", "undrain", EAST);
      try (Running logs = new Running(muster, "logs", "shop", "web", "--follow")) {
        eventually().until(() -> logs.text().contains("serving"));
        muster.ok("rebalance");
        eventually().until(() -> logs.text().contains("web.1@east | serving"));
      }
      muster.ok("restart", "shop", "web");
      assertThat(nodesOf("web")).containsExactly(CORE, EAST, WEST);
      proxied.assertNoneLost(10);
      direct.assertNoneLost(10);
    }
    assertThat(sql("select count(*) from runs")).isEqualTo("1");
    assertThat(muster.ok("rebalance", "--json").outcome()).isEqualTo("unchanged");
  }

  private void theDatabaseIsNotStartedTwice() {
    muster.ok("node", "grace", "0s");
    fleet.cut(WEST);
    eventually().until(() -> fleet.conditions().contains("module.shop.west.not-moved"));
    eventually()
        .until(() -> Stream.of(CORE, EAST).mapToLong(node -> containers(node, "web")).sum() == 3);
    assertThat(containers(CORE, "db") + containers(EAST, "db")).isZero();

    fleet.mend(WEST);
    eventually().until(() -> fleet.conditions().isEmpty() && containers(WEST, "web") == 0);
    assertThat(sql("select note from orders")).isEqualTo("kept");
    eventually().until(() -> page(WEST, 8080).equals("two +PONG"));
    muster.ok("down", "shop", "--purge");
    assertThat(
            Stream.of(CORE, EAST, WEST)
                .map(node -> fleet.machine(node).docker().docker("ps", "--all", "--quiet")))
        .containsOnly("");
  }

  private String stack(String version, int replicas) {
    return STACK.formatted(
        images.get(0), images.get(1), images.get(2), images.get(3), version, replicas);
  }

  private Load load(String node, int port) throws IOException {
    return new Load(
        fleet.core().host().prefix(),
        "http://" + fleet.machine(node).address() + ":" + port + "/cgi-bin/who");
  }

  private String page(String node, int port) {
    return fleet
        .core()
        .host()
        .run("sh", "-c", ask(fleet.machine(node).address() + ":" + port))
        .out()
        .strip();
  }

  private String sql(String statements) {
    return muster
        .ok("exec", "shop", "db", "psql", "-U", "postgres", "-qAtc", statements)
        .out()
        .strip();
  }

  private long containers(String node, String service) {
    return fleet
        .machine(node)
        .docker()
        .docker("ps", "--quiet", "--filter", "label=dev.muster.key=" + service)
        .lines()
        .count();
  }

  /** The node of each replica, as {@code status} has it. */
  private List<String> nodesOf(String service) {
    return fleet
        .list("assignments", "status", "shop")
        .flatMap(assignment ->
            assignment
                .path("replicas")
                .valueStream()
                .filter(replica -> replica.path("service").asString().equals(service))
                .map(_ -> assignment.path("node").asString()))
        .toList();
  }
}
