package dev.muster.system.fleet;

import static dev.muster.system.Muster.eventually;
import static dev.muster.system.fleet.Fleet.EAST;
import static dev.muster.system.fleet.Fleet.WEST;
import static dev.muster.system.fleet.NetworkModules.ask;
import static dev.muster.system.fleet.NetworkModules.consumer;
import static dev.muster.system.fleet.NetworkModules.provider;
import static dev.muster.system.fleet.NetworkModules.server;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.system.Muster;
import dev.muster.testbed.Commands;
import dev.muster.testbed.DockerHost;
import dev.muster.testbed.TestImages;
import dev.muster.testbed.Turns;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Who may reach whom, tried from real containers on both Docker versions. */
@Order(1)
@Tag(Turns.HEAVY)
class OpenNetworkIT {
  private static final String SHOP =
      "x-muster: {requires: {pages: {as: P}}}\nnetworks: {front: , back: {internal: true}}\nservices:\n"
          + server("proxy", "networks: [front], links: ['web:site']")
          + server("web", "networks: {front: {aliases: [www]}, back: }")
              .replace("NAME: web", "NAME: web, AT: '${P_HOST}:${P_PORT}'")
          + server("db", "networks: {back: {aliases: [DB--primary]}}");

  private Fleet fleet;
  private Muster muster;

  /** A service of a module in an org. */
  private record Caller(String org, String module, String service) {}

  @Test
  void aContainerReachesOnlyWhatItsFileAndItsBindingsSay() throws IOException {
    try (Fleet three = Fleet.ofThree(Fleet.Kind.CONTAINERS)) {
      fleet = three;
      muster = fleet.muster();
      up(
          "pages",
          "default",
          WEST,
          provider("pages", true, "pages")
              .replace("httpd -f", "httpd -h www -p 81 && exec busybox httpd -f")
              .replace("exec busybox httpd -h", "busybox httpd -h"));
      // As from Docker 27, which no longer has every bridge filtered.
      fleet.machine(WEST).host().run("sysctl", "net.bridge.bridge-nf-call-iptables=0").orFail();
      muster.ok("org", "add", "acme");
      muster.ok("org", "add", "other");
      for (String node : List.of(EAST, WEST)) {
        withinAModule(node);
        betweenModules(node);
        onASharedNetwork(node);
        inALimitedOrg(node);
        afterAFlush(node);
      }
      rulesThatCannotChangeFailADeployment();
      aRemovedNodeIsCutOff();
    }
  }

  private void withinAModule(String node) {
    up("shop-" + node, "default", node, SHOP);
    Caller proxy = new Caller("default", "shop-" + node, "proxy");
    Caller web = new Caller("default", "shop-" + node, "web");
    Caller db = new Caller("default", "shop-" + node, "db");
    String own = in(proxy, "hostname -i");

    for (String name : List.of("web", "www", "site", "tasks.web")) {
      assertThat(in(proxy, ask(name))).as(name).isEqualTo("web " + own);
    }
    assertThat(in(web, ask("db"))).startsWith("db ");
    assertThat(in(web, ask("DB--primary"))).startsWith("db ");
    assertThat(in(db, ask("web"))).startsWith("web ");
    assertThat(addressOf(proxy, "proxy")).as("its own name").isEqualTo(own);
    assertThat(addressOf(proxy, "web")).isNotEqualTo(addressOf(proxy, "tasks.web"));
    assertClosed(proxy, "db", addressOf(web, "db"), in(db, "hostname -i"));
    assertThat(muster.run("network", "check", "shop-" + node, "proxy", "db:80").expect(1).out())
        .containsPattern("name +failed");
    assertThat(muster.ok("network", "check", "shop-" + node, "web", "db:80").out())
        .containsPattern("connection +ok");
    assertThat(muster.run("network", "check", "shop-" + node, "web", "db:81").expect(1).out())
        .containsPattern("connection +failed +it was refused");
    assertThat(muster.ok("run", "shop-" + node, "proxy", "sh", "-c", ask("web")).out())
        .startsWith("web ");
  }

