package dev.muster.world.secrets;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.compose.Folder;
import dev.muster.model.Bytes;
import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.access.Token;
import dev.muster.model.access.TokenRole;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.result.DryRunAndOverrides;
import dev.muster.model.secrets.DriverConfig;
import dev.muster.model.secrets.SecretChangeResult;
import dev.muster.model.secrets.SecretRequest;
import dev.muster.model.state.Condition;
import dev.muster.model.view.ChangeResult;
import dev.muster.model.view.ModuleOperation;
import dev.muster.model.view.OperationRequest;
import dev.muster.support.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Rounds, with a real program as the driver. */
class DriverTest extends SecretScenario {
  private Folder manager;

  @BeforeEach
  void registerProgram() {
    manager = new Folder(world.root().resolve("manager"));
    answer("one", "one");
    String script = "cd \"$0\" && { cat; echo; } >>questions && cat answer";
    setDriver(
        "command",
        new DriverConfig.Command(
            List.of("sh", "-c", script, world.root().resolve("manager").toString()),
            Bytes.of("the-credential")));
  }

  private void answer(String key, String other) {
    manager.file(
        "answer",
        Json.text(
            Map.of(
                "item#key", Map.of("value", key, "version", 7), "other", Map.of("value", other))));
  }

  private List<String> questions() throws IOException {
    return Files.readAllLines(world.root().resolve("manager/questions"));
  }

  private static String user(String secret, String ref, String more) {
    return stateful("app", "", "secrets: [" + secret + "]")
        + "secrets: {"
        + secret
        + ": {external: true, x-muster: {driver: command, ref: '"
        + ref
        + "', "
        + more
        + "}}}";
  }

  private void passRound(Duration time) {
    world.pass(time);
    finishRounds();
  }

  @Test
  void aRoundAsksOnceForAllThatIsDueAndRollsOnlyWhatChanged() throws IOException {
    install("shop", user("key", "item#key", "refresh: 3m"), "a");
    install("blog", user("other", "other", "refresh: 3m"), "a");
    answer("two", "one");

    passRound(seconds(150));
    assertThat(questions()).hasSize(2);
    passRound(seconds(15));
    world.pass(seconds(15));

    assertThat(questions())
        .hasSize(3)
        .last()
        .isEqualTo(
            "{\"org\":\"default\",\"refs\":[\"item#key\",\"other\"],\"credential\":\"the-credential\"}");
    assertThat(current()).containsExactly(2, 1);
    assertThat(docker.journal).containsExactly("stop web.1", "start web.1");
    assertThat(docker.values("key", true)).containsExactly("web.1=two");
  }

  @Test
  void aDeployerCannotReplaceASecretByGivingItADriver() {
    set("by-hand");
    DryRunAndOverrides deployer =
        new Token("ci", TokenRole.DEPLOYER, "default", Instant.EPOCH, Instant.MAX, List.of("shop"))
            .attribute(DryRunAndOverrides.PLAIN);
    Folder shop = new Folder(world.root().resolve("shop"));

    assertThat(
            refusal(() ->
                    world.submit(shop.compose(user("key", "item#key", "")), List.of("a"), deployer))
                .code())
        .isEqualTo("forbidden");
    assertThat(get("key")).isEqualTo("by-hand");
    world.verdict(world.submit(shop.compose(user("other", "other", "")), List.of("a"), deployer));
    assertThat(get("other")).isEqualTo("one");
  }

  @Test
  void refreshReadsNowNamesTheVersionAndResetsTheTimer() throws IOException {
    install("shop", user("key", "item#key", "refresh: 1m"), "a");
    world.pass(seconds(30));

    assertThat(refresh())
        .singleElement()
        .satisfies(view -> {
          assertThat(view.outcome()).isEqualTo(ChangeOutcome.UNCHANGED);
          assertThat(view.origin())
              .isEqualTo(new SecretChangeResult.Origin("command", "item#key", "7"));
        });
    passRound(seconds(50));

    assertThat(questions()).hasSize(2);
  }

