package dev.muster.system.console;

import static dev.muster.system.fleet.Fleet.CORE;
import static dev.muster.system.fleet.Fleet.EAST;
import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.system.Muster;
import dev.muster.system.fleet.Running;
import dev.muster.testbed.Browser;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.openqa.selenium.Keys;

/**
 * One story in a real Chromium: the console says nothing untrue, and each job can be done in it.
 */
@Order(2)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class MisleadingConsoleIT extends ConsoleVerdicts {
  private static final String PAIR =
      """
      x-muster: {settings: {BANNER: {default: hello}}}
      services:
        web:
          image: %1$s
          command: [sleep, '86400']
          environment: {BANNER: '${BANNER}', MOTTO: '${MOTTO:-none}'}
          stop_grace_period: 0s
          deploy: {update_config: {monitor: 0s}}
        worker:
          image: %1$s
          command: [sh, -c, 'echo at work; exec sleep 86400']
          stop_grace_period: 0s
          deploy: {replicas: 2, update_config: {monitor: 0s, parallelism: 0}}
      """;

  private static final String LABEL_OFTEN =
      """
      return (async () => {
        for (let turn = 0; turn < 200; turn++) {
          await fetch('/v1/nodes/core/label', {method: 'POST',
              headers: {Authorization: 'Bearer ' + arguments[0]},
              body: JSON.stringify({set: {turn: 'n' + turn}, remove: [], dryRun: false})});
        }
      })()
      """;

  private static final String AT_END =
      """
      const box = document.querySelector('.log');
      return box.scrollTop > 0 && box.scrollHeight - box.scrollTop - box.clientHeight < 40;
      """;

  @Test
  @Order(7)
  void theLogsFilterSearchesTheNodesAndGoesOnFollowing() {
    upOnBoth("pair", PAIR);
    print(EAST, "an old Needle\n" + "hay\n".repeat(300) + "the last straw");
    Muster.eventually().until(() -> muster.ok("logs", "pair").out().contains("the last straw"));
    visit("modules/pair/logs", "the last straw");
    assertThat(browser.text(".log")).doesNotContain("Needle");

    browser.type(".filter", "needle");
    browser.awaitText(".log", "an old Needle");
    muster.ok("restart", "pair", "web");
    print(EAST, "more hay\na new needle");
    browser.awaitText(".log", "a new needle");
    assertThat(browser.text(".log")).doesNotContain("hay");

    browser.type(".filter", "east worker.2");
    Browser.soon()
        .untilAsserted(
            () -> assertThat(browser.text(".log")).matches("\\S+ east worker.2 at work"));
    browser.type(".filter", "thread");
    browser.awaitText(".log", "No line matches.");

    browser.type(".filter", Keys.BACK_SPACE.toString());
    browser.awaitText(".log", "more hay");
    print(CORE, "after the search");
    browser.awaitText(".log", "after the search");
    Browser.soon().until(() -> browser.script(AT_END).equals(true));

    browser.click("Pause");
    browser.type("[aria-label=Service]", "worker");
    Browser.soon()
        .untilAsserted(
            () -> assertThat(browser.text(".log")).contains("at work").doesNotContain("hay"));
    browser.reload();
    browser.awaitText(".log", "at work");
    assertThat(valueOf("[aria-label=Service]")).isEqualTo("worker");
  }

  @Test
  @Order(8)
  void eachServiceIsStoppedStartedRestartedAndScaledAlone() {
    visit("modules/pair", "worker 2 replicas on each node");
    String web = startOf("web");
    change("Stop worker", "muster stop pair worker", "Stop");
    awaitLast("pair", "stop done");
    awaitRunning(1, 0);
    change("Start worker", "muster start pair worker", "Start");
    awaitLast("pair", "start done");
    String worker = startOf("worker");
    change("Restart worker", "muster restart pair worker", "Restart");
    awaitLast("pair", "restart done");
    awaitRunning(1, 2);
    assertThat(startOf("worker")).isNotEqualTo(worker);
    assertThat(startOf("web")).isEqualTo(web);

    browser.click("Scale worker");
    Browser.soon().until(() -> browser.focused().equals("Replicas on each node"));
    assertThat(valueOf("dialog [name=count]")).isEqualTo("2");
    browser.type("dialog [name=count]", "0");
    change("Show the plan", "muster scale pair worker=0", "Scale");
    awaitLast("pair", "scale done");
    awaitRunning(1, 0);
    muster.ok("scale", "pair", "web=0");

    browser.awaitText("main", "web scaled to 0", "worker scaled to 0");
    browser.awaitText(".page-head", "stopped");
    muster.awaitState("pair", "stopped");
    inspect("services");
  }

  @Test
  @Order(9)
  void theSetFormKeepsLineBreaksAndWhatWasRefusedAndTakesAnUndeclaredVariable() {
    visit("modules/pair/settings", "BANNER");
    browser.click("Set a variable");
    Browser.soon().until(() -> browser.focused().equals("Name"));
    browser.type("dialog [name=variable]", "MOT TO");
    browser.type("dialog [name=value]", "first\nsecond");
    browser.click("Show the plan");
    browser.awaitText("dialog", "is not a valid name for a setting");
    inspect("refused-form");
    assertThat(valueOf("dialog [name=value]")).isEqualTo("first\nsecond");

    browser.type("dialog [name=variable]", "MOTTO");
    change("Show the plan", "MOTTO=first second", "Set");
    browser.awaitText(".deployment", "set");
    assertThat(muster.ok("settings", "pair", "--json").json().findValuesAsString("value"))
        .containsExactly("hello", "first\nsecond");

    visit("modules/pair/settings", "MOTTO");
    browser.click("Set MOTTO");
    Browser.soon().until(() -> browser.focused().equals("Value"));
    assertThat(valueOf("dialog [name=value]")).isEqualTo("first\nsecond");
    browser.click("Close");
  }

  @Test
  @Order(10)
  void theFirstPagePinsForOneModuleAndGivesASeatAndKeepsTheFocus() {
    upOnCore("internal", ConsoleSite.AUTHORITY.formatted("internal")).expect(0);
    for (String module : List.of("one", "two")) {
      upOnCore(module, "x-muster: {requires: {acme-ca: {}}}").expect(0);
    }
    upOnCore("public", ConsoleSite.AUTHORITY.formatted("public"), "--force").expect(0);
    visit("", "2 things need your attention");

    String pin = "muster pin core acme-ca core public --for one";
    change("Pin: " + pin, pin, "Pin");
    browser.awaitText(".verdict", "1 thing needs your attention");
    Browser.soon().until(() -> browser.focused().equals("Overview"));
    String seat = "muster seat give ca core internal";
    change("Give the seat: " + seat, seat, "Give the seat");
    browser.awaitText(".verdict", "Nothing is wrong");

    assertThat(muster.assignment("one").at("/bindings/0").toString()).contains("public", "pin");
    assertThat(muster.assignment("two").at("/bindings/0").toString()).contains("internal", "seat");
  }

  @Test
  @Order(11)
  void theFiltersOfEventsAndTheAuditSearchAllThatIsKeptAndSurviveAReload() {
    browser.script(LABEL_OFTEN, secret());
    assertThat(muster.ok("audit", "--json").json().findValuesAsString("action"))
        .allMatch(action -> action.contains("turn="));

    visit("events", "turn=n199");
    browser.type(".filter", "LOST zone");
    browser.awaitText("main", "core lost the label zone=a");
    browser.type(".filter", "app");
    browser.type("[aria-label=Level]", "Errors");
    browser.awaitText("main", "probation.failed");
    browser.reload();
    browser.awaitText("main", "probation.failed");
    assertThat(browser.text("main table")).doesNotContain("deployment.done");
    assertThat(valueOf(".filter")).isEqualTo("app");

    visit("audit", "turn=n199");
    browser.type(".filter", "up done");
    browser.awaitText("main", "up app");
    assertThat(browser.text("main table")).doesNotContain("up facts");
    visitOrg("acme", "audit?filter=up+done", "up facts");
    assertThat(browser.text("main table")).doesNotContain("up app");

    visit("modules/pair/history", "1. up");
    browser.script("document.querySelector('.timeline li:last-child button').click()");
    Browser.soon().until(() -> browser.text("main h2").equals("Deployment 1"));
    browser.reload();
    Browser.soon().until(() -> browser.text("main h2").equals("Deployment 1"));
  }

  @Test
  @Order(12)
  void aPageThatIsOpenedOfflineSaysSoAndComesBack() {
    visit("", "Nodes and modules");
    browser.reload();
    browser.awaitText("main", "Nodes and modules");
    browser.devTools("Network.enable", Map.of());
    browser.devTools("Network.clearBrowserCache", Map.of());
    setOffline(true);
    try {
      browser.click("Wiring");
      browser.awaitText("main", "Wiring", "The controller does not answer");
      assertThat(browser.text("main")).doesNotContain("dynamically imported");
    } finally {
      setOffline(false);
    }
    Browser.soon().ignoreExceptions().until(() -> browser.text("main").contains("Requirements"));
  }

  @Test
  @Order(13)
  void anAddressOfAnotherOrgLeadsBackToOnesOwn() throws IOException {
    recordToasts();
    browser.open(root + "/#/mistyped/modules");
    awaitToast("There is no org mistyped");
    browser.awaitText("main", "Nodes and modules");

    String token = muster.ok("token", "add", "guest", "--role", "viewer", "--org", "acme").out();
    try (Muster laptop = new Muster(fleet.core().host().prefix(), Map.of())) {
      laptop.ok("login", token.strip());
      try (Running console = new Running(laptop, "console")) {
        console.awaitText("Ctrl-C");
        open(console.text().lines().findFirst().orElseThrow());
        browser.awaitText("footer", "guest viewer");
        recordToasts();

        browser.open(root + "/#/default/modules");

        awaitToast("Your session is for the org acme");
        Browser.soon().until(() -> browser.url().endsWith("#/acme"));
        browser.awaitText("main", "Nodes and modules", "facts");
      }
    }
  }

  /** Has the replica of {@code web} on a node print these lines. */
  private void print(String node, String lines) {
    muster.ok(
        "exec", "--node", node, "pair", "web", "sh", "-c", "echo \"$0\" >/proc/1/fd/1", lines);
  }

  /** Waits until each node's Docker runs so many containers of each service of {@code pair}. */
  private void awaitRunning(int web, int worker) {
    for (String node : List.of(CORE, EAST)) {
      Muster.eventually()
          .untilAsserted(() -> {
            assertThat(running(node, "web")).hasSize(web);
            assertThat(running(node, "worker")).hasSize(worker);
          });
    }
  }

  private List<String> running(String node, String service) {
    return fleet
        .machine(node)
        .docker()
        .docker("ps", "--quiet", "--filter", "label=dev.muster.key=" + service)
        .lines()
        .toList();
  }

  /** When a container of the service was last started on {@code east}. */
  private String startOf(String service) {
    return fleet
        .machine(EAST)
        .docker()
        .docker("inspect", "--format", "{{.State.StartedAt}}", running(EAST, service).getFirst());
  }

  private void setOffline(boolean offline) {
    browser.devTools(
        "Network.emulateNetworkConditions",
        Map.of("offline", offline, "latency", 0, "downloadThroughput", -1, "uploadThroughput", -1));
  }
}
