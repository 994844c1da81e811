package dev.muster.engine.supplies;

import dev.muster.link.RequestReplyCalls;
import dev.muster.link.stream.StreamConnector;
import dev.muster.link.stream.StreamEnd;
import dev.muster.model.Bytes;
import dev.muster.model.plan.NodeCallRequest;
import dev.muster.support.EnvelopeOpener;
import dev.muster.support.Json;

/** An engine's requests to the controller. */
public record ControllerClient(
    RequestReplyCalls calls, StreamConnector connector, EnvelopeOpener opener) {
  /** The peer's name in calls and in errors. */
  public static final String CONTROLLER = "the controller";

  /** For a request whose result is sealed to this node's key. */
  public <T> T ask(NodeCallRequest request, Class<T> type) {
    return opener.open(calls.call(CONTROLLER, Bytes.of(Json.bytes(request)), Bytes.class), type);
  }

  public StreamEnd open(NodeCallRequest request) {
    return connector.connect(ask(new NodeCallRequest.Open(null, request), String.class));
  }
}
