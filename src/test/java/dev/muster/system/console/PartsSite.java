package dev.muster.system.console;

import static dev.muster.system.fleet.Fleet.CORE;
import static dev.muster.system.fleet.Fleet.EAST;

import dev.muster.system.Muster;
import dev.muster.system.fleet.Fleet;
import dev.muster.testbed.Commands;
import dev.muster.testbed.TestImages;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Two nodes with Docker, a spread module that takes requests, and one with data and a job. */
final class PartsSite implements AutoCloseable {
  private static final String SHOP =
      """
      services:
        web:
          image: %1$s
          command:
            - sh
            - -c
            - |
              mkdir -p www/cgi-bin; echo $$V >www/index.html
              printf '#!/bin/sh\\necho Status: 500 Broken\\necho\\n' >www/cgi-bin/broken
              chmod +x www/cgi-bin/broken; exec httpd -f -p 80 -h www
          environment: {V: "%2$s"}
          healthcheck: {interval: 1s, start_period: 1m, x-muster: {tcp: 80}}
          ports: [{target: 80, published: "8080", app_protocol: http}]
          stop_grace_period: 0s
          deploy:
            replicas: 2
            update_config: {monitor: 0s, x-muster: {canary: {steps: [20], each: 1s, promote: manual}}}
        cache:
          image: %1$s
          command: [sleep, "86400"]
          stop_grace_period: 0s
          deploy: {placement: {constraints: [node.hostname == core]}, update_config: {monitor: 0s}}
      """;

  private static final String NOTES =
      """
      services:
        app:
          image: %1$s
          command: [sleep, "86400"]
          volumes: [pages:/pages]
          stop_grace_period: 0s
          deploy: {update_config: {monitor: 0s}}
        report:
          image: %1$s
          command: [sh, -c, 'echo "report $$MUSTER_RUN <b>"; cat /pages/note; test ! -e /pages/jam']
          volumes: [pages:/pages:ro]
          x-muster: {schedule: "30 2 29 2 *"}
      volumes: {pages: }
      """;

  final Fleet fleet = new Fleet(Fleet.Kind.CONTAINERS);
  final Muster muster = fleet.muster();

  /** Returns the commit that {@code shop} is deployed from. */
  String populate(Path repository) {
    fleet.serve(fleet.core(), "--node", CORE);
    fleet.join(fleet.add(EAST));
    muster.ok("repo", "add", "vault", repository.toString());
    muster.up("notes", NOTES.formatted(TestImages.BUSYBOX), "--on", CORE, "--detach").expect(0);
    Path shop = muster.write("shop/compose.yaml", SHOP.formatted(TestImages.BUSYBOX, "1"));
    git(shop, "init", "-q");
    git(shop, "add", ".");
    git(shop, "-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "-qm", "One");
    muster.ok("up", shop.toString(), "--spread", "--message", "Open the <shop>");
    muster.ok("wait", "notes");
    return git(shop, "rev-parse", "HEAD").substring(0, 7);
  }

  /** Starts a canary of {@code shop}. */
  void release(String version) {
    muster.up("shop", SHOP.formatted(TestImages.BUSYBOX, version), "--detach").expect(0);
  }

  /** Asks {@code shop} so many times, with the cookie that chooses a side, and gives the bodies. */
  String ask(String page, int times, int cookie) {
    String url = "http://%s:8080/%s?[1-%d]".formatted(fleet.core().address(), page, times);
    return fleet
        .core()
        .host()
        .run("curl", "-s", "--noproxy", "*", "-b", "muster-canary=" + cookie, url)
        .orFail()
        .strip();
  }

  String inNotes(String script) {
    return muster.ok("exec", "notes", "app", "sh", "-c", script).out().strip();
  }

  /** Each replica of a module, as its service and its node. */
  List<String> replicas(String module) {
    return fleet
        .list("assignments", "status", module)
        .flatMap(each ->
            each.path("replicas")
                .valueStream()
                .map(replica -> text(replica, "service") + " " + text(each, "node")))
        .toList();
  }

  /** One field of each entry of a list in a command's JSON. */
  Stream<String> column(String list, String field, String... command) {
    return fleet.list(list, command).map(each -> text(each, field));
  }

  /** Drops the UDP that arrives at a node, which cuts its tunnels and nothing else. */
  void blockTunnels(String node, boolean blocked) {
    String rules =
        blocked
            ? "add table inet cut; add chain inet cut in { type filter hook prerouting priority -500; }; add rule inet cut in meta l4proto udp iifname eth0 drop"
            : "delete table inet cut";
    fleet.machine(node).host().run("nft", rules).orFail();
  }

  private static String text(JsonNode entry, String field) {
    return entry.path(field).asString();
  }

  private static String git(Path folder, String... words) {
    return Commands.run(Commands.join(List.of("git", "-C", folder.toString()), words)).orFail();
  }

  @Override
  public void close() throws IOException {
    fleet.close();
  }
}
