package dev.muster.world.secrets;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.muster.compose.Folder;
import dev.muster.engine.runtime.ExitStatus;
import dev.muster.model.Bytes;
import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.result.DryRunAndOverrides;
import dev.muster.model.secrets.SecretChangeResult;
import dev.muster.model.secrets.SecretRequest;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.state.Event;
import dev.muster.model.view.ChangeResult;
import dev.muster.model.view.DeploymentView;
import dev.muster.model.view.ModuleOperation;
import dev.muster.model.view.OperationRequest;
import dev.muster.model.view.PlanStep;
import dev.muster.support.Json;
import dev.muster.support.SafeFiles;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RotationTest extends RotationScenario {
  @Test
  void everyHookRunsBeforeAnyReplicaHasTheNewValue() {
    databases.mishaps =
        _ -> {
          assertThat(get("key")).isEqualTo("old");
          assertThat(docker.values("key", true)).containsOnly("web.1=old");
          return FakeDatabases.Mishap.NONE;
        };

    SecretChangeResult rotation = set("new");

    assertThat(rotation.outcome()).isEqualTo(ChangeOutcome.DONE);
    assertThat(databases.calls).containsExactly("db1@a: old>new", "db2@b: old>new");
    assertThat(values()).containsExactly("new");
    assertThat(docker.lent).isEmpty();
    assertThat(events("secret.rotated"))
        .extracting(Event::message)
        .containsExactly(
            "secret key: the hook in db1/web.1 on a went from version 1 to 2",
            "secret key: the hook in db2/web.1 on b went from version 1 to 2",
            "secret key went from version 1 to 2: app/web rolls to a new revision",
            "secret key went from version 1 to 2: db1/web gets the new file, and keeps what it has read until it next starts",
            "secret key went from version 1 to 2: db2/web gets the new file, and keeps what it has read until it next starts");
  }

  @Test
  void aHookRunsOnEveryNodeWhereItsServiceIsStatefulAndElseOnOne() {
    install("db1", DATABASE, "a", "b");
    world.verdict(
        world
            .controller()
            .changes()
            .operate(
                new ModuleId(ORG, "db2"),
                new OperationRequest(new ModuleOperation.Down(true), DryRunAndOverrides.PLAIN)));
    install("db2", web("", "secrets: [key]", "scale: 2") + external("rotate: [alter]"), "a", "b");

    SecretChangeResult preview =
        offer("key", "new", new DryRunAndOverrides(true, false, false, false, null));

    assertThat(preview.hooks())
        .extracting(SecretChangeResult.HookView::module, SecretChangeResult.HookView::node)
        .containsExactly(tuple("db1", "a"), tuple("db1", "b"), tuple("db2", "a"));
    assertThat(databases.calls).isEmpty();
    assertThat(preview.warnings())
        .singleElement()
        .satisfies(gap -> {
          assertThat(gap.code()).isEqualTo("login-gap");
          assertThat(gap.message()).contains("app/web will fail to log in");
        });
  }

  @Test
  void aOneShotServiceRunsNoHook() {
    install(
        "job",
        web("EXIT_AFTER: 1, EXIT_CODE: 0", "secrets: [key]")
            + external("on_change: none, rotate: [alter]"),
        "a");

    assertThat(set("new").hooks())
        .extracting(SecretChangeResult.HookView::module)
        .containsExactly("db1", "db2");
  }

  @Test
  void whereTheSecondHookFailsBothAreRunBackAndTheFailureShowsNoValue() {
    mishap("db2@b: old>new", FakeDatabases.Mishap.REFUSES);

    SecretChangeResult rotation = set("new");

    assertThat(rotation.outcome()).isEqualTo(ChangeOutcome.ROLLED_BACK);
    assertThat(databases.calls)
        .containsExactly("db1@a: old>new", "db2@b: old>new", "db2@b: new>old", "db1@a: new>old");
    assertThat(values()).containsExactly("old");
    assertThat(rotation.problems())
        .singleElement()
        .satisfies(problem -> {
          assertThat(problem.message())
              .isEqualTo("on b, the rotate hook of db2 exited with code 3 in web.1");
          assertThat(problem.logs())
              .containsExactly("2", "3", "4", "5", "cannot go from *** to ***");
        });
    assertThat(events("secret.rotated"))
        .hasSize(3)
        .allMatch(event -> event.level() == Event.Level.ERROR);
    assertThat(events("secret.undone")).extracting(Event::module).containsExactly("db1");
    assertThat(world.conditions()).isEmpty();
  }

  @Test
  void aHookThatHangsIsKilledAfterTwoMinutesAndThenRunBack() {
    mishap("db2@b: old>new", FakeDatabases.Mishap.HANGS);
    SecretChangeResult started = offer("new");

    world.pass(seconds(60));
    install("bystander", web(""), "b");
    assertThat(latest(started).outcome()).isEqualTo(ChangeOutcome.ACCEPTED);
    SecretChangeResult rotation = verdict(started);

    assertThat(rotation.outcome()).isEqualTo(ChangeOutcome.ROLLED_BACK);
    assertThat(rotation.problems().getFirst().message()).endsWith("did not end in time in web.1");
    assertThat(rotation.hooks())
        .extracting(SecretChangeResult.HookView::state)
        .containsExactly(SecretChangeResult.State.UNDONE, SecretChangeResult.State.FAILED);
    assertThat(world.node("b").runtime.journal)
        .containsExactly("kill a task in web.1", "exec web.1 alter");
    assertThat(values()).containsExactly("old");
  }

  @Test
  void aHookThatItsNodeHasForgottenMayStillHaveRun() throws IOException {
    mishap("db2@b: old>new", FakeDatabases.Mishap.HANGS);
    SecretChangeResult started = offer("new");
    world.pass(seconds(10));

    Files.delete(world.root().resolve("b/tasks"));
    world.node("b").runtime.end("web.1", new ExitStatus(143, ExitStatus.Cause.OUTSIDE, false));
    world.node("b").runtime.prune();
    world.node("b").startEngine();
    verdict(started);
    world.pass(seconds(10));

    assertThat(databases.passwords).containsEntry("db2@b", "new");
    assertThat(world.conditions()).contains("secret.key.split");
  }

  @Test
  void aNodeThatLosesItsFilesDuringAChangeStillRestartsForIt() throws IOException {
    operate(
        "db2",
        new ModuleOperation.Down(true),
        new DryRunAndOverrides(false, true, false, false, List.of(), "muster it"));
    world.node("b").linked = false;
    set("new");

    SafeFiles.deleteTree(world.root().resolve("b/assignments"));
    world.node("b").startEngine();
    world.node("b").linked = true;
    world.pass(seconds(60));

    assertThat(world.node("b").runtime.values("key", false)).containsExactly("web.1=new");
    assertThat(world.conditions()).isEmpty();
  }

  @Test
  void aSecretCannotChangeWhileAModuleWithAHookHasLostItsRecordAndItsHistory() throws SQLException {
    try (Connection connection = world.database.connect();
        PreparedStatement modules =
            connection.prepareStatement("UPDATE modules SET sealed = ? WHERE module = 'db1'");
        PreparedStatement history =
            connection.prepareStatement("UPDATE deployments SET sealed = ? WHERE module = 'db1'")) {
      for (PreparedStatement damage : List.of(modules, history)) {
        damage.setBytes(1, new byte[64]);
        assertThat(damage.executeUpdate()).isOne();
      }
    }
    world.startController();
    world.passUntil(() -> world.conditions().contains("module.db1.damaged"));

    assertThat(set("new").problems()).extracting(Problem::code).containsExactly("record-damaged");
    assertThat(values()).containsExactly("old");
  }

  @Test
  void aHookThatCannotBeUndoneIsNamedUntilItIsBroughtBack() {
    mishap("db2@b: old>new", FakeDatabases.Mishap.REFUSES);
    mishap("db1@a: new>old", FakeDatabases.Mishap.REFUSES);

    assertThat(set("new").outcome()).isEqualTo(ChangeOutcome.FAILED);
    world.pass(Duration.ofMinutes(1));

    assertThat(databases.calls).hasSize(4);
    assertThat(world.status().conditions())
        .singleElement()
        .satisfies(condition -> {
          assertThat(condition.message())
              .startsWith("secret key is at version 1, but db1/web on a holds version 2");
          assertThat(condition.fixes()).containsExactly("muster secret rollback key --to 1");
        });
    assertThat(secrets().reports().get(ORG, new SecretRequest.Get("key", 2, false)).value())
        .isEqualTo("new");

    databases.mishaps = _ -> FakeDatabases.Mishap.NONE;
    assertThat(rollBack(1).outcome()).isEqualTo(ChangeOutcome.DONE);
    assertThat(values()).containsExactly("old");
    assertThat(current()).containsExactly(1);
    assertThat(world.conditions()).isEmpty();
  }

  @Test
  void theNextRotationGivesEachHookTheValueThatItHolds() {
    mishap("db2@b: old>new", FakeDatabases.Mishap.REFUSES);
    mishap("db1@a: new>old", FakeDatabases.Mishap.REFUSES);
    set("new");

    assertThat(set("newer").outcome()).isEqualTo(ChangeOutcome.DONE);

    assertThat(databases.calls).endsWith("db1@a: new>newer", "db2@b: old>newer");
    assertThat(world.conditions()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void withNoRunningReplicaNothingChanges(boolean down) {
    operate("db2", down ? new ModuleOperation.Down(false) : new ModuleOperation.Stop(List.of()));

    SecretChangeResult rotation = set("new");

    assertThat(rotation.outcome()).isEqualTo(ChangeOutcome.REFUSED);
    assertThat(rotation.problems()).extracting(Problem::code).containsExactly("no-running-replica");
    assertThat(databases.calls).isEmpty();
    assertThat(values()).containsExactly("old");
  }

  @Test
  void aHookThatForceSkippedRunsOnceItsReplicaIsBack() {
    operate("db2", new ModuleOperation.Stop(List.of()));

    assertThat(
            verdict(offer("key", "new", new DryRunAndOverrides(false, true, false, false, null)))
                .outcome())
        .isEqualTo(ChangeOutcome.DONE);
    assertThat(world.conditions()).containsExactly("secret.key.split");

    operate("db2", new ModuleOperation.Start(List.of(), false));
    world.passUntil(() -> world.conditions().isEmpty());
    assertThat(values()).containsExactly("new");
  }

  @Test
  void aReplicaThatHasCrashedHoldsBackTheValueThatWouldMendItOnlyUntilForce() {
    verdict(offer("own", "poison", DryRunAndOverrides.PLAIN));
    world.verdict(
        submit(
            "solo",
            web("", "secrets: [own]", "restart: 'no'")
                + "secrets: {own: {external: true, x-muster: {rotate: [alter]}}}",
            "a"));

    SecretChangeResult refused =
        verdict(
            offer(
                "own",
                "cure",
                new DryRunAndOverrides(false, false, false, false, "muster secret set own")));
    assertThat(refused.outcome()).isEqualTo(ChangeOutcome.REFUSED);
    assertThat(refused.problems().getFirst().fixes())
        .containsExactly("muster secret set own --allow no-running-replica");

    assertThat(
            verdict(offer("own", "cure", new DryRunAndOverrides(false, true, false, false, null)))
                .outcome())
        .isEqualTo(ChangeOutcome.DONE);
    world.passUntil(() -> world.conditions().isEmpty());
    assertThat(databases.calls).containsExactly("solo@a: poison>cure");
  }

  @Test
  void aValueThatWasChangedByHandIsTakenUpWithNoHook() {
    SecretRequest.SetValue request =
        new SecretRequest.SetValue("key", Bytes.of("new"), true, DryRunAndOverrides.PLAIN);

    assertThat(verdict(secrets().changes().set(ORG, request).secrets().getFirst()).outcome())
        .isEqualTo(ChangeOutcome.DONE);

    assertThat(databases.calls).isEmpty();
    assertThat(docker.values("key", true)).containsOnly("web.1=new");
  }

  @Test
  void twoRotationsAtOnceDoNotInterleave() {
    SecretChangeResult first = offer("one");
    SecretChangeResult second = offer("two");

    assertThat(offer("two").rotation()).isEqualTo(second.rotation());
    assertThat(verdict(first).outcome()).isEqualTo(ChangeOutcome.DONE);
    assertThat(verdict(second).outcome()).isEqualTo(ChangeOutcome.DONE);
    assertThat(databases.calls)
        .containsExactly("db1@a: old>one", "db2@b: old>one", "db1@a: one>two", "db2@b: one>two");
    assertThat(values()).containsExactly("two");
  }

  @Test
  void aDatabaseThatIsBeingInstalledIsWaitedForAndNotMissed() {
    submit("db3", DATABASE.replace("monitor: 0s", "monitor: 20s"), "a");

    assertThat(set("new").hooks()).hasSize(3);
  }

  @Test
  void aModuleThatArrivesWhileHooksRunStartsWithTheirOutcome() {
    mishap("db2@b: old>new", FakeDatabases.Mishap.HANGS);
    SecretChangeResult rotation = offer("new");
    world.pass(seconds(5));
    ChangeResult late = submit("db3", DATABASE, "a");
    world.pass(seconds(5));
    assertThat(world.deployment(late).state()).isEqualTo(DeploymentStage.QUEUED);

    databases.mishaps = _ -> FakeDatabases.Mishap.NONE;
    world.node("b").startEngine();

    assertThat(verdict(rotation).outcome()).isEqualTo(ChangeOutcome.DONE);
    assertThat(world.verdict(late).state()).isEqualTo(DeploymentStage.DONE);
    assertThat(values()).containsExactly("new");
  }

  @Test
  void aFileThatChangedAtUpIsRotatedBeforeItsDeploymentOrFailsIt() {
    String compose =
        stateful("db", "V: 1", "secrets: [own]", QUICK)
            + "secrets: {own: {file: own.txt, x-muster: {rotate: {service: web, command: [alter]}}}}";
    Folder folder = new Folder(world.root().resolve("solo"));
    folder.file("own.txt", "first");
    install("solo", compose, "a");

    folder.file("own.txt", "second");
    ChangeResult plan =
        world.submit(folder, List.of("a"), new DryRunAndOverrides(true, false, false, false, null));
    assertThat(plan.plan())
        .startsWith(
            new PlanStep(
                "web", PlanStep.Action.HOOK, 1, List.of("rotates secret solo/own"), List.of("a")))
        .hasSize(2);
    install("solo", compose, "a");
    assertThat(databases.calls).containsExactly("solo@a: first>second");

    folder.file("own.txt", "third");
    mishap("solo@a: second>third", FakeDatabases.Mishap.REFUSES);
    DeploymentView failed = world.verdict(submit("solo", compose.replace("V: 1", "V: 2"), "a"));

    assertThat(failed.state()).isEqualTo(DeploymentStage.FAILED);
    assertThat(failed.problems()).extracting(Problem::code).containsExactly("hook-failed");
    assertThat(docker.running()).contains("web.1=1");
    assertThat(docker.values("own", true)).containsExactly("web.1=second");
    assertThat(get("solo/own")).isEqualTo("second");
  }

  @Test
  void noMessageAndNoFileHoldsAValueInClear() throws IOException {
    String value = "a-value-to-look-for";
    set(value);
    mishap("db2@b: " + value + ">new", FakeDatabases.Mishap.REFUSES);
    set("new");

    List<String> seen = new ArrayList<>();
    for (String node : nodes()) {
      Stream.concat(world.node(node).sent.stream(), world.node(node).received.stream())
          .map(Json::text)
          .forEach(seen::add);
    }
    try (Stream<Path> files = Files.walk(world.root())) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        seen.add(Files.readString(file, StandardCharsets.ISO_8859_1));
      }
    }
    seen.add(Json.text(world.controller().events().last(ORG, true)));

    String encoded = Base64.getEncoder().encodeToString(value.getBytes(UTF_8));
    assertThat(seen)
        .anyMatch(text -> text.contains("cannot go from"))
        .noneMatch(text -> text.contains(value) || text.contains(encoded));
  }
}
