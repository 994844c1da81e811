package dev.muster.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.api.client.ApiClient;
import dev.muster.testbed.Browser;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.logging.Level;
import java.util.logging.Logger;

/**
 * Times the console's first page in a real Chromium, with 20 modules on each of 1,000 nodes of a
 * {@link CopiedFleet}. Its arguments are another number of nodes, and {@code engines} for a {@link
 * Crowd}, which takes far longer to set up.
 */
public final class ConsoleBenchmark {
  private static final int ROUNDS = 15;
  private static final int STALLED_CLIENTS = 5;

  /** Together their answers are more than a socket can hold. */
  private static final int UNREAD_ANSWERS = 100;

  /** Notes, on the page's own clock, the end of the first frame that shows the grid. */
  private static final String STOPWATCH =
      """
      window.drawn = new Promise(say => new MutationObserver((_, observer) => {
        if (document.querySelector('.grid .cell')) {
          observer.disconnect();
          requestAnimationFrame(() => setTimeout(() => say(performance.now())));
        }
      }).observe(document, {childList: true, subtree: true}));
      """;

  private static final String OVERVIEW = "/v1/orgs/default/overview";

  private ConsoleBenchmark() {}

  public static void main(String[] arguments) throws IOException, InterruptedException {
    int size = arguments.length == 0 ? 1_000 : Integer.parseInt(arguments[0]);
    Logger.getLogger("").setLevel(Level.SEVERE);
    if (arguments.length > 1 && arguments[1].equals("engines")) {
      try (Crowd crowd = new Crowd(size, Crowd.threadsFor(size))) {
        ScaleBenchmark.installAll(crowd.muster);
        System.out.print(
            measure(crowd.muster.ok("console").out().strip(), size, crowd.controller()));
      }
    } else {
      try (CopiedFleet fleet = new CopiedFleet(size)) {
        System.out.print(measure(fleet.link(), size, new Gauge(ProcessHandle.current())));
      }
    }
  }

  static Sheet measure(String link, int size, Gauge controller)
      throws IOException, InterruptedException {
    try (Browser browser = new Browser()) {
      browser.devTools("Page.addScriptToEvaluateOnNewDocument", Map.of("source", STOPWATCH));

      Sheet sheet = new Sheet("The first page at %,d nodes".formatted(size), "Time");

      browser.open(link);
      Samples first = new Samples();
      first.add(drawn(browser));
      sheet.row("The very first visit, with signing in", first);
      assertThat(browser.text(".verdict"))
          .contains(
              "Nothing is wrong",
              String.format(
                  Locale.ROOT, "%,d assignments healthy", size * ScaleBenchmark.MODULES + 1));

      sheet.row("The first loads, while the controller's code is being compiled", loads(browser));
      browser.devTools("Network.enable", Map.of());
      browser.devTools("Network.setCacheDisabled", Map.of("cacheDisabled", true));
      sheet.row("The same, with nothing in the browser's cache", loads(browser));
      browser.devTools("Network.setCacheDisabled", Map.of("cacheDisabled", false));
      browser.devTools("Network.disable", Map.of());
      sheet.row("Loaded and drawn from then on", loads(browser));
      URI root = URI.create(link.substring(0, link.indexOf("/#")));
      String secret = (String) browser.script("return localStorage.getItem('muster.session')");
      ApiClient session = new ApiClient(root, secret);
      sheet.row("The controller's answer alone", Samples.of(ROUNDS, () -> session.text(OVERVIEW)));

      List<Socket> stalled = new ArrayList<>();
      for (int client = 0; client < STALLED_CLIENTS; client++) {
        stalled.add(stall(root, secret));
      }
      awaitRest(controller);
      sheet.row(
          "Loaded and drawn, beside %d clients that have stopped reading"
              .formatted(STALLED_CLIENTS),
          loads(browser));
      for (Socket socket : stalled) {
        socket.close();
      }
      return sheet;
    }
  }

  private static Samples loads(Browser browser) {
    Samples samples = new Samples();
    for (int round = 0; round < ROUNDS; round++) {
      browser.reload();
      samples.add(drawn(browser));
    }
    return samples;
  }

  private static Duration drawn(Browser browser) {
    return Duration.ofMillis(((Number) browser.script("return window.drawn")).longValue());
  }

  private static Socket stall(URI root, String secret) throws IOException {
    Socket socket = new Socket(root.getHost(), root.getPort());
    String request =
        "GET "
            + OVERVIEW
            + " HTTP/1.1\r\nHost: "
            + root.getAuthority()
            + "\r\nAuthorization: Bearer "
            + secret
            + "\r\n\r\n";
    socket.getOutputStream().write(request.repeat(UNREAD_ANSWERS).getBytes(UTF_8));
    return socket;
  }

  /** Until the controller has filled their sockets. */
  private static void awaitRest(Gauge controller) throws InterruptedException {
    while (Gauge.percentOfACore(List.of(controller), Duration.ofSeconds(2)) > 15) {
      System.err.println("the controller is still answering");
    }
  }
}
