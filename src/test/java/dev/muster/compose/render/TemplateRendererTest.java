package dev.muster.compose.render;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.muster.compose.Folder;
import dev.muster.compose.load.LoadedModule;
import dev.muster.model.FilePosition;
import dev.muster.model.Problem;
import dev.muster.model.source.CapturedModuleSource;
import dev.muster.model.source.VariableScope;
import dev.muster.model.spec.ContainerOptions;
import dev.muster.model.spec.ContainerResourceLimits;
import dev.muster.model.spec.Dependency;
import dev.muster.model.spec.Devices;
import dev.muster.model.spec.HealthCheck;
import dev.muster.model.spec.HealthCheckProbe;
import dev.muster.model.spec.ImageSource;
import dev.muster.model.spec.ModuleSpec;
import dev.muster.model.spec.Mount;
import dev.muster.model.spec.Port;
import dev.muster.model.spec.ReplicaSpec;
import dev.muster.model.spec.RestartPolicy;
import dev.muster.model.spec.RuntimeKind;
import dev.muster.model.spec.SecretOrConfigMount;
import dev.muster.model.spec.ServiceSpec;
import dev.muster.model.spec.UpdatePolicy;
import dev.muster.support.Json;
import dev.muster.support.SafeFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TemplateRendererTest {
  private Folder folder;

  @BeforeEach
  void folder(@TempDir Path temporary) {
    folder = new Folder(temporary.resolve("app"));
  }

  @Test
  void aBareServiceGetsTheDefaults() {
    ModuleSpec spec = folder.web("").spec();
    ServiceSpec web = spec.services().get("web");

    assertThat(web.image())
        .isEqualTo(new ImageSource("app", null, null, ImageSource.Pull.MISSING, null));
    assertThat(web.restart()).isEqualTo(RestartPolicy.DEFAULT);
    assertThat(web.update()).isEqualTo(UpdatePolicy.DEFAULT);
    assertThat(web.replicas()).isNull();
    assertThat(web.shape().command()).isNull();
    assertThat(web.shape().container()).isNotNull();
    assertThat(web.shape().networks()).containsOnlyKeys("default");
    assertThat(spec.networks().get("default").explicitName()).isNull();
  }

  @Test
  void theTemplateAloneIsEnoughAlsoAfterATripThroughJson() throws IOException {
    folder
        .compose(
            """
            include: [sub/compose.yaml]
            services:
              web:
                extends: {file: base.yaml, service: base}
                env_file: [a.env, {path: absent.env, required: false}]
                configs: [conf]
                volumes: ["~/x:/x"]
                security_opt: ["seccomp:profile.json"]
            configs: {conf: {file: app.conf}}
            """)
        .file("base.yaml", "services: {base: {build: .}}")
        .file("Dockerfile", "FROM a")
        .file("a.env", "A=$B")
        .file(".env", "B=1")
        .file("app.conf", "text")
        .file("profile.json", "{}")
        .file("sub/compose.yaml", "services: {db: {image: 'db:$TAG'}}")
        .file("sub/.env", "TAG=7");
    CapturedModuleSource template =
        Json.read(Json.bytes(folder.load().template()), CapturedModuleSource.class);
    SafeFiles.deleteTree(folder.path());

    ModuleSpec spec = TemplateRenderer.render(template, new TreeMap<>()).spec();

    ReplicaSpec web = spec.services().get("web").shape();
    assertThat(web.environment()).isEqualTo(Map.of("A", "1"));
    assertThat(web.container().privileges().securityOpt()).containsExactly("seccomp={}");
    assertThat(web.configs())
        .containsExactly(new SecretOrConfigMount("conf", "/conf", null, null, null, null));
    assertThat(((Mount.Bind) web.mounts().getFirst()).source())
        .isEqualTo(folder.path().resolveSibling("home/x").toString());
    assertThat(spec.configs().get("conf").text()).isEqualTo("text");
    assertThat(spec.services().get("db").image().reference()).isEqualTo("db:7");
    assertThat(Json.read(Json.bytes(spec), ModuleSpec.class)).isEqualTo(spec);
  }

  @Test
  void theOrderOfKeysAndCommentsDoNotMatter() {
    ModuleSpec first =
        folder
            .web(
                "environment: [A=1, B, C]\nextra_hosts: {a: 10.0.0.1, b: 10.0.0.2}\nulimits: {nofile: 1, core: 2}\nnetworks: {default: {aliases: [x]}}")
            .spec();
    ModuleSpec second =
        folder
            .web(
                "# note\nnetworks: {default: {aliases: [x]}}\nulimits: {core: 2, nofile: 1}\nextra_hosts: {b: 10.0.0.2, a: 10.0.0.1}\nenvironment: {C: , B: , A: 1}")
            .spec();
    assertThat(second).isEqualTo(first);
    assertThat(first.services().get("web").shape().unsetEnvironment()).containsExactly("B", "C");
  }

  @Test
  void builtInsAndOverridesArriveAtRender() {
    folder
        .compose(
            """
            services:
              web:
                image: app
                container_name: ${MUSTER_ID}-web
                ports: ["${MUSTER_NODE_ADDRESS}:80:80"]
                environment: ["NODE=${MUSTER_NODE:?}", WORKERS, MUSTER_ORG]
                volumes: ["data:/data"]
            volumes: {data: {name: "${MUSTER_ID}-data"}}
            """)
        .file(".env", "WORKERS=1\nMUSTER_NODE=laptop");
    LoadedModule loaded = folder.load();
    ModuleSpec spec =
        TemplateRenderer.render(
                loaded.template(),
                new TreeMap<>(
                    Map.of(
                        "MUSTER_ID",
                        "shop-1",
                        "MUSTER_NODE",
                        "edge",
                        "MUSTER_ORG",
                        "acme",
                        "MUSTER_NODE_ADDRESS",
                        "10.0.0.1",
                        "WORKERS",
                        "8")))
            .spec();

    assertThat(loaded.warnings()).isEmpty();
    assertThat(loaded.template().variables()).containsOnlyKeys("WORKERS");
    ReplicaSpec web = spec.services().get("web").shape();
    assertThat(web.environment())
        .isEqualTo(Map.of("NODE", "edge", "WORKERS", "8", "MUSTER_ORG", "acme"));
    assertThat(web.ports()).containsExactly(new Port(80, "80", "10.0.0.1", "tcp", null));
    assertThat(web.container().containerName()).isEqualTo("shop-1-web");
    assertThat(spec.volumes().get("data").explicitName()).isEqualTo("shop-1-data");
  }

  @Test
  void anOverrideCannotLeadToAFileThatWasNotStored() {
    CapturedModuleSource template =
        folder
            .web("env_file: ${STAGE:-a}.env")
            .file("a.env", "")
            .file("b.env", "")
            .load()
            .template();
    assertThatThrownBy(() ->
            TemplateRenderer.render(
                template,
                new VariableScope(
                    new TreeMap<>(),
                    new TreeMap<>(Map.of("STAGE", "b")),
                    new TreeMap<>(),
                    new TreeMap<>(),
                    false)))
        .hasMessageContaining("b.env was not stored");
  }

  @Test
  void placesLocateKeysInTheFileThatLastSetThem() {
    folder
        .web("ports: [80]\nenvironment: {PASS: hunter2}")
        .file("compose.override.yaml", "services:\n  web:\n    image: other\n");
    SortedMap<String, FilePosition> places =
        TemplateRenderer.render(folder.load().template(), new TreeMap<>()).places();

    assertThat(places.get("services.web")).hasToString("compose.yaml:2:3");
    assertThat(places.get("services.web.ports"))
        .isEqualTo(new FilePosition("compose.yaml", 4, 5, "    ports: [80]"));
    assertThat(places.get("services.web.image")).hasToString("compose.override.yaml:3:5");
    assertThat(places.get("services.web.environment").excerpt()).isEqualTo("    environment: ***");
  }

  @Test
  void mountsKeepWhetherTheirPathWasRelative() {
    List<Mount> mounts =
        folder
            .web(
                """
                volumes:
                  - ./conf:/conf:ro,z
                  - /var/log/:/log
                  - {type: bind, source: ../seed, target: /seed, x-muster: {ship: once}}
                  - /scratch
                  - {type: tmpfs, target: /t, tmpfs: {size: 1k, mode: 01777}}
                """)
            .service("web")
            .shape()
            .mounts();

    assertThat(mounts)
        .containsExactly(
            new Mount.Bind(
                folder.path() + "/conf",
                "conf",
                "/conf",
                true,
                true,
                null,
                "z",
                null,
                null,
                null,
                null,
                null),
            new Mount.Bind(
                "/var/log", null, "/log", false, true, null, null, null, null, null, null, null),
            new Mount.Bind(
                folder.path().getParent() + "/seed",
                "../seed",
                "/seed",
                false,
                false,
                null,
                null,
                null,
                Mount.Ship.ONCE,
                null,
                null,
                null),
            new Mount.Volume(null, "/scratch", false, false, null, new TreeMap<>()),
            new Mount.Tmpfs("/t", false, 1024L, 01777));
  }

  @Test
  void policiesAndProbesAreRead() {
    ServiceSpec web =
        folder
            .web(
                """
                restart: on-failure:3
                pull_policy: every_1d12h
                healthcheck: {x-muster: {http: "8080/ready?deep=1"}, interval: 2s, retries: 0}
                deploy:
                  replicas: 0
                  restart_policy: {delay: 5s}
                  update_config: {parallelism: 0, monitor: 0s, order: start-first, failure_action: pause, max_failure_ratio: 0}
                """)
            .service("web");

    assertThat(web.replicas()).isZero();
    assertThat(web.restart())
        .isEqualTo(new RestartPolicy(RestartPolicy.When.ON_FAILURE, 3, ofSeconds(5)));
    assertThat(web.update())
        .isEqualTo(
            new UpdatePolicy(
                0,
                Duration.ZERO,
                Duration.ZERO,
                true,
                UpdatePolicy.OnFailure.PAUSE,
                0,
                null,
                null,
                null,
                null));
    assertThat(web.image().refreshAfter()).isEqualTo(Duration.ofHours(36));
    assertThat(web.shape().healthCheck())
        .isEqualTo(
            new HealthCheck(
                new HealthCheckProbe.Http(8080, "/ready?deep=1"),
                ofSeconds(2),
                null,
                null,
                null,
                null));
  }

  @Test
  void resourcesAndDevicesAreRead() {
    ContainerOptions container =
        folder
            .web(
                """
                gpus: all
                devices: ["/dev/a:/dev/b:r", vendor.com/gpu=0]
                extra_hosts: ["db=[::1]"]
                deploy: {resources: {limits: {cpus: 0.5, memory: 1.5k, pids: 9}}}
                """)
            .service("web")
            .shape()
            .container();

    assertThat(container.limits())
        .extracting(
            ContainerResourceLimits::nanoCpus,
            ContainerResourceLimits::memory,
            ContainerResourceLimits::pids)
        .containsExactly(500_000_000L, 1536L, 9L);
    assertThat(container.addressing().extraHosts()).containsExactly("db:::1");
    assertThat(container.devices().mappings())
        .containsExactly(new Devices.Mapping("/dev/a", "/dev/b", "r"));
    assertThat(container.devices().requests())
        .containsExactly(
            new Devices.Claim("cdi", 0, List.of("vendor.com/gpu=0"), List.of(), new TreeMap<>()),
            new Devices.Claim(null, -1, List.of(), List.of("gpu"), new TreeMap<>()));
  }

  @Test
  void onlyActiveServicesAndWhatTheyUseAreInTheSpec() {
    folder.compose(
        """
        services:
          web: {image: a, network_mode: "service:vpn", depends_on: {debug: {condition: service_healthy, required: false}}}
          vpn: {image: a, networks: [outside]}
          debug: {image: a, profiles: [debug], volumes: ["dumps:/d"]}
        networks: {outside: {external: true}}
        volumes: {dumps: }
        """);
    ModuleSpec spec = folder.spec();

    assertThat(spec.services().get("web").dependsOn())
        .isEqualTo(Map.of("vpn", new Dependency(Dependency.Until.STARTED, true, true)));
    assertThat(spec.services().get("web").shape().networks()).isEmpty();
    assertThat(spec.networks()).containsOnlyKeys("outside");
    assertThat(spec.networks().get("outside").explicitName()).isEqualTo("outside");
    assertThat(spec.volumes()).isEmpty();
    assertThat(folder.flag("--profile", "debug").spec().volumes()).containsOnlyKeys("dumps");
  }

  @Test
  void aProcessHasFilesAndPlainSecretNamesButNoImageOrNetwork() {
    folder.compose(
        """
        services:
          web:
            x-muster: {runtime: process}
            command: java Main.java
            secrets: [{source: key, x-muster: {env: KEY}}, {source: key, target: copy, mode: 0400}]
        secrets: {key: {environment: HOME}}
        """);
    ModuleSpec spec = folder.spec();
    ReplicaSpec web = spec.services().get("web").shape();

    assertThat(web.runtime()).isEqualTo(RuntimeKind.PROCESS);
    assertThat(web.files()).isEqualTo(folder.load().bundles().getFirst().hash());
    assertThat(web.secrets())
        .containsExactly(
            new SecretOrConfigMount("key", "key", null, null, null, "KEY"),
            new SecretOrConfigMount("key", "copy", null, null, 0400, null));
    assertThat(web.container()).isNull();
    assertThat(spec.services().get("web").image()).isNull();
    assertThat(spec.networks()).isEmpty();
  }

  @Test
  void aProcessRefusesWhatOnlyAContainerCanDo() {
    folder.compose(
        "services: {web: {x-muster: {runtime: process}, command: a, volumes: ['/a:/a'], mem_limit: 1g, networks: [default]}}");
    assertThat(folder.problems())
        .extracting(Problem::key)
        .containsExactly("services.web.volumes", "services.web.mem_limit", "services.web.networks");
  }

  @Test
  void aMissingImageNeverImpliesAProcess() {
    assertThat(folder.compose("services: {web: {command: a}}").problem().message())
        .contains("neither an image nor a build");
  }
}
