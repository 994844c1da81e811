package dev.muster.testbed;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** A headless Chromium from the path, which can reach nothing but the loopback address. */
public final class Browser implements AutoCloseable {
  /** A name that leads to the loopback address, as one of a hostile site can be made to. */
  public static final String REBOUND = "rebound.test";

  /** Held, since a logger that is collected forgets its level. */
  private static final Logger SELENIUM = Logger.getLogger("org.openqa.selenium");

  private static final String AXE =
      """
      return axe.run({resultTypes: ['violations']}).then(({violations}) => violations.flatMap(each =>
          each.nodes.map(node => `${each.impact} ${each.id} at ${node.target}: ${node.failureSummary}`)))
      """;

  private final ChromeDriver driver;

  public Browser() {
    this(onPath("chromium"), List.of());
  }

  /** One whose loopback address is that of a test host. {@code folder} gets its launcher. */
  public static Browser on(TestHost host, Path folder) {
    Path launcher = folder.resolve("chromium");
    Commands.writeProgram(
        launcher, "#!/bin/sh\nexec " + String.join(" ", host.prefix()) + " chromium \"$@\"\n");
    // The driver stays outside, where it could reach no port of the browser.
    return new Browser(launcher.toFile(), List.of("--remote-debugging-pipe"));
  }

  private Browser(File program, List<String> flags) {
    SELENIUM.setLevel(Level.SEVERE);
    ChromeOptions options =
        new ChromeOptions()
            .setBinary(program)
            .addArguments(flags)
            .addArguments(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--no-proxy-server",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--hide-scrollbars",
                "--host-resolver-rules=MAP "
                    + REBOUND
                    + " 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
    if (System.getProperty("user.name").equals("root")) {
      options.addArguments("--no-sandbox");
    }
    // For the mesh's own CA, as a user would accept it.
    options.setAcceptInsecureCerts(true);
    options.setScriptTimeout(Duration.ofMinutes(2));
    // With both programs named, Selenium looks for no driver and downloads none.
    driver =
        new ChromeDriver(
            new ChromeDriverService.Builder()
                .usingDriverExecutable(onPath("chromedriver"))
                .usingPort(TestPorts.take())
                // Chromium leaves a folder there.
                .withEnvironment(Map.of("TMPDIR", System.getProperty("java.io.tmpdir")))
                .withTimeout(Duration.ofMinutes(1))
                .build(),
            options);
    look(1280, 800, false);
  }

  public void open(String url) {
    driver.get(url);
  }

  public void reload() {
    driver.navigate().refresh();
  }

  public String url() {
    return driver.getCurrentUrl();
  }

  /** Sets the size of the window, and whether the system asks for dark pages. */
  public void look(int width, int height, boolean dark) {
    devTools(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
    devTools(
        "Emulation.setEmulatedMedia",
        Map.of(
            "features",
            List.of(Map.of("name", "prefers-color-scheme", "value", dark ? "dark" : "light"))));
  }

  public Map<String, Object> devTools(String command, Map<String, Object> parameters) {
    return driver.executeCdpCommand(command, parameters);
  }

  /** The body of a function. A promise that it returns is waited for. */
  public Object script(String body, Object... arguments) {
    return driver.executeScript(body, arguments);
  }

  /** What is shown in all that match, with each run of white space as one space. */
  public String text(String selector) {
    return ((String)
            script(
                "return [...document.querySelectorAll(arguments[0])].map(each => each.innerText ??"
                    + " each.textContent).join(' ')",
                selector))
        .replaceAll("\\s+", " ")
        .strip();
  }

  public int count(String selector) {
    return driver.findElements(By.cssSelector(selector)).size();
  }

  public void awaitText(String selector, String... parts) {
    soon()
        .untilAsserted(() ->
            assertThat(text(selector)).as(() -> selector + " in: " + text("body")).contains(parts));
  }

  /** Clicks the button or link of this name, in the dialog if one is open. */
  public void click(String name) {
    String scope = count("dialog[open]") > 0 ? "//dialog" : "";
    By named =
        By.xpath(
            "%s//*[self::button or self::a][@aria-label='%s' or (not(@aria-label) and normalize-space()='%2$s')][not(@disabled)]"
                .formatted(scope, name));
    soon()
        .ignoreExceptionsInstanceOf(WebDriverException.class)
        .alias(name)
        .untilAsserted(() -> driver.findElement(named).click());
  }

  public void type(String selector, String text) {
    soon().until(() -> count(selector) > 0);
    WebElement field = driver.findElement(By.cssSelector(selector));
    field.sendKeys(Keys.chord(Keys.CONTROL, "a"), text);
  }

  public void press(Keys key) {
    new Actions(driver).sendKeys(key).perform();
  }

  /** Types into whatever has the focus. */
  public void keys(CharSequence... keys) {
    driver.switchTo().activeElement().sendKeys(keys);
  }

  /** The name of what has the focus. */
  public String focused() {
    return driver.switchTo().activeElement().getAccessibleName();
  }

  /** Every fault that axe-core finds, however slight. */
  public List<?> accessibilityFaults() {
    if (script("return typeof axe").equals("undefined")) {
      try (InputStream axe = Browser.class.getResourceAsStream("/axe.min.js")) {
        script(new String(axe.readAllBytes(), UTF_8));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return (List<?>) script(AXE);
  }

  /** What scripts have thrown and the content policy has stopped, since this was last asked. */
  public List<String> errors() {
    return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
        .filter(entry -> entry.getLevel().equals(Level.SEVERE))
        .map(LogEntry::getMessage)
        .filter(message -> !message.contains("Failed to load resource"))
        .toList();
  }

  public void screenshot(Path file) {
    try {
      Files.createDirectories(file.getParent());
      Files.write(
          file,
          Base64.getDecoder()
              .decode((String) devTools("Page.captureScreenshot", Map.of()).get("data")));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static ConditionFactory soon() {
    return await()
        .atMost(Duration.ofSeconds(90))
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(150));
  }

  private static File onPath(String program) {
    return Stream.of(System.getenv("PATH").split(":", -1))
        .map(folder -> new File(folder, program))
        .filter(File::canExecute)
        .findFirst()
        .orElseThrow(
            () -> new AssertionError(program + " is not on the path; scripts/test installs it"));
  }

  @Override
  public void close() {
    driver.quit();
  }
}
