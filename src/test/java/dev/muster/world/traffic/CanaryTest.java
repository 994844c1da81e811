package dev.muster.world.traffic;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.compose.Folder;
import dev.muster.engine.runtime.ExitStatus;
import dev.muster.model.NameValidator;
import dev.muster.model.Problem;
import dev.muster.model.result.DryRunAndOverrides;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.view.ChangeResult;
import dev.muster.model.view.DeploymentView;
import dev.muster.model.view.ModuleOperation;
import dev.muster.model.view.PlanStep;
import dev.muster.model.view.UpRequest;
import dev.muster.world.World;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.Test;

class CanaryTest extends TrafficScenario {
  private static final String STEPS = "x-muster: {canary: {steps: [5, 50], each: 30s}}";
  private static final String MANUAL =
      "x-muster: {canary: {steps: [20], each: 10s, promote: manual}}";
  private static final String WAITING = "module.shop.canary-waiting";

  private String waitOf(ChangeResult accepted) {
    return world.deployment(accepted).problems().stream()
        .map(Problem::message)
        .collect(Collectors.joining());
  }

  private void awaitStep(ChangeResult accepted, String text) {
    loadUntil(() -> waitOf(accepted).contains(text));
    answers.clear();
  }

  private ChangeResult waitingCanary(String more) {
    installUnderLoad(shop("1", MANUAL) + more.formatted(1));
    ChangeResult accepted = release(shop("2", MANUAL) + more.formatted(2));
    awaitStep(accepted, "waits for you");
    return accepted;
  }

  private ChangeResult upWith(String compose, UnaryOperator<UpRequest> flags) {
    return world
        .controller()
        .changes()
        .up(
            NameValidator.DEFAULT_ORG,
            flags.apply(
                World.request(
                    new Folder(world.root().resolve("shop")).compose(compose).load(),
                    "a",
                    List.of(nodes()),
                    ASKED)));
  }

  @Test
  void aGoodOneGetsEachShareInTurnAndThenAllThroughKills() {
    installUnderLoad(shop("1", STEPS));
    ChangeResult accepted = release(shop("2", STEPS));
    assertThat(accepted.plan())
        .anySatisfy(step ->
            assertThat(step.reasons()).containsExactly("5% for 30s", "50% for 30s", "then all"));

    awaitStep(accepted, "step 1 of 2");
    world.startController();
    world.node("a").startEngine();
    load(seconds(20));
    assertThat(shareOf("2")).isCloseTo(0.05, Offset.offset(0.01));
    awaitStep(accepted, "step 2 of 2");
    world.node("b").reboot();
    world.node("b").startEngine();
    world.pass(seconds(5));
    load(seconds(20));
    assertThat(shareOf("2")).isCloseTo(0.5, Offset.offset(0.03));

    assertThat(verdictUnderLoad(accepted).state()).isEqualTo(DeploymentStage.DONE);
    assertThat(answers).doesNotContainNull();
    assertThat(everywhere()).containsExactly("2", "2");
    assertThat(world.conditions()).isEmpty();
  }

  @Test
  void aBadOneFailsAtMostItsShare() {
    installUnderLoad(shop("1", STEPS));
    failing.put("2", 1.0);

    DeploymentView verdict = verdictUnderLoad(release(shop("2", STEPS)));

    assertThat(verdict.state()).isEqualTo(DeploymentStage.ROLLED_BACK);
    assertThat(verdict.problems().getFirst().code()).isEqualTo("errors-rose");
    assertThat(Collections.frequency(answers, "2")).isBetween(10, 14);
    assertThat(everywhere()).containsExactly("1", "1");
  }

  @Test
  void withNoTrafficItWaitsUntilItIsPromoted() {
    install("shop", shop("1", STEPS), nodes());
    ChangeResult accepted = release(shop("2", STEPS));

    world.pass(Duration.ofMinutes(15));
    assertThat(waitOf(accepted))
        .startsWith("the canary of web at 5% has had too little traffic to say");
    assertThat(world.conditions()).containsExactly(WAITING);

    passes(operate("shop", new ModuleOperation.Promote(), ASKED));
    assertThat(everywhere()).containsExactly("2", "2");
    assertThat(world.conditions()).isEmpty();
    assertThat(refusal(() -> operate("shop", new ModuleOperation.Promote(), ASKED)).code())
        .isEqualTo("no-canary");
  }

  @Test
  void aPromotionThatWasPlannedForOneCanaryIsRefusedForTheNext() {
    waitingCanary("");
    String plan =
        operate("shop", new ModuleOperation.Promote(), DryRunAndOverrides.plain(true)).planId();
    verdictUnderLoad(operate("shop", new ModuleOperation.Cancel(), ASKED));
    awaitStep(release(shop("3", MANUAL)), "waits for you");

    assertThat(
            refusal(() -> operate("shop", new ModuleOperation.Promote(), ASKED.confirming(plan)))
                .code())
        .isEqualTo("plan-changed");
  }

