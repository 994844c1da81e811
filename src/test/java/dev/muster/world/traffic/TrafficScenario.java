package dev.muster.world.traffic;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.model.view.ChangeResult;
import dev.muster.model.view.DeploymentView;
import dev.muster.world.placement.PlacementScenario;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/** A scenario in which the module {@code shop} gets twenty requests a second on two nodes. */
abstract class TrafficScenario extends PlacementScenario {
  static final String PORT = "ports: [{target: 80, published: '80', app_protocol: http}]";
  private static final Duration BETWEEN_REQUESTS = Duration.ofMillis(50);

  /** Passes take the time of these tests, so requests come in small groups. */
  private static final int AT_ONCE = 4;

  /** By the {@code V} of the replica, the share of requests that fail. */
  final Map<String, Double> failing = new HashMap<>();

  /** The {@code V} that has answered each request, or null. */
  final List<String> answers = new ArrayList<>();

  /** The page that is asked for. Any but 0 fails. */
  LongSupplier page = () -> 0;

  private final Random random = new Random(1);

  @Override
  protected String[] nodes() {
    return new String[] {"a", "b"};
  }

  static String shop(String version, String updateConfig, String... keys) {
    return web(
        "V: " + version,
        PORT,
        "deploy: {update_config: {" + updateConfig + "}}",
        String.join("\n", keys));
  }

  ChangeResult release(String compose) {
    answers.clear();
    return submit("shop", compose, ASKED, nodes());
  }

  void installUnderLoad(String compose) {
    install("shop", compose, nodes());
    load(seconds(15));
  }

  void load(Duration time) {
    long end = world.now().millis() + time.toMillis();
    loadUntil(() -> world.now().millis() >= end);
  }

  void loadUntil(BooleanSupplier condition) {
    for (int sent = 0; !condition.getAsBoolean(); sent++) {
      assertThat(sent).as("the requests before the condition holds").isLessThan(20 * 60 * 10);
      long asked = page.getAsLong();
      String replica =
          world
              .node(nodes()[sent % 2])
              .front
              .request(
                  80,
                  asked,
                  label ->
                      asked != 0
                          || random.nextDouble() < failing.getOrDefault(version(label), 0.0));
      answers.add(replica == null ? null : version(replica));
      if (sent % AT_ONCE == AT_ONCE - 1) {
        world.passExactly(BETWEEN_REQUESTS.multipliedBy(AT_ONCE));
      }
    }
  }

  DeploymentView verdictUnderLoad(ChangeResult accepted) {
    loadUntil(() -> world.deployment(accepted).outcome() != null);
    return world.deployment(accepted);
  }

  /** From its first request to its last. */
  Duration timeInTraffic(String version) {
    assertThat(answers).contains(version);
    return BETWEEN_REQUESTS.multipliedBy(answers.lastIndexOf(version) - answers.indexOf(version));
  }

  double shareOf(String version) {
    return (double) Collections.frequency(answers, version) / answers.size();
  }

  List<String> everywhere() {
    return Stream.of(nodes()).flatMap(node -> values(node).stream()).sorted().toList();
  }

  private static String version(String label) {
    return label.substring(label.indexOf('=') + 1);
  }
}
