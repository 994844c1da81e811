package dev.muster.api.server.guard;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.BAD_REQUEST;
import static dev.muster.model.ProblemCode.FORBIDDEN;
import static java.util.Objects.requireNonNull;

import dev.muster.api.ApiHeaders;
import dev.muster.api.ApiPaths;
import dev.muster.api.server.http.BodyLimit;
import dev.muster.api.server.http.JsonHttp;
import dev.muster.api.server.http.NodeStreamSocket;
import dev.muster.api.server.http.WebSocketRelay;
import dev.muster.controller.access.MeshAdminServices;
import dev.muster.controller.access.callers.IdempotencyRecords;
import dev.muster.link.stream.StreamTickets;
import dev.muster.model.Digests;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.access.HostPort;
import dev.muster.model.access.Token;
import dev.muster.model.access.TokenRole;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import io.javalin.http.HandlerType;
import io.javalin.http.HttpStatus;
import io.javalin.router.InternalRouter;
import io.javalin.security.Roles;
import io.javalin.security.RouteRole;
import io.javalin.websocket.WsConfig;
import io.javalin.websocket.WsContext;
import io.javalin.websocket.WsHandlerType;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Adds routes to the server and checks their callers. Each route declares a role, which the caller
 * needs in the org that the path names. A path with no org is for mesh admins, unless its role is
 * viewer: such a route only tells callers about themselves. A route added any other way is refused.
 */
public final class GuardedRoutes {
  /** The method under which a WebSocket is listed. */
  public static final String SOCKET = "WS";

  private static final int LONGEST_KEY = 255;
  private static final String ADMISSION = "muster.admission";

  /**
   * A route as the server has it.
   *
   * @param declared null if it was not added through this class
   */
  public record Route(String method, String path, @Nullable RouteSpec declared) {}

  private final RoutesConfig routes;
  private final MeshAdminServices access;
  private final Authenticator authenticator;

  /** {@code homeToken} is valid only on the loopback port. */
  public GuardedRoutes(
      RoutesConfig routes, MeshAdminServices access, StreamTickets tickets, String homeToken) {
    this.routes = routes;
    this.access = access;
    this.authenticator = new Authenticator(access, homeToken);
    routes.before(context -> OriginCheck.check(context, access.controllers().addresses()));
    routes.beforeMatched(GuardedRoutes::refuseUndeclared);
    routes.wsBeforeUpgrade(context -> {
      OriginCheck.check(context, access.controllers().addresses());
      if (context.path().equals(ApiPaths.NODE_STREAMS)) {
        context.attribute(NodeStreamSocket.TRANSPORT, authenticator.admitTicket(context, tickets));
      } else {
        context.attribute(ADMISSION, authenticator.admit(context));
      }
      refuseUndeclared(context);
    });
  }

  /** Every route of a server, however it was added. */
  public static List<Route> routesOf(InternalRouter router) {
    Stream<Route> http =
        router.allHttpHandlers().stream()
            .map(parsed -> parsed.endpoint)
            .filter(endpoint ->
                endpoint.method.isHttpMethod() && !endpoint.method.equals(HandlerType.HEAD))
            .map(endpoint ->
                new Route(
                    endpoint.method.name(),
                    endpoint.path,
                    specIn(
                        Optional.ofNullable(endpoint.metadata(Roles.class))
                            .map(Roles::getRoles)
                            .orElse(Set.of()))));
    Stream<Route> sockets =
        router.allWsHandlers().stream()
            .filter(entry -> entry.getType() == WsHandlerType.WEBSOCKET)
            .map(entry -> new Route(SOCKET, entry.getPath(), specIn(entry.getRoles())));
    return Stream.concat(http, sockets).toList();
  }

  public static Token caller(Context context) {
    return requireNonNull(context.<Authenticator.Admission>attribute(ADMISSION)).caller();
  }

  /** Checks a long request's token again, and throws if it has expired or been revoked. */
  public static Token recheckCaller(Context context) {
    return requireNonNull(context.<Authenticator.Admission>attribute(ADMISSION)).again().get();
  }

  /** Like {@link #recheckCaller}, for an open WebSocket. */
  public static Token caller(WsContext context) {
    return requireNonNull(context.<Authenticator.Admission>attribute(ADMISSION)).again().get();
  }

