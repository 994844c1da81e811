package dev.muster.link.nats;

import dev.muster.link.Message;
import dev.muster.link.Uplink;
import dev.muster.model.report.NodeReport;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** An engine's end of the bus. It connects at {@link #listen}, and reconnects as needed. */
public final class NatsUplink implements Uplink, AutoCloseable {
  /** More heartbeats than go undelivered during a change of leader. */
  private static final int MAX_UNDELIVERED = 4;

  private final AtomicLong heartbeats = new AtomicLong();
  private volatile Consumer<String> editions = _ -> {};

  /** The last report since the controller has asked for a whole one. */
  private final AtomicReference<@Nullable NodeReport> base = new AtomicReference<>();

  private volatile boolean takesDeltas;
  private long lastUndelivered;
  private int undeliveredInARow;
  private final String node;
  private final BusClient client;

  public NatsUplink(String node, Supplier<BusConnectOptions> access) {
    this(node, access, BusClient.OWN_THREADS);
  }

  public NatsUplink(String node, Supplier<BusConnectOptions> access, ThreadFactory threads) {
    this.node = node;
    this.client = new BusClient("muster node " + node, Subjects.to(node), access, threads);
  }

  /** Each new connection counts as a poll, since earlier messages may have been lost. */
  @Override
  public void listen(Consumer<Message> receiver) {
    Consumer<Message> taker =
        message -> {
          if (message instanceof Message.Poll) {
            base.set(null);
          }
          receiver.accept(message);
        };
    client.start(
        () -> taker.accept(new Message.Poll(null)),
        this::inspect,
        (_, message) -> taker.accept(message));
  }

  /** {@code listener} gets the edition of the mesh's addresses, with each message that has one. */
  public void onEdition(Consumer<String> listener) {
    editions = listener;
  }

  /**
   * Leaves a server that is cut off from its cluster. Such a server still accepts heartbeats, but
   * answers them with a "no responders" status.
   */
  private void inspect(io.nats.client.Message raw) throws IOException {
    if (raw.isStatusMessage()) {
      long heartbeat = heartbeats.get();
      undeliveredInARow = heartbeat == lastUndelivered + 1 ? undeliveredInARow + 1 : 1;
      lastUndelivered = heartbeat;
      if (undeliveredInARow >= MAX_UNDELIVERED) {
        undeliveredInARow = 0;
        throw new IOException("no controller listens at this server");
      }
    } else {
      takesDeltas = raw.hasHeaders() && raw.getHeaders().containsKey(NatsDownlink.DELTAS);
      if (raw.hasHeaders()) {
        Optional.ofNullable(raw.getHeaders().getFirst(NatsDownlink.EDITION)).ifPresent(editions);
      }
    }
  }

  @Override
  public void send(Message message) {
    boolean probes = message instanceof Message.Heartbeat && client.knowsSeveralServers();
    if (probes) {
      heartbeats.incrementAndGet();
    }
    NodeReport last =
        message instanceof Message.Report(NodeReport report) ? base.getAndSet(report) : base.get();
    client.send(
        Subjects.up(node, message),
        probes ? Subjects.undelivered(node) : null,
        null,
        takesDeltas && last != null ? ReportDeltas.shrink(last, message) : message);
  }

  public boolean isUp() {
    return client.isUp();
  }

  @Override
  public void close() {
    client.close();
  }
}
