package dev.muster.api.server.guard;

import dev.muster.api.server.guard.RouteSpec.Content;
import dev.muster.api.server.guard.RouteSpec.Kind;
import dev.muster.api.server.guard.RouteSpec.Parameter;
import dev.muster.api.server.http.BodyLimit;
import dev.muster.api.server.http.JsonHttp;
import dev.muster.api.server.http.PageRequest;
import dev.muster.api.server.http.Paginator;
import dev.muster.api.server.http.WebSocketRelay;
import dev.muster.model.access.TokenRole;
import dev.muster.model.result.AuditedChangeResult;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import io.javalin.http.HandlerType;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Builds one route. The final call, which gives its types and handler, adds it to the server. */
public final class RouteBuilder {
  /** Describes a request for the audit log as a command line, with no secret values. */
  @FunctionalInterface
  public interface AuditText<T> {
    String of(Context context, T request);
  }

  private final GuardedRoutes guard;
  private final @Nullable TokenRole role;
  private final String path;
  private final String summary;
  private final List<Parameter> query = new ArrayList<>();
  private long mostBytes;
  private RouteSpec.Deployers deployers = RouteSpec.Deployers.NONE;

  RouteBuilder(GuardedRoutes guard, @Nullable TokenRole role, String path, String summary) {
    this.guard = guard;
    this.role = role;
    this.path = path;
    this.summary = summary;
    this.mostBytes = role == null ? 8 * BodyLimit.KIB : 4 * BodyLimit.MIB;
  }

  /** Replaces the default limit on the size of the body. */
  public RouteBuilder upTo(long bytes) {
    mostBytes = bytes;
    return this;
  }

  public RouteBuilder orDeployer() {
    return orDeployer(RouteSpec.Deployers.OF_THE_MODULE);
  }

  public RouteBuilder orDeployer(RouteSpec.Deployers which) {
    deployers = which;
    return this;
  }

  public RouteBuilder query(String name, String description) {
    query.add(new Parameter(name, false, description));
    return this;
  }

  public RouteBuilder number(String name, String description) {
    query.add(new Parameter(name, true, description));
    return this;
  }

  public <D> void get(Class<D> type, Function<Context, D> document) {
    raw(HandlerType.GET, null, Content.json(type), c -> JsonHttp.answer(c, document.apply(c)));
  }

  /** Adds a GET route whose document has one list of {@code row}s, paged by a unique key. */
  public <D extends Record, R> void list(
      Class<D> type, Class<R> row, Function<R, String> key, Function<Context, D> document) {
    Paginator<D, R> paginator = new Paginator<>(type, row, key);
    guard.add(
        HandlerType.GET,
        path,
        declared(Kind.PAGED, null, Content.json(type)),
        c -> JsonHttp.answer(c, paginator.cut(PageRequest.of(c), document.apply(c))));
  }

  /** Adds a GET route that shows something secret, and so is audited. */
  public <D> void reveal(
      Class<D> type, Function<Context, String> words, Function<Context, D> document) {
    get(type, c -> guard.audited(c, words.apply(c), () -> document.apply(c)));
  }

  /** Adds a POST route that shows something secret. It is audited; its response is not stored. */
  public <T, D> void reveal(
      Class<T> requestType,
      Class<D> responseType,
      AuditText<T> words,
      BiFunction<Context, T, D> work) {
    raw(
        HandlerType.POST,
        Content.json(requestType),
        Content.json(responseType),
        c -> {
          T request = JsonHttp.body(c, requestType);
          JsonHttp.answer(c, guard.audited(c, words.of(c, request), () -> work.apply(c, request)));
        });
  }

  /** Adds a route that changes something. It is audited, and accepts an idempotency key. */
  public <T, D extends AuditedChangeResult> void change(
      Class<T> requestType,
      Class<D> responseType,
      AuditText<T> words,
      BiFunction<Context, T, D> work) {
    guard.add(
        HandlerType.POST,
        path,
        declared(Kind.CHANGE, Content.json(requestType), Content.json(responseType)),
        c -> {
          byte[] body = JsonHttp.bytes(c);
          T request = JsonHttp.parse(body, requestType);
          guard.change(c, body, words.of(c, request), () -> work.apply(c, request));
        });
  }

  /** Adds an unaudited POST route, for an open route whose body carries a credential. */
  public <T, D> void post(Class<T> requestType, Class<D> responseType, Function<T, D> work) {
    raw(
        HandlerType.POST,
        Content.json(requestType),
        Content.json(responseType),
        c -> JsonHttp.answer(c, work.apply(JsonHttp.body(c, requestType))));
  }

  /** Adds an unaudited route with its own handler, for what is not a change or not JSON. */
  public void raw(
      HandlerType method, @Nullable Content requestType, Content responseType, Handler handler) {
    guard.add(method, path, declared(Kind.PLAIN, requestType, responseType), handler);
  }

  public void stream(Class<?> requestType, WebSocketRelay.Opener opener) {
    guard.addSocket(
        path,
        declared(Kind.SOCKET, Content.json(requestType), Content.of("application/octet-stream")),
        opener);
  }

  /** Adds the WebSocket that takes a stream's ticket in place of a token. */
  public void nodeStreams() {
    Content bytes = Content.of("application/octet-stream");
    guard.addNodeSocket(declared(Kind.SOCKET, bytes, bytes));
  }

  private RouteSpec declared(Kind kind, @Nullable Content requestType, Content responseType) {
    return new RouteSpec(
        role, deployers, summary, kind, List.copyOf(query), requestType, mostBytes, responseType);
  }
}
