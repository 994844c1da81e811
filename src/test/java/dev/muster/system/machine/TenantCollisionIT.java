package dev.muster.system.machine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.support.Json;
import dev.muster.system.Muster;
import dev.muster.testbed.Commands;
import dev.muster.testbed.DockerHost;
import dev.muster.testbed.TestImages;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/**
 * One module runs four times on one Docker engine, under names that are alike, and no two runs
 * share anything.
 */
class TenantCollisionIT {
  private static final String APP =
      """
      x-muster: {requires: {postgres: {as: DB}}}
      services:
        app:
          image: %s
          entrypoint: [sleep, "86400"]
          environment: {URL: "${DB_URL}", ID: "${MUSTER_ID}"}
          volumes:
            - data:/data
            - {type: bind, source: ./seed, target: /seed, x-muster: {ship: once}}
          secrets: [key]
          stop_grace_period: 0s
          deploy: {update_config: {monitor: 0s}}
      volumes: {data: }
      secrets: {key: {external: true, x-muster: {generate: true}}}
      """;
  private static final String SHARED =
      """
      x-muster: {provides: {postgres: {shared: true}}}
      services: {db: {healthcheck: {interval: 1s}, deploy: {update_config: {monitor: 0s}}}}
      """;
  private static final String PLACES = "/data /seed /var/lib/postgresql/data";

  private final DockerHost engine = DockerHost.shared();
  private final String image = TestImages.postgres(engine);
  private final List<Tenant> running = new ArrayList<>();

  private record Tenant(Muster mesh, String org, String module) {
    String sh(String script) {
      return mesh.ok("exec", "--org", org, module, "app", "sh", "-ec", script).out().strip();
    }
  }

  @Test
  void orgsAndMeshesShareNothingAndAPurgeTakesOnlyItsOwn() throws IOException {
    try (Muster one = Muster.on(engine);
        Muster two = Muster.on(engine)) {
      try {
        CompletableFuture<Void> second = CompletableFuture.runAsync(() -> serve(two, "a"));
        serve(one, "a", "a-b");
        second.join();
        Tenant purged = new Tenant(one, "a", "c");
        Map<Tenant, Set<String>> inventories = new LinkedHashMap<>();
        for (Tenant tenant :
            List.of(
                purged,
                new Tenant(one, "a-b", "c"),
                new Tenant(one, "a", "b-c"),
                new Tenant(two, "a", "c"))) {
          inventories.put(tenant, install(tenant));
        }
        assertThat(inventories.values().stream().flatMap(Set::stream)).doesNotHaveDuplicates();
        Tenant neighbour = running.get(1);
        assertThat(
                neighbour
                    .mesh()
                    .run(
                        "exec",
                        "--org",
                        "a-b",
                        "c",
                        "app",
                        "sh",
                        "-c",
                        "psql \"${URL%/*}/" + purged.sh("echo ${URL##*/}") + "\" -c 'TABLE t'")
                    .expect(2)
                    .err())
            .contains("permission denied");

        one.ok("down", "c", "--org", "a", "--purge");
        running.remove(purged);

        Set<String> left = existing(inventories.values().stream().flatMap(Set::stream), one, two);
        assertThat(left).doesNotContainAnyElementsOf(inventories.get(purged));
        for (Tenant tenant : running) {
          assertThat(left)
              .containsAll(
                  inventories.get(tenant).stream()
                      .filter(item -> !item.matches("(id|secret) .*"))
                      .toList());
          assertThat(
                  tenant
                      .sh(
                          "for d in "
                              + PLACES
                              + "; do cat $d/owner; done; psql -XAt \"$URL\" -c 'TABLE t'")
                      .lines())
              .hasSize(4)
              .containsOnly(tenant.sh("echo $ID"));
        }
      } finally {
        running.forEach(
            tenant -> tenant.mesh().run("down", tenant.module(), "--org", tenant.org(), "--purge"));
      }
    }
  }

  @Test
  void whatOneOrgBuildsIsNoImageToAnother() throws IOException {
    String build =
        "services: {app: {build: ., %s command: [sleep, '600'], stop_grace_period: 0s, deploy: {update_config: {monitor: 0s}}}}";
    try (Muster muster = Muster.on(engine)) {
      muster.ok("org", "add", "other");
      muster.write("maker/Dockerfile", "FROM " + TestImages.busybox(engine));
      muster.up("maker", build.formatted("image: tenant-private,")).expect(0);
      muster.write("user/Dockerfile", "FROM tenant-private");

      assertThat(
              muster
                  .up(
                      "taker",
                      "services: {app: {image: tenant-private, pull_policy: never}}",
                      "--org",
                      "other")
                  .expect(1)
                  .err())
          .contains("has no image tenant-private");
      assertThat(muster.up("user", build.formatted(""), "--org", "other").expect(1).err())
          .contains("which another org has built");
    }
  }

