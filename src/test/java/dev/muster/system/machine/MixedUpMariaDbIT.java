package dev.muster.system.machine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.system.Muster;
import dev.muster.system.fleet.Modules;
import dev.muster.testbed.DockerHost;
import dev.muster.testbed.TestImages;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The catalogue's MariaDB keeps its consumers apart, through rotations, restores and a purge. */
class MixedUpMariaDbIT {
  private static final String ONE = "shop";
  private static final String TWO = "a-name-that-is-longer-than-any-user-name-may-be";
  private static final String FIRST_ROOT = "it's \\ \"$first\"";
  private static final String SECOND_ROOT = "'; DROP USER root; -- \\\n\\! `é` %_ \\";
  private static final String DENIED = "Access denied";

  private static final String CONSUMER =
      Modules.idle(
          TestImages.MARIADB,
          "mariadb: {as: DB}",
          "MYSQL_HOST: '${DB_HOST}', MYSQL_TCP_PORT: '${DB_PORT}', MYSQL_PWD: '${DB_PASSWORD}',"
              + " LOGIN: '${DB_USER}', NAME: '${DB_NAME}'");

  /** Each of these runs with the rights of the login that made it. */
  private static final String SCHEMA =
      """
      CREATE TABLE t (v varchar(20), b longblob) WITH SYSTEM VERSIONING;
      CREATE FUNCTION loud(v text) RETURNS text DETERMINISTIC RETURN upper(v);
      CREATE TRIGGER louder BEFORE INSERT ON t FOR EACH ROW SET NEW.v = loud(NEW.v);
      CREATE VIEW seen AS SELECT group_concat(v ORDER BY v) AS v FROM t;
      """;

  private final DockerHost docker = DockerHost.shared();
  private final Muster muster = Muster.on(docker);

  private record Login(String user, String password) {}

  @AfterEach
  void removeEverything() throws IOException {
    muster.close();
  }

  @Test
  void eachConsumerKeepsItsOwnDatabase(@TempDir Path repository) {
    muster.ok("set", "--force", "mariadb", "MARIADB_IMAGE=" + TestImages.mariadb(docker));
    muster.runWithInput(FIRST_ROOT, "secret", "set", "mariadb.root").expect(0);
    muster.ok("up", "catalog:mariadb");
    muster.up(ONE, CONSUMER).expect(0);
    muster.up(TWO, CONSUMER).expect(0);
    String one = sql(ONE, SCHEMA + "INSERT INTO t (v) VALUES ('é😀'); SELECT database()");
    String two = sql(TWO, SCHEMA + "INSERT INTO t (v) VALUES ('two'); SELECT database()");
    // The second row is larger in a dump than a server takes by default.
    sql(ONE, "INSERT INTO t VALUES ('gone', repeat(x'00ff', 4500000)); DELETE FROM t WHERE b > ''");

    assertThat(sql(ONE, "SHOW DATABASES").lines())
        .containsExactlyInAnyOrder("information_schema", one);
    assertThat(attempt(ONE, "SELECT * FROM " + two + ".t").expect(1).err()).contains("denied");
    assertThat(attempt(ONE, "CREATE DATABASE " + one.replace('_', 'x')).expect(1).err())
        .contains(DENIED);
    assertThat(
            as(
                    new Login("root", FIRST_ROOT),
                    "CREATE ROLE reader; GRANT SELECT ON "
                        + two
                        + ".* TO reader; CREATE USER report IDENTIFIED BY 'own';"
                        + " GRANT reader TO report; SET DEFAULT ROLE reader FOR report")
                .expect(0)
                .err())
        .isEmpty();

    muster.ok("repo", "add", "vault", repository.toString());
    muster.ok("data", "backup", "mariadb");
    String snapshot =
        muster.ok("data", "snapshots", "mariadb", "--json").json().at("/snapshots/0/id").asString();

    Login old = loginOf(ONE);
    muster.ok("grant", "rotate", ONE, "mariadb");
    assertThat(as(old, "DO 1").expect(1).err()).contains(DENIED);
    assertThat(sql(ONE, "INSERT INTO t (v) VALUES ('later'); SELECT v FROM seen"))
        .isEqualTo("É😀,LATER");
    muster.runWithInput(SECOND_ROOT, "secret", "set", "mariadb.root").expect(0);
    assertOnlySecondRootPasswordWorks();
    muster.ok("data", "verify", "mariadb");

    aRestoreThatIsCutShortLocksItsConsumerOut(one);
    sql(TWO, "INSERT INTO t (v) VALUES ('later')");
    muster.ok("data", "restore", "mariadb", "--only", ONE, "--snapshot", snapshot);
    assertThat(
            sql(
                ONE,
                "SELECT v FROM seen; SELECT length(b) FROM t FOR SYSTEM_TIME ALL WHERE b > ''"))
        .isEqualTo("É😀\n9000000");
    assertThat(sql(TWO, "SELECT v FROM seen")).isEqualTo("LATER,TWO");
    assertThat(as(old, "DO 1").expect(1).err()).contains(DENIED);
    hook("report").expect(0);

    muster.ok("data", "restore", "mariadb", "--snapshot", snapshot);
    Muster.eventually()
        .untilAsserted(() -> assertThat(sql(ONE, "SELECT v FROM seen")).isEqualTo("É😀"));
    Muster.eventually()
        .untilAsserted(() -> assertThat(sql(TWO, "SELECT v FROM seen")).isEqualTo("TWO"));
    assertThat(as(old, "DO 1").expect(1).err()).contains(DENIED);
    assertThat(as(new Login("report", "own"), "SELECT v FROM " + two + ".t").expect(0).out())
        .isEqualTo("TWO\n");
    assertOnlySecondRootPasswordWorks();

    Login last = loginOf(ONE);
    muster.ok("down", ONE);
    assertThat(as(last, "DO 1").expect(1).err()).contains(DENIED);
    assertThat(everything()).contains(one);
    muster.ok("down", ONE, "--purge");
    assertThat(everything()).contains(two).doesNotContain(one);
    assertThat(muster.ok("logs", "mariadb").text())
        .contains("ready for connections")
        .doesNotContain(old.password(), last.password(), "$first", "DROP USER root");
  }

