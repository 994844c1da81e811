package dev.muster.world.orgs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.compose.Folder;
import dev.muster.model.Problem;
import dev.muster.model.spec.Build;
import dev.muster.model.spec.ContainerOptions;
import dev.muster.model.spec.ContainerResourceLimits;
import dev.muster.model.spec.Devices;
import dev.muster.model.spec.Hook;
import dev.muster.model.spec.HostnameAndDnsOptions;
import dev.muster.model.spec.ModuleSpec;
import dev.muster.model.spec.Mount;
import dev.muster.model.spec.Namespaces;
import dev.muster.model.spec.NetworkAttachment;
import dev.muster.model.spec.NetworkSpec;
import dev.muster.model.spec.Privileges;
import dev.muster.model.spec.ReplicaSpec;
import dev.muster.model.spec.ServiceSpec;
import dev.muster.model.spec.VolumeSpec;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.state.Node;
import dev.muster.model.view.ChangeResult;
import dev.muster.model.view.DeploymentView;
import dev.muster.model.view.ModuleOperation;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** An org is held to its nodes, and kept off the host, wherever a value comes from. */
class OrgLimitsTest extends OrgScenario {
  private static final String MODE =
      "x-muster: {provides: {mode: {shared: true, facts: {users: \"%s\"}}}}\n";
  private static final String USES_MODE = "x-muster: {requires: {mode: }}\n";

  /** The key that is refused, the service's keys, and the top-level ones. */
  private static final String WAYS =
      """
      privileged           | privileged: true
      cap_add              | cap_add: [NET_ADMIN]
      security_opt         | security_opt: ["apparmor=unconfined"]
      devices              | devices: ["/dev/null:/dev/x"]
      devices              | gpus: all
      devices              | deploy: {resources: {reservations: {devices: [{capabilities: [gpu]}]}}}
      device_cgroup_rules  | device_cgroup_rules: ["b 8:* rmw"]
      cgroup_parent        | cgroup_parent: system.slice
      runtime              | runtime: other
      annotations          | annotations: {a: b}
      logging              | logging: {driver: syslog}
      logging              | logging: {options: {syslog-address: "unix:///run/x"}}
      network_mode         | network_mode: host
      network_mode         | network_mode: bridge
      network_mode         | network_mode: "container:other"
      pid                  | pid: host
      pid                  | pid: "container:other"
      ipc                  | ipc: host
      ipc                  | ipc: "container:other"
      uts                  | uts: host
      userns_mode          | userns_mode: host
      cgroup               | cgroup: host
      volumes_from         | volumes_from: ["container:other"]
      external_links       | external_links: [other]
      volumes              | volumes: ["/etc:/x:ro"]
      post_start           | post_start: [{command: id, privileged: true}]
      pre_stop             | pre_stop: [{command: id, privileged: true}]
      x-muster.runtime     | x-muster: {runtime: process}; command: [id]
      image                | build: .; image: "postgres:17"
      build.tags           | build: {context: ., tags: [postgres]}
      build.network        | build: {context: ., network: host}
      build.cache_from     | build: {context: ., cache_from: [other]}
      build.context        | build: "https://git.example/app.git"
      build.additional_contexts | build: {context: ., additional_contexts: {a: "oci-layout:///srv/image"}}
      build.ssh            | build: {context: ., ssh: [default]}
      data.external        | volumes: [data:/v] | volumes: {data: {external: true}}
      data.driver          | volumes: [data:/v] | volumes: {data: {driver: nfs}}
      data.driver_opts     | volumes: [data:/v] | volumes: {data: {driver_opts: {type: none, o: bind, device: /}}}
      data.name            | volumes: [data:/v] | volumes: {data: {name: /etc}}
      n.external           | networks: [n] | networks: {n: {external: true, name: host}}
      n.driver             | networks: [n] | networks: {n: {driver: macvlan}}
      n.driver_opts        | networks: [n] | networks: {n: {driver_opts: {com.docker.network.bridge.name: docker0}}}
      n.ipam               | networks: [n] | networks: {n: {ipam: {config: [{subnet: 10.0.0.0/24}]}}}
      n.name               | networks: [n] | networks: {n: {name: "container:other"}}
      n.driver_opts        | networks: {n: {driver_opts: {a: b}}} | networks: {n: }
      """;