  private void betweenModules(String node) {
    Caller web = new Caller("default", "shop-" + node, "web");
    up("stranger-" + node, "default", node, "services:\n" + server("app", ""));
    Caller stranger = new Caller("default", "stranger-" + node, "app");
    assertThat(muster.ok("run", "stranger-" + node, "app", "sh", "-c", ask("app")).out())
        .as("its own service")
        .startsWith("app ");
    String at = in(web, "echo $AT");
    String replica = in(new Caller("default", "pages", "app"), "hostname -i");

    assertThat(in(web, "ip -o -4 address | awk -F '[ /]+' '{print $4}'").lines())
        .as("the caller's own address")
        .contains(in(web, ask(at)).replace("pages ", ""));
    assertThat(in(new Caller("default", "pages", "app"), ask("127.0.0.1:81"))).startsWith("pages");
    assertClosed(web, at.replace(":80", ":81"), replica, in(stranger, "hostname -i"));
    assertClosed(
        stranger, at, replica, addressOf(new Caller("default", "shop-" + node, "proxy"), "web"));
    assertClosed(new Caller("default", "shop-" + node, "db"), at);
    assertThat(fleet.machine(node).host().run("sh", "-c", ask(at)).out())
        .as("from the node itself")
        .isEmpty();
    assertThat(muster.ok("network", "check", "shop-" + node, "web", at).out())
        .contains("it is bound to this port of app on west");
    assertThat(muster.run("network", "check", "stranger-" + node, "app", at).expect(1).out())
        .containsPattern("rules +failed");
    assertThat(fleet.machine(WEST).host().run("ss", "-Hltn").orFail())
        .as("west's own address")
        .doesNotContain(fleet.machine(WEST).address(), "0.0.0.0:6", "*:6");
  }

  private void onASharedNetwork(String node) {
    String shared = "networks: {default: {name: shared, %s}}\n";
    String provides = "provides: {near-" + node + ": {service: app, port: 80}}";
    up(
        "owner-" + node,
        "default",
        node,
        shared.formatted("")
            + "x-muster: {requires: {pages: {as: P}}, "
            + provides
            + "}\nservices:\n"
            + server("app", "").replace("NAME: app", "NAME: owner, AT: '${P_HOST}:${P_PORT}'"));
    up(
        "guest-" + node,
        "default",
        node,
        shared.formatted("external: true") + consumer("near-" + node, true));
    Caller owner = new Caller("default", "owner-" + node, "app");
    Caller guest = new Caller("default", "guest-" + node, "app");

    assertThat(in(owner, ask("$AT"))).startsWith("pages ");
    assertThat(in(guest, ask("$AT"))).isEqualTo("owner " + in(guest, "hostname -i"));
    assertClosed(guest, in(owner, "echo $AT"));
  }

  /**
   * Another program takes the table's name, and nobody else may change a table that has an owner.
   */
  private void rulesThatCannotChangeFailADeployment() throws IOException {
    Machine west = fleet.machine(WEST);
    String table = tableOf(west);
    String before = west.docker().docker("ps", "--quiet");
    Process owner =
        new ProcessBuilder(Commands.join(west.host().prefix(), "nft", "--interactive")).start();
    try (OutputStream commands = owner.getOutputStream()) {
      commands.write("delete %1$s; add %1$s { flags owner; }\n".formatted(table).getBytes(UTF_8));
      commands.flush();
      eventually().until(() -> fleet.conditions().contains("network.west.broken"));

      assertThat(
              muster
                  .up("stranger-" + WEST, "services:\n" + server("app", "hostname: new"))
                  .expect(1)
                  .text())
          .contains("the private network does not work on west");
      assertThat(west.docker().docker("ps", "--quiet")).isEqualTo(before);
    }
    eventually().until(() -> !fleet.conditions().contains("network.west.broken"));
    up("stranger-" + WEST, "default", WEST, "services:\n" + server("app", "hostname: new"));
  }

  private static String tableOf(Machine machine) {
    return machine
        .host()
        .run("nft", "list", "tables")
        .orFail()
        .lines()
        .filter(line -> line.matches("table inet muster_mw\\w{10}"))
        .findFirst()
        .orElseThrow();
  }

