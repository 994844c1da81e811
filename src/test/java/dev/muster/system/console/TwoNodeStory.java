package dev.muster.system.console;

import static dev.muster.system.fleet.Fleet.CORE;
import static dev.muster.system.fleet.Fleet.EAST;
import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.system.Muster;
import dev.muster.system.fleet.Fleet;
import dev.muster.testbed.Browser;
import dev.muster.testbed.Commands;
import dev.muster.testbed.TestImages;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;

/** A story on two real nodes with Docker. Where no runtime has a part, a faster process serves. */
abstract class TwoNodeStory extends ConsoleStory {
  /** A version crashes once its file is there. */
  private static final String APP =
      """
      services:
        web:
          x-muster: {runtime: process}
          command: [sh, -c, 'trap "exit 0" TERM; until [ -e "$$0" ]; do sleep 0.2; done; exit 3', '%s']
          restart: always
          deploy: {update_config: {%s}}
      """;

  Fleet fleet;

  @BeforeAll
  @Override
  void start() {
    fleet = new Fleet(Fleet.Kind.CONTAINERS);
    muster = fleet.muster();
    fleet.serve(fleet.core(), "--node", CORE);
    fleet.join(fleet.add(EAST));
    browser = Browser.on(fleet.core().host(), muster.home().getParent());
    open(muster.ok("console").out().strip());
    browser.awaitText("main", "Nothing runs here yet");
  }

  @AfterAll
  @Override
  void stop() throws IOException {
    try {
      browser.close();
    } finally {
      fleet.close();
    }
  }

  void open(String link) {
    root = link.substring(0, link.indexOf("/#"));
    browser.open(link);
  }

  Muster.Result upOnCore(String module, String compose, String... flags) {
    return muster.up(
        module, compose, Commands.join(List.of("--on", CORE), flags).toArray(String[]::new));
  }

  /** {@code compose} has a place for its image. */
  void upOnBoth(String module, String compose) {
    muster.up(module, compose.formatted(TestImages.BUSYBOX), "--on", CORE, "--on", EAST).expect(0);
  }

  String app(int version, String updateConfig) {
    return APP.formatted(file("crash-" + version), updateConfig);
  }

  private Path file(String name) {
    return muster.home().resolveSibling(name);
  }

  void crash(int version) throws IOException {
    Files.createFile(file("crash-" + version));
  }

  /** Each deployment's cause and state, oldest first. */
  List<String> history(String module) {
    return muster
        .ok("history", module, "--json")
        .json()
        .path("deployments")
        .valueStream()
        .map(each -> each.path("cause").asString() + " " + each.path("state").asString())
        .toList()
        .reversed();
  }

  void awaitLast(String module, String deployment) {
    Muster.eventually().untilAsserted(() -> assertThat(history(module)).endsWith(deployment));
  }

  /** Waits until the audit has these actions, each followed by its outcome, in this order. */
  void awaitAudit(String... entries) {
    Muster.eventually()
        .untilAsserted(() ->
            assertThat(muster.ok("audit", "--json").json().path("entries").valueStream())
                .map(each ->
                    each.path("action").asString() + ": " + each.path("outcome").asString(""))
                .containsSubsequence(entries));
  }

  void awaitGone(String selector, String text) {
    Browser.soon().untilAsserted(() -> assertThat(browser.text(selector)).doesNotContain(text));
  }

  /** A toast goes by itself, perhaps before a slow test has looked. */
  void recordToasts() {
    browser.script(
        """
        window.toasts = [];
        new MutationObserver(() => toasts.push(document.querySelector('.toast').textContent))
          .observe(document.body, {subtree: true, childList: true, characterData: true});
        """);
  }

  /** Returns all that have been recorded. */
  String awaitToast(String text) {
    return Browser.soon()
        .until(
            () -> (String) browser.script("return [...new Set(toasts)].join()"),
            all -> all.contains(text));
  }

  String valueOf(String selector) {
    return (String) browser.script("return document.querySelector(arguments[0])?.value", selector);
  }
}
