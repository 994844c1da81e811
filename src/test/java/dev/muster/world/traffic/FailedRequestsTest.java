package dev.muster.world.traffic;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.model.Problem;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.traffic.RevisionTraffic;
import dev.muster.model.view.ChangeResult;
import dev.muster.model.view.DeploymentView;
import dev.muster.model.view.ModuleOperation;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A release that passes its health check, and fails requests. */
class FailedRequestsTest extends TrafficScenario {
  private static final Duration PAST_EVERY_LAG = Duration.ofSeconds(150);

  private void assertOnProbation() {
    assertThat(latest("shop").state()).isEqualTo(DeploymentStage.DONE);
    assertThat(assignment("shop", "a").detail()).startsWith("on probation");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "order: stop-first", "monitor: 30s, max_failure_ratio: 0.5"})
  void itIsOutOfTrafficWithinFiveSecondsAndRolledBack(String updateConfig) {
    failing.putAll(Map.of("1", 0.1, "2", 1.0));
    installUnderLoad(shop("1", updateConfig));

    DeploymentView verdict = verdictUnderLoad(release(shop("2", updateConfig)));

    assertThat(verdict.state()).isEqualTo(DeploymentStage.ROLLED_BACK);
    assertThat(verdict.problems().getFirst().code()).isEqualTo("errors-rose");
    assertThat(verdict.problems().getFirst().message())
        .containsPattern(
            "web failed (\\d+) of \\1 requests \\(100%\\), and the revision before failed \\d+ of");
    assertThat(timeInTraffic("2")).isLessThan(seconds(5));
    assertThat(everywhere()).containsExactly("1", "1");
    assertThat(verdictUnderLoad(release(shop("2", updateConfig))).state())
        .as("the same again")
        .isEqualTo(DeploymentStage.ROLLED_BACK);
  }

  @Test
  void oneThatBeginsAfterItsGateFailsItsProbationAlsoThroughRestarts() {
    installUnderLoad(shop("1", ""));
    ChangeResult accepted = release(shop("2", ""));
    assertThat(verdictUnderLoad(accepted).state()).isEqualTo(DeploymentStage.DONE);
    world.startController();
    Stream.of(nodes()).forEach(node -> world.node(node).startEngine());
    load(seconds(60));

    failing.put("2", 0.3);
    answers.clear();
    loadUntil(() -> world.deployment(accepted).state() == DeploymentStage.ROLLED_BACK);

    assertThat(world.deployment(accepted).problems())
        .extracting(Problem::code)
        .containsExactly("errors-rose", "probation-failed");
    assertThat(world.deployment(accepted).problems().getFirst().message())
        .containsPattern("failed 0 of \\d{3} requests \\(0%\\) in its last minutes");
    assertThat(timeInTraffic("2")).isLessThan(seconds(20));
    assertThat(answers).doesNotContainNull();
    assertThat(everywhere()).containsExactly("1", "1");
  }

  @Test
  void aReleaseWithNoRequestsPasses() {
    install("shop", shop("1", ""), nodes());
    failing.put("2", 1.0);

    assertThat(world.verdict(release(shop("2", ""))).state()).isEqualTo(DeploymentStage.DONE);
  }

  @Test
  void aFirstInstallHasNothingToBeComparedWith() {
    failing.put("1", 1.0);
    installUnderLoad(shop("1", ""));
    load(PAST_EVERY_LAG);

    assertOnProbation();
  }

  @Test
  void aClientThatKeepsAskingForAPageThatFailedBeforeFailsNoRelease() {
    installUnderLoad(shop("1", ""));
    page = () -> 7;
    load(seconds(1));
    page = () -> 0;
    load(seconds(30));
    verdictUnderLoad(release(shop("2", "")));

    page = () -> 7;
    load(seconds(60));
    assertOnProbation();

    page = () -> 8;
    loadUntil(() -> latest("shop").state() == DeploymentStage.ROLLED_BACK);
  }

  @Test
  void onePastFailureOfAPageExcusesNothing() {
    installUnderLoad(shop("1", ""));
    page = () -> 7;
    load(Duration.ofMillis(100));
    page = () -> 0;
    load(seconds(30));
    verdictUnderLoad(release(shop("2", "")));

    page = () -> 7;

    loadUntil(() -> latest("shop").state() == DeploymentStage.ROLLED_BACK);
    assertThat(latest("shop").problems().getFirst().code()).isEqualTo("errors-rose");
  }

  @Test
  void aShortOutageAndResetCountersFailNoRelease() {
    installUnderLoad(shop("1", ""));
    verdictUnderLoad(release(shop("2", "")));

    failing.put("2", 1.0);
    load(seconds(3));
    failing.clear();
    world.node("a").front.resetCounters();
    load(seconds(60));

    assertOnProbation();
  }

  @Test
  void errorsWhileAProviderIsUnwellAreLeftOut() {
    install("ca", ca("one") + web("V: ca").replace("web:", "ca:"), "a");
    String requires = "x-muster: {requires: {acme-ca: }}\n";
    installUnderLoad(requires + shop("1", ""));
    verdictUnderLoad(release(requires + shop("2", "")));

    failing.put("2", 1.0);
    load(seconds(10));
    docker.sicken("ca.1", true);
    load(seconds(20));
    docker.sicken("ca.1", false);
    load(seconds(30));
    failing.clear();
    load(PAST_EVERY_LAG);

    assertOnProbation();
  }

  @Test
  void errorsAfterTheOperatorHasStoppedAServiceAreLeftOut() {
    installUnderLoad(shop("1", "") + service("api", "A: 1"));
    verdictUnderLoad(release(shop("2", "") + service("api", "A: 1")));
    passes(operate("shop", new ModuleOperation.Stop(List.of("api")), ASKED));

    failing.put("2", 1.0);
    load(PAST_EVERY_LAG);

    assertThat(everywhere()).containsExactly("2", "2");
  }

  @Test
  void anUnchangedServiceShowsThatTheOneBehindItFails() {
    installUnderLoad(shop("1", "") + service("api", "A: 1"));
    ChangeResult accepted = release(shop("1", "") + service("api", "A: 2"));
    failing.put("1", 1.0);

    load(seconds(100));
    assertOnProbation();
    loadUntil(() -> world.deployment(accepted).state() == DeploymentStage.ROLLED_BACK);
  }

  @ParameterizedTest
  @ValueSource(strings = {"false", "{min_share: 0.6}", "{min_errors: 5000}"})
  void aServiceSetsItsOwnLimits(String errors) {
    String config = "x-muster: {errors: " + errors + "}";
    installUnderLoad(shop("1", config));
    failing.put("2", 0.3);

    verdictUnderLoad(release(shop("2", config)));
    load(seconds(30));

    assertOnProbation();
  }

  @Test
  void theStatusCountsEachRevision() {
    installUnderLoad(shop("1", ""));
    failing.put("1", 1.0);
    load(seconds(1));
    world.pass(seconds(2));

    assertThat(assignment("shop", "a").traffic())
        .containsExactly(
            new RevisionTraffic(
                "web",
                assignment("shop", "a").replicas().getFirst().revision(),
                160,
                10,
                Duration.ofMillis(7)));
  }
}
