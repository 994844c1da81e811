package dev.muster.system.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.system.Muster;
import dev.muster.testbed.ProgramImages;
import dev.muster.testbed.TestImages;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.ResourceLock;

/** The catalogue's servers give each consumer something of its own, at an address that works. */
@ResourceLock("postgres")
@Order(2)
class SharedDatabaseIT {
  private static final String LONG = "a".repeat(62);

  private static final String VALKEY_CLI = "valkey-cli --no-auth-warning -u $URL ";

  private static void restoresKeys(Muster muster, Modules modules, Path folder) {
    muster.ok("repo", "add", "keys", folder.toString());
    muster.ok("data", "backup", "valkey", "--repo", "keys");
    modules.in("cache-one", VALKEY_CLI + "MSET ${P}k changed ${P}later 1").expect(0);
    modules.in("cache-two", VALKEY_CLI + "SET ${P}k two").expect(0);

    muster.ok("data", "restore", "valkey", "--only", "cache-one", "--repo", "keys");
    assertThat(modules.in("cache-one", VALKEY_CLI + "MGET ${P}k ${P}later").out())
        .isEqualTo("one\n\n");
    assertThat(modules.in("cache-two", VALKEY_CLI + "GET ${P}k").out()).isEqualTo("two\n");

    String first =
        muster
            .ok("data", "snapshots", "valkey", "--repo", "keys", "--json")
            .json()
            .at("/snapshots/1/id")
            .asString();
    muster.ok("data", "restore", "valkey", "--snapshot", first, "--repo", "keys");
    assertThat(modules.in("cache-one", VALKEY_CLI + "GET ${P}k").out()).isEqualTo("one\n");
    assertThat(modules.in("cache-two", VALKEY_CLI + "GET ${P}k").out()).isEqualTo("\n");
    muster.ok("repo", "rm", "keys");
  }

  private static String sql(Modules modules, String module, String statements) {
    return modules
        .in(module, "psql -XAtq -v ON_ERROR_STOP=1 \"$URL\" -c \"" + statements + "\"")
        .expect(0)
        .out()
        .strip();
  }

  @OnEachFleet(of = Fleet.Kind.CONTAINERS)
  void eachConsumerOfPostgresHasItsOwnDatabase(Fleet fleet) {
    Muster muster = fleet.muster();
    Stream.of(Fleet.CORE, Fleet.EAST)
        .forEach(node -> TestImages.postgres(fleet.machine(node).docker()));
    String app = Modules.idle(TestImages.POSTGRES, "postgres: {as: DB}", "URL: '${DB_URL}'");
    try (Modules modules = new Modules(fleet)) {
      modules.catalog("postgres", Fleet.CORE, "POSTGRES_IMAGE=" + TestImages.POSTGRES);
      modules.up("a-b", Fleet.CORE, app).expect(0);
      modules.up("a_b", Fleet.EAST, app).expect(0);
      modules.up(LONG + "1", Fleet.CORE, app).expect(0);
      modules.up(LONG + "2", Fleet.EAST, app).expect(0);

      List<String> all = List.of("a-b", "a_b", LONG + "1", LONG + "2");
      List<String> databases =
          all.stream()
              .map(name ->
                  sql(
                      modules,
                      name,
                      "CREATE TABLE t AS SELECT '"
                          + name
                          + "' AS owner; SELECT current_database()"))
              .toList();
      assertThat(databases).doesNotHaveDuplicates();
      for (int own = 0; own < all.size(); own++) {
        assertThat(
                modules
                    .in(
                        all.get(own),
                        "psql \"${URL%/*}/" + databases.get(own ^ 1) + "\" -c 'SELECT 1'")
                    .expect(2)
                    .err())
            .contains("permission denied");
      }

      // With the address that is open to the module which tries it.
      String url =
          modules.in("a_b", "echo ${URL%@*}").out().strip()
              + modules.in("a-b", "echo @${URL#*@}").out().strip();
      muster.ok("down", "a_b");
      assertThat(modules.in("a-b", "psql '" + url + "' -c 'SELECT 1'").expect(2).err())
          .contains("authentication failed");
      modules.up("a_b", Fleet.EAST, app).expect(0);
      assertThat(sql(modules, "a_b", "SELECT owner FROM t")).isEqualTo("a_b");

      muster.ok("grant", "rotate", "a_b", "postgres");
      assertThat(sql(modules, "a_b", "ALTER TABLE t ADD extra int; SELECT owner FROM t"))
          .isEqualTo("a_b");
      assertThat(modules.in("a-b", "psql '" + url + "' -c 'SELECT 1'").expect(2).err())
          .contains("authentication failed");

      muster.runWithInput("it's $new", "secret", "set", "postgres.superuser").expect(0);
      muster.ok("down", "a_b", "--purge");
      String superuser =
          "PGPASSWORD=\"it's \\$new\" psql -XAt \"postgresql://postgres@${URL#*@}\" -c 'SELECT datname FROM pg_database UNION SELECT rolname FROM pg_roles'";
      assertThat(modules.in("a-b", superuser).expect(0).out())
          .contains(databases.getFirst())
          .doesNotContain(databases.get(1));
      assertThat(muster.run("down", "postgres").expect(1).err())
          .contains("wanted by a-b on core, comes from core/postgres and would lose it");
    }
  }

