package dev.muster.world.restore;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.compose.Folder;
import dev.muster.model.ModuleId;
import dev.muster.model.result.DryRunAndOverrides;
import dev.muster.model.state.Condition;
import dev.muster.model.view.ModuleOperation;
import dev.muster.model.view.OperationRequest;
import dev.muster.world.secrets.FakeDatabases;
import dev.muster.world.secrets.RotationScenario;
import dev.muster.world.wiring.WiringScenario;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** After a restore, a condition says who holds a newer password, and it is not lost. */
class RestoredSecretTest extends RotationScenario {
  private static final DryRunAndOverrides FORCE =
      new DryRunAndOverrides(false, true, false, false, null);

  @Test
  void goingBackRunsTheHooksWithTheValueThatOnlyTheNodesHad() {
    restoreToBeforeARotation();

    assertThat(get("key")).isEqualTo("old");
    assertThat(databases.calls).isEmpty();
    assertThat(messages())
        .contains(
            "secret key is at version 1, but db1/web on a holds version 2; db2/web on b holds"
                + " version 2",
            "app on b has version 2 of secret key, and the backup has version 1");

    resumeAll();
    assertThat(databases.calls).containsExactlyInAnyOrder("db1@a: new>old", "db2@b: new>old");
    assertThat(values()).containsExactly("old");
    assertThat(world.conditions()).isEmpty();
  }

  @Test
  void theNewerValueCanBeMadeCurrentFirst() {
    restoreToBeforeARotation();

    rollBack(2);
    resumeAll();

    assertThat(values()).containsExactly("new");
    assertThat(world.conditions()).isEmpty();
  }

  @Test
  void aHookThatRanJustBeforeTheControllerWasLostIsKnown() {
    Backup backup = Backup.of(world);
    mishap("db2@b: old>new", FakeDatabases.Mishap.HANGS);
    offer("new");
    world.passUntil(() -> databases.calls.size() == 2);

    backup.restoreIn(world);

    assertThat(messages())
        .contains("db1/web on a holds version 2; db2/web on b may hold version 2");
  }

  @Test
  void aRotationThatWasOpenInTheBackupIsNeitherRunOnNorUndone() {
    set("new");
    mishap("db1@a: new>newer", FakeDatabases.Mishap.HANGS);
    world.pass(seconds(30));
    offer("newer");
    world.passUntil(() -> databases.calls.contains("db1@a: new>newer"));
    Backup backup = Backup.of(world);
    databases.calls.clear();

    backup.restoreIn(world);
    world.pass(Duration.ofMinutes(3));

    assertThat(databases.calls).isEmpty();
    assertThat(messages()).contains("db1/web on a may hold version 3");
    resumeAll();
    assertThat(values()).containsExactly("new");
    assertThat(world.conditions()).isEmpty();
  }

  @Test
  void aValueThatOnlyTheReplicasStillHaveIsFound() throws IOException {
    putEverythingBackAround(() -> set("new"));

    assertThat(databases.calls).isEmpty();
    assertThat(messages()).contains("db1/web on a may hold version");
    resumeAll();
    assertThat(values()).containsExactly("old");
    assertThat(world.conditions()).isEmpty();
  }

  @Test
  void dataWithAValueThatNothingRemembersIsNamed() throws IOException {
    putEverythingBackAround(() -> databases.passwords.put("db1@a", "lost"));

    assertThat(databases.calls).contains("db1@a: old>old");
    assertThat(world.conditions()).containsExactly("secret.key.split");
    assertThat(messages()).contains("db1/web on a may hold a value that the store does not have");
  }

  /** Puts the store and the nodes' files back to before the change, but no replica or volume. */
  private void putEverythingBackAround(Runnable change) throws IOException {
    Backup backup = Backup.of(world);
    for (String node : nodes()) {
      replaceWithCopy(world.root().resolve(node), world.root().resolve(node + ".copy"));
    }
    change.run();
    world.pass(seconds(10));
    databases.calls.clear();
    for (String node : nodes()) {
      replaceWithCopy(world.root().resolve(node + ".copy"), world.root().resolve(node));
      world.node(node).startEngine();
    }
    backup.restoreIn(world);
    world.pass(seconds(20));
  }

  private void restoreToBeforeARotation() {
    Backup backup = Backup.of(world);
    set("new");
    world.pass(seconds(10));
    databases.calls.clear();
    backup.restoreIn(world);
  }

  private void resumeAll() {
    for (String module : List.of("db1", "db2", "app")) {
      world
          .controller()
          .changes()
          .operate(
              new ModuleId(ORG, module), new OperationRequest(new ModuleOperation.Resume(), FORCE));
    }
    world.pass(seconds(40));
  }

  private String messages() {
    return world.status().conditions().stream()
        .map(Condition::message)
        .collect(Collectors.joining("\n"));
  }

  @Test
  void dataThatWasMadeAndLeftSinceTheBackupIsInDoubtUntilItsHookHasRun() {
    Backup backup = Backup.of(world);
    operate("db1", new ModuleOperation.Assign("b"));
    databases.passwords.put("db1@b", "lost");
    world.verdict(
        world
            .controller()
            .changes()
            .operate(
                new ModuleId(ORG, "db1"),
                new OperationRequest(new ModuleOperation.Unassign("b"), WiringScenario.LEAVE)));
    backup.restoreIn(world);

    world.verdict(world.submit(new Folder(world.root().resolve("db1")), List.of("a", "b"), FORCE));
    world.pass(seconds(20));
    assertThat(messages()).contains("db1/web on b may hold a value that the store does not have");

    databases.passwords.put("db1@b", "old");
    rollBack(1);
    assertThat(world.conditions()).isEmpty();
  }

  @Test
  void dataThatWasSetUpWithALaterValueGetsItsHookToo() {
    Backup backup = Backup.of(world);
    set("new");
    operate("db1", new ModuleOperation.Assign("b"));
    install("db3", DATABASE, "a");
    databases.passwords.putAll(Map.of("db1@b", "new", "db3@a", "new"));

    backup.restoreIn(world);
    assertThat(messages()).contains("db1/web on b may hold version 2");

    set("third");
    world.verdict(world.submit(new Folder(world.root().resolve("db1")), List.of("a", "b"), FORCE));
    world.verdict(world.submit(new Folder(world.root().resolve("db3")), List.of("a"), FORCE));
    resumeAll();
    world.pass(seconds(20));
    assertThat(values()).containsExactly("third");
    assertThat(world.conditions()).isEmpty();
  }
}
