package dev.muster.link.nats;

import dev.muster.link.Downlink;
import dev.muster.link.Message;
import dev.muster.model.ClockReading;
import dev.muster.model.report.NodeReport;
import io.nats.client.impl.Headers;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The controller's end of the bus. It connects at {@link #listen}, and reconnects as needed. */
public final class NatsDownlink implements Downlink, AutoCloseable {
  /** The header from which a node learns that its list of the mesh's addresses is outdated. */
  static final String EDITION = "Muster-Addresses";

  /** The header from which a node learns that it may send {@link Message.Delta}s. */
  static final String DELTAS = "Muster-Deltas";

  private static final long REPEAT_MILLIS = 30_000;

  private volatile @Nullable String edition;
  private long repeatAt = ClockReading.NEVER;
  private final BusClient client;
  private final Supplier<? extends Collection<String>> nodes;

  /** Polls {@code nodes} on each new connection, since their messages may have been missed. */
  public NatsDownlink(
      Supplier<BusConnectOptions> access, Supplier<? extends Collection<String>> nodes) {
    this.client =
        new BusClient("muster controller", Subjects.FROM_NODES, access, BusClient.OWN_THREADS);
    this.nodes = nodes;
  }

  @Override
  public void listen(BiConsumer<String, Message> receiver) {
    Map<String, NodeReport> bases = new HashMap<>();
    client.start(
        () -> {
          bases.clear();
          pollAll();
        },
        _ -> {},
        (node, received) ->
            // A delta of a lost report is dropped too. The next heartbeat shows that.
            ReportDeltas.expand(bases.get(node), received)
                .ifPresent(message -> {
                  if (message instanceof Message.Report(NodeReport report)) {
                    bases.put(node, report);
                  }
                  receiver.accept(node, message);
                }));
  }

  /**
   * Sets the edition of the mesh's addresses that all messages carry. A new edition is sent to
   * every node at once, and again later. Not thread-safe.
   */
  public void announce(String current, ClockReading now) {
    boolean changed = !current.equals(edition);
    if (changed || now.millis() >= repeatAt) {
      edition = current;
      repeatAt = changed ? now.millis() + REPEAT_MILLIS : ClockReading.NEVER;
      pollAll();
    }
  }

  /** The URLs of the servers in its cluster; none while it is not up. */
  public List<String> servers() {
    return client.cluster();
  }

  private void pollAll() {
    nodes.get().forEach(node -> send(node, new Message.Poll(null)));
  }

  @Override
  public void send(String node, Message message) {
    String current = edition;
    Headers headers = new Headers().put(DELTAS, "1");
    client.send(
        Subjects.down(node, message),
        null,
        current == null ? headers : headers.put(EDITION, current),
        message);
  }

  @Override
  public boolean isUp() {
    return client.isUp();
  }

  /** Why it is not up; empty while it is. */
  public Optional<String> trouble() {
    return client.trouble();
  }

  @Override
  public void close() {
    client.close();
  }
}
