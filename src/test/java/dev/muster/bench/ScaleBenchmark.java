package dev.muster.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.system.Muster;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * Runs 20 modules on each of 100 engines and then of 1,000, and measures a rollout to all, a change
 * on one, and a restart of the controller. It measures again once the nodes have peers. Its
 * arguments are other sizes.
 */
public final class ScaleBenchmark {
  static final int MODULES = 20;
  static final String DIRECTORY = "directory";

  /** So many of the modules are bound to a provider. */
  private static final int WIRED = 5;

  private static final int INSTALLING_AT_ONCE = 4;
  private static final int ROLLOUTS = 3;
  private static final int SMALL_CHANGES = 21;
  private static final Duration REST = Duration.ofSeconds(20);
  private static final String PROVIDER =
      "x-muster: {provides: {directory: {facts: {url: 'ldap://directory'}}}}";
  private static final String MODULE =
      """
      x-muster: {requires: {%s}}
      services:
        app:
          image: example/app:1
          environment: {V: "%d", DIRECTORY: "${DIRECTORY_URL:-}"}
          restart: always
          deploy: {update_config: {monitor: 0s}}
      """;

  private static final String SERVER =
      """
      x-muster: {provides: {ldap: {service: app, port: 389}}}
      services: {app: {image: 'example/app:1', deploy: {update_config: {monitor: 0s}}}}
      """;

  private static final String SPREAD =
      """
      services:
        web:
          image: example/app:1
          environment: {V: "%1$d"}
          deploy: {replicas: %2$d, update_config: {monitor: 0s, parallelism: %3$d}}
        api:
          image: example/app:1
          deploy: {replicas: %3$d, update_config: {monitor: 0s}}
      """;

  /** {@code other} is the change on one node, or with peers the spread module's update. */
  private record Figures(
      Samples rollout,
      Samples rolloutCpu,
      Samples other,
      Samples restart,
      long mebibytes,
      double idlePercent,
      long conditions) {}

  private ScaleBenchmark() {}

  public static void main(String[] arguments) throws IOException, InterruptedException {
    List<Integer> sizes =
        arguments.length == 0
            ? List.of(100, 1_000)
            : Stream.of(arguments).map(Integer::valueOf).toList();
    Logger.getLogger("").setLevel(Level.SEVERE);
    List<Figures> alone = new ArrayList<>();
    List<Figures> withPeers = new ArrayList<>();
    for (int size : sizes) {
      try (Crowd crowd = new Crowd(size, Crowd.threadsFor(Collections.max(sizes)))) {
        System.err.printf(
            "%d engines have joined; the controller is %d%n",
            size, crowd.controller().process().pid());
        alone.add(measureAlone(crowd, size));
        withPeers.add(measureWithPeers(crowd, size));
      }
    }

    print("With no peers", "One module changed on one node", sizes, alone);
    print("With peers", "The spread service updated", sizes, withPeers);
  }

  private static void print(String title, String other, List<Integer> sizes, List<Figures> all) {
    Sheet sheet =
        new Sheet(
            Stream.concat(Stream.of(title), sizes.stream().map("%,d engines"::formatted)).toList(),
            "Growth");
    row(sheet, "One module rolled to all", all, Figures::rollout);
    row(sheet, "The controller's CPU for that", all, Figures::rolloutCpu);
    row(sheet, other, all, Figures::other);
    row(sheet, "From killing the controller until all are ready", all, Figures::restart);
    sheet.row(
        "The controller's peak memory",
        all.stream().map(each -> each.mebibytes() + " MiB").toList(),
        Sheet.ratio(all.getLast().mebibytes(), all.getFirst().mebibytes()));
    sheet.row(
        "The controller at rest",
        all.stream().map(each -> Sheet.percent(each.idlePercent())).toList(),
        "");
    sheet.row(
        "Conditions raised after the kill", all.stream().map(Figures::conditions).toList(), "");
    System.out.print(sheet);
  }

  private static void row(
      Sheet sheet, String what, List<Figures> all, Function<Figures, Samples> times) {
    sheet.row(
        what,
        all.stream().map(times).toList(),
        Sheet.ratio(times.apply(all.getLast()).median(), times.apply(all.getFirst()).median()));
  }

  private static Figures measureAlone(Crowd crowd, int size) throws InterruptedException {
    Muster muster = crowd.muster;
    installAll(muster);
    muster.up("single", module("", 0), "--on", Crowd.name(1)).expect(0);
    Samples smallChange = new Samples();
    return measure(
        crowd,
        DIRECTORY + ": {}",
        size * MODULES + 2,
        () -> {
          for (int version = 1; version <= SMALL_CHANGES; version++) {
            String compose = module("", version);
            smallChange.time(() -> muster.up("single", compose).expect(0));
          }
          return smallChange;
        });
  }

