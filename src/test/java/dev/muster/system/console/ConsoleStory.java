package dev.muster.system.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.system.Muster;
import dev.muster.testbed.Browser;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.extension.TestWatcher;
import org.openqa.selenium.Keys;
import tools.jackson.databind.JsonNode;

/**
 * One browser and one mesh for a whole class. With {@code MUSTER_SCREENSHOTS=FOLDER}, it also takes
 * pictures, wide and narrow, light and dark.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class ConsoleStory {
  static final String MARKUP = "<img src=x onerror=alert(1)><script>alert(2)</script>";
  static final String ESCAPES = "\033]0;title\007\033[2J\u009b2J\u202e";
  static final String NEW_SETTING =
      "CACHE_MB: {default: '64', description: Size of the page cache}";

  /** Each page, with a text that shows that it has been drawn. */
  static final List<List<String>> PAGES =
      List.of(
          List.of("", "Nodes and modules"),
          List.of("modules", "internal-ca"),
          List.of("modules/shop", "web.2"),
          List.of("modules/api", "app.1"),
          List.of("modules/shop/history", "Deployment"),
          List.of("modules/shop/logs", "is starting"),
          List.of("modules/shop/settings", "CACHE_MB"),
          List.of("wiring", "Requirements"),
          List.of("secrets", "web.2"),
          List.of("settings", "CACHE_MB"),
          List.of("nodes", "role=edge"),
          List.of("events", "deployment.done"));

  static final String POST =
      """
      return fetch(arguments[0], {method: 'POST', mode: arguments[2],
          headers: {Authorization: 'Bearer ' + arguments[1]},
          body: JSON.stringify({operation: {type: 'restart'}, consent: {}})})
        .then(answer => answer.json()).then(body => body.problems[0]?.code ?? 'done', () => 'unreadable')
      """;

  static final String RESTART = "/v1/orgs/default/modules/shop/operations";

  private static final String SCREENSHOTS = System.getenv("MUSTER_SCREENSHOTS");

  ConsoleSite site;
  Muster muster;
  Browser browser;
  String root;

  /** After one step has failed, the others would each wait in vain for what it left undone. */
  @RegisterExtension
  final TestWatcher watcher =
      new TestWatcher() {
        @Override
        public void testFailed(ExtensionContext step, Throwable cause) {
          failedSteps.add(step.getDisplayName());
        }
      };

  private final List<String> failedSteps = new ArrayList<>();

  @BeforeEach
  void theStepsBeforeHavePassed() {
    assertThat(failedSteps).as("earlier steps that failed").isEmpty();
  }

  @BeforeAll
  void start() throws IOException {
    site = new ConsoleSite();
    muster = site.muster;
    browser = new Browser();
  }

  @AfterEach
  void noScriptHasFailed() {
    assertThat(browser.errors()).isEmpty();
  }

  @AfterAll
  void stop() throws IOException {
    try {
      browser.close();
    } finally {
      site.close();
    }
  }

  void visit(String path, String... texts) {
    visitOrg("default", path, texts);
  }

  void visitOrg(String org, String path, String... texts) {
    browser.open(root + "/#/" + org + "/" + path);
    Browser.soon()
        .until(() ->
            browser.count(
                    "main[aria-busy=false] .page[data-address='%s']"
                        .formatted(URI.create(browser.url()).getFragment()))
                > 0);
    browser.awaitText("main", texts);
  }

  void change(String button, String command, String confirmation) {
    browser.click(button);
    browser.awaitText("dialog .command", command);
    browser.click(confirmation);
    Browser.soon().untilAsserted(() -> assertThat(browser.text("dialog")).isEmpty());
  }

  void tabTo(String name) {
    for (int presses = 0; !browser.focused().equals(name); presses++) {
      assertThat(presses).as("presses of Tab on the way to %s", name).isLessThan(30);
      browser.press(Keys.TAB);
    }
  }

  String secret() {
    return (String) browser.script("return localStorage.getItem('muster.session')");
  }

  String binding() {
    JsonNode binding = muster.assignment("proxy").path("bindings").path(0);
    return binding.path("module").asString() + " " + binding.path("rule").asString();
  }

  /** Two of the four looks have both sets of colours and both layouts between them. */
  void inspect(String name) {
    browser.look(390, 844, true);
    assertThat(browser.accessibilityFaults()).as("%s, narrow and dark", name).isEmpty();
    assertThat((Long) browser.script("return document.documentElement.scrollWidth"))
        .as("the width of %s on a phone", name)
        .isEqualTo(390);
    browser.look(1280, 800, false);
    assertThat(browser.accessibilityFaults()).as("%s, wide and light", name).isEmpty();
    picture(name);
  }

  void picture(String name) {
    if (SCREENSHOTS == null) {
      return;
    }
    for (int width : List.of(390, 1280)) {
      for (boolean dark : List.of(true, false)) {
        browser.look(width, 800, dark);
        browser.look(
            width,
            Math.min(
                1600,
                ((Long) browser.script("return document.documentElement.scrollHeight")).intValue()),
            dark);
        browser.screenshot(
            Path.of(SCREENSHOTS, "%s-%d-%s.png".formatted(name, width, dark ? "dark" : "light")));
      }
    }
    browser.look(1280, 800, false);
  }
}
