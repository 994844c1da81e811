package dev.muster.api.server;

import dev.muster.api.ApiPaths;
import dev.muster.api.client.ApiClient;
import dev.muster.api.client.TwoWayApiStream;
import dev.muster.api.server.guard.GuardedRoutes;
import dev.muster.api.server.http.JsonHttp;
import dev.muster.compose.Folder;
import dev.muster.controller.access.MeshAdminServices;
import dev.muster.daemon.server.ControllerAssembly;
import dev.muster.model.Bytes;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.Words;
import dev.muster.model.access.AccessChangeResult;
import dev.muster.model.access.AuditEntry;
import dev.muster.model.access.HostPort;
import dev.muster.model.access.MeshAdminRequest;
import dev.muster.model.access.PortableToken;
import dev.muster.model.access.TokenRole;
import dev.muster.model.result.DryRunAndOverrides;
import dev.muster.model.secrets.SecretRequest;
import dev.muster.model.state.Event;
import dev.muster.model.view.ChangeResult;
import dev.muster.model.view.ModuleOperation;
import dev.muster.model.view.OperationRequest;
import dev.muster.support.StreamParts;
import dev.muster.trust.MeshCa;
import dev.muster.trust.Tls;
import dev.muster.world.World;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** The real API, over TLS, in front of a {@link World} with two orgs. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class GuardedApi {
  static final String HOME = "Authorization: Bearer home";
  static final String ACME = ApiPaths.org("acme");
  static final String APP =
      "services: {web: {image: app, ports: ['%s:80'], environment: {V: '%s'}}}";
  static final String SHARED = "x-muster: {provides: {ca: {shared: true, facts: {url: x}}}}";

  final MeshCa authority = new MeshCa(MeshCa.create("mesh", Instant.now()));
  final Map<TokenRole, ApiClient> acme = new EnumMap<>(TokenRole.class);
  volatile Instant now = Instant.now();
  World world;
  Outside outside;
  HostPort door;
  MeshAdminServices access;
  ApiServer server;
  ApiClient home;

  /**
   * All that belongs to the org {@code rival} has {@code canary} in its name, and so has its node.
   */
  @BeforeAll
  void start(@TempDir Path root) throws IOException {
    outside = new Outside(authority);
    door = outside.api();
    world = new World(root, "common", "canary-node");

    access = ControllerAssembly.access(world.store(), world.controller(), outside, null, () -> now);
    server = outside.serve(world.controller(), access, "mesh.example");
    home = new ApiClient(server.url(), "home");
    home.post(
        ApiPaths.org("acme") + "/add",
        new MeshAdminRequest.LimitOrg(false, List.of("common"), null, false),
        Object.class);
    home.post(
        ApiPaths.org("rival") + "/add",
        new MeshAdminRequest.LimitOrg(false, List.of(), null, false),
        Object.class);
    Stream.of(TokenRole.DEPLOYER, TokenRole.VIEWER, TokenRole.OPERATOR, TokenRole.ORG_ADMIN)
        .forEach(role -> acme.put(role, login(home, "acme", Words.of(role), role, 3_600)));
    login(home, "rival", "canary-token", TokenRole.VIEWER, 3_600);
    world.verdict(up(home, "acme", "shop", APP.formatted(8080, "1")));
    world.verdict(
        up(
            home,
            "rival",
            "canary",
            "x-muster: {provides: {canary-fact: {facts: {a: b}}}}\n"
                + APP.formatted(8081, "canary")));
    home.post(
        ApiPaths.secrets("rival") + "/set",
        new SecretRequest.SetValue(
            "canary-key", Bytes.of("canary"), false, DryRunAndOverrides.PLAIN),
        Object.class);
    world.node("canary-node").linked = false;
    world.pass(Duration.ofMinutes(1));
  }

  @AfterAll
  void stop() {
    server.close();
    world.close();
  }

  List<GuardedRoutes.Route> guarded() {
    return server.routes().stream()
        .filter(route -> route.declared() == null || route.declared().role() != null)
        .toList();
  }

  static String path(GuardedRoutes.Route route, String org, String module) {
    return route
        .path()
        .replace("{org}", org)
        .replace("{module}", module)
        .replace("{node}", "common")
        .replaceAll("\\{\\w+}", "1");
  }

  /** Its body is one that no route takes, so a call that gets past the guard changes nothing. */
  static String call(ApiClient client, GuardedRoutes.Route route, String org, String module) {
    String path = path(route, org, module);
    return answer(() -> {
      switch (route.method()) {
        case "GET" -> {
          // A stream that is let in never ends, but a bad parameter is refused only after the
          // guard.
          client.text(isEndless(route) ? path + "?after=x" : path);
        }
        case "POST" -> client.post(path, List.of(), Object.class);
        case "PUT" -> client.put(path, out -> out.write(1));
        case GuardedRoutes.SOCKET -> {
          try (TwoWayApiStream stream = client.stream(path, List.of())) {
            StreamParts.result(stream.receive(), Object.class);
          }
        }
        default -> throw new AssertionError("teach this test to call " + route);
      }
    });
  }

  /** The code of the refusal, or {@code answered}. */
  static String answer(Runnable call) {
    return problems(call).stream().map(Problem::code).findFirst().orElse("answered");
  }

  static List<Problem> problems(Runnable call) {
    try {
      call.run();
      return List.of();
    } catch (ProblemException e) {
      return e.problems();
    }
  }

  ChangeResult up(ApiClient client, String org, String module, String compose) {
    return client.post(
        ApiPaths.org(org) + "/modules",
        World.request(
            new Folder(world.root().resolve(module)).compose(compose).load(),
            "common",
            List.of("common"),
            DryRunAndOverrides.PLAIN),
        ChangeResult.class);
  }

  static void operate(ApiClient client, String module, ModuleOperation operation) {
    client.post(
        ApiPaths.module("acme", module) + "/operations",
        new OperationRequest(operation, DryRunAndOverrides.PLAIN),
        Object.class);
  }

  static List<String> audit(ApiClient client, String org) {
    return client.get(ApiPaths.scope(org) + "/audit", AuditEntry.Listing.class).entries().stream()
        .map(entry -> entry.who() + ": " + entry.action())
        .toList();
  }

  ApiClient login(ApiClient maker, String org, String name, TokenRole role, int seconds) {
    AccessChangeResult made =
        maker.post(
            ApiPaths.org(org) + "/tokens/" + name + "/add",
            new MeshAdminRequest.AddToken(role, seconds, false, List.of()),
            AccessChangeResult.class);
    return remote(PortableToken.parse(made.token(), PortableToken.Kind.LOGIN).secret());
  }

  ApiClient remote(String secret) {
    return ApiClient.pinned(door, authority.fingerprint(), secret);
  }

  static boolean isEndless(GuardedRoutes.Route route) {
    return route.declared().response().mediaType().equals(JsonHttp.EVENT_STREAM);
  }

  void happen(String org, String message) {
    world
        .store()
        .update(tx ->
            tx.events()
                .add(
                    new Event(
                        0, now, "test.happened", Event.Level.INFO, org, null, null, message)));
    world.controller().signal().changed();
  }

  void addOrg(String name) {
    home.post(
        ApiPaths.org(name) + "/add",
        new MeshAdminRequest.LimitOrg(false, List.of(), null, false),
        Object.class);
  }

  void removeOrg(String name) {
    home.post(
        ApiPaths.org(name) + "/remove", new MeshAdminRequest.RemoveOrg(false, false), Object.class);
  }

  RawHttp.Answer plain(String method, String path, String body, String... headers)
      throws IOException {
    try (RawHttp http = new RawHttp(new Socket("127.0.0.1", server.url().getPort()))) {
      return http.send(method, path, body, headers).answer();
    }
  }

  RawHttp.Answer secure(String method, String path, String body, String... headers)
      throws IOException {
    try (RawHttp http = new RawHttp(secureSocket())) {
      return http.send(method, path, body, headers).answer();
    }
  }

  Socket secureSocket() throws IOException {
    return Tls.pinned(authority.fingerprint(), null)
        .getSocketFactory()
        .createSocket(door.host(), door.port());
  }
}
