package dev.muster.world.placement;

import dev.muster.model.network.Flow;
import dev.muster.model.network.PlannedFlow;
import dev.muster.model.view.ChangeResult;
import dev.muster.model.view.DeploymentView;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;

/** A scenario with the spread module {@code shop}, on three nodes of the private network. */
abstract class SpreadScenario extends PlacementScenario {
  static final String VOLUMES = "volumes: {data: }\n";
  static final String AFTER_DB = "depends_on: {db: {condition: service_healthy}}";
  static final String AFTER_MIGRATION =
      "depends_on: {migrate: {condition: service_completed_successfully}}";

  @Override
  protected String[] nodes() {
    return new String[] {"a", "b", "c"};
  }

  @BeforeEach
  void joinThePrivateNetwork() {
    usePrivateNetwork();
  }

  static String on(String node) {
    return "deploy: {placement: {constraints: [node.hostname == " + node + "]}}";
  }

  /** A database on {@code a}, a migration on {@code b}, and three replicas of web. */
  static String shop(String migration, String web) {
    return "services:\n"
        + service("db", "V: db", "volumes: [data:/data]", on("a"))
        + service("migrate", "V: " + migration + ", EXIT_AFTER: 3, EXIT_CODE: 0", AFTER_DB, on("b"))
        + service("web", web, AFTER_MIGRATION, "deploy: {replicas: 3}")
        + VOLUMES;
  }

  ChangeResult submitSpread(String compose, String... among) {
    return submit("shop", compose, null, true, ASKED, among);
  }

  void spread(String compose, String... among) {
    passes(submitSpread(compose, among));
  }

  /** The node of each running replica of a service. */
  List<String> sites(String service) {
    return Stream.of(nodes())
        .flatMap(node ->
            world.node(node).runtime.running().stream()
                .filter(each -> each.startsWith(service + "."))
                .map(_ -> node))
        .toList();
  }

  /** The {@code V} of each running replica of a service. */
  List<String> versions(String service) {
    return Stream.of(nodes())
        .flatMap(node -> world.node(node).runtime.running().stream())
        .filter(each -> each.startsWith(service + "."))
        .map(each -> each.split("=", 2)[1])
        .toList();
  }

  /** The {@code V} of each start of a service, on any node. */
  List<String> starts(String service) {
    return Stream.of(nodes())
        .flatMap(node -> world.node(node).runtime.history().stream())
        .filter(each -> each.startsWith("start " + service + "."))
        .map(each -> each.split("=", 2)[1])
        .toList();
  }

  /** Lets a deployment run to its verdict, with a check after every tenth of a second. */
  DeploymentView watch(ChangeResult accepted, Runnable check) {
    for (int step = 0; step < 6_000 && latest("shop").state().isOpen(); step++) {
      world.pass(Duration.ofMillis(100));
      check.run();
    }
    return world.verdict(accepted);
  }

  /** The nodes to which a node sends new connections for a service of the module. */
  List<String> routes(String from, String service) {
    return world.node(from).network.plan.flows().stream()
        .filter(each -> each.state() != PlannedFlow.State.CLOSING)
        .map(PlannedFlow::flow)
        .filter(flow -> flow.from().equals(from) && flow.service().equals(service))
        .map(Flow::to)
        .toList();
  }
}
