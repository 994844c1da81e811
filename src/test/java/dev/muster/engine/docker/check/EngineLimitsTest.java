package dev.muster.engine.docker.check;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.engine.docker.Draft;
import dev.muster.engine.docker.api.ApiVersion;
import dev.muster.engine.docker.api.DockerAddress;
import dev.muster.engine.docker.api.DockerEngineInfo;
import dev.muster.engine.docker.spec.ContainerInputs;
import dev.muster.engine.docker.spec.CreateRequests;
import dev.muster.engine.docker.spec.NetworkEndpointBuilder;
import dev.muster.engine.docker.spec.ServedNames;
import dev.muster.engine.docker.wire.DockerJson;
import dev.muster.engine.docker.wire.MountSpec;
import dev.muster.engine.docker.wire.SystemInfo;
import dev.muster.engine.runtime.ReplicaStartRequest;
import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.ResourceOwner;
import dev.muster.model.plan.ResolvedImage;
import dev.muster.model.plan.ServicePlan;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What engines that the test bed does not have would be asked, and refused. */
class EngineLimitsTest {
  private static final String NEW_KEYS =
      """
      services:
        web:
          image: app
          annotations: {a: b}
          healthcheck: {test: 'true', start_period: 5s, start_interval: 1s}
          volumes: [{type: volume, source: data, target: /data, volume: {subpath: part}}]
          networks: {back: {gw_priority: 2, interface_name: eth7}, front: {mac_address: '02:00:00:00:00:01'}}
      volumes: {data: {}}
      networks: {back: {enable_ipv4: false, enable_ipv6: true}, front: {}}
      """;

  @TempDir Path folder;

  @Test
  void anOldEngineRefusesEachNewKeyByName() throws IOException {
    assertThat(new FeatureCheck(engine(41), launch(NEW_KEYS).service()).problems())
        .extracting(Problem::key)
        .containsExactlyInAnyOrder(
            "services.web.annotations",
            "services.web.healthcheck.start_interval",
            "services.web.volumes",
            "services.web.networks.back.gw_priority",
            "services.web.networks.back.interface_name",
            "services.web.networks.front.mac_address",
            "networks.back.enable_ipv4");
  }

  @Test
  void aNewEngineIsSentThemAll() throws IOException {
    ReplicaStartRequest launch = launch(NEW_KEYS);
    assertThat(new FeatureCheck(engine(48), launch.service()).problems()).isEmpty();
    ContainerInputs plan =
        new ContainerInputs(
            engine(48), launch, "image", null, Map.of(), ServedNames.NONE, List.of(), Set.of());
    assertThat(NetworkEndpointBuilder.afterwards(plan)).isEmpty();
    assertThat(DockerJson.MAPPER.writeValueAsString(CreateRequests.of(plan)))
        .contains(
            "\"Annotations\":{\"a\":\"b\"}",
            "\"StartInterval\":1000000000",
            "\"Subpath\":\"part\"",
            "\"GwPriority\":2",
            "endpoint.ifname\":\"eth7\"",
            "\"MacAddress\":\"02:00:00:00:00:01\"");
  }

  @Test
  void gpusAndTheLimitsOfSpecialKernelsAreSent() throws IOException {
    ReplicaStartRequest launch =
        launch(
            "services: {web: {image: app, gpus: all, privileged: true, cpu_rt_runtime: 400, storage_opt: {size: 1G}, blkio_config: {weight: 300}}}");
    assertThat(
            DockerJson.MAPPER.writeValueAsString(
                CreateRequests.of(
                    new ContainerInputs(
                        engine(48),
                        launch,
                        "image",
                        null,
                        Map.of(),
                        ServedNames.NONE,
                        List.of(),
                        Set.of()))))
        .contains(
            "\"Count\":-1,\"Capabilities\":[[\"gpu\"]]",
            "\"Privileged\":true",
            "\"CpuRealtimeRuntime\":400",
            "\"StorageOpt\":{\"size\":\"1G\"}",
            "\"BlkioWeight\":300");
  }

  @Test
  void whatCgroupV2LacksGivesAWarning() throws IOException {
    ReplicaStartRequest launch =
        launch("services: {web: {image: app, mem_swappiness: 5, oom_kill_disable: true}}");
    FeatureCheck check = new FeatureCheck(engine(48), launch.service());
    assertThat(check.problems()).isEmpty();
    assertThat(check.warnings())
        .extracting(Problem::key)
        .containsExactly("services.web.mem_swappiness", "services.web.oom_kill_disable");
  }

  @Test
  void underSelinuxDockerIsAskedToLabelSecretsAndConfigs() throws IOException {
    ReplicaStartRequest launch = launch("services: {web: {image: app}}");
    List<MountSpec> files =
        List.of(new MountSpec("bind", "/memory/secrets", "/run/secrets", true, null, null, null));
    Function<DockerEngineInfo, String> request =
        engine ->
            DockerJson.MAPPER.writeValueAsString(
                CreateRequests.of(
                    new ContainerInputs(
                        engine,
                        launch,
                        "image",
                        null,
                        Map.of(),
                        ServedNames.NONE,
                        files,
                        Set.of())));

    assertThat(request.apply(engine(48, "name=selinux")))
        .contains("\"Binds\":[\"/memory/secrets:/run/secrets:ro,z\"]")
        .containsOnlyOnce("/memory/secrets");
    assertThat(request.apply(engine(48))).contains("\"Source\":\"/memory/secrets\"");
  }

  @Test
  void aRemoteEngineRefusesFilesThatItCouldNotMount() throws IOException {
    ReplicaStartRequest launch =
        launch(
            "services: {web: {image: app, configs: [c], devices: [/dev/only-there]}}\nconfigs: {c: {content: x}}");
    assertThat(new HostPathAndEnvironmentCheck(engine(48).address(), launch.service()).problems())
        .extracting(Problem::code)
        .containsExactly("remote-engine");
  }

  private ReplicaStartRequest launch(String compose) throws IOException {
    Files.writeString(folder.resolve("compose.yaml"), compose);
    ResourceOwner owner =
        new ResourceOwner("mesh", "node", new ModuleId("default", "shop"), "first");
    ResolvedImage image =
        new ResolvedImage("sha256:1", null, List.of(), false, Duration.ZERO, null, null);
    ServicePlan web =
        Draft.read(owner, folder, Map.of("HOME", folder.toString()))
            .workload(_ -> image)
            .services()
            .get("web");
    return new ReplicaStartRequest(owner, web, web.slots().getFirst(), new TreeMap<>());
  }

  private static DockerEngineInfo engine(int minor, String... securityOptions) {
    SystemInfo cgroupV2 =
        new SystemInfo(
            "any",
            "Linux",
            "x86_64",
            List.of(),
            "",
            "json-file",
            "2",
            true,
            true,
            true,
            true,
            true,
            true,
            false,
            Map.of(),
            List.of(securityOptions),
            List.of(),
            null);
    return new DockerEngineInfo(
        new DockerAddress(URI.create("tcp://engine.test:2375"), null),
        new ApiVersion(minor),
        cgroupV2,
        "linux/amd64");
  }
}
