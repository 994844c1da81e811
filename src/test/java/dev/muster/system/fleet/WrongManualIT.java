package dev.muster.system.fleet;

import static dev.muster.system.fleet.Fleet.CORE;
import static dev.muster.system.fleet.Fleet.EAST;
import static dev.muster.system.fleet.Fleet.WEST;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.support.Json;
import dev.muster.support.Sleep;
import dev.muster.system.Muster;
import dev.muster.system.fleet.Reader.Departure;
import dev.muster.testbed.Commands;
import dev.muster.testbed.DockerHost;
import dev.muster.testbed.Load;
import dev.muster.testbed.Pebble;
import dev.muster.testbed.ProgramImages;
import dev.muster.testbed.TestImages;
import dev.muster.testbed.Turns;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/**
 * The commands of the README and of the tutorial, read from those pages. The tutorial's shop has
 * its real database, proxy and CAs, and is put through more than the page asks.
 */
@Execution(ExecutionMode.CONCURRENT)
@Order(2)
class WrongManualIT {
  // The only commands that are not run as written.
  private static final Departure TESTS = new Departure("scripts/test", "", "It runs this test.");
  private static final Departure S3 =
      new Departure(
          "muster repo add vault s3:https://s3.example.org/backups < login.env",
          "muster repo add vault ~/vault",
          "There is no such server. LostDatabaseIT has one.");
  private static final Departure MOVE =
      new Departure(
          "muster data move shop --to west", "", "This shop has no data. MovedDatabaseIT has.");
  private static final Departure PUBLIC_CA =
      new Departure(
          "muster pin core acme-ca core public-acme --for route-proxy",
          "muster pin core acme-ca core public-acme --for route-proxy --dry-run",
          "The proxy would call Let's Encrypt. It is pinned to Pebble instead.");

  private static final String HOST = "shop.home.arpa";
  private static final String CORE_ADDRESS = Reader.ADDRESSES.get(CORE);

  /** Stands for the reader's own folder. Containers are the tutorial's part. */
  private static final String OWN_SHOP =
      """
      services:
        web:
          x-muster: {runtime: process}
          command: [sh, -c, 'echo open; echo $$$$ >pid; exec sleep 86400']
          secrets: [key]
          deploy: {update_config: {monitor: 0s}}
      secrets:
        key: {file: key}
      """;

  private static final String BLOG =
      """
      x-muster:
        requires:
          route:
            with:
              - {host: %1$s, path: /a, service: a, port: 80}
              - {host: %1$s, path: /a/b, service: b, port: 80}
      x-page: &page
        x-muster: {runtime: process}
        command: [sh, -c, 'mkdir -p a/b && echo $$NAME | tee a/index.html >a/b/index.html && exec busybox httpd -f -p $$HOST:$$PORT']
        deploy: {update_config: {monitor: 0s}}
      services:
        a: {<<: *page, environment: {NAME: short}}
        b: {<<: *page, environment: {NAME: long}}
      """;

  private @TempDir Path scratch;
  private Fleet fleet;
  private Muster muster;
  private Path trusted;

  @Test
  void theReadmeWorksWithNoDocker() throws IOException {
    try (Fleet two = new Fleet(Fleet.Kind.PROCESSES)) {
      Reader reader = begin("README.md", two, TESTS, S3, MOVE);
      reader.sitAt(fleet.addApart(EAST));
      Path shop = Files.createDirectory(scratch.resolve("shop"));
      Files.writeString(shop.resolve("compose.yaml"), OWN_SHOP);
      Files.writeString(shop.resolve("key"), App.SECRET);

      helloServesAPage(reader);
      assertThat(reader.typeThrough("--dry-run")).contains("web");
      assertThat(reader.typeThrough("muster status")).contains("shop", "healthy");
      assertThat(reader.typeThrough("muster logs")).contains("open");
      reader.typeThrough("muster node run");
      reader.typeTheRest();
      assertThat(states("shop")).isEqualTo(Documents.each("healthy", EAST));

      muster.ok("up", shop.toString(), "--on", EAST);
      String[] look = {
        "exec", "--node", EAST, "shop", "web", "sh", "-c", "cat $MUSTER_SECRETS_DIR/key pid"
      };
      String before = muster.ok(look).out();
      assertThat(before).startsWith(App.SECRET);
      muster.ok("assign", CORE, "shop");
      assertThat(states("shop")).isEqualTo(Documents.each("healthy", CORE, EAST));
      assertThat(muster.ok(look).out()).as("the replica that ran already").isEqualTo(before);
    }
  }

  @Test
  @Tag(Turns.HEAVY)
  void theTutorialsShopAnswersOverHttpsWhateverHappensAroundIt() throws IOException {
    try (Fleet three = new Fleet(Fleet.Kind.CONTAINERS)) {
      Reader reader = begin("docs/guides/tutorial.md", three, PUBLIC_CA);
      onOneMachine(reader);
      Process capture = three.capture(scratch.resolve("switch.pcap"));
      onThreeMachines(reader);
      otherRoutesAndANewLoginLoseNoRequest();
      nothingHasCrossedInClear(capture);
      aNodeThatIsCutOffLeavesTheRoute();
      withAnotherCa(reader);
    }
  }