  @OnEachFleet(of = Fleet.Kind.CONTAINERS)
  void eachConsumerOfValkeyHasItsOwnKeys(Fleet fleet, @TempDir Path folder) {
    String image = ProgramImages.valkey(fleet.machine(Fleet.WEST).docker());
    String app = Modules.idle(image, "valkey: ", "URL: '${VALKEY_URL}', P: '${VALKEY_PREFIX}'");
    String cli = VALKEY_CLI;
    try (Modules modules = new Modules(fleet)) {
      modules.catalog("valkey", Fleet.WEST, "VALKEY_IMAGE=" + image);
      modules.up("cache-one", Fleet.WEST, app).expect(0);
      modules.up("cache-two", Fleet.WEST, app).expect(0);
      String key = modules.in("cache-one", "echo ${P}k").out().strip();

      assertThat(modules.in("cache-one", cli + "SET ${P}k one").out()).isEqualTo("OK\n");
      assertThat(
              modules
                  .in("cache-two", cli + "GET " + key + "; " + cli + "FLUSHALL")
                  .out()
                  .lines()
                  .filter(line -> line.startsWith("NOPERM")))
          .hasSize(2);

      assertThat(
              modules
                  .in("cache-two", cli + "SCAN 0; " + cli + "RANDOMKEY; " + cli + "KEYS '*'")
                  .out())
          .doesNotContain(key)
          .contains("NOPERM");

      restoresKeys(fleet.muster(), modules, folder);

      fleet.muster().ok("down", "cache-one", "--purge");
      assertThat(
              fleet
                  .muster()
                  .ok(
                      "exec",
                      "valkey",
                      "cache",
                      "sh",
                      "-c",
                      "REDISCLI_AUTH=$(cat /run/secrets/admin) valkey-cli DBSIZE; grep -c cache_ /data/users.acl")
                  .out())
          .isEqualTo("0\n1\n");
    }
  }

  @OnEachFleet
  void aProcessIsReachedFromItsOwnNodeAndFromAnother(Fleet fleet) {
    String provider =
        """
        x-muster: {provides: {pages: {service: app, port: 80}}}
        services:
          app:
            x-muster: {runtime: process}
            command: [sh, -c, "echo hello >index.html; exec busybox httpd -f -p $$PORT"]
            healthcheck: {x-muster: {tcp: 80}}
            deploy: {update_config: {monitor: 0s}}
        """;
    String idle = Modules.idle(TestImages.BUSYBOX, "pages: ", "AT: '${PAGES_HOST}:${PAGES_PORT}'");
    String process = idle.replace("image: " + TestImages.BUSYBOX, "x-muster: {runtime: process}");
    try (Modules modules = new Modules(fleet)) {
      modules.up("pages", Fleet.WEST, provider).expect(0);
      modules
          .up("beside", Fleet.WEST, fleet.kind() == Fleet.Kind.CONTAINERS ? idle : process)
          .expect(0);
      modules.up("across", Fleet.EAST, process).expect(0);

      for (String consumer : List.of("beside", "across")) {
        assertThat(modules.in(consumer, "busybox wget -Y off -qO- http://$AT/").expect(0).out())
            .isEqualTo("hello\n");
      }
      if (fleet.kind() == Fleet.Kind.CONTAINERS) {
        String page = "http://" + modules.in("across", "echo $AT").out().strip() + "/";
        assertThat(fleet.machine(Fleet.EAST).host().get(page)).isPresent();
        assertThat(fleet.core().host().get(page)).as("from a node with no consumer").isEmpty();
        assertThat(fleet.muster().ok("status", "pages").out()).contains("open to east, west");
      }
    }
  }
}
