package dev.muster.api.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.muster.api.ApiPaths;
import dev.muster.api.client.ApiClient;
import dev.muster.api.server.guard.GuardedRoutes;
import dev.muster.api.server.guard.RouteSpec;
import dev.muster.controller.access.callers.AuthRateLimiter;
import dev.muster.controller.core.ConditionUpdater;
import dev.muster.link.stream.StreamTickets;
import dev.muster.model.Problem;
import dev.muster.model.ProblemCode;
import dev.muster.model.ProblemException;
import dev.muster.model.access.TokenRole;
import dev.muster.model.result.DryRunAndOverrides;
import dev.muster.model.state.Condition;
import dev.muster.model.view.ModuleOperation;
import dev.muster.model.view.WiringChoice;
import dev.muster.model.view.WiringChoiceRequest;
import dev.muster.planner.health.ConditionRules;
import dev.muster.support.Json;
import io.javalin.Javalin;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Goes through the routes that the server itself lists, so that a new one is tried without being
 * named here.
 */
class RouteAccessTest extends GuardedApi {
  @Test
  void everyRouteDeclaresARoleThatFitsIt() {
    assertThat(server.routes())
        .extracting(GuardedRoutes.Route::method)
        .contains("GET", "POST", "PUT", GuardedRoutes.SOCKET);
    assertThat(server.routes())
        .allSatisfy(
            route -> assertThat(route.declared()).as("%s was added past Guard", route).isNotNull());
    assertThat(server.routes())
        .filteredOn(route -> route.declared().role() == null)
        .extracting(GuardedRoutes.Route::path)
        .containsExactlyInAnyOrder(
            ApiPaths.JOIN,
            ApiPaths.JOIN_CONTROLLERS,
            ApiPaths.CHECK_IN,
            ApiPaths.NODE_STREAMS,
            ApiPaths.HEALTH,
            ApiPaths.READY,
            ApiPaths.OPEN_API,
            ApiPaths.CA,
            ApiPaths.SIGN_IN,
            ApiPaths.SIGN_OUT,
            "/",
            "/console/<file>");
    assertThat(guarded())
        .filteredOn(route ->
            !route.path().contains("{org}") && route.declared().role() != TokenRole.MESH_ADMIN)
        .extracting(GuardedRoutes.Route::path)
        .containsExactly(ApiPaths.WHO_AM_I);
    assertThat(guarded())
        .filteredOn(
            route -> !route.method().equals("GET") && route.declared().role() == TokenRole.VIEWER)
        .extracting(GuardedRoutes.Route::path)
        .containsExactlyInAnyOrder(
            ApiPaths.MODULE + "/logs",
            ApiPaths.MODULE + "/log-batches",
            ApiPaths.invitations("{org}"));
  }

  @Test
  void aRouteThatDeclaresNoRoleIsListedAsSuchAndRefusedEvenToTheHome() {
    Javalin careless =
        Javalin.create(
                config -> {
                  ApiServer.answerFailures(config);
                  new GuardedRoutes(config.routes, access, new StreamTickets(), "home")
                      .route(TokenRole.MESH_ADMIN, "/declared", "Answers")
                      .get(Boolean.class, _ -> true);
                  config.routes.get("/plain", context -> context.result("true"));
                  config.routes.ws("/socket", _ -> {});
                })
            .start("127.0.0.1", 0);
    try {
      ApiClient client = new ApiClient(URI.create("http://127.0.0.1:" + careless.port()), "home");
      assertThat(client.get("/declared", Boolean.class)).isTrue();
      assertThat(answer(() -> client.get("/plain", Object.class))).isEqualTo("forbidden");
      assertThatThrownBy(() -> client.stream("/socket", Map.of()))
          .rootCause()
          .hasMessageContaining("403");
      assertThat(GuardedRoutes.routesOf(careless.unsafe.internalRouter))
          .filteredOn(route -> route.declared() == null)
          .extracting(GuardedRoutes.Route::path)
          .containsExactlyInAnyOrder("/plain", "/socket");
    } finally {
      careless.stop();
    }
  }

  @Test
  void noRouteAnswersWithoutAToken() {
    for (ApiClient stranger :
        List.of(remote(""), remote("home"), new ApiClient(server.url(), ""))) {
      assertThat(guarded())
          .allSatisfy(route -> {
            // Time enough for the last bad token to be forgiven.
            now = now.plus(AuthRateLimiter.PACE);
            assertThat(call(stranger, route, "acme", "shop")).isEqualTo("unauthorized");
          });
    }
  }

  @Test
  void eachRoleIsRefusedExactlyTheRoutesAboveIt() {
    acme.forEach((role, client) ->
        assertThat(guarded())
            .allSatisfy(route ->
                assertThat(call(client, route, "acme", "absent").equals("forbidden"))
                    .as("%s is refused %s", role, route)
                    .isEqualTo(
                        role == TokenRole.DEPLOYER
                            ? route.declared().deployers() == RouteSpec.Deployers.NONE
                            : !role.includes(route.declared().role()))));
    for (String secret : List.of("/secrets/get", "/modules/{module}/grants", "/tokens", "/audit")) {
      assertThat(guarded())
          .filteredOn(route -> route.path().equals(ApiPaths.ORG + secret))
          .singleElement()
          .returns(TokenRole.ORG_ADMIN, route -> route.declared().role());
    }
  }

