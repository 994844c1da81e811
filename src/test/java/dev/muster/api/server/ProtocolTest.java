package dev.muster.api.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.muster.api.ApiHeaders;
import dev.muster.api.ApiPaths;
import dev.muster.api.client.ApiClient;
import dev.muster.api.client.Tap;
import dev.muster.api.server.guard.GuardedRoutes;
import dev.muster.api.server.guard.RouteSpec;
import dev.muster.api.server.http.BodyLimit;
import dev.muster.api.server.http.JsonHttp;
import dev.muster.api.server.http.PageRequest;
import dev.muster.controller.core.BetweenPassesRunner;
import dev.muster.controller.core.ControlLoop;
import dev.muster.controller.core.Controller;
import dev.muster.controller.core.LoopHealth;
import dev.muster.controller.core.LoopSequence;
import dev.muster.model.ClockReading;
import dev.muster.model.access.AccessChangeResult;
import dev.muster.model.access.MeshAdminRequest;
import dev.muster.model.access.TokenRole;
import dev.muster.model.result.DryRunAndOverrides;
import dev.muster.support.Golden;
import dev.muster.support.Json;
import dev.muster.world.World;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** What holds for every route: the document, pages, limits and origins. */
class ProtocolTest extends GuardedApi {

  @BeforeEach
  void forgiveBadTokens() {
    now = now.plusSeconds(20);
  }

  @Test
  void everyRouteIsInTheDocumentThatIsServed() {
    JsonNode document = remote("").get(ApiPaths.OPEN_API, JsonNode.class);

    assertThat(server.routes())
        .hasSizeGreaterThan(50)
        .allSatisfy(route ->
            assertThat(
                    document
                        .path("paths")
                        .path(route.path().replace('<', '{').replace('>', '}'))
                        .path(
                            route.method().equals(GuardedRoutes.SOCKET)
                                ? "get"
                                : route.method().toLowerCase(Locale.ROOT))
                        .path("summary")
                        .asString())
                .isEqualTo(route.declared().summary()));
    assertThat(document.findValuesAsString("operationId"))
        .hasSameSizeAs(server.routes())
        .doesNotHaveDuplicates();
    assertThat(document.findValuesAsString("$ref"))
        .allSatisfy(reference ->
            assertThat(document.at(reference.substring(1)).isObject()).as(reference).isTrue());
    Contract.assertMatches(
        document.at(
            "/paths/~1v1~1orgs~1{org}~1modules/post/requestBody/content/application~1json/schema"),
        Json.text(
            World.request(
                world.folder.compose(APP.formatted(80, "1")).load(),
                "common",
                List.of(),
                DryRunAndOverrides.PLAIN)),
        "an `up`");
  }

  @Test
  void anAnswerThatDiffersFromTheDocumentFailsItsTest() {

    Function<String, Tap.Seen> seen =
        body -> new Tap.Seen("GET", ApiPaths.NODES, 200, JsonHttp.JSON, body);
    String right = Json.text(home.get(ApiPaths.NODES, Object.class));
    Contract.check(seen.apply(right));

    for (String wrong :
        List.of(
            right.replace("ready", "fine"),
            right.replace("\"labels\"", "\"more\":1,\"labels\""),
            right.replace("\"name\":\"common\",", ""),
            right.replace("\"common\"", "7"))) {
      assertThatThrownBy(() -> Contract.check(seen.apply(wrong)))
          .hasMessageContaining("differs from the OpenAPI document");
    }
    assertThatThrownBy(
            () -> Contract.check(new Tap.Seen("GET", "/v1/unlisted", 200, JsonHttp.JSON, "{}")))
        .hasMessageContaining("not in the document");
  }

  /** Clients that were generated from the released document use these names. */
  @Test
  void theDocumentKeepsTheReleasedSchemas() throws IOException {
    JsonNode schemas = home.get("/v1/openapi.json", JsonNode.class).at("/components/schemas");

    assertThat(Files.readAllLines(Golden.FOLDER.resolve("schemas.txt")))
        .isNotEmpty()
        .allSatisfy(line -> {
          List<String> words = List.of(line.split(":? |:"));
          JsonNode schema = schemas.required(words.getFirst());
          assertThat(
                  schema.has("enum")
                      ? schema.get("enum").valueStream().map(JsonNode::asString).toList()
                      : schema.path("properties").propertyNames())
              .containsAll(words.subList(1, words.size()));
        });
  }

