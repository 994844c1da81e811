package dev.muster.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.muster.support.Json;
import dev.muster.support.SafeFiles;
import dev.muster.testbed.Commands;
import dev.muster.testbed.DockerHost;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import tools.jackson.databind.JsonNode;

/**
 * {@code ./muster} with a home of its own. Closing it removes everything that it ran.
 *
 * <p>In tests, but not in benchmarks, its commands share a {@link CommandJvm}.
 */
public final class Muster implements AutoCloseable {
  public static final Path REPOSITORY = Path.of("").toAbsolutePath();
  public static final Duration LIMIT = Duration.ofMinutes(4);

  public static final Path LAUNCHER = REPOSITORY.resolve("muster");

  /** The commands that stay in the foreground, and so need a process of their own. */
  private static final Pattern DAEMON = Pattern.compile("(serve|boot|node run|restore)\\b");

  private static final String LITTLE_COMPILING =
      "-XX:TieredStopAtLevel=1 -XX:CompileThresholdScaling=3";

  private final Path folder;
  private final Queue<CommandJvm> idle = new ConcurrentLinkedQueue<>();
  private volatile boolean sharesJvm = Boolean.getBoolean("test.shareJvm");
  private volatile List<String> prefix;
  private volatile boolean released;
  private final Map<String, String> environment = new ConcurrentHashMap<>();
  private final List<Result> results = new CopyOnWriteArrayList<>();

  /** How a command ended, and what it printed. */
  public record Result(List<String> arguments, int exit, String out, String err) {
    public Result expect(int code) {
      assertThat(exit).as("the exit code of %s", this).isEqualTo(code);
      return this;
    }

    public JsonNode json() {
      assertThat(out).as("the JSON of %s", this).startsWith("{");
      return Json.MAPPER.readTree(out);
    }

    public String outcome() {
      return json().path("outcome").asString();
    }

    /** Both streams. */
    public String text() {
      return out + err;
    }

    @Override
    public String toString() {
      return "muster " + String.join(" ", arguments) + "\n" + text();
    }
  }

  /**
   * @param prefix words to put before every command, such as those that enter a test host
   */
  public Muster(List<String> prefix, Map<String, String> variables) {
    try {
      this.folder = Files.createTempDirectory("muster");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    this.prefix = prefix;
    environment.put("MUSTER_HOME", home().toString());
    environment.put("DOCKER_HOST", "unix://" + folder.resolve("no-docker.sock"));
    environment.put("XDG_CONFIG_HOME", folder.resolve("config").toString());
    environment.put("DOCKER_CONFIG", folder.resolve("docker").toString());
    if (sharesJvm) {
      // A test's daemons end before most compiling has paid for itself. A node gets the
      // cache that it does without in the product, to save memory, and starts in half the time.
      environment.put(
          "MUSTER_JAVA_OPTIONS",
          LITTLE_COMPILING
              + " -XX:AOTCache="
              + REPOSITORY.relativize(build().resolve("controller.aot")));
      environment.put("MUSTER_EMBEDDED_JAVA_OPTIONS", LITTLE_COMPILING);
    }
    environment.putAll(variables);
  }

  /** On this machine, with no Docker. */
  public static Muster local() {
    return new Muster(List.of(), Map.of());
  }

  /** Inside the engine's test host. */
  public static Muster on(DockerHost engine) {
    return new Muster(engine.prefix(), engine.environment());
  }

  /** The folder of the jars that the launcher runs. */
  public static Path build() {
    Path jdk = Path.of(System.getProperty("java.home")).getFileName();
    try {
      return Path.of(Files.readString(REPOSITORY.resolve(".build/" + jdk + ".current")).strip());
    } catch (IOException e) {
      throw new UncheckedIOException("there is no build; scripts/test makes one", e);
    }
  }

  /** Waits long enough for a busy machine, and asks seldom enough for commands. */
  public static ConditionFactory eventually() {
    return await()
        .atMost(LIMIT.dividedBy(2))
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(400));
  }

  public Path home() {
    return folder.resolve("home");
  }

  /** Has every command to come go through the launcher, in a process of its own. */
  public Muster launching() {
    sharesJvm = false;
    return this;
  }

  /** Has the commands to come share a JVM, also in a benchmark. */
  public Muster sharing() {
    sharesJvm = true;
    return this;
  }

  /** Has the commands and daemons to come be those of the released commit, or this one's again. */
  public Muster released(boolean wanted) {
    released = wanted;
    return this;
  }

  /** Puts more words before every command. It has to come before the first. */
  public void behind(String... words) {
    prefix = Commands.join(prefix, words);
  }

  /** Sets a variable for the commands to come. */
  public Muster with(String name, String value) {
    environment.put(name, value);
    return this;
  }