  /** {@code summary} is one sentence with no full stop, such as "Lists the nodes". */
  public RouteBuilder route(TokenRole role, String path, String summary) {
    return new RouteBuilder(this, role, path, summary);
  }

  /** A route that needs no token: it reveals nothing, or its body carries a credential. */
  public RouteBuilder open(String path, String summary) {
    return new RouteBuilder(this, null, path, summary);
  }

  void add(HandlerType method, String path, RouteSpec declared, Handler handler) {
    TokenRole role = declared.role();
    if (method.equals(HandlerType.GET)) {
      // By default Javalin answers every HEAD with 200, without calling the guard or the route.
      routes.head(
          path,
          role == null
              ? handler
              : context -> context.status(HttpStatus.METHOD_NOT_ALLOWED).header("Allow", "GET"),
          declared);
    }
    routes.addHttpHandler(
        method,
        path,
        context -> {
          BodyLimit.limit(context, declared.mostBytes());
          if (role != null) {
            require(context, declared);
            handler.handle(context);
          } else if (method.equals(HandlerType.GET) || path.equals(ApiPaths.CHECK_IN)) {
            // Only refused check-ins are rate-limited, so that a removed node cannot lock out
            // others at its address.
            handler.handle(context);
          } else {
            authenticator.attempt(context, handler);
          }
        },
        declared);
  }

  /** Counts a refusal against the caller's address, and throws if it has had too many. */
  public void countRefusal(Context context) {
    authenticator.countRefusal(context);
  }

  private void require(Context context, RouteSpec declared) throws IOException {
    context.attribute(ADMISSION, authenticator.admit(context));
    List<HostPort> controllers = access.controllers().addresses();
    if (!controllers.isEmpty()) {
      context.header(
          ApiHeaders.CONTROLLERS,
          controllers.stream().map(HostPort::toString).collect(Collectors.joining(", ")));
    }
    try {
      declared.require(caller(context), context.pathParamMap());
    } catch (ProblemException e) {
      JsonHttp.drain(context);
      throw e;
    }
  }

  /** The role is checked at the first message, so that the client gets a readable refusal. */
  void addSocket(String path, RouteSpec declared, WebSocketRelay.Opener opener) {
    Consumer<WsConfig> socket =
        config ->
            WebSocketRelay.attach(
                config,
                context -> declared.require(caller(context), context.pathParamMap()),
                opener);
    routes.ws(path, socket, declared);
  }

  void addNodeSocket(RouteSpec declared) {
    routes.ws(ApiPaths.NODE_STREAMS, NodeStreamSocket::attach, declared);
  }

  void change(Context context, byte[] body, String description, Supplier<Object> action) {
    String key = context.header(ApiHeaders.IDEMPOTENCY_KEY);
    if (key == null) {
      JsonHttp.answer(context, audited(context, description, action));
      return;
    }
    if (key.isEmpty() || key.length() > LONGEST_KEY) {
      throw Problem.of(BAD_REQUEST, "an idempotency key has 1 to " + LONGEST_KEY + " characters")
          .exception();
    }
    String request = context.path() + " " + HexFormat.of().formatHex(Digests.sha256().digest(body));
    try (IdempotencyRecords.KeyLock claim = access.receipts().take(caller(context), key, request)) {
      claim
          .earlierAnswer()
          .ifPresentOrElse(
              answer ->
                  context
                      .header(ApiHeaders.REPLAYED, "true")
                      .contentType(JsonHttp.JSON)
                      .result(answer.toArray()),
              () ->
                  JsonHttp.answer(
                      context, audited(context, description, () -> claim.perform(action))));
    }
  }

  public <T> T audited(Context context, String description, Supplier<T> action) {
    return access
        .audit()
        .record(
            caller(context),
            context.pathParamMap().containsKey("org") ? JsonHttp.org(context) : null,
            description,
            action);
  }

  private static void refuseUndeclared(Context context) {
    if (specIn(context.routeRoles()) == null) {
      throw Problem.of(FORBIDDEN, "this route declares no role, so nobody may use it").exception();
    }
  }

  private static @Nullable RouteSpec specIn(Set<? extends RouteRole> roles) {
    return roles.stream()
        .filter(RouteSpec.class::isInstance)
        .map(RouteSpec.class::cast)
        .findFirst()
        .orElse(null);
  }
}