  @Test
  void noRouteOfAnotherOrgAnswersOrTellsWhetherItExists() {
    ApiClient admin = acme.get(TokenRole.ORG_ADMIN);
    for (String org : List.of("rival", "default", "absent")) {
      assertThat(guarded())
          .filteredOn(route -> route.path().contains("{org}"))
          .allSatisfy(
              route -> assertThat(call(admin, route, org, "canary")).isEqualTo("forbidden"));
    }
    assertThat(problems(() -> admin.get(ApiPaths.org("rival") + "/status", Object.class)))
        .isEqualTo(problems(() -> admin.get(ApiPaths.org("absent") + "/status", Object.class)));
  }

  @Test
  void nothingThatAnOrgCanReadNamesAnythingOfAnother() {
    world
        .controller()
        .signal()
        .setTroubles(
            List.of(
                Problem.of(
                    ProblemCode.OPERATION_FAILED,
                    "cannot carry on the deployment of rival/canary")));
    Condition backup =
        new Condition(
            "backup.failed", null, null, null, "cannot write /srv/canary", List.of(), now);
    world
        .store()
        .update(tx ->
            ConditionUpdater.replace(
                tx, "test", List.of(backup, ConditionRules.busDown(now)), now));
    up(home, "acme", "busy", APP.formatted(8082, "1"));
    Function<ApiClient, String> all =
        client ->
            Stream.of("shop", "busy")
                .flatMap(module ->
                    guarded().stream()
                        .filter(route ->
                            route.method().equals("GET")
                                && route.path().contains("{org}")
                                && !isEndless(route))
                        .map(route -> {
                          try {
                            return client.text(path(route, "acme", module));
                          } catch (ProblemException e) {
                            return Json.text(e.problems());
                          }
                        }))
                .collect(Collectors.joining("\n"));

    assertThat(all.apply(acme.get(TokenRole.ORG_ADMIN)))
        .contains("shop", "controller-trouble", "bus.down")
        .doesNotContain("canary", "rival");
    assertThat(all.apply(home)).contains("canary-node", "rival/canary");
  }

  @Test
  void theLastHourOfAnotherOrgsNodeIsThatOfNoNode() {
    String path = ACME + "/nodes/%s/last-hour";

    assertThat(Stream.of("common", "canary-node", "absent"))
        .map(node -> answer(() -> acme.get(TokenRole.VIEWER).text(path.formatted(node))))
        .containsExactly("answered", "no-such-node", "no-such-node");
    assertThat(home.text(path.formatted("canary-node"))).contains("canary-node are missing");
  }

  @Test
  void aRefusedClaimDoesNotNameAnotherOrgsModule() {
    List<Problem> refusal =
        problems(() -> up(acme.get(TokenRole.OPERATOR), "acme", "late", APP.formatted(8081, "1")));

    assertThat(refusal).extracting(Problem::code).containsExactly("port-taken");
    assertThat(Json.text(refusal)).doesNotContain("canary", "rival");
  }

  @Test
  void theDataAndTheJobsOfASharedModuleAreForMeshAdmins() {
    ApiClient admin = acme.get(TokenRole.ORG_ADMIN);
    world.verdict(up(home, "acme", "ca", SHARED));
    String shared = ACME + "/modules/ca/";
    Map<String, Object> body =
        Map.of("consent", Map.of(), "consumer", "shop", "name", "copy", "of", "ca");

    assertThat(
            List.of(
                shared + "data-backups",
                shared + "data-verifications",
                shared + "consumer-restores",
                shared + "data-restores",
                shared + "data-moves",
                shared + "copies",
                shared + "jobs/report/run",
                shared + "jobs/report/pause",
                ACME + "/modules/shop/data-restores"))
        .allSatisfy(path -> {
          assertThat(answer(() -> admin.post(path, body, Object.class)))
              .as(path)
              .isEqualTo("forbidden");
          assertThat(answer(() -> home.post(path, body, Object.class)))
              .as(path)
              .isNotEqualTo("forbidden");
        });
    assertThat(List.of("repository-key", "jobs/report/output"))
        .map(rest -> answer(() -> admin.text(shared + rest)))
        .containsOnly("forbidden");
  }

  @Test
  void whatReachesEveryOrgIsForMeshAdmins() {
    ApiClient admin = acme.get(TokenRole.ORG_ADMIN);
    WiringChoiceRequest values =
        new WiringChoiceRequest(
            new WiringChoice.MeshValues(new TreeMap<>(Map.of("DOMAIN", "x")), List.of()),
            DryRunAndOverrides.PLAIN);
    assertThat(answer(() -> admin.post(ApiPaths.org("acme") + "/choices", values, Object.class)))
        .isEqualTo("forbidden");
    assertThat(answer(() -> up(admin, "acme", "ca", SHARED))).isEqualTo("forbidden");
    world.verdict(up(home, "acme", "ca", SHARED));

    assertThat(answer(() -> up(admin, "acme", "ca", SHARED.replace("true", "false"))))
        .isEqualTo("forbidden");
    assertThat(answer(() -> operate(admin, "ca", new ModuleOperation.Down(true))))
        .isEqualTo("forbidden");
    assertThat(guarded())
        .filteredOn(route -> route.method().equals(GuardedRoutes.SOCKET))
        .allSatisfy(route -> assertThat(call(admin, route, "acme", "ca")).isEqualTo("forbidden"));
    world.verdict(
        up(home, "acme", "ca", SHARED.replace("true", "false").replace("url: x", "url: y")));
    assertThat(answer(() -> operate(admin, "ca", new ModuleOperation.Rollback(null))))
        .isEqualTo("forbidden");
  }
}