  /** Writes a file below a scratch folder, as in {@code shop/compose.yaml}. Returns its folder. */
  public Path write(String file, String content) {
    try {
      Path path = folder.resolve("work").resolve(file);
      Files.createDirectories(path.getParent());
      return Files.writeString(path, content).getParent();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Writes the module's Compose file and runs {@code up} on its folder. */
  public Result up(String module, String compose, String... flags) {
    String path = write(module + "/compose.yaml", compose).toString();
    return run(Commands.join(List.of("up", path), flags).toArray(String[]::new));
  }

  public Result run(String... arguments) {
    return runWithInput("", arguments);
  }

  public Result runWithInput(String input, String... arguments) {
    Result result =
        sharesJvm && !released && !DAEMON.matcher(String.join(" ", arguments)).lookingAt()
            ? inSharedJvm(input, arguments)
            : launch(input, arguments);
    results.add(result);
    return result;
  }

  /** A command for the caller to start, such as one that stays in the foreground. */
  public ProcessBuilder command(String... arguments) {
    ProcessBuilder builder = new ProcessBuilder(words(arguments));
    builder.environment().putAll(variables());
    return builder;
  }

  /** Runs a command that has to succeed. */
  public Result ok(String... arguments) {
    return run(arguments).expect(0);
  }

  /** The module's entry in {@code status}; a missing node if it has none. */
  public JsonNode assignment(String module) {
    return assignments()
        .filter(assignment -> assignment.path("module").asString().equals(module))
        .findFirst()
        .orElse(Json.MAPPER.missingNode());
  }

  public String state(String module) {
    return assignment(module).path("state").asString("");
  }

  public void awaitState(String module, String state) {
    eventually().untilAsserted(() -> assertThat(state(module)).isEqualTo(state));
  }

  /** All that the commands so far have printed. */
  public String transcript() {
    return results.stream().map(Result::text).collect(Collectors.joining());
  }

  /** The embedded controller, if it runs. */
  public Optional<ProcessHandle> controller() {
    try {
      JsonNode record = Json.MAPPER.readTree(Files.readString(home().resolve("controller.json")));
      return ProcessHandle.of(record.path("pid").asLong()).filter(Muster::runs);
    } catch (IOException absent) {
      return Optional.empty();
    }
  }

  /** {@code kill -9}. */
  public void killController() {
    ProcessHandle controller = controller().orElseThrow();
    controller.destroyForcibly();
    eventually().until(() -> !runs(controller));
  }

  /** Purges every module, and stops the controller. */
  public void removeEverything() {
    if (!Files.exists(home().resolve("store"))) {
      return;
    }
    try {
      Stream<JsonNode> data = ok("data", "ls", "--json").json().path("data").valueStream();
      Stream.concat(assignments(), data)
          .map(entry -> List.of(entry.path("module").asString(), entry.path("org").asString()))
          .distinct()
          .forEach(module -> ok("down", module.get(0), "--org", module.get(1), "--purge"));
      ok("shutdown");
    } finally {
      controller().ifPresent(_ -> killController());
    }
  }

  @Override
  public void close() throws IOException {
    try {
      removeEverything();
    } finally {
      idle.forEach(CommandJvm::close);
      SafeFiles.deleteTree(folder);
    }
  }

  private List<String> words(String... arguments) {
    String launcher = released ? System.getenv("MUSTER_TEST_RELEASE") : LAUNCHER.toString();
    return Commands.join(Commands.join(prefix, launcher), arguments);
  }

  /** This build's AOT cache holds this build's code. */
  private Map<String, String> variables() {
    Map<String, String> variables = new HashMap<>(environment);
    if (released) {
      variables.remove("MUSTER_JAVA_OPTIONS");
    }
    return variables;
  }

  private Result launch(String input, String... arguments) {
    Commands.Result ended = Commands.run(words(arguments), variables(), input, LIMIT);
    return new Result(List.of(arguments), ended.exit(), ended.out(), ended.err());
  }

  private Result inSharedJvm(String input, String... arguments) {
    idle.removeIf(jvm -> !jvm.isAlive());
    CommandJvm jvm = Objects.requireNonNullElseGet(idle.poll(), () -> new CommandJvm(prefix));
    Result result = jvm.run(List.of(arguments), environment, input);
    idle.add(jvm);
    return result;
  }

  private Stream<JsonNode> assignments() {
    return ok("status", "--json").json().path("assignments").valueStream();
  }

  /** A zombie, which an init may be slow to collect, counts as alive but has no command. */
  private static boolean runs(ProcessHandle process) {
    return process.isAlive() && process.info().command().isPresent();
  }
}
