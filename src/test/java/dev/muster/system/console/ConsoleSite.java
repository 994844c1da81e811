package dev.muster.system.console;

import dev.muster.daemon.node.CrowdNode;
import dev.muster.support.SafeFiles;
import dev.muster.system.Muster;
import dev.muster.system.fleet.Running;
import dev.muster.testbed.Commands;
import dev.muster.testbed.TestPorts;
import dev.muster.world.fake.FakeRuntimes;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * A real {@code muster serve} whose node {@code core} runs real host processes, and three more real
 * engines whose containers are fakes.
 */
final class ConsoleSite implements AutoCloseable {
  static final String SHOP =
      """
      x-muster:
        requires: {acme-ca: {}, postgres: {as: DB}}
        settings:
          WORKERS: {default: "4", description: Worker threads in each replica}
          %s
      services:
        web:
          x-muster: {runtime: process}
          command:
            - sh
            - -c
            - |
              trap 'exit 0' TERM
              echo "shop $$V is starting with $$WORKERS workers"
              echo "$$MOTTO"
              until [ -e "$$CRASH_IF" ]; do sleep 0.5; done
              echo 'cannot parse WORKERS' >&2; exit 3
          environment:
            V: "%s"
            CRASH_IF: "%s"
            WORKERS: ${WORKERS}
            MOTTO: ${MOTTO:-ready for orders}
            CACHE_MB: ${CACHE_MB:-}
            DATABASE_URL: ${DB_URL}
          secrets: [{source: payments, x-muster: {on_change: none}}]
          deploy: {replicas: 2, update_config: {monitor: %s}}
      secrets:
        payments: {external: true, name: payment-key}
      """;

  static final String API =
      """
      x-muster:
        requires: {postgres: {}}
        provides: {orders: {facts: {url: 'http://api'}}}
      services:
        app:
          image: example/api:%s
          ports: ['8080:8080']
          deploy: {update_config: {monitor: %s}}
      """;

  static final String AUTHORITY =
      """
      x-muster:
        provides: {acme-ca: {facts: {directory: 'https://%s.example/directory'}}}
        seats: {ca: {delivers: [acme-ca]}}
      """;

  private static final String PROXY =
      """
      x-muster: {requires: {acme-ca: {}, orders: {}}}
      services:
        proxy: {image: example/proxy:2, deploy: {update_config: {monitor: 0s}}}
      """;

  final Muster muster = Muster.local();
  private final List<CrowdNode> nodes = new ArrayList<>();
  private final Running serve;

  ConsoleSite() throws IOException {
    serve =
        new Running(
            muster,
            "serve",
            "--node",
            "core",
            "--listen",
            TestPorts.onLoopback().toString(),
            "--bus-listen",
            TestPorts.onLoopback().toString());
    serve.awaitText("listening on");
  }

  void populate() throws IOException {
    for (String name : List.of("east", "north", "west")) {
      CrowdNode node =
          new CrowdNode(
              muster.home().resolveSibling("nodes"),
              muster.ok("node", "add", name, "--label", "role=edge").out().strip(),
              "127.0.0.1");
      nodes.add(node);
      node.start(FakeRuntimes::onTheRealClock);
    }
    Muster.eventually()
        .until(() ->
            muster
                .ok("node", "ls", "--json")
                .json()
                .findValuesAsString("state")
                .equals(Collections.nCopies(4, "ready")));
    muster.runWithInput("canary-secret-1", "secret", "set", "payment-key").expect(0);
    muster
        .up(
            "db",
            "x-muster: {provides: {postgres: {facts: {url: 'postgres://db/shop'}}}}",
            "--on",
            "core")
        .expect(0);
    muster.up("internal-ca", AUTHORITY.formatted("internal"), "--on", "core").expect(0);
    muster.up("api", API.formatted("1.4", "0s"), "--on", "role=edge").expect(0);
    muster.up("proxy", PROXY, "--on", "east").expect(0);
    muster.up("shop", shop("", "1", "0s"), "--on", "core").expect(0);
  }

  /** Only version 2 crashes, and only once {@link #crash} has been called. */
  String shop(String setting, String version, String monitor) {
    return SHOP.formatted(
        setting, version, muster.home().resolveSibling("crash-" + version), monitor);
  }

  void crash() throws IOException {
    Files.createFile(muster.home().resolveSibling("crash-2"));
  }

  String link(String... flags) {
    return muster.ok(Commands.join(List.of("console"), flags).toArray(String[]::new)).out().strip();
  }

  List<String> audit() {
    return muster.ok("audit", "--json").json().findValuesAsString("action").stream()
        .filter(action -> !action.equals("console"))
        .toList();
  }

  @Override
  public void close() throws IOException {
    try {
      // The others' replicas are fakes, and end with their engines.
      muster.run("down", "shop", "--purge");
    } finally {
      nodes.forEach(CrowdNode::close);
      serve.close();
      SafeFiles.deleteTree(muster.home());
      muster.close();
    }
  }
}