  private Reader begin(String page, Fleet machines, Departure... departures) throws IOException {
    fleet = machines;
    muster = fleet.muster();
    Reader reader = new Reader(page, fleet, scratch, departures);
    reader.sitAt(fleet.core());
    return reader;
  }

  private void helloServesAPage(Reader reader) {
    muster.launching();
    assertThat(reader.typeThrough("up examples/hello")).contains("http://127.0.0.1:8080");
    muster.sharing();
    assertThat(reader.typeThrough("curl")).isEqualTo("Hello from Muster!");
    assertThat(muster.state("hello")).isEqualTo("healthy");
    assertThat(muster.ok("logs", "hello").text()).contains("Listening on 127.0.0.1:8080");
    Muster.Result exec =
        muster.runWithInput(
            "in ", "exec", "hello", "web", "--", "sh", "-c", "cat; echo $PORT; exit 4");
    assertThat(exec.expect(4).out()).isEqualTo("in 8080\n");
    assertThat(reader.typeThrough("muster console")).contains("http://127.0.0.1:", "code=");
    reader.typeThrough("down hello");
    assertThat(fleet.core().host().get("http://127.0.0.1:8080/")).isEmpty();
  }

  private void onOneMachine(Reader reader) throws IOException {
    // A test host can pull nothing, so it has its own images under the public names.
    DockerHost core = fleet.core().docker();
    core.docker("tag", ProgramImages.caddy(core), "caddy:2-alpine");
    core.docker("tag", TestImages.postgres(core), "postgres:17-alpine");
    TestImages.python(core);

    reader.typeThrough("up catalog:internal-ca");
    // Docker gave the CA a copy of this machine's /etc/hosts, and not of the reader's.
    String hosts = Files.readString(reader.hosts()) + CORE_ADDRESS + " blog.home.arpa\n";
    muster
        .runWithInput(hosts, "exec", "internal-ca", "ca", "sh", "-c", "cat >>/etc/hosts")
        .expect(0);

    assertThat(reader.typeThrough("up examples/shop")).doesNotContain("warning");
    assertThat(reader.typeThrough("muster explain")).contains("postgres", "route-proxy");
    assertThat(reader.typeThrough("curl")).contains("Served by core");
    trusted = scratch.resolve("root.crt");
    try (Load load = load()) {
      reader.typeThrough("SHOP_TITLE=Sale");
      assertThat(curl(HOST, "/").orFail()).contains("<h1>Sale</h1>");
      load.assertNoneLost(50);
    }
  }

  private void onThreeMachines(Reader reader) {
    reader.sitAt(fleet.add(EAST));
    reader.sitAt(fleet.add(WEST));
    ProcessHandle embedded = muster.controller().orElseThrow();
    String before = containersOnCore("");
    reader.typeThrough("muster serve");
    assertThat(muster.controller().orElseThrow()).isNotEqualTo(embedded);
    // The first gives the routed port the address that core has gained.
    muster.ok("up", "examples/shop");
    assertThat(muster.ok("up", "examples/shop").text()).contains("shop is unchanged");
    assertThat(containersOnCore("")).as("what ran before serve").isEqualTo(before);

    assertThat(reader.typeThrough("up examples/shop"))
        .containsOnlyOnce("warning")
        .contains("each service restarts once");
    assertThat(states("shop")).isEqualTo(Documents.each("healthy", EAST, WEST));
    awaitBothNodes();
    assertThat(curl(HOST, "/buy/2", "--location", "--data", "").orFail())
        .contains("Lantern, 4 left");
  }

  private void otherRoutesAndANewLoginLoseNoRequest() throws IOException {
    String proxy = containersOnCore("route-proxy");
    try (Load load = load()) {
      assertThat(muster.up("blog", BLOG.formatted("SHOP.home.arpa"), "--on", WEST).expect(1).text())
          .contains(HOST + " is held by module shop");
      muster.up("blog", BLOG.formatted("Blog.Home.Arpa"), "--on", WEST).expect(0);
      Muster.eventually().until(() -> curl("blog.home.arpa", "/a/").out().strip().equals("short"));
      assertThat(curl("blog.home.arpa", "/a/b/").orFail()).isEqualTo("long");
      assertThat(curl("blog.home.arpa", "/ab").err()).contains("404");
      muster.ok("down", "blog");
      assertThat(curl("blog.home.arpa", "/a/").exit()).isNotZero();

      assertThat(muster.ok("grant", "rotate", "shop", "postgres").text()).doesNotContain("warning");
      load.assertNoneLost(50);
    }
    assertThat(containersOnCore("route-proxy"))
        .as("the proxy's container and its start")
        .isEqualTo(proxy);
  }

