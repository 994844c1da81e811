package dev.muster.system.console;

import static dev.muster.system.fleet.Fleet.CORE;
import static dev.muster.system.fleet.Fleet.EAST;
import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.testbed.Browser;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** The steps of {@link MisleadingConsoleIT} about what a change will do, and how it has ended. */
abstract class ConsoleVerdicts extends TwoNodeStory {
  private static final String AT_ONCE = "monitor: 0s";

  @Test
  @Order(1)
  void aProbationAndItsFailureOutlastAScaleAndReachTheFirstPageAndTheAudit() throws IOException {
    upOnCore("app", app(1, AT_ONCE)).expect(0);
    upOnCore("app", app(2, AT_ONCE)).expect(0);
    muster.ok("scale", "app", "web=2");
    visit("modules/app", "Deployment 3 done scale");
    Browser.soon()
        .untilAsserted(() ->
            assertThat(browser.text("main")).containsPattern("Deployment 2 done up.*on probation"));

    crash(2);
    browser.awaitText("main", "Deployment 2 rolled back", "after it had passed the gate");
    assertThat(history("app")).containsExactly("up done", "up rolled-back", "scale done");
    awaitAudit("up app --on core: done", "up app --on core: rolled-back", "scale app web=2: done");
    visit("modules/app/history?deployment=3", "Deployment 3");
    assertThat(browser.text("main")).doesNotContain("Roll back to this");

    muster.ok("restart", "app");
    visit("", "1 deployment did not pass", "Deployment 2 of app (up) was rolled back");
    inspect("failed-deployment");
    upOnCore("app", app(3, AT_ONCE)).expect(0);
    browser.awaitText(".verdict", "Nothing is wrong");
  }

  @Test
  @Order(2)
  void aRollbackNamesItsTargetAndIsNotConfirmedOnceAColleagueHasRolledBack() {
    visit("modules/app", "Deployment 5");
    browser.click("Roll back");
    browser.awaitText("dialog", "It goes back to version 1", "settings and secrets stay");
    muster.ok("rollback", "app");
    List<String> before = history("app");

    browser.click("Roll back");

    browser.awaitText("dialog", "Nothing was changed", "version 3, as in deployment 5");
    inspect("plan-changed");
    assertThat(history("app")).isEqualTo(before);
    browser.click("Roll back");
    browser.awaitText(".deployment", "Deployment 7 done rollback");
  }

  @Test
  @Order(3)
  void aCancelSaysThatItRollsBackAndIsASuccess() {
    upOnCore("app", app(4, "monitor: 10m"), "--detach").expect(0);
    visit("modules/app", "web: monitoring");
    browser.click("Cancel");
    browser.awaitText("dialog", "Deployment 8 (up)", "go back to the version before");
    assertThat(browser.text("dialog")).doesNotContain("No replica is touched");
    recordToasts();

    browser.click("Cancel the deployment");

    assertThat(awaitToast("of app: done"))
        .contains("Deployment 8 of app is being cancelled")
        .doesNotContain("Deployment 8 of app has begun");
    awaitAudit("up app --on core: rolled-back", "cancel app: done");
    visit("", "Nothing is wrong");
  }

  @Test
  @Order(4)
  void aPauseThatIsOverIsToldInThePastAndHasNoButton() {
    upOnCore("app", app(2, "monitor: 10m, failure_action: pause"));
    visit("modules/app/history?deployment=9", "app is paused", "muster rollback app");

    upOnCore("app", app(5, AT_ONCE)).expect(0);

    browser.awaitText("main", "app was paused");
    assertThat(browser.count(".causes button")).isZero();
    assertThat(muster.ok("history", "app", "--json").out()).doesNotContain("muster rollback");
    muster.ok("down", "app", "--purge");
  }

  @Test
  @Order(5)
  void aSecretsRollbackIsFollowedToItsVerdictAndLeavesNoReplicaWithItsValueStale() {
    String db =
        """
        services:
          db:
            image: %s
            command: [sleep, '86400']
            secrets: [key]
            stop_grace_period: 0s
            deploy: {update_config: {monitor: 0s}}
        secrets:
          key:
            external: true
            x-muster:
              on_change: none
              rotate: {service: db, command: [sh, -c, 'if rm /refuse; then echo no such role; exit 1; fi']}
        """;
    muster.runWithInput("good", "secret", "set", "key").expect(0);
    upOnBoth("db", db);
    muster.runWithInput("bad", "secret", "set", "key").expect(0);
    muster.ok("exec", "--node", CORE, "db", "db", "touch", "/refuse");
    visit("secrets", "2 replicas stale");

    change("Roll back key", "muster secret rollback key", "Roll back");
    browser.awaitText(
        ".followed", "Roll back the secret key: it failed, and was undone", "no such role");
    inspect("failed-change");
    awaitAudit("secret rollback key: rolled-back");
    browser.click("Dismiss");

    browser.click("Roll back key");
    browser.awaitText("dialog", "It goes back to the value of version 1");
    muster.ok("secret", "rollback", "key");
    browser.click("Roll back");
    browser.awaitText("dialog", "Nothing was changed", "the value of version 2");
    browser.click("Close");

    assertThat(muster.ok("exec", "--node", EAST, "db", "db", "cat", "/run/secrets/key").out())
        .isEqualTo("good");
    awaitGone("main", "stale");
    assertThat(muster.ok("status").out() + muster.ok("secret", "ls").out()).doesNotContain("stale");
    muster.ok("down", "db", "--purge");
  }

  @Test
  @Order(6)
  void aLabelsRemovalSaysWhichOrgItCutsOffAndIsToldFromItsSetting() {
    muster.ok("node", "label", "core", "zone=a");
    muster.ok("org", "add", "acme", "--on", "zone=a");
    upOnCore("facts", ConsoleSite.AUTHORITY.formatted("acme"), "--org", "acme").expect(0);
    visit("nodes", "zone=a", "none in this org");
    browser.click("Label core");
    browser.type("dialog [name=key]", "zone");
    browser.click("Show the plan");
    browser.awaitText("dialog", "the org acme may not use core, where it runs facts");
    assertThat(browser.text("dialog")).doesNotContain("No replica is touched");

    browser.click("Remove the label");

    awaitAudit("node label core zone=a: done", "node label core zone-: done");
    visit("events", "core got the label zone=a", "core lost the label zone=a");
    assertThat(muster.ok("events").out()).contains("core lost the label zone=a");
  }
}
