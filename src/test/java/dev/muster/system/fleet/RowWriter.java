package dev.muster.system.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.system.Muster;
import dev.muster.testbed.TestImages;
import java.util.List;

/**
 * A consumer of the catalogue's PostgreSQL that inserts rows without end, and notes each that was
 * acknowledged.
 */
record RowWriter(Muster muster, String module) {
  private static final String COMPOSE =
      """
      x-muster: {requires: {postgres: {as: DB}}}
      services:
        app:
          image: %s
          command:
            - sh
            - -c
            - |
              touch /tmp/acknowledged
              while sleep 0.3; do
                psql -XAtq "$$URL" -c 'CREATE TABLE IF NOT EXISTS rows (id uuid)' \\
                  -c 'INSERT INTO rows VALUES (gen_random_uuid()) RETURNING id' >/tmp/row && cat /tmp/row >>/tmp/acknowledged
              done
          environment: {URL: '${DB_URL}', PGCONNECT_TIMEOUT: 2}
          stop_grace_period: 0s
          deploy: {update_config: {monitor: 0s}}
      """
          .formatted(TestImages.POSTGRES);

  static void startDatabase(Muster muster, String node) {
    muster.ok("set", "--force", "postgres", "POSTGRES_IMAGE=" + TestImages.POSTGRES);
    muster.ok("up", "catalog:postgres", "--on", node);
  }

  static RowWriter start(Muster muster, String module, String node) {
    muster.up(module, COMPOSE, "--on", node).expect(0);
    RowWriter writer = new RowWriter(muster, module);
    writer.awaitWrites();
    return writer;
  }

  /** Since its replica was made. */
  List<String> acknowledged() {
    return shell("cat /tmp/acknowledged").lines().toList();
  }

  List<String> stored() {
    return sql("SELECT id FROM rows").lines().toList();
  }

  void awaitWrites() {
    int before = acknowledged().size();
    Muster.eventually()
        .untilAsserted(() -> assertThat(acknowledged()).hasSizeGreaterThan(before + 2));
  }

  /** With the stored password, and from here, since the server trusts its own container. */
  void assertTheSuperuserLogsIn() {
    String password = muster.ok("secret", "get", "postgres.superuser").out().strip();
    assertThat(password).startsWith("rotated-");
    shell(
        "psql -XAtc 'SELECT 1' \"postgresql://postgres:%s@$(echo ${URL#*@} | cut -d/ -f1)\""
            .formatted(password));
  }

  String sql(String statement) {
    return shell("psql -XAtq -v ON_ERROR_STOP=1 \"$URL\" -c \"" + statement + "\"").strip();
  }

  private String shell(String script) {
    return muster.ok("exec", module, "app", "sh", "-c", script).out();
  }
}