  private void serve(Muster mesh, String... orgs) {
    Stream.of(orgs).forEach(org -> mesh.ok("org", "add", org));
    mesh.ok("set", "postgres", "POSTGRES_IMAGE=" + image);
    mesh.ok(
        "up",
        "catalog:postgres",
        "-f",
        mesh.write("shared.yaml", SHARED).resolve("shared.yaml").toString());
  }

  /**
   * Returns all that it has. The list is taken from what the replica uses and PostgreSQL has
   * gained, and held against Muster's labels.
   */
  private Set<String> install(Tenant tenant) {
    Muster mesh = tenant.mesh();
    Set<String> before = inPostgres(mesh);
    mesh.write(tenant.module() + "/seed/owner", "");
    running.add(tenant);
    // The org's store is one for all its modules, so each names a secret of its own.
    mesh.up(
            tenant.module(),
            APP.formatted(image)
                .replace("external: true", "external: true, name: " + tenant.module()),
            "--org",
            tenant.org())
        .expect(0);
    List<String> own =
        tenant
            .sh(
                "for d in "
                    + PLACES
                    + "; do echo $ID >>$d/owner; done; psql -Xq \"$URL\" -c \"CREATE TABLE t AS SELECT '$ID'\"; hostname; echo id $ID; echo secret $(cat /run/secrets/key)")
            .lines()
            .toList();

    JsonNode container = Json.MAPPER.readTree(engine.docker("inspect", own.getFirst())).get(0);
    Set<String> inventory = new TreeSet<>(own.subList(1, 3));
    inventory.add("container " + container.path("Name").asString().substring(1));
    container
        .path("Mounts")
        .forEach(mount ->
            inventory.add(
                mount.has("Name")
                    ? "volume " + mount.path("Name").asString()
                    : "folder " + mount.path("Source").asString()));
    container
        .at("/NetworkSettings/Networks")
        .propertyNames()
        .forEach(network -> inventory.add("network " + network));
    String[] labelled =
        Stream.of("mesh", "org", "module")
            .map(key ->
                "--filter=label=dev.muster."
                    + key
                    + "="
                    + container.at("/Config/Labels").path("dev.muster." + key).asString())
            .toArray(String[]::new);
    assertThat(inDocker(labelled))
        .containsExactlyInAnyOrderElementsOf(
            inventory.stream()
                .filter(item -> item.matches("(container|volume|network) .*"))
                .toList());
    inPostgres(mesh).stream().filter(item -> !before.contains(item)).forEach(inventory::add);
    assertThat(inventory)
        .map(item -> item.split(" ", 2)[0])
        .containsExactly(
            "container",
            "database",
            "folder",
            "folder",
            "id",
            "network",
            "role",
            "role",
            "secret",
            "volume",
            "volume");
    return inventory;
  }

  private Set<String> existing(Stream<String> known, Muster... meshes) {
    Stream<String> folders =
        known.filter(item ->
            item.startsWith("folder ")
                && Files.exists(Path.of(item.substring("folder ".length()))));
    return Stream.of(
            folders,
            inDocker().stream(),
            Stream.of(meshes).flatMap(mesh -> inPostgres(mesh).stream()))
        .flatMap(each -> each)
        .collect(Collectors.toSet());
  }

  private List<String> inDocker(String... filters) {
    return Stream.of(
            List.of("container", "ls", "--all", "--format=container {{.Names}}"),
            List.of("volume", "ls", "--format=volume {{.Name}}"),
            List.of("network", "ls", "--format=network {{.Name}}"))
        .flatMap(command ->
            engine.docker(Commands.join(command, filters).toArray(String[]::new)).lines())
        .toList();
  }

  private static Set<String> inPostgres(Muster mesh) {
    return mesh.ok(
            "exec",
            "postgres",
            "db",
            "psql",
            "-XAtU",
            "postgres",
            "-c",
            "SELECT 'database ' || datname FROM pg_database UNION SELECT 'role ' || rolname FROM pg_roles")
        .out()
        .lines()
        .collect(Collectors.toSet());
  }
}
