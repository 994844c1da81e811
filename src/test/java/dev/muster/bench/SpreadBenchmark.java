package dev.muster.bench;

import dev.muster.compose.Folder;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.Layout;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.planner.Planning;
import dev.muster.planner.placement.SpreadScheduler;
import dev.muster.planner.workload.ModulePlanningContext;
import dev.muster.support.SafeFiles;
import dev.muster.system.Muster;
import dev.muster.system.fleet.Fleet;
import dev.muster.system.fleet.Machine;
import dev.muster.testbed.DockerHost;
import dev.muster.testbed.DockerRelease;
import dev.muster.testbed.Load;
import dev.muster.testbed.TestImages;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Times the scheduler, and an update over three hosts beside Swarm on the same three. */
public final class SpreadBenchmark {
  private static final int ROUNDS = 3;
  private static final String STACK =
      """
      services:
        web:
          image: "%s"
          command: [sh, -c, 'echo %d >/tmp/index.html; trap exit TERM; httpd -h /tmp; sleep 86400 & wait']
          healthcheck: {test: [CMD, pidof, httpd], interval: 1s}
          %s
          deploy:
            replicas: 6
            %s
            update_config: {parallelism: %d, order: start-first, monitor: %s}
      """;

  private SpreadBenchmark() {}

  public static void main(String[] arguments) throws IOException {
    scheduler();
    try (Fleet fleet = new Fleet(Fleet.Kind.CONTAINERS)) {
      fleet.serve(fleet.core(), "--node", Fleet.CORE);
      DockerHost manager = fleet.core().docker();
      manager.docker("swarm", "init", "--advertise-addr", fleet.core().address());
      for (String name : List.of(Fleet.EAST, Fleet.WEST)) {
        Machine machine = fleet.add(name, DockerRelease.CURRENT);
        fleet.join(machine);
        machine
            .docker()
            .docker(
                "swarm",
                "join",
                "--token",
                manager.docker("swarm", "join-token", "-q", "worker"),
                fleet.core().address() + ":2377");
      }
      Sheet sheet =
          new Sheet(
              "`parallelism`",
              "`monitor`",
              "Muster",
              "Swarm",
              "Swarm ÷ Muster",
              "Muster's requests lost");
      updates(fleet, 1, "0s", sheet);
      updates(fleet, 2, "0s", sheet);
      updates(fleet, 1, "5s", sheet);
      System.out.print(sheet);
    }
  }

  /**
   * Swarm's routing mesh needs IPVS, which not every kernel has, so its service takes no requests.
   */
  private static void updates(Fleet fleet, int parallelism, String monitor, Sheet sheet)
      throws IOException {
    Muster muster = fleet.muster();
    DockerHost manager = fleet.core().docker();
    int[] version = {0};
    Runnable ours =
        () ->
            muster
                .up(
                    "site",
                    STACK.formatted(
                        TestImages.BUSYBOX,
                        ++version[0],
                        "ports: [{target: 80, published: '8080', app_protocol: http}]",
                        "",
                        parallelism,
                        monitor),
                    "--spread")
                .expect(0);
    ours.run();
    Path file =
        muster.write(
            "swarm/compose.yaml",
            STACK.formatted(
                TestImages.BUSYBOX, 0, "", "endpoint_mode: dnsrr", parallelism, monitor));
    manager.docker(
        "stack",
        "deploy",
        "--detach=false",
        "--resolve-image",
        "never",
        "-c",
        file.resolve("compose.yaml").toString(),
        "site");
    Runnable theirs =
        () ->
            manager.docker(
                "service",
                "update",
                "--quiet",
                "--no-resolve-image",
                "--env-add",
                "VERSION=" + version[0],
                "site_web");
    try (Load load =
        new Load(
            manager.host().prefix(), "http://" + fleet.machine(Fleet.EAST).address() + ":8080/")) {
      List<Samples> times = Samples.byTurns(0, ROUNDS, ours, theirs);
      Load.Tally tally = load.end();
      sheet.row(
          parallelism,
          monitor,
          times.getFirst(),
          times.getLast(),
          Sheet.ratio(times.getLast().median(), times.getFirst().median()),
          tally.lost() + " of " + tally.sent());
    }
  }

  private static void scheduler() throws IOException {
    Path folder = Files.createTempDirectory("spread");
    Runnable large = placing(folder, 1_000);
    Runnable small = placing(folder, 100);
    System.out.println("10,000 replicas on 1,000 nodes, first run   " + Samples.of(1, large));
    // Ten small runs against one large, so that both meet as much garbage collection.
    List<Samples> times =
        Samples.byTurns(10, 31, () -> IntStream.range(0, 10).forEach(_ -> small.run()), large);
    System.out.println("10,000 replicas on 1,000 nodes              " + times.getLast());
    System.out.printf(
        "That is %.1f times as long as 1,000 on 100%n",
        10 * times.getLast().median() / times.getFirst().median());
    SafeFiles.deleteTree(folder);
  }

  /** Ten services, each with as many replicas as there are nodes, and each kind of rule. */
  private static Runnable placing(Path folder, int count) {
    String service =
        "  s%d: {image: app, deploy: {replicas: %d, resources: {reservations: {memory: 64m}}, placement: {max_replicas_per_node: 3, constraints: [node.labels.zone != z%1$d], preferences: [{spread: node.labels.zone}]}}}\n";
    Planning planning = new Planning();
    DeploymentInputs inputs =
        planning
            .add(
                new Folder(folder.resolve("of" + count))
                    .compose(
                        IntStream.range(0, 10)
                            .mapToObj(index -> service.formatted(index, count))
                            .collect(Collectors.joining("", "services:\n", ""))))
            .spreadAs(Layout.EMPTY);
    NodeStatesSnapshot fleet = Planning.fleet(count, 10);
    return () -> {
      ModulePlanningContext context = planning.context(Planning.EMPTY, fleet);
      Layout layout =
          SpreadScheduler.place(
                  ModuleState.of(Planning.EMPTY),
                  context,
                  inputs,
                  planning.occupancy(Planning.APP),
                  SpreadScheduler.Request.PLAIN)
              .orRefuse()
              .layout();
      if (layout.replicas().keySet().stream().mapToInt(layout::total).sum() != 10 * count) {
        throw new IllegalStateException("not every replica was placed");
      }
    };
  }
}