  @Test
  void itIsJudgedWhileItWaitsAndAnEngineTakesItOutAlone() {
    ChangeResult accepted = waitingCanary("");
    load(Duration.ofMinutes(1));
    world.stopController();
    failing.put("2", 1.0);

    load(seconds(30));
    Stream.of(nodes()).forEach(node -> world.node(node).startEngine());
    answers.clear();
    load(seconds(10));
    assertThat(answers).containsOnly("1");

    world.startController();
    assertThat(verdictUnderLoad(accepted).state()).isEqualTo(DeploymentStage.ROLLED_BACK);
    assertThat(answers).containsOnly("1");
  }

  @Test
  void aCrashWhileItWaitsFailsIt() {
    ChangeResult accepted = waitingCanary("");

    world.node("b").runtime.end("web.1", new ExitStatus(1, ExitStatus.Cause.ITSELF, false));

    assertThat(verdictUnderLoad(accepted).state()).isEqualTo(DeploymentStage.ROLLED_BACK);
    assertThat(everywhere()).containsExactly("1", "1");
  }

  @Test
  void otherServicesWaitForThePromotionAndCancelGoesBack() {
    ChangeResult accepted = waitingCanary(service("worker", "V: w%d"));
    assertThat(everywhere()).containsExactly("1", "1", "2", "2", "w1", "w1");

    operate("shop", new ModuleOperation.Cancel(), ASKED);
    world.pass(Duration.ofMillis(10));
    assertThat(verdictUnderLoad(accepted).state()).isEqualTo(DeploymentStage.ROLLED_BACK);
    assertThat(answers).doesNotContain("2");
    assertThat(world.conditions()).isEmpty();

    awaitStep(release(shop("2", MANUAL) + service("worker", "V: w2")), "waits for you");
    assertThat(verdictUnderLoad(operate("shop", new ModuleOperation.Promote(), ASKED)).state())
        .isEqualTo(DeploymentStage.DONE);
    assertThat(everywhere()).containsExactly("2", "2", "w2", "w2");
    assertThat(answers).doesNotContainNull();
  }

  @Test
  void blueGreenSwitchesEveryNodeAtOnce() {
    String blueGreen = "x-muster: {canary: {steps: [0], promote: manual}}";
    installUnderLoad(shop("1", blueGreen));
    release(shop("2", blueGreen));
    load(seconds(40));
    assertThat(answers).containsOnly("1");

    operate("shop", new ModuleOperation.Promote(), ASKED);
    world.pass(Duration.ofMillis(500));
    answers.clear();
    load(seconds(1));

    assertThat(answers).containsOnly("2");
  }

  @Test
  void aPausedOneGetsNothingAndResumeTriesItAgain() {
    String config = MANUAL + ", failure_action: pause";
    installUnderLoad(shop("1", config));
    failing.put("2", 1.0);
    assertThat(verdictUnderLoad(release(shop("2", config))).state())
        .isEqualTo(DeploymentStage.PAUSED);
    answers.clear();
    load(seconds(5));
    assertThat(answers).containsOnly("1");

    failing.clear();
    awaitStep(operate("shop", new ModuleOperation.Resume(), ASKED), "waits for you");
    load(seconds(10));

    assertThat(shareOf("2")).isCloseTo(0.2, Offset.offset(0.02));
  }

  @Test
  void aLaterUpEndsIt() {
    ChangeResult first = waitingCanary("");

    ChangeResult second = upWith(shop("3", MANUAL), request -> request.withNoCanary(true));

    assertThat(verdictUnderLoad(second).state()).isEqualTo(DeploymentStage.DONE);
    assertThat(world.deployment(first).problems().getFirst().code()).isEqualTo("superseded");
    assertThat(everywhere()).containsExactly("3", "3");
  }

  @Test
  void aChangeBehindItSaysThatItWaitsAndHasNoCanaryOfItsOwn() {
    ChangeResult first = waitingCanary("");

    ChangeResult scale =
        operate("shop", new ModuleOperation.Scale(new TreeMap<>(Map.of("web", 2))), ASKED);

    assertThat(scale.plan()).extracting(PlanStep::action).containsExactly(PlanStep.Action.SCALE);
    assertThat(scale.warnings())
        .singleElement()
        .satisfies(it -> assertThat(it.fixes()).contains("muster promote shop"));
    operate("shop", new ModuleOperation.Promote(), ASKED);
    assertThat(verdictUnderLoad(first).state()).isEqualTo(DeploymentStage.DONE);
    assertThat(verdictUnderLoad(scale).state()).isEqualTo(DeploymentStage.DONE);
    assertThat(everywhere()).containsExactly("2", "2", "2", "2");
  }

