package dev.muster.engine.copy;

import static dev.muster.model.ProblemCode.STREAM_BROKEN;
import static java.util.Objects.requireNonNullElse;

import com.sun.net.httpserver.BasicAuthenticator;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.muster.link.stream.StreamEnd;
import dev.muster.model.Bytes;
import dev.muster.model.ProblemException;
import dev.muster.model.StreamPart;
import dev.muster.model.data.RepositoryAccess;
import dev.muster.model.plan.NodeCallRequest;
import dev.muster.model.plan.PortFrontingRules;
import dev.muster.support.Randoms;
import dev.muster.support.StreamParts;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Serves restic's REST protocol on loopback for one job, and passes each request to the controller.
 */
final class RepositoryRelay implements AutoCloseable {
  private static final String USER = "muster";
  private static final int INSUFFICIENT_STORAGE = 507;

  private final RepositoryAccess repository;
  private final Function<NodeCallRequest, StreamEnd> controller;
  private final String password = Randoms.id();
  private final HttpServer server;
  private volatile @Nullable ProblemException refusal;

  RepositoryRelay(RepositoryAccess repository, Function<NodeCallRequest, StreamEnd> controller)
      throws IOException {
    this.repository = repository;
    this.controller = controller;
    server =
        HttpServer.create(
            new InetSocketAddress(InetAddress.ofLiteral(PortFrontingRules.LOOPBACK), 0), 0);
    server.setExecutor(Thread::startVirtualThread);
    server
        .createContext("/", this::pass)
        .setAuthenticator(
            new BasicAuthenticator(USER) {
              @Override
              public boolean checkCredentials(String user, String given) {
                return Bytes.of(given).equals(Bytes.of(password));
              }
            });
    server.start();
  }

  /** The repository as restic reaches it here. */
  RepositoryAccess access() {
    return repository.at(
        "rest:http://" + PortFrontingRules.LOOPBACK + ":" + server.getAddress().getPort() + "/",
        new TreeMap<>(Map.of("RESTIC_REST_USERNAME", USER, "RESTIC_REST_PASSWORD", password)));
  }

  /** Fails with the controller's own words, which restic would give only as a status. */
  void check() {
    try (StreamEnd stream =
        controller.apply(
            new NodeCallRequest.RepositoryFile(repository.location(), "HEAD", "/config", 0, -1))) {
      replyOn(stream);
    }
  }

  /** The controller's own words for a failure, if it has refused an upload. */
  ProblemException explain(ProblemException failure) {
    return requireNonNullElse(refusal, failure);
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private void pass(HttpExchange exchange) throws IOException {
    String method = exchange.getRequestMethod();
    Matcher range =
        Pattern.compile("bytes=(\\d+)-(\\d*)")
            .matcher(requireNonNullElse(exchange.getRequestHeaders().getFirst("Range"), ""));
    long offset = range.matches() ? Long.parseLong(range.group(1)) : 0;
    long length =
        range.matches() && !range.group(2).isEmpty()
            ? Long.parseLong(range.group(2)) - offset + 1
            : -1;
    try (exchange;
        StreamEnd stream =
            controller.apply(
                new NodeCallRequest.RepositoryFile(
                    repository.location(),
                    method,
                    exchange.getRequestURI().getPath(),
                    offset,
                    length))) {
      if (method.equals("POST")) {
        exchange.sendResponseHeaders(upload(exchange.getRequestBody(), stream), -1);
        return;
      }
      NodeCallRequest.RepositoryFile.Reply reply = replyOn(stream);
      exchange.getResponseHeaders().set("Content-Type", "application/vnd.x.restic.rest.v2");
      exchange.getResponseHeaders().set("Content-Length", Long.toString(reply.bytes()));
      boolean body = method.equals("GET") && reply.bytes() > 0;
      exchange.sendResponseHeaders(
          reply.status() == 200 && range.matches() ? 206 : reply.status(),
          body ? reply.bytes() : -1);
      if (body) {
        StreamParts.outputOf(stream::receive, () -> {}).transferTo(exchange.getResponseBody());
      }
    }
  }

  /**
   * Returns the status. restic would go on trying a dropped connection for a quarter of an hour.
   */
  private int upload(InputStream content, StreamEnd stream) throws IOException {
    try {
      try (OutputStream body =
          new BufferedOutputStream(
              StreamParts.output(StreamPart.Lane.IN, stream::send), StreamPart.MAX_BYTES)) {
        content.transferTo(body);
      }
      stream.send(new StreamPart(StreamPart.Lane.IN, Bytes.EMPTY));
    } catch (ProblemException ended) {
      // The reply says why.
      content.transferTo(OutputStream.nullOutputStream());
    }
    try {
      return replyOn(stream).status();
    } catch (ProblemException e) {
      if (e.is(STREAM_BROKEN)) {
        throw e;
      }
      refusal = e;
      return INSUFFICIENT_STORAGE;
    }
  }

  private static NodeCallRequest.RepositoryFile.Reply replyOn(StreamEnd stream) {
    return StreamParts.result(stream.receive(), NodeCallRequest.RepositoryFile.Reply.class);
  }
}
