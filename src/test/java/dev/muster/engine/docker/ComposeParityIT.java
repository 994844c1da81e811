package dev.muster.engine.docker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.compose.keys.KeyTable;
import dev.muster.system.Muster;
import dev.muster.testbed.Commands;
import dev.muster.testbed.DockerHost;
import dev.muster.testbed.TestImages;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;

/** A file with every honoured key gives the same containers under Muster as under Compose. */
class ComposeParityIT {
  private static final Path FOLDER =
      Path.of("src/test/resources/dev/muster/engine/docker/every-key").toAbsolutePath();

  /** The keys that the file lacks, with all that is under them, by the reason. */
  private static final Map<String, List<String>> LEFT_OUT =
      Map.of(
          "Docker 20.10 cannot honour it, so Muster refuses it",
          List.of(
              "annotations",
              "healthcheck.start_interval",
              "networks.gw_priority",
              "networks.interface_name",
              "volumes.volume.subpath"),
          "it needs every capability, which a machine that is itself a container lacks",
          List.of("privileged", "post_start.privileged", "pre_stop.privileged"),
          "it chooses nodes and changes no container, so SpreadIT and the scenarios have it",
          List.of("deploy.mode", "deploy.placement"),
          "it needs a GPU",
          List.of("gpus", "deploy.resources.reservations.devices"),
          "it needs a real-time budget, a disk scheduler with weights or a file system with quotas",
          List.of(
              "cpu_rt_period",
              "cpu_rt_runtime",
              "blkio_config.weight",
              "blkio_config.weight_device",
              "storage_opt"),
          "Compose needs the buildx plugin for it, so DockerfilesIT and BuildsIT have it",
          List.of("build.additional_contexts", "build.secrets", "build.ssh"));

  /** Compose has external secrets only in Swarm. */
  private static final List<String> OF_THE_STORE = List.of("secrets.external", "secrets.name");

  /** Those whose own keys are names that the user chooses. */
  private static final Set<String> NAMED =
      Set.of(
          "services",
          "networks",
          "volumes",
          "secrets",
          "configs",
          "services.networks",
          "services.depends_on");

  @Test
  void theFileUsesEveryHonouredKeyOrSaysWhyNot() throws IOException {
    Set<String> used = new HashSet<>();
    collect(
        "",
        new Load(LoadSettings.builder().build())
            .loadFromString(Files.readString(FOLDER.resolve("compose.yaml"))),
        used);
    List<String> excused =
        Stream.concat(
                OF_THE_STORE.stream(),
                LEFT_OUT.values().stream().flatMap(List::stream).map(key -> "services." + key))
            .toList();
    assertThat(used).doesNotContainAnyElementsOf(excused);
    assertThat(
            KeyTable.all().stream().filter(row -> row.docker().isHonoured()).map(KeyTable.Row::key))
        .filteredOn(key ->
            !used.contains(key)
                && excused.stream().noneMatch(it -> (key + ".").startsWith(it + ".")))
        .isEmpty();
  }

  @Test
  void inspectShowsTheSameSettings() throws IOException {
    try (DockerHost engine = DockerHost.start()) {
      TestImages.busybox(engine);
      engine.docker("network", "create", "parity-outer");
      engine.docker("volume", "create", "parity-outer");
      Map<String, String> variables = variables(engine);

      compose(engine, variables, "--progress=quiet", "up", "--detach");
      List<String> expected =
          Snapshot.take(
              engine, "com.docker.compose.project=parity", kind -> "com.docker.compose." + kind);
      compose(engine, variables, "down", "--volumes");
      engine.docker("rmi", "parity/built:1", "parity/built:extra");

      List<String> actual = underMuster(engine, variables);
      assertThat(expected)
          .hasSizeGreaterThan(200)
          .contains("container main.HostConfig.ShmSize=33554432");
      Stream<String> lacking =
          expected.stream()
              .filter(line -> !actual.contains(line))
              .map(line -> "only Compose: " + line);
      Stream<String> added =
          actual.stream()
              .filter(line -> !expected.contains(line))
              .map(line -> "only Muster:  " + line);
      assertThat(Stream.concat(lacking, added).collect(Collectors.joining("\n"))).isEmpty();
    }
  }

  private static List<String> underMuster(DockerHost engine, Map<String, String> variables)
      throws IOException {
    try (Muster muster = new Muster(engine.prefix(), variables)) {
      muster.ok("up", FOLDER.toString());
      return Snapshot.take(engine, "dev.muster.module=parity", _ -> "dev.muster.key");
    }
  }

  private static Map<String, String> variables(DockerHost engine) throws IOException {
    boolean cgroupV1 = engine.docker("info", "--format={{.CgroupVersion}}").equals("1");
    Map<String, String> variables = new HashMap<>(engine.environment());
    variables.put("PARITY_SECRET", "from the shell");
    variables.put("SWAPPINESS", cgroupV1 ? "10" : "0");
    variables.put("OOM_KILL_DISABLE", Boolean.toString(cgroupV1));
    try (Stream<Path> disks = Files.list(Path.of("/sys/block"))) {
      Path disk =
          disks
              .map(it -> Path.of("/dev").resolve(it.getFileName()))
              .filter(Files::exists)
              .sorted()
              .findFirst()
              .orElseThrow();
      variables.put("DISK", disk.toString());
    }
    return variables;
  }

  private static void compose(
      DockerHost engine, Map<String, String> variables, String... arguments) {
    List<String> command =
        Commands.join(
            engine.prefix(),
            "env",
            "DOCKER_BUILDKIT=0",
            "docker-compose",
            "--project-directory=" + FOLDER);
    Commands.run(Commands.join(command, arguments), variables, "", Commands.LIMIT).orFail();
  }

  private static void collect(String path, Object node, Set<String> keys) {
    if (node instanceof List<?> list) {
      list.forEach(item -> collect(path, item, keys));
    } else if (node instanceof Map<?, ?> map && NAMED.contains(path)) {
      map.values().stream()
          .filter(Map.class::isInstance)
          .forEach(named -> collectFields(path, (Map<?, ?>) named, keys));
    } else if (node instanceof Map<?, ?> map) {
      collectFields(path, map, keys);
    }
  }

  private static void collectFields(String path, Map<?, ?> fields, Set<String> keys) {
    fields.forEach((name, value) -> {
      String key = name.equals("<<") ? path : path.isEmpty() ? name.toString() : path + "." + name;
      keys.add(key);
      if (name.equals("<<")) {
        collectFields(path, (Map<?, ?>) value, keys);
      } else {
        collect(key, value, keys);
      }
    });
  }
}
