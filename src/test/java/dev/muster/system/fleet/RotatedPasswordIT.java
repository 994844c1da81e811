package dev.muster.system.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.system.Muster;
import dev.muster.testbed.TestImages;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** One command changes a real PostgreSQL's password, and takes it to apps on two nodes. */
class RotatedPasswordIT {
  /** The hook notes what the replica's own file holds while it runs. */
  private static final String DATABASE =
      """
      services:
        db:
          image: %s
          environment: {POSTGRES_PASSWORD_FILE: /run/secrets/rotated}
          ports: ["15432:5432"]
          secrets: [rotated]
          healthcheck: {test: [CMD, pg_isready, -h, 127.0.0.1], interval: 2s, start_period: 2m}
          deploy: {update_config: {monitor: 0s}}
      secrets:
        rotated:
          external: true
          x-muster:
            on_change: none
            rotate:
              - sh
              - -c
              - |
                cmp /run/secrets/rotated "$$MUSTER_PREVIOUS_FILE" && echo early >>/tmp/hooks
                export NEW="$$(cat)"
                psql -v ON_ERROR_STOP=1 -U postgres <<'SQL'
                \\getenv new NEW
                ALTER ROLE postgres PASSWORD :'new';
                SQL
      """;

  /** It ends unless the password that it starts with works at once. */
  private static final String APP =
      """
      services:
        app:
          image: %s
          entrypoint: [sh, -c, 'psql -c "SELECT 1" && touch /tmp/in && exec sleep 3600']
          environment: {PGHOST: %s, PGPORT: "15432", PGUSER: postgres}
          secrets: [{source: rotated, x-muster: {env: PGPASSWORD, on_change: restart}}]
          healthcheck: {test: [CMD, test, -f, /tmp/in], interval: 1s, start_period: 2m}
          stop_grace_period: 0s
          deploy: {update_config: {monitor: 0s}}
      secrets:
        rotated: {external: true}
      """;

  private static final String REFUSER =
      """
      services:
        other:
          image: %s
          command: [sleep, "3600"]
          secrets: [rotated]
          stop_grace_period: 0s
          deploy: {update_config: {monitor: 0s}}
      secrets:
        rotated: {external: true, x-muster: {rotate: ["false"]}}
      """;

  @OnEachFleet(of = Fleet.Kind.CONTAINERS)
  void theDatabaseAndItsAppsChangeTogetherOrNotAtAll(Fleet fleet) {
    Muster muster = fleet.muster();
    String old = "old-" + UUID.randomUUID();
    String next = "it's \"new\"; $HOME \\ " + UUID.randomUUID();
    TestImages.postgres(fleet.core().docker());
    TestImages.postgres(fleet.machine(Fleet.EAST).docker());
    muster.runWithInput(old + "\n", "secret", "set", "rotated").expect(0);
    muster.up("rotated-db", DATABASE.formatted(TestImages.POSTGRES), "--on", Fleet.CORE).expect(0);
    muster
        .up(
            "rotated-app",
            APP.formatted(TestImages.POSTGRES, fleet.core().address()),
            "--on",
            Fleet.CORE,
            "--on",
            Fleet.EAST)
        .expect(0);

    muster.runWithInput(next, "secret", "set", "rotated").expect(0);

    assertThat(muster.ok("exec", "rotated-db", "db", "cat", "/tmp/hooks").out())
        .isEqualTo("early\n");
    assertAppsHaveLoggedInWith(muster, next);
    assertThat(logIn(muster, Fleet.EAST, old).expect(2).err())
        .contains("password authentication failed");

    muster
        .up("rotated-refuser", REFUSER.formatted(TestImages.BUSYBOX), "--on", Fleet.WEST)
        .expect(0);
    Muster.Result failed =
        muster.runWithInput("third", "secret", "set", "rotated", "--json").expect(1);

    assertThat(
            failed
                .json()
                .at("/secrets/0/hooks")
                .valueStream()
                .map(hook -> hook.path("state").asString()))
        .containsExactly("undone", "failed");
    assertAppsHaveLoggedInWith(muster, next);
    logIn(muster, Fleet.EAST, "third").expect(2);
    Stream.of("refuser", "app", "db")
        .forEach(module -> muster.ok("down", "rotated-" + module, "--purge"));
    muster.ok("secret", "rm", "rotated");
  }

  private static void assertAppsHaveLoggedInWith(Muster muster, String password) {
    for (String node : List.of(Fleet.CORE, Fleet.EAST)) {
      assertThat(
              muster
                  .ok(
                      "exec",
                      "--node",
                      node,
                      "rotated-app",
                      "app",
                      "sh",
                      "-c",
                      "psql -Atc 'SELECT 1' && env | sed -n s,^PGPASSWORD=,,p")
                  .out())
          .isEqualTo("1\n" + password + "\n");
    }
  }

  private static Muster.Result logIn(Muster muster, String node, String password) {
    return muster.runWithInput(
        password,
        "exec",
        "--node",
        node,
        "rotated-app",
        "app",
        "sh",
        "-c",
        "PGPASSWORD=$(cat) psql -c 'SELECT 1'");
  }
}