  @Test
  void eachWayToTheHostIsRefusedByItsKeyAndPlace() {
    assertThat(WAYS.lines())
        .allSatisfy(line -> {
          String[] parts = line.split(" *\\| ", -1);
          String image = parts[1].matches("(build|x-muster).*") ? "" : "image: app\n";
          Folder folder =
              folder(
                      "app",
                      "services:\n  web:\n"
                          + (image + parts[1].replace("; ", "\n")).indent(4)
                          + (parts.length > 2 ? parts[2] : ""))
                  .file("Dockerfile", "FROM app");

          Problem problem = refusal(() -> up(ACME, folder, "core"));

          assertThat(problem.code()).as(problem.message()).isEqualTo("host-not-allowed");
          assertThat(problem.key()).endsWith("." + parts[0]);
          assertThat(problem.place()).isNotNull();
        });
    assertThat(status(ACME).assignments()).isEmpty();
  }

  /**
   * A field that is added to one of these has to be judged in {@code HostAccess}, and then counted
   * here.
   */
  @Test
  void noPartOfASpecHasGoneUnjudged() {
    assertThat(
            Stream.of(
                    ModuleSpec.class,
                    ServiceSpec.class,
                    ReplicaSpec.class,
                    ContainerOptions.class,
                    Privileges.class,
                    Namespaces.class,
                    HostnameAndDnsOptions.class,
                    ContainerResourceLimits.class,
                    Devices.class,
                    Hook.class,
                    Mount.Bind.class,
                    Mount.Volume.class,
                    NetworkAttachment.class,
                    Build.class,
                    VolumeSpec.class,
                    NetworkSpec.class)
                .map(type -> type.getSimpleName() + " " + type.getRecordComponents().length)
                .collect(Collectors.joining(", ")))
        .isEqualTo(
            "ModuleSpec 5, ServiceSpec 11, ReplicaSpec 18, ContainerOptions 18, Privileges 8, Namespaces"
                + " 6, HostnameAndDnsOptions 11, ContainerResourceLimits 18, Devices 3, Hook 5, Bind 12, Volume 6, NetworkAttachment"
                + " 9, Build 18, VolumeSpec 5, NetworkSpec 12");
    assertThat(Mount.class.getPermittedSubclasses()).hasSize(3);
  }

  @Test
  void whatStaysInsideTheModuleIsAllowed() {
    passes(
        up(
            ACME,
            folder(
                "app",
                web(
                        "V: 1",
                        "ports: ['8080:80']",
                        "cap_drop: [ALL]",
                        "security_opt: ['no-new-privileges:true']",
                        "ipc: shareable",
                        "volumes: [data:/data]",
                        "tmpfs: [/tmp]",
                        "logging: {driver: local, options: {max-size: 1m}}")
                    + service(
                        "side",
                        "",
                        "network_mode: service:web",
                        "pid: service:web",
                        "volumes_from: [web]")
                    + "volumes: {data: {name: acme-data}}"),
            "core"));
  }

  @Test
  void aRelativeBindIsShippedEvenToTheSendersOwnMachine() {
    Folder folder = folder("app", web("V: 1", "volumes: ['./conf:/conf:ro']")).file("conf/a", "a");

    assertThat(refusal(() -> up(ACME, folder, "core")).code()).isEqualTo("files-needed");
    limit(true);
    assertThat(up(ACME, folder, "core").plan().getFirst().reasons())
        .contains("./conf mounted in place");
    assertThat(refusal(() -> limit(false)).message()).contains("mounts a path of the host");
  }