  private void inALimitedOrg(String node) throws IOException {
    Machine machine = fleet.machine(node);
    int published = 8080;
    up("app-" + node, "acme", node, consumer("pages", true));
    up(
        "site-" + node,
        "other",
        node,
        "services:\n" + server("app", "ports: ['" + published + ":80']"));
    Caller acme = new Caller("acme", "app-" + node, "app");
    Caller stranger = new Caller("default", "stranger-" + node, "app");
    String gateway = in(acme, "ip route | awk '/default/ {print $3}'");
    // Core stands for the internet, a private range and link-local services, each on an address of
    // its own.
    List<String> outside = List.of("203.0.113.9", "192.168.77.9", "169.254.77.9");
    for (String address : outside) {
      fleet.core().host().run("ip", "address", "replace", address + "/32", "dev", "eth0").orFail();
      machine.host().run("ip", "route", "add", address, "via", fleet.core().address()).orFail();
    }
    listen(fleet.core());
    listen(machine);

    assertThat(in(acme, ask("$AT"))).startsWith("pages ");
    assertThat(in(acme, ask("203.0.113.9:9000"))).startsWith("host");
    assertThat(fleet.core().host().run("sh", "-c", ask(machine.address() + ":" + published)).out())
        .as("its published port")
        .startsWith("app ");
    String[] closed = {
      "192.168.77.9:9000",
      "169.254.77.9:9000",
      machine.address() + ":9000",
      gateway + ":9000",
      machine.address() + ":" + published
    };
    assertClosed(acme, closed);
    assertClosed(acme, in(new Caller("other", "site-" + node, "app"), "hostname -i"));
    for (String target : closed) {
      assertThat(in(stranger, ask(target)))
          .as("from an org with host access to %s", target)
          .isNotEmpty();
    }
    assertThat(
            muster
                .run("network", "check", "--org", "acme", "app-" + node, "app", closed[0])
                .expect(1)
                .out())
        .contains("muster org set acme --allow-network 192.168.77.9/32");

    muster.write(
        "built-" + node + "/Dockerfile",
        "FROM "
            + TestImages.BUSYBOX
            + Stream.of("203.0.113.9:9000", closed[0], closed[2])
                .map(target -> "\nRUN " + ask(target) + " >>/seen || echo closed >>/seen")
                .collect(Collectors.joining()));
    up(
        "built-" + node,
        "other",
        node,
        "services: {app: {build: ., command: [sleep, '999'], init: true, deploy: {update_config: {monitor: 0s}}}}");
    assertThat(in(new Caller("other", "built-" + node, "app"), "cat /seen"))
        .as("in a build")
        .isEqualTo("host\nclosed\nclosed");
    othersKeepTheirReachDuringABuild(machine, closed[0]);

    muster.ok("org", "set", "acme", "--allow-network", "192.168.77.0/24");
    eventually().until(() -> in(acme, ask(closed[0])).startsWith("host"));
    assertClosed(acme, closed[1]);
    muster.ok("org", "set", "acme", "--no-networks");
    eventually().until(() -> in(acme, ask(closed[0])).isEmpty());
  }

  private void othersKeepTheirReachDuringABuild(Machine machine, String target) {
    String node = machine.name();
    String service =
        "services: {app: {build: ., command: [sleep, '999'], init: true, deploy: {update_config: {monitor: 0s}}}}";
    String from = "FROM " + TestImages.BUSYBOX + "\nRUN ";
    String tries = ask(target) + " >>/seen || echo closed >>/seen";
    muster.write(
        "built-" + node + "/Dockerfile",
        from + "until " + ask("203.0.113.9:9001") + "; do sleep 0.2; done; " + tries);
    muster.up("built-" + node, service, "--org", "other", "--detach").expect(0);
    eventually()
        .until(() -> machine.host().run("nft", "list", "tables").orFail().contains("_builds"));
    muster.write("free-" + node + "/Dockerfile", from + tries);
    muster.up("free-" + node, service, "--on", node, "--detach").expect(0);

    assertThat(
            machine
                .docker()
                .docker(
                    "run",
                    "--rm",
                    TestImages.BUSYBOX,
                    "sh",
                    "-c",
                    "timeout 20 wget -qO- " + target + "/cgi-bin/who"))
        .as("a container that starts meanwhile")
        .startsWith("host");

    String forward =
        "add table nat_"
            + node
            + " { chain c { type nat hook prerouting priority -100; ip saddr "
            + machine.address()
            + " tcp dport 9001 redirect to 9000; }; }";
    fleet.core().host().run("nft", forward).orFail();
    muster.ok("wait", "--org", "other", "built-" + node);
    muster.ok("wait", "free-" + node);
    assertThat(in(new Caller("other", "built-" + node, "app"), "cat /seen")).isEqualTo("closed");
    assertThat(in(new Caller("default", "free-" + node, "app"), "cat /seen")).isEqualTo("host");
  }

