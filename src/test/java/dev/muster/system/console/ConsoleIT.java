package dev.muster.system.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.system.Muster;
import dev.muster.testbed.Browser;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.openqa.selenium.Keys;

/** One story in a real Chromium, whose steps build on each other. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ConsoleIT extends ConsoleGuards {
  @Test
  @Order(1)
  void aLinkSignsInOnceAndEmptyPagesTeach() throws IOException {
    String link = site.link();
    root = link.substring(0, link.indexOf("/#"));
    browser.open(root);
    browser.awaitText("main", "Sign in with a link", "muster console");
    inspect("sign-in");

    browser.open(link);
    browser.awaitText("main", "Nothing is wrong", "Nothing runs here yet", "muster up");
    assertThat(browser.url()).doesNotContain("code");
    inspect("empty-overview");
    browser.open(link);
    browser.awaitText(".toast", "signed in as before");
    browser.reload();
    visit("wiring", "No module requires another", "requires:");
    picture("empty-wiring");
    visit("secrets", "No secrets", "muster secret set");
    picture("empty-secrets");

    browser.click("Sign out");
    browser.awaitText("main", "You have signed out");
    browser.open(link);
    browser.awaitText("main", "This link has been used");

    browser.open(site.link());
    browser.awaitText("main", "Nothing runs here yet");
    site.populate();
    browser.awaitText(".verdict", "Nothing is wrong", "4 nodes ready", "7 assignments healthy");
    picture("well-overview");
  }

  @Test
  @Order(2)
  void aDeploymentIsWatchedAsItFailsAndRollsBack() throws IOException {
    visit("modules/shop", "Deployment 1");
    Browser.soon()
        .untilAsserted(() ->
            assertThat(browser.text("table"))
                .containsPattern("web\\.1 core healthy \\w{8} 0 \\d+\\.\\d% [\\d.]+ [KM]iB"));

    muster.up("shop", site.shop("", "2", "10m"), "--detach").expect(0);
    browser.awaitText(
        ".deployment", "Deployment 2", "rolling", "Wave 1 0 of 1 passed", "web: monitoring");
    inspect("deploying");
    site.crash();

    browser.awaitText(".deployment", "rolled back", "exited with code 3", "cannot parse WORKERS");
    inspect("rolled-back");
    browser.click("What changed");
    browser.awaitText("main", "web / environment V changed", "web / update_config changed");
    assertThat(browser.text("main")).doesNotContain("crash-");
  }

  @Test
  @Order(3)
  void aRolloutIsCancelledAndAnEarlierVersionIsGoneBackTo() {
    muster.up("api", ConsoleSite.API.formatted("1.5", "0s")).expect(0);
    muster.up("api", ConsoleSite.API.formatted("1.6", "10m"), "--detach").expect(0);
    visit("modules/api", "Wave 1", "east", "Not touched so far 2 nodes");
    change("Cancel", "muster cancel api", "Cancel the deployment");
    browser.awaitText(".deployment", "rolled back");

    visit("modules/api/history?deployment=1", "example/api:1.4");
    change("Roll back to this", "muster rollback api --to 1", "Roll back");
    browser.awaitText(".deployment", "Deployment 4", "done");
    browser.click("What changed");
    browser.awaitText("table", "app / image changed was example/api:1.5 is example/api:1.4");
    picture("difference");

    visit("modules/proxy", "proxy.1");
    browser.click("Scale proxy");
    browser.type("dialog [name=count]", "3");
    picture("form");
    change("Show the plan", "muster scale proxy proxy=3", "Scale");
    browser.awaitText("main", "proxy.3", "Deployment 2 done");
    change("Restart", "muster restart proxy", "Restart");
    browser.awaitText(".deployment", "Deployment 3 done restart");
  }

  @Test
  @Order(4)
  void everyPageIsAccessibleAndFitsAPhoneWhileThingsAreWrong() {
    muster.up("shop", site.shop(NEW_SETTING, "3", "0s")).expect(0);
    muster.runWithInput("canary-secret-2", "secret", "set", "payment-key").expect(0);
    muster.ok("pin", "core", "acme-ca", "core", "internal-ca");
    muster
        .up("public-acme", ConsoleSite.AUTHORITY.formatted("public"), "--on", "core", "--force")
        .expect(0);

    visit(
        "",
        "2 things need your attention",
        "2 providers offer acme-ca",
        "muster pin east acme-ca core public-acme",
        "muster converge shop");
    visit("secrets", "payment-key", "2 replicas stale", "shop / web.1 core version 1, stale");
    for (List<String> page : PAGES) {
      visit(page.get(0), page.get(1));
      inspect(page.get(0).isEmpty() ? "overview" : page.get(0).replace('/', '-'));
      assertThat((String) browser.script("return document.documentElement.outerHTML"))
          .doesNotContain("canary-secret");
    }
    visit("audit", "secret set payment-key", "scale proxy proxy=3");
    inspect("audit");
    assertThat(
            (List<?>)
                browser.script(
                    "return performance.getEntriesByType('resource').map(each => each.name)"))
        .isNotEmpty()
        .allSatisfy(url -> assertThat((String) url).startsWith(root + "/"));
  }

  @Test
  @Order(6)
  void anAmbiguousProviderIsPinnedWithAClickAndUnpinnedForASeat() {
    visit("wiring", "2 providers offer acme-ca, wanted by proxy on east");
    browser.awaitText("svg.picture", "2 candidates", "sole", "co-location", "pin");
    browser.click("Pin core/public-acme");
    browser.awaitText("dialog", "proxy / acme-ca", "muster pin east acme-ca core public-acme");
    inspect("plan");
    assertThat(binding()).as("before it is confirmed").isEqualTo("internal-ca sole");
    browser.click("Pin");
    Muster.eventually().until(() -> binding().equals("public-acme pin"));
    Browser.soon().until(() -> !browser.text("main").contains("2 candidates"));

    browser.click("Give… ca");
    browser.type("dialog select", "core/public");
    change("Show the plan", "muster seat give ca core public-acme", "Give the seat");
    change("Unpin acme-ca on east", "muster unpin east acme-ca", "Unpin");
    Muster.eventually().until(() -> binding().equals("public-acme seat"));

    browser.click("Free ca");
    browser.awaitText("dialog", "Refused, and nothing was changed");
    picture("refusal");
    browser.click("Plan with --allow binding-would-break");
    browser.awaitText("dialog", "The plan", "muster seat free ca --allow binding-would-break");
    browser.click("Close");
    browser.click("Free ca");
    browser.click("Plan with --keep-bindings");
    browser.awaitText("dialog", "The plan", "muster seat free ca --keep-bindings");
    browser.click("Free the seat");
    Muster.eventually().until(() -> binding().equals("public-acme pin"));
  }

  @Test
  @Order(7)
  void aModuleIsConvergedByKeyboardAlone() {
    visit("settings", "CACHE_MB");
    tabTo("Converge shop");
    browser.press(Keys.ENTER);
    browser.awaitText("dialog", "CACHE_MB", "muster converge shop");
    browser.press(Keys.ESCAPE);
    Browser.soon()
        .until(() -> browser.count("dialog") == 0 && browser.focused().equals("Converge shop"));
    assertThat(muster.assignment("shop").path("pending")).isNotEmpty();

    browser.press(Keys.ENTER);
    browser.awaitText("dialog", "environment (CACHE_MB)");
    tabTo("Converge");
    browser.press(Keys.ENTER);

    browser.awaitText(".deployment", "done converge");
    assertThat(muster.assignment("shop").path("pending")).isEmpty();
    assertThat(site.audit()).endsWith("converge shop");
    visit("", "Nothing is wrong");
  }

  @Test
  @Order(11)
  void theOtherButtonsDoWhatTheirCommandsDo() {
    visit("modules/proxy", "proxy.1");
    change("Stop", "muster stop proxy", "Stop");
    change("Start", "muster start proxy", "Start");
    visit("modules/shop/settings", "WORKERS");
    browser.click("Set WORKERS");
    browser.type("dialog [name=value]", "it's 8");
    change("Show the plan", "muster set shop 'WORKERS=it'\\''s 8'", "Set");
    browser.awaitText(".deployment", "done set");
    visit("modules/shop/settings", "it's 8 operator");
    change("Unset WORKERS", "muster unset shop WORKERS", "Unset");
    browser.awaitText(".deployment", "done unset");
    visit("secrets", "version 2");
    change("Roll back payment-key", "muster secret rollback payment-key", "Roll back");
    browser.awaitText("main", "version 3");
    visit("nodes", "west");
    browser.click("Label west");
    browser.type("dialog [name=key]", "role");
    change("Show the plan", "muster node label west role-", "Remove the label");

    assertThat(site.audit())
        .endsWith(
            "stop proxy",
            "start proxy",
            "set shop WORKERS",
            "unset shop WORKERS",
            "secret rollback payment-key",
            "node label west role-");
  }
}
