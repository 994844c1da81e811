package dev.muster.world.placement;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.model.Problem;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.view.ModuleOperation;
import dev.muster.model.view.WiringChoice;
import dev.muster.world.wiring.GrantScenario;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Routes, consumers and grants follow a module that moves. */
class MovedWiringTest extends PlacementScenario {
  private static final String PLAIN = web("V: 1");
  private static final String PROXY =
      """
      x-muster:
        provides:
          route: {service: proxy, takes: {host: {type: host}}, routes: true, apply: [load]}
      services: {proxy: {image: caddy, deploy: {update_config: {monitor: 0s}}}}
      """;
  private static final String ROUTED =
      "x-muster: {requires: {route: {with: {host: a.example, service: web, port: 80}}}}\n" + PLAIN;
  private static final String API =
      "x-muster:\n"
          + "  provides: {api: {service: web, port: 80}}\n"
          + "  seats: {main-api: {delivers: [api]}}\n"
          + web("");
  private static final String CLIENT = consumer("api: ", "${API_HOST}");

  private String routes = "";

  @Test
  void aRouteLeadsAtEveryMomentToACopyThatRunsAndOnlyToOneThatHasPassed() {
    runTheProxy();
    upAny("app", ROUTED, 1);
    long began = world.now().millis();
    world.betweenSteps =
        () -> {
          assertThat(routedTo()).isNotEmpty().isSubsetOf(runsOn("app"));
          assertThat(routedTo().contains("b") && world.now().millis() < began + 10_000).isFalse();
        };

    drain("a");
    assertThat(routedTo()).containsExactly("b");
  }

  @Test
  void aNodeThatReturnsIsNeverRoutedTo() {
    runTheProxy();
    upAny("app", ROUTED, 2);
    lose("a");
    world.betweenSteps = () -> assertThat(routedTo()).containsExactly("b", "c");

    bringBack("a");
    assertThat(runsOn("app")).containsExactly("b", "c");
  }

  @Test
  void aDrainWaitsForAProxyThatCannotBeTold() {
    runTheProxy();
    upAny("app", ROUTED, 1);
    lose("e");

    assertThat(drain("a").problems())
        .extracting(Problem::code)
        .containsExactly("provider-not-ready");
    bringBack("e");
    settle();
    assertThat(routedTo()).containsExactly("b");
  }

  @Test
  void consumersFollowAProviderBeforeItsOldCopyGoes() {
    upAny("api", API, 1);
    install("client", CLIENT, "e");
    world.betweenSteps =
        () ->
            assertThat(values("e").contains(address("a")) && !runsOn("api").contains("a"))
                .isFalse();

    assertThat(drain("a").outcome()).isEqualTo(ChangeOutcome.DONE);
    assertThat(binding("client", "e")).isEqualTo("b/api sole");
    assertThat(values("e")).containsExactly(address("b"));
  }

  @Test
  void aProviderAndItsConsumerThatAreLostTogetherFindEachOtherAgain() {
    upAny("zapi", API, 1, "a", "b");
    passes(submit("client", CLIENT, ASKED, "a"));
    upAny("client", CLIENT, 1, "a", "c");
    lose("a");
    world.passUntil(() -> values("c").equals(List.of(address("b"))));
    settle();

    assertThat(binding("client", "c")).isEqualTo("b/zapi sole");
    assertThat(world.conditions())
        .containsExactlyInAnyOrder(
            "node.a.unreachable", "module.zapi.a.superseded", "module.client.a.superseded");
  }

  @Test
  void aProviderThatAPinOrASeatNamesStaysUntilThatIsGivenUp() {
    upAny("api", API, 1);
    install("client", CLIENT, "e");
    passes(choose(new WiringChoice.Pin("e", "api", "a", "api", null), ASKED));
    passes(choose(new WiringChoice.GiveSeat("main-api", "a", "api"), ASKED));

    type(drain("a").warnings().getFirst().fixes().getFirst());
    type(drain("a").warnings().getFirst().fixes().getFirst());
    assertThat(drain("a").modules()).isEmpty();
    assertThat(values("e")).containsExactly(address("b"));
  }

  @Test
  void aProviderDoesNotMoveWhereItsConsumerWouldLoseIt() {
    upAny(
        "api", "x-muster: {provides: {api: {service: web, port: 80, scope: node}}}\n" + web(""), 1);
    install("client", CLIENT, "a");

    assertThat(drain("a").problems())
        .extracting(Problem::message)
        .singleElement()
        .asString()
        .endsWith("client on a would lose api: b, c, d, e");
  }

  @Test
  void aProviderWaitsForAConsumerThatIsPaused() {
    upAny("api", API, 1);
    install("client", CLIENT, "e");
    world.verdict(
        submit(
            "client",
            CLIENT.replace("V: ", "EXIT_AFTER: 1, V: ")
                + "    deploy: {update_config: {failure_action: pause}}\n",
            ASKED));
    assertThat(drain("a").problems().getFirst().message())
        .contains("client on e waits for you, and could not follow");

    passes(operate("client", new ModuleOperation.Rollback(null), ASKED));
    drain("a");
    assertThat(values("e")).containsExactly(address("b"));
  }

  @Test
  void aConsumerKeepsItsDatabaseAndItsLogin() {
    install("db", GrantScenario.DB, "e");
    install("other", GrantScenario.DB, "b");
    passes(choose(new WiringChoice.Pin("a", "sql", "e", "db", null), ASKED));
    passes(choose(new WiringChoice.Pin("c", "sql", "e", "db", null), ASKED));
    upAny("app", GrantScenario.APP, 1, "a", "b", "c");
    List<String> url = values("a");
    install("crowd", PLAIN, "c");
    drain("a");

    assertThat(values("c")).contains(url.getFirst());
    assertThat(world.node("e").runtime.journal)
        .containsOnlyOnce("exec db.1 grant")
        .doesNotContain("exec db.1 revoke");
  }

  @Test
  void aConsumerThatWasPinnedMovesOnlyWhereItKeepsItsProvider() {
    install("internal", ca("in"), "d");
    install("public", ca("pub"), "b");
    passes(choose(new WiringChoice.Pin("a", "acme-ca", "d", "internal", null), ASKED));
    upAny("app", proxy(), 1, "a", "b");

    Problem stuck = drain("a").problems().getFirst();
    assertThat(stuck.message()).contains("acme-ca would no longer come from d/internal: b");
    type(stuck.fixes().getFirst());
    drain("a");
    assertThat(values("b")).containsExactly("in");
  }

  private void runTheProxy() {
    world.node("e").runtime.programs =
        (_, _, stdio) -> {
          routes = new String(stdio.in().readAllBytes(), StandardCharsets.UTF_8);
          return 0;
        };
    install("proxy", PROXY, "e");
  }

  private List<String> routedTo() {
    return Stream.of(nodes()).filter(node -> routes.contains(address(node) + ":")).toList();
  }
}