  @Test
  void thePagesOfEveryListAddUpToTheList() {
    List<GuardedRoutes.Route> paged =
        server.routes().stream()
            .filter(route -> route.declared().kind() == RouteSpec.Kind.PAGED)
            .toList();
    int turned = 0;
    for (GuardedRoutes.Route route : paged) {
      String path = path(route, "acme", "shop");
      JsonNode whole = home.get(path, JsonNode.class);
      String list =
          whole.has("assignments") ? "assignments" : whole.propertyNames().iterator().next();

      List<JsonNode> rows = new ArrayList<>();
      for (JsonNode page = home.get(path + "?limit=1", JsonNode.class); ; turned++) {
        assertThat(page.get(list).size()).isLessThan(2);
        page.get(list).forEach(rows::add);
        if (!page.has("next")) {
          break;
        }
        page = home.get(path + "?limit=1&page=" + page.get("next").asString(), JsonNode.class);
      }
      assertThat(whole.has("next")).isFalse();
      assertThat(rows).as(path).containsExactlyInAnyOrderElementsOf(whole.get(list).values());
    }
    assertThat(turned).isGreaterThan(10);
    for (String query :
        List.of(
            "limit=0", "limit=1001", "limit=x", "page=*", "page=" + PageRequest.token("word"))) {
      assertThat(answer(() -> home.get(ACME + "/events?" + query, Object.class)))
          .isEqualTo("bad-request");
    }
  }

  @Test
  void aRowThatComesBeforeThePageDoesNotShiftIt() {
    JsonNode first = home.get(ApiPaths.ORGS + "?limit=1", JsonNode.class);
    addOrg("aaa");

    assertThat(first.at("/orgs/0/name").asString()).isEqualTo("acme");
    assertThat(
            home.get(
                    ApiPaths.ORGS + "?limit=1&page=" + first.get("next").asString(), JsonNode.class)
                .at("/orgs/0/name")
                .asString())
        .isEqualTo("default");
    removeOrg("aaa");
  }

  @Test
  void aBodyPastTheLimitIsRefusedBeforeItIsSent() throws IOException {
    for (GuardedRoutes.Route route : server.routes()) {
      if (route.declared().request() != null && !route.method().equals(GuardedRoutes.SOCKET)) {
        RawHttp.Answer answer =
            plain(
                route.method(),
                path(route, "acme", "shop"),
                "",
                HOME,
                "Content-Length: " + (route.declared().mostBytes() + 1));
        assertThat(answer.status()).as("%s", route).isEqualTo(413);
        assertThat(answer.body()).contains(BodyLimit.size(route.declared().mostBytes()));
      }
    }
    String neverEnding = "2001\r\n" + " ".repeat(0x2001);
    assertThat(plain("POST", ApiPaths.JOIN, neverEnding, "Transfer-Encoding: chunked").code())
        .isEqualTo("too-large");
    assertThat(answer(() -> home.post(ACME + "/choices", "x".repeat(5 << 20), Object.class)))
        .isEqualTo("too-large");
    assertThat(answer(() -> home.post(ACME + "/choices", "x".repeat(2 << 20), Object.class)))
        .isEqualTo("bad-request");
  }

