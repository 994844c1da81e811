package dev.muster.system.console;

import static dev.muster.system.fleet.Fleet.CORE;
import static dev.muster.system.fleet.Fleet.EAST;
import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.system.Muster;
import dev.muster.system.fleet.Running;
import dev.muster.testbed.Browser;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.openqa.selenium.Keys;

/** The console's pages for a fleet, used on two real nodes and checked from outside. */
@Order(2)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class UnseenPartsIT extends ConsoleStory {
  private static final int CANARY = 0;
  private static final int OLD = 99;

  /** Opens a shell as the terminal does, and gives the code of the refusal. */
  private static final String OPEN_SHELL =
      """
      return import(document.querySelector('script').src.replace('main.js', 'terminal/connection.js'))
        .then(({Connection}) => new Promise(say => new Connection('shop', {service: 'cache'}, ['true'], {rows: 9, columns: 9},
          {output() {}, end: how => say(how.problems?.[0].code ?? 'ran')})))
      """;

  private PartsSite parts;
  private String commit;

  @BeforeAll
  @Override
  void start() {
    parts = new PartsSite();
    muster = parts.muster;
    Path folder = muster.home().getParent();
    browser = Browser.on(parts.fleet.core().host(), folder);
    commit = parts.populate(folder.resolve("vault"));
    open(muster.ok("console").out().strip());
    browser.awaitText(".verdict", "2 nodes ready");
  }

  @AfterAll
  @Override
  void stop() throws IOException {
    try {
      browser.close();
    } finally {
      parts.close();
    }
  }

  @Test
  @Order(1)
  void aSpreadModuleShowsItsServicesByNodeAndWhoDeployedWhichCommit() {
    String by =
        parts
            .fleet
            .list("deployments", "history", "shop")
            .toList()
            .getFirst()
            .at("/author/by")
            .asString();
    String author = "by %s %s Open the <shop>".formatted(by, commit);

    visit("modules/shop", author);
    browser.awaitText(".spread", "Node cache web core 1 healthy 1 healthy east – 1 healthy");
    assertThat(parts.replicas("shop")).containsExactly("cache core", "web core", "web east");
    inspect("spread");
    visit("modules/shop/history", author);
    picture("author");
  }

  @Test
  @Order(2)
  void aTerminalRunsAShellAndAnEditorInTheChosenReplica() {
    visit("modules/shop/terminal", "The audit records");
    browser.type("[aria-label=Replica]", "web.1 on east");
    browser.awaitText("main .command", "muster exec --node east --slot 1 shop web sh");
    browser.click("Open");
    browser.awaitText(".screen", "/ #");

    browser.keys("printf '\\033]0;x\\007\\033[31m%s\\033[0m\\n' '<img' 'src=x>'; ls /\n");
    browser.awaitText(".screen", "<img src=x> bin");
    assertThat(browser.count("main img")).isZero();
    assertThat(browser.script("return document.title")).isEqualTo("shop · default · Muster");
    browser.keys("sh -c 'echo $((6*7))nd; exec sleep 600'\n");
    browser.awaitText(".screen", "42nd");
    browser.keys(Keys.chord(Keys.CONTROL, "c"));
    browser.awaitText(".screen", "^C / #");

    browser.keys("vi /tmp/proof\n");
    browser.awaitText(".screen", "~ ~ - /tmp/proof");
    browser.keys("ityed", Keys.ARROW_LEFT, Keys.ARROW_LEFT, "p");
    Browser.soon().untilAsserted(() -> assertThat(browser.text(".screen")).startsWith("typed ~"));
    browser.keys(Keys.ESCAPE);
    browser.awaitText(".screen", "~ - /tmp/proof");
    picture("terminal-editor");
    browser.keys(":wq\n");
    browser.awaitText(".screen", "42nd");
    picture("terminal-shell");
    browser.keys("seq 50000; exit 3\n");

    browser.awaitText("main", "has ended with exit code 3");
    Browser.soon().untilAsserted(() -> assertThat(browser.text(".screen")).endsWith("49999 50000"));
    assertThat(browser.count(".screen > div")).as("the lines that it keeps").isLessThan(1_100);
    browser.click("Open a new one");
    browser.awaitText(".screen", "/ #");
    inspect("terminal");
    assertThat(parts.column("entries", "action", "audit")).endsWith("exec shop web --node east");
    assertThat(muster.ok("exec", "--node", EAST, "shop", "web", "cat", "/tmp/proof").out())
        .isEqualTo("typed\n");
    muster.run("exec", "--node", CORE, "shop", "web", "cat", "/tmp/proof").expect(1);
    assertThat(browser.script(OPEN_SHELL)).isEqualTo("ran");
  }

  @Test
  @Order(3)
  void aCanaryIsComparedAndCancelledAndTheNextIsPromoted() {
    parts.release("2");
    visit("modules/shop", "The canary of web", "too little traffic to say");
    assertThat(parts.ask("", 6, CANARY) + parts.ask("", 9, OLD)).matches("(2\\s*){6}(1\\s*){9}");
    parts.ask("cgi-bin/broken", 2, CANARY);
    Browser.soon()
        .untilAsserted(() ->
            assertThat(browser.text(".canaries"))
                .containsPattern("Canary 20% 8 2 \\(25\\.0%\\) [\\d,]+ ms Old 80% 9 0 "));
    inspect("canary");
    change("Cancel the canary", "muster cancel shop", "Cancel the deployment");
    browser.awaitText(".deployment", "Deployment 2 rolled back");
    assertThat(parts.ask("", 1, CANARY)).isEqualTo("1");

    parts.release("3");
    browser.awaitText(".deployment", "Deployment 3", "with uncommitted changes", "Canary 20% 0 0");
    change("Promote", "muster promote shop", "Promote");
    browser.awaitText(".deployment", "Deployment 3 done");
    assertThat(parts.ask("", 1, OLD)).isEqualTo("3");
  }

  @Test
  @Order(4)
  void theChartsCountTheRequestsAndMarkEachDeployment() {
    visit("modules/shop/charts", "The last hour");
    // The canary's table has shown 17. A later one is missed if HAProxy reloads before it is read.
    Browser.soon()
        .untilAsserted(
            () -> assertThat(browser.text("[data-chart=Requests] strong")).isIn("17", "18", "19"));
    browser.awaitText("[data-chart=Errors] figcaption", "Errors 2 ");
    awaitLevels();
    assertThat(browser.text("[data-chart=CPU] line"))
        .isEqualTo(
            "Deployment 1 of shop: done Deployment 2 of shop: rolled back Deployment 3 of shop: done");
    inspect("charts");

    visit("nodes", EAST);
    browser.click(EAST);
    browser.awaitText("main", "of all its cores", "shop 3");
    awaitLevels();
    assertThat(browser.text("main")).doesNotContain("notes");
  }

  @Test
  @Order(5)
  void aDeadPathIsMarkedUntilItWorksAgain() {
    visit("network", "No path is dead", "core to east up", "east to core up");
    assertThat(browser.text("main"))
        .contains(parts.column("nodes", "address", "network", "status").toList());

    parts.blockTunnels(EAST, true);
    browser.awaitText("main", "2 paths are dead", "core to east dead", "network.core.east.dead");
    assertThat(parts.fleet.conditions()).contains("network.core.east.dead");
    inspect("network");

    parts.blockTunnels(EAST, false);
    browser.awaitText("main", "No path is dead", "core to east up");
  }

  @Test
  @Order(6)
  void aJobIsRunAndPausedAndEachRunHasItsOutput() {
    parts.inNotes("echo kept >/pages/note; touch /pages/jam");
    visit("jobs", "30 2 29 2 *", "never");
    browser.click("notes / report");
    change("Run now", "muster job run notes report", "Run");
    browser.awaitText(".run", "failed", "exit code 1", "kept");
    browser.awaitText(".followed", "Run report of notes: it failed", "exited with code 1");
    browser.click("Dismiss");
    visit("", "report");
    picture("fleet-overview");
    browser.click("Open runs");
    browser.awaitText(".run", "exit code 1", "kept");
    visit("jobs", "failed");
    inspect("jobs");

    parts.inNotes("rm /pages/jam");
    visit("modules/notes/jobs", "Runs of report");
    change("Run now", "muster job run notes report", "Run");
    browser.awaitText(".run", "succeeded");
    List<String> runs = parts.column("runs", "id", "job", "runs", "notes", "report").toList();
    assertThat(runs).hasSize(2);
    browser.awaitText(".output", "report " + runs.getFirst() + " <b> kept");
    browser.script("document.querySelector('.runs li:last-child a').click()");
    browser.awaitText(".output", "report " + runs.getLast());
    inspect("job-runs");

    change("Pause the schedule", "muster job pause notes report", "Pause");
    assertThat(parts.column("jobs", "state", "job", "ls")).containsExactly("paused");
    change("Resume the schedule", "muster job resume notes report", "Resume");
    assertThat(parts.column("jobs", "state", "job", "ls")).containsExactly("scheduled");
  }

  @Test
  @Order(7)
  void dataIsBackedUpVerifiedRestoredAndMoved() {
    visit("data", "notes pages volume core in use unprotected not scheduled");
    browser.click("notes");
    browser.awaitText("main", "vault has no snapshot of notes");
    change("Back up", "muster data backup notes --repo vault", "Back up");
    browser.awaitText("main", "No backup from core has been verified");
    List<String> taken = parts.column("snapshots", "id", "data", "snapshots", "notes").toList();
    assertThat(taken).as("the plan takes none").hasSize(1);
    String id = taken.getFirst();
    change("Verify " + id, "muster data verify notes --snapshot " + id, "Verify");
    browser.awaitText("main", "The last verified backup from core is " + id);
    inspect("module-data");

    parts.inNotes("echo spoilt >/pages/note");
    change("Restore " + id, "muster data restore notes --snapshot " + id, "Restore");
    browser.awaitText(".deployment", "Deployment 2 done");
    assertThat(parts.inNotes("cat /pages/note")).isEqualTo("kept");

    visit("modules/notes/data", "left behind");
    browser.click("Move");
    browser.type("dialog [name=to]", EAST);
    browser.click("Show the plan");
    browser.awaitText("dialog", "muster data move notes --from core --to east", "on east");
    picture("move");
    browser.click("Move");
    browser.awaitText(".deployment", "Deployment 3 done");
    assertThat(parts.replicas("notes")).containsExactly("app east");
    assertThat(parts.inNotes("cat /pages/note")).isEqualTo("kept");

    muster.ok("data", "protect", "notes");
    visit("data", "pages volume east in use verified", "core left behind");
    assertThat(browser.text("main")).doesNotContain("none yet");
    inspect("data");
  }

  @Test
  @Order(8)
  void aDrainMovesWhatCanMoveAndSaysWhatStays() {
    visit("nodes/east", "The last hour");
    browser.click("Drain east");
    browser.awaitText("dialog", "muster node drain east", "stays notes", "moving shop");
    picture("drain-plan");
    assertThat(parts.fleet.nodes()).containsEntry(EAST, "ready");
    browser.click("Drain");

    browser.awaitText("main", "east is drained, but these modules stay", "stays notes");
    assertThat(parts.fleet.nodes()).containsEntry(EAST, "draining");
    assertThat(parts.replicas("shop")).hasSize(3).allMatch(each -> each.endsWith(CORE));
    inspect("node");

    visit("nodes", "draining");
    picture("fleet-nodes");
    change("Undrain east", "muster node undrain east", "Undrain");
    Muster.eventually().until(() -> "ready".equals(parts.fleet.nodes().get(EAST)));
  }

  @Test
  @Order(9)
  void anOperatorsShellIsAuditedAndEndsWithThePageOrTheToken() throws IOException {
    signedInAs(
        "helen",
        "operator",
        () -> {
          openSleeper();
          assertThat(
                  parts
                      .fleet
                      .list("entries", "audit")
                      .filter(each -> each.path("who").asString().equals("helen"))
                      .map(each -> each.path("action").asString()))
              .endsWith("exec notes app --node east");
          visit("jobs", "report");
          Muster.eventually().until(() -> !parts.inNotes("ps").contains("sleep 777"));

          openSleeper();
          muster.ok("token", "rm", "helen", "--org", "default");
          browser.awaitText("main", "Your session has ended");
          Muster.eventually().until(() -> !parts.inNotes("ps").contains("sleep 777"));
        });
  }

  @Test
  @Order(10)
  void aViewerSeesThePagesButGetsNoButtonAndNoTerminal() throws IOException {
    signedInAs(
        "guest",
        "viewer",
        () -> {
          for (List<String> page :
              List.of(
                  List.of("modules/notes/data", "The last verified backup"),
                  List.of("modules/notes/jobs", "kept"),
                  List.of("nodes/east", "of all its cores"),
                  List.of("modules/shop/terminal", "Your role has no terminal"))) {
            visit(page.get(0), page.get(1));
            assertThat(browser.text("main button")).as("the buttons of %s", page).isEmpty();
          }
          assertThat(browser.text("nav")).doesNotContain("Terminal", "Network");
          assertThat(browser.script(OPEN_SHELL)).isEqualTo("forbidden");
          visit("nodes/nowhere", "has no node nowhere");
        });
  }

  private void openSleeper() {
    visit("modules/notes/terminal", "The audit records");
    browser.click("Open");
    browser.awaitText(".screen", "/ #");
    browser.keys("sleep 777\n");
    Muster.eventually().until(() -> parts.inNotes("ps").contains("sleep 777"));
  }

  private void signedInAs(String name, String role, Runnable steps) throws IOException {
    String token = muster.ok("token", "add", name, "--role", role, "--org", "default").out();
    try (Muster laptop = new Muster(parts.fleet.core().host().prefix(), Map.of())) {
      laptop.ok("login", token.strip());
      try (Running console = new Running(laptop, "console")) {
        console.awaitText("Ctrl-C");
        open(console.text().lines().findFirst().orElseThrow());
        browser.awaitText("footer", name + " " + role);
        steps.run();
      }
    }
  }

  private void open(String link) {
    root = link.substring(0, link.indexOf("/#"));
    browser.open(link);
  }

  private void awaitLevels() {
    Browser.soon()
        .untilAsserted(() ->
            assertThat(browser.text(".chart strong"))
                .containsPattern("^[\\d.]+% [1-9][\\d.]* [KMG]iB [\\d.]+% "));
  }
}