  @Test
  void aValueFromAVariableOrASettingIsJudgedAsItIsRendered() {
    Folder folder = folder("app", web("V: 1", "privileged: ${ROOT:-false}", "pid: ${PID:-}"));
    passes(up(ACME, folder, "core", "edge"));

    assertThat(
            refusal(() ->
                    operate(
                        ACME,
                        "app",
                        new ModuleOperation.Set("edge", new TreeMap<>(Map.of("PID", "host")))))
                .key())
        .isEqualTo("services.web.pid");
    assertThat(refusal(() -> up(ACME, folder.shell("ROOT", "true"))).key())
        .isEqualTo("services.web.privileged");
  }

  @Test
  void aFactThatTurnsIntoAWayIsNotTaken() {
    install("mode", MODE.formatted(""), "core");
    passes(
        up(
            ACME,
            folder("app", USES_MODE + web("V: \"x${MODE_USERS}\"", "userns_mode: ${MODE_USERS}")),
            "core"));

    install("mode", MODE.formatted("host"), "core");
    world.pass(seconds(30));

    assertThat(values("core")).containsExactly("x");
    assertThat(status(ACME).conditions())
        .singleElement()
        .satisfies(stale -> assertThat(stale.message()).contains("may not reach the host"));
    assertThat(refusal(() -> operate(ACME, "app", new ModuleOperation.Resume())).code())
        .isEqualTo("host-not-allowed");
  }

  @Test
  void aFactThatChangesWhileADeploymentWaitsIsJudgedAgain() {
    install("mode", MODE.formatted(""), "core");
    up(ACME, folder("app", web("V: 1", "deploy: {update_config: {monitor: 1m}}")), "core");
    ChangeResult queued =
        up(ACME, folder("app", USES_MODE + web("V: 2", "userns_mode: ${MODE_USERS}")));

    install("mode", MODE.formatted("host"), "core");

    assertThat(world.verdict(queued).problems())
        .extracting(Problem::code)
        .containsExactly("host-not-allowed");
    assertThat(values("core")).containsExactly("1");
  }

  @Test
  void aRollbackThatTodaysFactsWouldTakeToTheHostPausesInstead() {
    install("mode", MODE.formatted(""), "core");
    passes(up(ACME, folder("app", USES_MODE + web("V: 1", "userns_mode: ${MODE_USERS}")), "core"));
    install("mode", MODE.formatted("host"), "core");

    DeploymentView failed =
        world.verdict(
            up(ACME, folder("app", USES_MODE + web("V: \"${MODE_USERS}\", EXIT_AFTER: 1"))));

    assertThat(failed.state()).isEqualTo(DeploymentStage.PAUSED);
    assertThat(failed.problems().getLast().message()).contains("may not reach the host");
    assertThat(values("core")).doesNotContain("1");
  }

  @Test
  void anOrgUsesOnlyItsNodesAndCanStillLeaveOneThatItHasLost() {
    label("edge", "tier", "b");
    limit(null, "tier=b");
    Folder app = folder("app", web("V: 1"));

    assertThat(refusal(() -> up(ACME, app, "core")).code()).isEqualTo("node-not-allowed");
    passes(up(ACME, app));
    assertThat(values("edge")).containsExactly("1");
    assertThat(refusal(() -> operate(ACME, "app", new ModuleOperation.Assign("core"))).code())
        .isEqualTo("node-not-allowed");
    assertThat(refusal(() -> limit(null, "core")).fixes())
        .containsExactly("muster down app --org acme");

    label("edge", "tier", "a");
    assertThat(refusal(() -> operate(ACME, "app", new ModuleOperation.Restart(List.of()))).code())
        .isEqualTo("node-not-allowed");
    passes(operate(ACME, "app", new ModuleOperation.Stop(List.of())));
    passes(operate(ACME, "app", new ModuleOperation.Down(true)));
  }

  private void label(String name, String key, String value) {
    Node node = world.controller().registry().fleet().node(name).node();
    world
        .controller()
        .registry()
        .enrol(new Node(name, node.recipient(), null, new TreeMap<>(Map.of(key, value))));
  }
}