  @Test
  void aRequestOfAnotherOriginOrHostNameChangesNothing() throws IOException {
    String admin =
        "Authorization: Bearer "
            + home.post(
                    ApiPaths.ROOT + "/tokens/whole/add",
                    new MeshAdminRequest.AddToken(TokenRole.MESH_ADMIN, 3_600, false, List.of()),
                    AccessChangeResult.class)
                .token();
    String add = ApiPaths.org("planted") + "/add";
    for (String header :
        List.of(
            "Origin: https://other.example",
            "Origin: http://127.0.0.1:1",
            "Origin: null",
            "Host: other.example",
            "Host: 127.0.0.1.other.example")) {
      assertThat(plain("POST", add, "{}", HOME, header).status()).as(header).isEqualTo(403);
      assertThat(secure("POST", add, "{}", admin, header).status()).as(header).isEqualTo(403);
      assertThat(
              plain(
                      "GET",
                      ACME + "/modules/shop/visit",
                      "",
                      HOME,
                      header,
                      "Connection: Upgrade",
                      "Upgrade: websocket",
                      "Sec-WebSocket-Version: 13",
                      "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==")
                  .status())
          .as(header)
          .isEqualTo(403);
    }
    assertThat(
            secure("POST", add, "{}", admin, "Host: other.example", "Origin: https://other.example")
                .code())
        .isEqualTo("other-host");
    assertThat(Json.text(home.get(ApiPaths.ORGS, Object.class))).doesNotContain("planted");

    assertThat(
            plain("GET", ApiPaths.ORGS, "", HOME, "Host: localhost:9", "Origin: http://localhost:9")
                .status())
        .isEqualTo(200);
    for (String host : List.of("mesh.example:7420", "10.0.0.1", "[fd00::1]:7420")) {
      assertThat(secure("GET", ApiPaths.ORGS, "", admin, "Host: " + host).status())
          .as(host)
          .isEqualTo(200);
    }
    assertThat(
            secure(
                    "GET",
                    ApiPaths.ORGS,
                    "",
                    admin,
                    "Host: alias.example",
                    ApiHeaders.MESH + ": " + authority.fingerprint())
                .status())
        .isEqualTo(200);
    assertThat(secure("GET", ApiPaths.READY, "", "Host: balancer.example").status()).isEqualTo(200);
  }

  @Test
  void repeatedBadTokensAreHeldToOneASecondWhileGoodOnesGoOn() throws IOException {
    ApiClient viewer = acme.get(TokenRole.VIEWER);
    viewer.get(ApiPaths.WHO_AM_I, Object.class);
    ApiClient unproven = login(home, "acme", "unproven", TokenRole.VIEWER, 3_600);
    List<Integer> statuses = new ArrayList<>();
    for (int guess = 0; guess < 12; guess++) {
      statuses.add(
          secure("GET", ApiPaths.WHO_AM_I, "", "Authorization: Bearer guess" + guess).status());
    }

    assertThat(statuses)
        .containsExactly(401, 401, 401, 401, 401, 401, 401, 401, 401, 401, 429, 429);
    assertThat(secure("POST", ApiPaths.JOIN, "{}").headers()).containsEntry("retry-after", "1");
    assertThat(answer(() -> unproven.get(ApiPaths.WHO_AM_I, Object.class)))
        .as("a right guess")
        .isEqualTo("too-many-requests");
    assertThat(answer(() -> viewer.get(ApiPaths.WHO_AM_I, Object.class))).isEqualTo("answered");
    assertThat(answer(() -> home.get(ApiPaths.WHO_AM_I, Object.class))).isEqualTo("answered");
    now = now.plusSeconds(1);
    assertThat(answer(() -> unproven.get(ApiPaths.WHO_AM_I, Object.class))).isEqualTo("answered");
    assertThat(answer(() -> remote("guess").get(ApiPaths.WHO_AM_I, Object.class)))
        .isEqualTo("unauthorized");
    assertThat(answer(() -> remote("guess").get(ApiPaths.WHO_AM_I, Object.class)))
        .isEqualTo("too-many-requests");
  }

  @Test
  void readinessFollowsTheLoopAndHealthDoesNot() throws IOException {
    LoopHealth loopHealth = world.controller().loopHealth();
    List<String> ran = new ArrayList<>();
    ControlLoop failing =
        (_, _) -> {
          throw new IllegalStateException("broken");
        };
    ControlLoop next =
        (_, _) -> {
          ran.add("next");
          return ClockReading.NEVER;
        };
    new Controller(
            new LoopSequence(loopHealth, List.of(failing, next)),
            new BetweenPassesRunner(),
            world.controller().signal(),
            loopHealth)
        .step(world.now());
    assertThat(ran).containsExactly("next");
    assertThat(plain("GET", ApiPaths.READY, "").status()).isEqualTo(503);
    assertThat(plain("HEAD", ApiPaths.READY, "").status()).isEqualTo(503);
    assertThat(plain("HEAD", ApiPaths.NODES, "").status()).isEqualTo(405);
    assertThat(plain("GET", ApiPaths.HEALTH, "").status()).isEqualTo(200);
    world.pass(Duration.ofSeconds(1));
    assertThat(plain("GET", ApiPaths.READY, "").status()).isEqualTo(200);
  }
}