  /** Every node dials one provider, and a spread module has replicas on a quarter of them. */
  private static Figures measureWithPeers(Crowd crowd, int size) throws InterruptedException {
    Muster muster = crowd.muster;
    String requires = DIRECTORY + ": {}, ldap: {}";
    IntFunction<String> spread = version -> SPREAD.formatted(version, size / 5, size / 20);
    muster.up("ldap", SERVER, "--on", Crowd.name(0)).expect(0);
    muster.up("m0", module(requires, 0)).expect(0);
    muster.up("shop", spread.apply(0), "--spread").expect(0);
    long spreadOver = assignments(muster.ok("status", "shop", "--json").json()).count();

    Samples update = new Samples();
    return measure(
        crowd,
        requires,
        size * MODULES + 3 + spreadOver,
        () -> {
          IntStream.rangeClosed(1, ROLLOUTS)
              .mapToObj(spread)
              .forEach(compose -> update.time(() -> muster.up("shop", compose).expect(0)));
          return update;
        });
  }

  private static Figures measure(
      Crowd crowd, String requires, long assignments, Supplier<Samples> otherChanges)
      throws InterruptedException {
    Muster muster = crowd.muster;
    Samples rollout = new Samples();
    Samples rolloutCpu = new Samples();
    for (int version = 1; version <= ROLLOUTS; version++) {
      String compose = module(requires, version);
      Duration before = crowd.controller().cpu();
      rollout.time(() -> muster.up("m0", compose).expect(0));
      rolloutCpu.add(crowd.controller().cpu().minus(before));
    }
    System.err.printf("rolled to all: %s, with %s of the controller's CPU%n", rollout, rolloutCpu);
    Samples other = otherChanges.get();
    System.err.printf("the other change: %s%n", other);
    double idle = Gauge.percentOfACore(List.of(crowd.controller()), REST);
    assertAllHealthy(muster, assignments);
    long peak = crowd.controller().peakMebibytes();

    long lastEvent = events(muster).getLast().required("sequence").asLong();
    Samples restart = Samples.of(1, crowd::restartController);
    System.err.printf("all back: %s%n", restart);
    // Longer than the silence after which a node counts as unreachable.
    Thread.sleep(REST);
    assertAllHealthy(muster, assignments);
    return new Figures(
        rollout,
        rolloutCpu,
        other,
        restart,
        Math.max(peak, crowd.controller().peakMebibytes()),
        idle,
        conditionsRaised(muster, lastEvent));
  }

  /** The Compose files by module: first the provider, which is for one node, then those for all. */
  static SequencedMap<String, String> modules() {
    SequencedMap<String, String> all = new LinkedHashMap<>(Map.of(DIRECTORY, PROVIDER));
    IntStream.range(0, MODULES)
        .forEach(
            number -> all.put("m" + number, module(number < WIRED ? DIRECTORY + ": {}" : "", 0)));
    return all;
  }

  static void installAll(Muster muster) {
    SequencedMap<String, String> modules = modules();
    muster.up(DIRECTORY, modules.remove(DIRECTORY), "--on", Crowd.name(0)).expect(0);
    try (ExecutorService threads = Executors.newFixedThreadPool(INSTALLING_AT_ONCE)) {
      modules.entrySet().stream()
          .map(each ->
              CompletableFuture.runAsync(
                  () -> install(muster, each.getKey(), each.getValue()), threads))
          .toList()
          .forEach(CompletableFuture::join);
    }
  }

  private static void install(Muster muster, String name, String compose) {
    Samples time = Samples.of(1, () -> muster.up(name, compose, "--on", "crowd=yes").expect(0));
    System.err.printf("installed %s: %s%n", name, time);
  }

  private static List<JsonNode> events(Muster muster) {
    return muster.ok("events", "--json").json().required("events").valueStream().toList();
  }

  private static long conditionsRaised(Muster muster, long afterEvent) {
    List<JsonNode> raised =
        events(muster).stream()
            .filter(event -> event.required("sequence").asLong() > afterEvent)
            .filter(event -> event.path("kind").asString().equals("condition.raised"))
            .toList();
    raised.stream().limit(5).forEach(System.err::println);
    return raised.size();
  }

  private static String module(String requires, int version) {
    return MODULE.formatted(requires, version);
  }

  private static Stream<JsonNode> assignments(JsonNode status) {
    return status.required("assignments").valueStream();
  }

  private static void assertAllHealthy(Muster muster, long count) {
    JsonNode status = muster.ok("status", "--json").json();
    assertThat(status.required("conditions")).isEmpty();
    assertThat(
            assignments(status)
                .filter(each -> each.path("state").asString().equals("healthy"))
                .count())
        .isEqualTo(count);
  }
}
