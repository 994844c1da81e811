package dev.muster.system.console;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.muster.api.ApiPaths;
import dev.muster.api.LogsRequest;
import dev.muster.api.client.ApiClient;
import dev.muster.api.client.TwoWayApiStream;
import dev.muster.model.plan.LogQuery;
import dev.muster.support.Json;
import dev.muster.system.Muster;
import dev.muster.system.fleet.Running;
import dev.muster.testbed.Browser;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** The steps of {@link ConsoleIT} in which the console must not do, show or wait for something. */
abstract class ConsoleGuards extends ConsoleStory {
  @Test
  @Order(5)
  void aViewerWhoHasLoggedInSeesNoButtonThatChangesAndIsRefusedTheRequest() throws IOException {
    String own = root;
    try (Muster laptop = Muster.local()) {
      laptop.ok(
          "login",
          muster.ok("token", "add", "guest", "--role", "viewer", "--org", "default").out().strip());
      List<String> before = site.audit();
      String secret;
      try (Running console = new Running(laptop, "console")) {
        console.awaitText("Ctrl-C");
        String link = console.text().lines().findFirst().orElseThrow();
        root = link.substring(0, link.indexOf("/#"));
        browser.open(link);
        browser.awaitText("footer", "guest viewer");
        for (List<String> page : PAGES) {
          visit(page.get(0), page.get(1));
          assertThat(browser.text("main button:not(.more, .timeline *)"))
              .as("the buttons of %s", page)
              .isIn("", "Pause");
        }
        assertThat(browser.text("nav")).doesNotContain("Audit");
        secret = secret();
        assertThat(browser.script(POST, RESTART, secret, "cors")).isEqualTo("forbidden");
      }
      browser.awaitText("main", "The controller does not answer");
      browser.open(own);
      browser.awaitText("main", "Nodes and modules");
      assertThat(browser.script(POST, RESTART, secret, "cors"))
          .as("once the tunnel has ended")
          .isEqualTo("unauthorized");
      assertThat(site.audit()).isEqualTo(before);

      browser.open(laptop.ok("console", "--direct").out().strip());
      browser.awaitText("footer", "guest viewer");
      assertThat(browser.url()).startsWith("https://");
      muster.ok("token", "rm", "guest", "--org", "default");
      browser.awaitText("main", "Your session has ended");
    } finally {
      root = own;
    }
    assertThat(browser.errors()).allMatch(message -> message.contains("WebSocket"));
  }

  @Test
  @Order(8)
  void markupAndEscapesStayText() {
    String shown = MARKUP + "␛]0;title␇␛[2J\ufffd2J\ufffd";
    visit("modules/shop/logs", "is starting");
    muster.ok("set", "shop", "MOTTO=" + MARKUP + ESCAPES);
    browser.awaitText(".log", shown);
    visit("modules/shop/settings", shown);
    visit("nodes", "role=edge");
    browser.click("Label west");
    browser.type("dialog [name=key]", "note");
    browser.type("dialog [name=value]", MARKUP);
    browser.click("Show the plan");
    browser.awaitText("dialog", "'note=" + MARKUP + "' is not a valid label");
    assertThat(browser.count("dialog img, dialog script")).isZero();
    browser.click("Close");
    muster.ok("set", "--mesh", "DOMAIN=" + MARKUP + ESCAPES);
    visit("settings", shown);

    muster
        .up(
            "db",
            "x-muster: {provides: {postgres: {facts: {url: %s}}}}"
                .formatted(Json.text(MARKUP + "\033[2J")),
            "--force")
        .expect(0);
    muster
        .up(
            "shop",
            site.shop(NEW_SETTING + "\n    URL: {derive: '${DB_URL}'}", "3", "0s"),
            "--converge")
        .expect(0);
    visit("modules/shop/settings", "URL " + MARKUP + "␛[2J derived");
    assertThat(browser.count("main img, main script")).isZero();
    assertThat(
            browser.script(
                "try { document.body.innerHTML = '<b>'; return 'parsed'; } catch { return"
                    + " 'stopped'; }"))
        .isEqualTo("stopped");
    assertThat(browser.errors()).allMatch(message -> message.contains("TrustedHTML"));

    String sick =
        """
        services:
          app:
            x-muster: {runtime: process}
            command: [sleep, '600']
            healthcheck: {test: [CMD, sh, -c, 'echo "$$0"; false', %s], interval: 1s, retries: 1}
        """;
    assertThat(
            muster
                .up(
                    "sick",
                    sick.formatted(Json.indented(MARKUP + ESCAPES)),
                    "--on",
                    "core",
                    "--json")
                .outcome())
        .isEqualTo("failed");
    visit("modules/sick", MARKUP);
    change("Resume: muster resume sick", "muster resume sick", "Resume");
    browser.awaitText(".deployment", "Deployment 2 failed resume");
    for (Muster.Result status : List.of(muster.ok("status"), muster.ok("status", "--json"))) {
      assertThat(status.out()).contains(MARKUP).doesNotContain("\033", "\007", "\u009b", "\u202e");
    }
    muster.ok("down", "sick", "--purge");
  }

