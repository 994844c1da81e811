package dev.muster.system.fleet;

import dev.muster.testbed.TestImages;
import java.util.List;
import java.util.stream.Stream;

/** Three web servers, whose page is their version and the secret {@code key}. */
final class SpreadSite {
  private static final String COMPOSE =
      """
      services:
        web:
          image: %s
          command: [sh, -c, 'mkdir -p www; echo $$V $$(cat /run/secrets/key) >www/index.html; exec httpd -f -h www']
          environment: {V: "%d"}
          secrets: [key]
          healthcheck: {test: [CMD, wget, -qO-, 'http://127.0.0.1/'], interval: 1s, start_period: 1m}
          ports: [{target: 80, published: "8080", app_protocol: http}]
          stop_grace_period: 0s
          deploy: {replicas: 3, update_config: {monitor: 0s}}
      secrets: {key: {external: true}}
      """;

  private SpreadSite() {}

  static String site(int version) {
    return COMPOSE.formatted(TestImages.BUSYBOX, version);
  }

  /** What each node answers on the published port. */
  static List<String> pages(Fleet fleet) {
    return Stream.of(Fleet.CORE, Fleet.EAST, Fleet.WEST)
        .map(node -> "http://" + fleet.machine(node).address() + ":8080/")
        .map(url -> fleet.core().host().get(url).orElse("no answer").strip())
        .toList();
  }
}