  private void afterAFlush(String node) {
    Machine machine = fleet.machine(node);
    String container =
        machine.docker().docker("ps", "--quiet", "--filter", "label=dev.muster.org=acme");
    Function<String, String> fromAcme =
        target -> machine.docker().tryDocker("exec", container, "sh", "-c", ask(target)).out();
    String table = tableOf(machine);

    machine.daemon().kill();
    machine.host().run("nft", "delete " + table).orFail();
    assertThat(machine.host().run("nft", "flush ruleset inet").exit()).isZero();
    assertThat(fromAcme.apply(machine.address() + ":9000"))
        .as("the node, with no rules and no engine")
        .isEmpty();
    assertThat(fromAcme.apply("192.168.77.9:9000")).isEmpty();

    fleet.restart(node);
    eventually().until(() -> fromAcme.apply("$AT").startsWith("pages "));
    machine.host().run("nft", "flush " + table).orFail();
    eventually().until(() -> fromAcme.apply("$AT").startsWith("pages "));
    assertThat(fromAcme.apply(machine.address() + ":9000")).isEmpty();
    fleet.awaitReady(node);
  }

  private void aRemovedNodeIsCutOff() {
    DockerHost east = fleet.machine(EAST).docker();
    String container = east.docker("ps", "--quiet", "--filter", "label=dev.muster.org=acme");
    assertThat(muster.ok("network", "status").out())
        .containsPattern("east +\\S+ +west +up +\\d+s ago +[\\d.]+ ms +1420");
    assertThat(fleet.conditions()).isEmpty();

    muster.ok("node", "rm", EAST, "--force");

    eventually()
        .until(() ->
            fleet
                .machine(WEST)
                .host()
                .run("sh", "-c", "wg show \"$(ip -o link | grep -o 'mw[0-9a-f]*')\" peers")
                .orFail()
                .isEmpty());
    assertThat(east.tryDocker("exec", container, "sh", "-c", ask("$AT")).out()).isEmpty();
  }

  /** Serves on port 9000 of all of a machine's addresses, until its host is removed. */
  private void listen(Machine machine) throws IOException {
    Path folder = muster.write("host/cgi-bin/who", "#!/bin/sh\necho\necho host\n");
    Files.setAttribute(folder.resolve("who"), "unix:mode", 0755);
    machine
        .host()
        .run(
            "sh",
            "-c",
            "busybox httpd -p 9000 -h \"$0\" >/dev/null 2>&1",
            folder.getParent().toString());
  }

  private void up(String module, String org, String node, String compose) {
    muster.up(module, compose, "--org", org, "--on", node).expect(0);
  }

  private String in(Caller caller, String script) {
    return muster
        .run("exec", "--org", caller.org(), caller.module(), caller.service(), "sh", "-c", script)
        .out()
        .strip();
  }

  private String addressOf(Caller caller, String name) {
    String address = in(caller, "nslookup -type=A " + name + " | awk '/^Address: / {print $2}'");
    assertThat(address).as(name).matches("[\\d.]+");
    return address;
  }

  private void assertClosed(Caller caller, String... targets) {
    String script =
        Stream.of(targets)
            .map(target -> "(" + ask(target) + " >/dev/null 2>&1 && echo " + target + ") &")
            .collect(Collectors.joining("\n", "", "\nwait; echo tried"));
    assertThat(in(caller, script)).as("what %s reaches", caller).isEqualTo("tried");
  }
}