  private void nothingHasCrossedInClear(Process capture) throws IOException {
    Path file = scratch.resolve("switch.pcap");
    fleet
        .machine(EAST)
        .host()
        .run("sh", "-c", "echo canary | busybox nc -w 1 $0 443", CORE_ADDRESS);
    Muster.eventually().until(() -> Files.readString(file, ISO_8859_1).contains("canary"));
    Commands.stop(capture);

    String password =
        muster.ok("grant", "show", "shop", "--json").json().findValue("password").asString();
    String packets = Files.readString(file, ISO_8859_1);
    assertThat(
            Stream.of(password, "SCRAM-SHA", "SELECT ", "Lantern", "Served by", "GET /")
                .filter(packets::contains))
        .isEmpty();
    assertThat(
            Commands.output("tcpdump", "-nr", file.toString(), "-c", "100", "udp port 7422")
                .lines())
        .hasSizeGreaterThanOrEqualTo(100);
    for (String node : List.of(CORE, EAST, WEST)) {
      assertThat(fleet.machine(node).host().run("ss", "-Hltn", "sport >= 61000").orFail())
          .as("provided and routed ports on %s", node)
          .doesNotContain(Reader.ADDRESSES.get(node), "0.0.0.0:6", "*:6");
    }
  }

  /** The pause is the promise itself, and not a wait for something. */
  private void aNodeThatIsCutOffLeavesTheRoute() {
    awaitBothNodes();
    String west =
        fleet
            .list("assignments", "status", "shop")
            .filter(each -> each.path("node").asString().equals(WEST))
            .findFirst()
            .orElseThrow()
            .at("/provided/0/host")
            .asString();
    assertThat(west).isNotEmpty();
    fleet.cut(WEST);
    Sleep.pause(Duration.ofSeconds(5));
    List<String> failed =
        fleet
            .core()
            .docker()
            .tryDocker("logs", containersOnCore("route-proxy").split(" ", 2)[0])
            .out()
            .lines()
            .filter(line ->
                line.contains("health_checker.active")
                    && line.contains(west)
                    && line.contains("failed"))
            .toList();
    assertThat(failed).as("the proxy's checks that had failed by then").isNotEmpty();
    for (int request = 0; request < 6; request++) {
      assertThat(curl(HOST, "/").orFail()).contains("Served by east");
    }
    fleet.mend(WEST);
    awaitBothNodes();
  }

  private void withAnotherCa(Reader reader) throws IOException {
    assertThat(reader.typeThrough("muster pin")).contains("route-proxy");
    try (Pebble pebble =
        new Pebble(fleet.core().host(), Files.createDirectory(scratch.resolve("pebble")))) {
      String facts =
          Json.text(Map.of("directory", pebble.directory(), "root", pebble.serverCertificate()));
      muster
          .up("pebble", "x-muster: {provides: {acme-ca: {facts: " + facts + "}}}", "--on", CORE)
          .expect(0);
      trusted = pebble.root();
      assertThat(curl(HOST, "/").err()).contains("certificate");
      muster.ok("pin", CORE, "acme-ca", CORE, "pebble", "--for", "route-proxy", "--detach");
      awaitBothNodes();

      reader.typeTheRest();
      assertThat(curl("shop.example.org", "/").orFail()).contains("Lantern, 4 left");
    }
  }

  private Load load() throws IOException {
    return new Load(fleet.core().host().prefix(), "-host", HOST, "https://" + CORE_ADDRESS + "/");
  }

  private Map<String, String> states(String module) {
    return Documents.byKey(fleet.list("assignments", "status", module), "node", "state");
  }

  private void awaitBothNodes() {
    for (String node : List.of(EAST, WEST)) {
      Muster.eventually()
          .untilAsserted(() ->
              assertThat(curl(HOST, "/").out())
                  .as(() -> muster.run("logs", "route-proxy", "--tail", "15").text())
                  .contains("Served by " + node));
    }
  }

  /** The id and start of each that runs, and has {@code name} in its name. */
  private String containersOnCore(String name) {
    DockerHost core = fleet.core().docker();
    String[] ids = core.docker("ps", "--quiet", "--filter", "name=" + name).split("\n");
    List<String> inspect = List.of("inspect", "--format", "{{.Id}} {{.State.StartedAt}}");
    return core.docker(Commands.join(inspect, ids).toArray(String[]::new));
  }

  private Commands.Result curl(String host, String path, String... flags) {
    List<String> curl =
        Commands.join(
            fleet.core().host().prefix(),
            "curl",
            "-fsS",
            "--noproxy",
            "*",
            "--max-time",
            "20",
            "--cacert",
            trusted.toString(),
            "--resolve",
            host + ":443:" + CORE_ADDRESS,
            "https://" + host + path);
    return Commands.run(Commands.join(curl, flags));
  }
}
