package dev.muster.api.server.guard;

import static java.util.Objects.requireNonNull;

import dev.muster.api.server.http.JsonHttp;
import dev.muster.model.access.Token;
import dev.muster.model.access.TokenRole;
import io.javalin.security.RouteRole;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A route's declaration. {@link GuardedRoutes} enforces it, and the OpenAPI document describes it.
 *
 * @param role null if it needs no token
 * @param request null if it takes no body
 */
public record RouteSpec(
    @Nullable TokenRole role,
    Deployers deployers,
    String summary,
    Kind kind,
    List<Parameter> query,
    @Nullable Content request,
    long mostBytes,
    Content response)
    implements RouteRole {

  /** Whether a deployer may use a route, whatever its role is. */
  public enum Deployers {
    NONE,
    /** If the path names no module, or one of the token's. */
    OF_THE_MODULE,
    /** The handler looks at the module. */
    ALL
  }

  /** Refuses a caller that may not use the route with these parameters of its path. */
  void require(Token caller, Map<String, String> path) {
    boolean deploys = caller.role() == TokenRole.DEPLOYER && deployers != Deployers.NONE;
    String org = path.get("org");
    caller.require(
        deploys ? TokenRole.DEPLOYER : requireNonNull(role),
        org == null && role == TokenRole.VIEWER ? caller.org() : org);
    if (deployers != Deployers.ALL) {
      Optional.ofNullable(path.get("module")).ifPresent(caller::requireModule);
    }
  }

  /** How a route behaves, beyond its types. */
  public enum Kind {
    PLAIN,
    /** It takes {@code limit} and {@code page}, and may answer with {@code next}. */
    PAGED,
    /** It is audited, and takes an idempotency key. */
    CHANGE,
    /** A WebSocket, whose first message is the request. */
    SOCKET
  }

  /** An optional query parameter. */
  public record Parameter(String name, boolean numeric, String description) {}

  /**
   * The media type and Java type of a body.
   *
   * @param type null where it is not one of Muster's records
   */
  public record Content(String mediaType, @Nullable Class<?> type) {
    public static Content json(Class<?> type) {
      return new Content(JsonHttp.JSON, type);
    }

    public static Content of(String mediaType) {
      return new Content(mediaType, null);
    }
  }
}