  @Test
  void aValueThatIsNotTakenUpHoldsBackNoOtherAndIsNotTriedAgainUnasked() {
    FakeDatabases databases = new FakeDatabases(world, "a");
    databases.mishaps = _ -> FakeDatabases.Mishap.REFUSES;
    install("shop", user("key", "item#key", "refresh: 3m, rotate: [alter]"), "a");
    install("blog", user("other", "other", "refresh: 3m"), "a");
    answer("two", "two");

    passRound(seconds(165));
    assertThat(current()).containsExactly(1, 2);
    assertThat(world.conditions()).containsExactly("secret.key.behind");
    passRound(seconds(185));
    assertThat(databases.calls).hasSize(2);

    databases.mishaps = _ -> FakeDatabases.Mishap.NONE;
    assertThat(refresh("key"))
        .extracting(SecretChangeResult::outcome)
        .containsExactly(ChangeOutcome.DONE);
    assertThat(get("key")).isEqualTo("two");
    assertThat(world.conditions()).isEmpty();
  }

  @Test
  void aFailedLookUpKeepsTheValueWarnsAndBacksOff() throws IOException {
    install("shop", user("key", "item#key", "refresh: 20s"), "a");
    manager.file("answer", "not JSON, but the-value");

    passRound(seconds(11));
    assertThat(world.status().conditions())
        .extracting(Condition::message)
        .containsExactly(
            "secret key stays at version 1, since it cannot be read from command item#key: sh did not answer with a JSON object");
    passRound(seconds(30));
    assertThat(questions()).hasSize(2);

    answer("one", "one");
    passRound(seconds(11));
    assertThat(world.conditions()).isEmpty();
    assertThat(docker.journal).isEmpty();
  }

  @Test
  void aRollbackHoldsUntilTheDriverGivesAnotherValue() {
    install("shop", user("key", "item#key", "refresh: 1m"), "a");
    answer("two", "one");
    refresh();

    rollBack(null);
    passRound(seconds(61));
    assertThat(get("key")).isEqualTo("one");
    assertThat(world.conditions()).containsExactly("secret.key.behind");

    answer("three", "one");
    passRound(seconds(61));
    assertThat(get("key")).isEqualTo("three");
  }

  @Test
  void aSecretHasOneSource() {
    install("shop", user("key", "item#key", ""), "a");

    assertThat(refusal(() -> offer("x")).code()).isEqualTo("secret-has-driver");
    assertThat(refusal(() -> submit("blog", user("key", "other", ""), "a")).code())
        .isEqualTo("secret-has-two-sources");
    assertThat(
            refusal(() ->
                    secrets()
                        .admin()
                        .removeDriver(
                            ORG, new SecretRequest.Remove("command", DryRunAndOverrides.PLAIN)))
                .code())
        .isEqualTo("driver-in-use");

    answer("one", "moved");
    install("shop", user("key", "other", ""), "a");
    assertThat(docker.values("key", true)).containsExactly("web.1=moved");

    submit("shop", stateful("app", "", "secrets: [key]") + external(""), "a");
    assertThat(set("x").outcome()).isEqualTo(ChangeOutcome.DONE);
  }

  @Test
  void aSettingCannotPointASecretElsewhereUnnoticed() {
    install(
        "shop",
        user("key", "${ITEM}", "") + "\nx-muster: {settings: {ITEM: {default: other}}}",
        "a");

    ChangeResult set =
        world
            .controller()
            .changes()
            .operate(
                new ModuleId(ORG, "shop"),
                new OperationRequest(
                    new ModuleOperation.Set(null, new TreeMap<>(Map.of("ITEM", "item#key"))),
                    DryRunAndOverrides.PLAIN));

    assertThat(world.verdict(set).problems())
        .extracting(Problem::code)
        .containsExactly("secret-moved");
    assertThat(docker.journal).isEmpty();
  }

  @Test
  void anUpWhoseSecretCannotBeReadIsRefusedAndADryRunStoresNothing() {
    assertThat(refusal(() -> submit("shop", user("key", "absent", ""), "a")).message())
        .isEqualTo(
            "secret key cannot be read from command absent: sh gave no value, base64 or error for it");
    assertThat(
            refusal(() -> submit("shop", user("key", "other", "").replace("command", "vault"), "a"))
                .code())
        .isEqualTo("no-such-driver");

    ChangeResult preview =
        world.submit(
            world.folder.compose(user("key", "other", "")),
            List.of("a"),
            new DryRunAndOverrides(true, false, false, false, null));
    assertThat(preview.outcome()).isEqualTo(ChangeOutcome.PLANNED);
    assertThat(current()).isEmpty();
  }

  @Test
  void aSecretThatNoRunningModuleHasIsNotPolled() throws IOException {
    install("shop", user("key", "item#key", "refresh: 1m"), "a");
    operate("shop", new ModuleOperation.Down(false));

    passRound(seconds(70));

    assertThat(questions()).hasSize(1);
  }
}