  @Test
  @Order(9)
  void aPageOfAnotherOriginOrUnderAnotherNameChangesNothingEvenWithTheSecret() throws IOException {
    visit("", "Nodes and modules");
    String secret = secret();
    List<String> before = site.audit();
    HttpServer other =
        HttpServer.create(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
            0,
            "/",
            exchange -> {
              exchange.getResponseHeaders().add("Content-Type", "text/html");
              exchange.sendResponseHeaders(200, 0);
              exchange.close();
            });
    other.start();
    String socket =
        """
        const socket = new WebSocket(arguments[0], ['muster', 'bearer.' + arguments[1]]);
        return new Promise(say => { socket.onopen = () => say('open'); socket.onerror = () => say('refused'); });
        """;
    String visit = root.replace("http", "ws") + "/v1/orgs/default/modules/shop/visit";
    assertThat(browser.script(socket, visit, secret))
        .as("from the console itself")
        .isEqualTo("open");
    try {
      browser.open("http://127.0.0.1:" + other.getAddress().getPort());
      assertThat(browser.script("return document.cookie + localStorage.length")).isEqualTo("0");
      assertThat(browser.script(POST, root + RESTART, secret, "cors")).isEqualTo("unreadable");
      assertThat(browser.script(POST, root + RESTART, secret, "no-cors")).isEqualTo("unreadable");
      assertThat(browser.script(socket, visit, secret)).isEqualTo("refused");
    } finally {
      other.stop(0);
    }
    browser.open(root.replace("127.0.0.1", Browser.REBOUND));
    assertThat(browser.script(POST, RESTART, secret, "cors")).isEqualTo("other-host");

    assertThat(site.audit()).isEqualTo(before);
    assertThat(browser.errors()).allMatch(message -> message.matches("(?s).*(CORS|WebSocket).*"));
  }

  @Test
  @Order(10)
  void aClientThatStopsReadingItsLogHoldsUpNoOtherAndNoDeployment() {
    // Far more than the sockets between the controller and the client can hold.
    String flood =
        """
        services:
          app:
            x-muster: {runtime: process}
            command: [sh, -c, 'echo version %s; %s echo end of the flood; exec sleep 600']
            deploy: {update_config: {monitor: 0s}}
        """;
    muster
        .up(
            "flood",
            flood.formatted(1, "head -c 8000000 /dev/zero | tr \"\\0\" x | fold -w 8000; echo;"),
            "--on",
            "core")
        .expect(0);
    visit("", "Nodes and modules");
    ApiClient session = new ApiClient(URI.create(root), secret());
    LogsRequest all = new LogsRequest(List.of(), null, new LogQuery(null, null, true), null);
    String path = ApiPaths.module("default", "flood") + "/logs";
    try (TwoWayApiStream stalled = session.stream(path, all);
        TwoWayApiStream eager = session.stream(path, all)) {
      assertThat(stalled.receive().data().text()).contains("version 1");
      assertThat(
              Stream.generate(() -> eager.receive().data().text())
                  .takeWhile(line -> !line.contains("end of the flood"))
                  .limit(2_000)
                  .count())
          .isEqualTo(1_001);

      muster.up("flood", flood.formatted(2, "")).expect(0);
      visit("modules/flood/logs", "version 2");
    } finally {
      muster.ok("down", "flood", "--purge");
    }
  }
}