  @Test
  void theSameUpWaitsForItAndARollbackSaysThatItEndsIt() {
    ChangeResult first = waitingCanary("");

    ChangeResult again = release(shop("2", MANUAL));
    assertThat(again.deployment()).isEqualTo(first.deployment());
    assertThat(again.warnings()).isEmpty();

    ChangeResult back = operate("shop", new ModuleOperation.Rollback(null), ASKED);
    assertThat(back.warnings()).extracting(Problem::code).contains("canary-ended");
    assertThat(verdictUnderLoad(back).state()).isEqualTo(DeploymentStage.DONE);
    assertThat(everywhere()).containsExactly("1", "1");
  }

  @Test
  void anUpOfTheVersionBeforeEndsItAndIsNotCalledUnchanged() {
    waitingCanary("");

    assertThat(verdictUnderLoad(release(shop("1", MANUAL))).state())
        .isEqualTo(DeploymentStage.DONE);
    assertThat(everywhere()).containsExactly("1", "1");
  }

  @Test
  void theFlagAsksForOneOnce() {
    installUnderLoad(shop("1", ""));

    ChangeResult accepted = upWith(shop("2", ""), request -> request.withCanary(30));

    awaitStep(accepted, "at 30% runs for 2m");
    assertThat(verdictUnderLoad(accepted).state()).isEqualTo(DeploymentStage.DONE);
    assertThat(release(shop("3", "")).plan())
        .noneMatch(step -> step.action() == PlanStep.Action.CANARY);
  }

  @Test
  void whatCannotHaveOneIsRefused() {
    assertThat(
            refusal(() -> release(shop("1", STEPS, "volumes: [data:/data]") + "volumes: {data: }"))
                .message())
        .contains("it is stateful");
    assertThat(refusal(() -> release(shop("1", STEPS).replace("http", "tcp"))).message())
        .contains("port 80 is not fronted as HTTP");
    assertThat(refusal(() -> release(shop("1", STEPS + ", order: stop-first"))).message())
        .contains("stop-first");
    assertThat(refusal(() -> release(shop("1", "x-muster: {canary: {steps: [50, 5]}}"))).message())
        .contains("the steps have to rise");
    install("shop", web("V: 1", "ports: ['80:80']"), nodes());

    assertThat(
            refusal(() -> upWith(web("V: 2", "ports: ['80:80']"), request -> request.withCanary(5)))
                .code())
        .isEqualTo("canary-not-possible");
    assertThat(refusal(() -> release(shop("2", STEPS))).message())
        .contains("HAProxy does not hold its ports on a yet");
  }

  private ChangeResult spreadCanary() {
    usePrivateNetwork();
    IntFunction<String> file =
        version ->
            "services:\n"
                + service(
                    "migrate",
                    "M: " + version + ", EXIT_AFTER: 3, EXIT_CODE: 0",
                    "deploy: {update_config: {failure_action: rollback}}")
                + service("worker", "V: w" + version)
                + service(
                    "web",
                    "V: " + version,
                    PORT,
                    "depends_on: {migrate: {condition: service_completed_successfully}}",
                    "deploy: {replicas: 2, update_config: {" + MANUAL + "}}");
    passes(submit("shop", file.apply(1), null, true, ASKED));
    load(seconds(10));
    ChangeResult accepted = submit("shop", file.apply(2), null, true, ASKED);
    awaitStep(accepted, "waits for you");
    return accepted;
  }

  @Test
  void aSpreadModuleHasOneOnEachNodeAfterWhatItDependsOn() {
    spreadCanary();
    load(seconds(10));
    assertThat(shareOf("2")).isCloseTo(0.2, Offset.offset(0.02));
    assertThat(everywhere()).containsExactly("1", "1", "2", "2", "w1");

    assertThat(verdictUnderLoad(operate("shop", new ModuleOperation.Promote(), ASKED)).state())
        .isEqualTo(DeploymentStage.DONE);
    assertThat(everywhere()).containsExactly("2", "2", "w2");
  }

  @Test
  void itDoesNotKeepReplicasOnADrainedNode() {
    ChangeResult accepted = spreadCanary();

    drain("b");

    assertThat(world.deployment(accepted).state()).isEqualTo(DeploymentStage.ROLLED_BACK);
    assertThat(values("b")).isEmpty();
    assertThat(values("a")).containsExactlyInAnyOrder("1", "1", "w1");
  }

  @Test
  void aNodeThatIsAwayAtThePromotionFollowsWhenItIsBack() {
    ChangeResult accepted = waitingCanary(service("worker", "V: w%d"));
    cutOff("b");
    world.pass(seconds(20));

    operate("shop", new ModuleOperation.Promote(), ASKED);
    assertThat(world.verdict(accepted).state()).isEqualTo(DeploymentStage.DEFERRED);
    world.node("b").linked = true;
    world.passUntil(() -> world.deployment(accepted).state() == DeploymentStage.DONE);

    assertThat(everywhere()).containsExactly("2", "2", "w2", "w2");
  }
}