  private void aRestoreThatIsCutShortLocksItsConsumerOut(String database) {
    assertThat(hook("restore", "MUSTER_GRANT_NAME=" + database).expect(1).err())
        .contains("cut short");
    assertThat(attempt(ONE, "DO 1").expect(1).err()).contains("locked");
    assertThat(hook("report").expect(1).err()).contains("did not finish: " + database);
  }

  private void assertOnlySecondRootPasswordWorks() {
    as(new Login("root", SECOND_ROOT), "DO 1").expect(0);
    assertThat(as(new Login("root", FIRST_ROOT), "DO 1").expect(1).err()).contains(DENIED);
  }

  private Muster.Result hook(String name, String... variables) {
    String script = String.join(" ", variables) + " sh /muster/mariadb.sh " + name + " </dev/null";
    return muster.run("exec", "mariadb", "db", "sh", "-c", script);
  }

  private String everything() {
    String query = "SHOW DATABASES; SELECT user FROM mysql.user; SELECT name FROM muster.grants";
    return muster.ok("exec", "mariadb", "db", "mariadb", "-e", query).out();
  }

  private Login loginOf(String module) {
    String[] words =
        muster.ok("exec", module, "app", "sh", "-c", "echo $LOGIN $MYSQL_PWD").out().split("\\s");
    return new Login(words[0], words[1]);
  }

  private String sql(String module, String statements) {
    return attempt(module, statements).expect(0).out().strip();
  }

  private Muster.Result attempt(String module, String statements) {
    return client(module, "", statements, "-u \"$LOGIN\" \"$NAME\"");
  }

  /** Over the network, from the consumer that stays to the end. */
  private Muster.Result as(Login login, String statements) {
    return client(TWO, login.password(), statements, "-u " + login.user());
  }

  private Muster.Result client(String module, String password, String statements, String flags) {
    String script =
        "MYSQL_PWD=${1:-$MYSQL_PWD} mariadb -BN --default-character-set=utf8mb4 -e \"$2\" ";
    return muster.run(
        "exec", module, "app", "sh", "-c", script + flags, "sh", password, statements);
  }
}
