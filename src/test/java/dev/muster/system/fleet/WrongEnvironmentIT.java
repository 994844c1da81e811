package dev.muster.system.fleet;

import static dev.muster.system.Muster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.system.Muster;
import dev.muster.testbed.Commands;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Deployments from CI and to several meshes go where they are meant to, and do no more. */
class WrongEnvironmentIT {
  private static final String SHOP =
      """
      x-muster:
        environments:
          staging: {name: shop-staging, org: ci, env_files: [staging.env], on: [side=west]}
          production: {name: shop, org: ci, env_files: [prod.env], on: [side=east]}
          misnamed: {name: shop, org: ci, env_files: [staging.env]}
      services:
        app:
          x-muster: {runtime: process}
          command: [sh, -c, 'echo $$WHERE %s; exec sleep 600', '${PASSWORD}']
          environment: {WHERE: '${WHERE}'}
          deploy: {update_config: {monitor: 0s}}
      """;

  @OnEachFleet(of = Fleet.Kind.PROCESSES)
  void aDeployerShipsEachEnvironmentWithATokenAlone(Fleet fleet) throws IOException {
    Muster admin = fleet.muster();
    admin.ok("org", "add", "ci", "--allow-host");
    String token =
        admin
            .ok(
                "token",
                "add",
                "runner",
                "--org",
                "ci",
                "--role",
                "deployer",
                "--module",
                "shop",
                "--module",
                "shop-staging")
            .out();
    try (Muster runner = new Muster(fleet.core().host().prefix(), Map.of("MUSTER_TOKEN", " "))) {
      assertThat(runner.run("status").expect(1).err()).contains("MUSTER_TOKEN is set, but empty");
      assertThat(runner.with("MUSTER_TOKEN", "wrong").run("status").expect(1).err())
          .contains("MUSTER_TOKEN");
      runner.with("MUSTER_TOKEN", token);
      runner.write("shop/staging.env", "WHERE=test\nPASSWORD=hunter-one");
      runner.write("shop/prod.env", "WHERE=live\nPASSWORD=hunter-two");
      runner.write("shop/notes.txt", "one");
      String clone = runner.write("shop/compose.yaml", SHOP.formatted("v1")).toString();
      Commands.output("git", "init", "-q", clone);
      String first = commit(clone);

      assertThat(runner.run("up", clone).expect(1).err())
          .contains("--env staging", "--env production");
      assertThat(runner.ok("up", clone, "--env", "staging").err()).contains("Mesh: MUSTER_TOKEN");
      runner.ok("up", clone, "--env", "production", "-m", "the launch");
      assertThat(runner.run("up", clone, "--env", "misnamed").expect(1).err())
          .contains("is the environment production");
      assertThat(runner.assignment("shop").path("node").asString()).isEqualTo(Fleet.EAST);
      assertThat(runner.assignment("shop-staging").path("node").asString()).isEqualTo(Fleet.WEST);

      runner.write("shop/compose.yaml", SHOP.formatted("v2"));
      runner.write("shop/notes.txt", "two");
      String second = commit(clone);
      assertThat(runner.ok("diff", clone, "--env", "production").out())
          .containsPattern("app: command: .*v1.* -> .*v2")
          .contains("file notes.txt: changed");
      runner.write("shop/draft.txt", "not committed");
      runner.ok("up", clone, "--env", "production");

      assertThat(runner.ok("history", "shop").out())
          .containsPattern("runner +" + second + " \\(dirty\\)")
          .containsPattern("runner +" + first + " +done.* the launch");
      assertThat(runner.ok("diff", "shop", "--from", "1", "--to", "2").out())
          .contains("file draft.txt: added");
      eventually()
          .untilAsserted(() ->
              assertThat(runner.ok("logs", "shop").out())
                  .containsSubsequence("live v1", "live v2"));
      assertThat(runner.ok("up", clone, "--env", "staging", "--spread", "--dry-run").out())
          .doesNotContain(Fleet.EAST, Fleet.CORE);
      runner.ok("rollback", "shop");
      assertRefusedAllElse(runner);
      assertThat(runner.transcript()).doesNotContain("hunter-");
      assertThat(runner.home()).doesNotExist();
    } finally {
      admin.run("down", "shop", "--purge", "--org", "ci");
      admin.run("down", "shop-staging", "--purge", "--org", "ci");
      admin.ok("org", "rm", "ci", "--force");
    }
  }

  @OnEachFleet(of = Fleet.Kind.PROCESSES)
  void aContextChoosesTheMeshAndAChangeNamesIt(Fleet fleet) throws IOException {
    String token = fleet.muster().ok("token", "add", "laptop").out();
    try (Muster laptop = new Muster(fleet.core().host().prefix(), Map.of())) {
      laptop.runWithInput(token, "context", "add", "live").expect(0);
      assertThat(laptop.run("context", "use", "lvie").expect(1).err()).contains("live");

      laptop.ok("context", "use", "live");

      assertThat(laptop.ok("context", "ls").out()).contains("live (current)", "default");
      assertThat(laptop.ok("node", "ls").out()).contains(Fleet.WEST);
      assertThat(laptop.ok("org", "add", "tried", "--dry-run").err()).contains("Mesh: live (");
      laptop.run("context", "rm", "live").expect(2);
      laptop.ok("context", "use", "default");
      laptop.ok("context", "rm", "live");
      assertThat(laptop.with("MUSTER_CONTEXT", "live").run("status").expect(1).err())
          .contains("muster context ls");
      assertThat(laptop.controller()).isEmpty();
    } finally {
      fleet.muster().ok("token", "rm", "laptop");
    }
  }

  private static void assertRefusedAllElse(Muster runner) {
    for (String command :
        List.of(
            "exec shop app true",
            "down shop --purge",
            "stop shop",
            "scale shop app=2",
            "secret ls",
            "audit",
            "logs other",
            "history other",
            "prune")) {
      assertThat(runner.run(command.split(" ", -1)).err()).as(command).contains("the token runner");
    }
    assertThat(
            runner
                .up(
                    "other",
                    "services: {app: {x-muster: {runtime: process}, command: [sleep, '600']}}")
                .expect(1)
                .err())
        .contains("works only on");
  }

  private static String commit(String clone) {
    Commands.output("git", "-C", clone, "add", ".");
    Commands.output(
        "git",
        "-C",
        clone,
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.org",
        "commit",
        "-qm",
        "A release");
    return Commands.output("git", "-C", clone, "rev-parse", "HEAD").substring(0, 7);
  }
}
