package dev.muster.bench.peers;

import dev.muster.support.Json;
import dev.muster.testbed.TestImages;
import java.util.List;
import java.util.stream.Stream;

/**
 * The work that each peer is given.
 *
 * @param crashAfter seconds; 0 for never
 * @param port where it is published, behind a proxy; 0 for nowhere
 * @param status what {@link #WORK} answers; 0 if it has no such page
 */
public record App(
    String name, int version, int replicas, boolean serves, int crashAfter, int port, int status) {
  public static final String WORK = "/cgi-bin/work";
  static final String IMAGE = TestImages.BUSYBOX;
  static final List<String> CHECK = List.of("wget", "-qO-", "http://127.0.0.1:8080/");

  /** Containers that only sleep, with no health check. */
  public static App idle(String name, int replicas) {
    return new App(name, 1, replicas, false, 0, 0, 0);
  }

  public static App web(String name, int replicas, int port) {
    return new App(name, 1, replicas, true, 0, port, 0);
  }

  /** Its health check asks for another page than its clients. */
  public static App api(String name, int port) {
    return new App(name, 1, 1, true, 0, port, 200);
  }

  public App answering(int next) {
    return new App(name, version + 1, replicas, serves, 0, port, next);
  }

  public App next(int crashAfter) {
    return new App(name, version + 1, replicas, serves, crashAfter, port, status);
  }

  /** For how long a new version must be well, where the peer has such a setting. */
  int monitorSeconds() {
    return serves && (port == 0 || status != 0) ? 10 : 0;
  }

  List<String> command() {
    if (!serves) {
      return List.of("sleep", "3600");
    }
    String work =
        status == 0
            ? ""
            : "mkdir /www/cgi-bin; (echo '#!/bin/sh'; echo 'echo Status: %d X; echo') >/www%s; chmod +x /www%2$s; "
                .formatted(status, WORK);
    String end = crashAfter == 0 ? "wait" : "sleep " + crashAfter + "; exit 1";
    return List.of(
        "sh",
        "-c",
        "trap 'exit 0' TERM; mkdir -p /www; echo "
            + version
            + " >/www/index.html; "
            + work
            + "httpd -f -p 8080 -h /www & "
            + end);
  }

  /** A Compose file. {@code serviceKeys} is one line of YAML. */
  String compose(String serviceKeys) {
    String check =
        serves
            ? "healthcheck: {interval: 1s, start_period: 10s, test: "
                + Json.text(Stream.concat(Stream.of("CMD"), CHECK.stream()).toList())
                + "}"
            : "stop_grace_period: 0s";
    return """
    name: %s
    services:
      app:
        image: %s
        command: %s
        labels: {app: %1$s, version: "%d"}
        restart: always
        deploy: {replicas: %d, update_config: {monitor: %ds}}
        %s
        %s
    """
        .formatted(
            name,
            IMAGE,
            Json.text(command()),
            version,
            replicas,
            monitorSeconds(),
            check,
            serviceKeys);
  }
}
