package dev.muster.link.nats;

import static java.util.Objects.requireNonNull;

import dev.muster.link.Message;
import dev.muster.link.Wire;
import dev.muster.support.Failures;
import dev.muster.support.Randoms;
import io.nats.client.Connection;
import io.nats.client.Nats;
import io.nats.client.Options;
import io.nats.client.Subscription;
import io.nats.client.impl.Headers;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A connection to the bus, with one subscription that one thread reads in order. Each attempt makes
 * a new connection with the current options, so nothing stays buffered across an outage, a refusal
 * is retried, and a renewed certificate is used. Attempts go to a cluster's servers in turn.
 */
final class BusClient implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(BusClient.class);

  private static final int MAX_MESSAGE_BYTES = 128 << 20;
  private static final long MAX_WAITING_BYTES = 2L * MAX_MESSAGE_BYTES;
  private static final int MAX_WAITING_MESSAGES = 100_000;
  private static final int HEADER_ROOM = 256;

  private static final Duration PING = Duration.ofSeconds(2);
  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(5);

  /** After this long with no data, the connection is dead. NodeRegistry waits longer for nodes. */
  private static final int SILENCE_MILLIS = 8_000;

  /** A virtual thread could wait behind busy ones for longer than that. */
  static final ThreadFactory OWN_THREADS = Thread.ofPlatform().name("bus").daemon().factory();

  private static final Duration FIRST_RETRY = Duration.ofMillis(200);
  private static final Duration LAST_RETRY = Duration.ofSeconds(2);

  private final String name;
  private final String subscription;
  private final Supplier<BusConnectOptions> connectOptions;
  private final ThreadFactory threads;
  private final ExecutorService workers;
  private final ScheduledExecutorService timer;
  private final ReentrantLock sending = new ReentrantLock();
  private volatile @Nullable Connection connection;
  private volatile @Nullable Thread thread;
  private volatile String trouble = "it has not connected yet";
  private volatile boolean closed;
  private volatile int servers = 1;
  private int attempts;

  /** Sees each raw NATS message first. It throws to end the connection. */
  @FunctionalInterface
  interface Inspector {
    void inspect(io.nats.client.Message raw) throws IOException;
  }

  BusClient(
      String name,
      String subscription,
      Supplier<BusConnectOptions> connectOptions,
      ThreadFactory threads) {
    this.threads = threads;
    workers = Executors.newCachedThreadPool(threads);
    timer = Executors.newSingleThreadScheduledExecutor(threads);
    this.name = name;
    this.subscription = subscription;
    this.connectOptions = connectOptions;
  }

  /** {@code receiver} gets each message with the node that its subject names. */
  void start(Runnable onConnect, Inspector inspector, BiConsumer<String, Message> receiver) {
    Thread runner = requireNonNull(threads.newThread(() -> run(onConnect, inspector, receiver)));
    thread = runner;
    runner.start();
  }

  boolean knowsSeveralServers() {
    return servers > 1;
  }

  /** The URLs that the servers of its cluster advertise; none while it is not up. */
  List<String> cluster() {
    Connection current = connection;
    return current == null
        ? List.of()
        : current.getServerInfo().getConnectURLs().stream()
            .map(address -> "tls://" + address)
            .toList();
  }

  boolean isUp() {
    Connection current = connection;
    return current != null && current.getStatus() == Connection.Status.CONNECTED;
  }

  /** Why it is not up; empty while it is. */
  Optional<String> trouble() {
    return isUp() ? Optional.empty() : Optional.of(trouble);
  }

  /** The reply subject and the headers are left off a message that has to be split. */
  void send(String subject, @Nullable String replyTo, @Nullable Headers headers, Message message) {
    Connection current = connection;
    if (current == null) {
      return;
    }
    byte[] bytes = Wire.encode(message);
    if (bytes.length > MAX_MESSAGE_BYTES) {
      LOG.error(
          "cannot send {} bytes to {}: the limit for a message is {}",
          bytes.length,
          subject,
          MAX_MESSAGE_BYTES);
      return;
    }
    sending.lock();
    try {
      if (current.outgoingPendingBytes() + bytes.length > MAX_WAITING_BYTES) {
        LOG.warn("dropped a message to {}: the bus does not keep up", subject);
      } else {
        publish(current, subject, replyTo, headers, bytes);
      }
    } catch (IllegalStateException | IllegalArgumentException e) {
      LOG.debug("lost a message to {}: {}", subject, Failures.reason(e));
    } finally {
      sending.unlock();
    }
  }

  private static void publish(
      Connection bus,
      String subject,
      @Nullable String replyTo,
      @Nullable Headers headers,
      byte[] bytes) {
    int most = Math.clamp(bus.getMaxPayload() - HEADER_ROOM, 1, MAX_MESSAGE_BYTES);
    if (bytes.length <= most) {
      bus.publish(subject, replyTo, headers, bytes);
      return;
    }
    ChunkHeader piece = new ChunkHeader(Randoms.id(), 0, Math.ceilDiv(bytes.length, most));
    for (int from = 0; from < bytes.length; from += most) {
      byte[] data = Arrays.copyOfRange(bytes, from, Math.min(bytes.length, from + most));
      bus.publish(subject, new Headers().put(ChunkHeader.HEADER, piece.header()), data);
      piece = piece.next();
    }
  }

  private void run(Runnable onConnect, Inspector inspector, BiConsumer<String, Message> receiver) {
    Duration retry = FIRST_RETRY;
    String logged = "";
    try {
      while (!closed) {
        ConnectionErrorCollector errors = new ConnectionErrorCollector();
        try (Connection bus = Nats.connect(options(errors))) {
          Subscription messages = bus.subscribe(subscription);
          messages.setPendingLimits(MAX_WAITING_MESSAGES, MAX_WAITING_BYTES);
          bus.flush(CONNECT_TIMEOUT);
          ConnectionErrorCollector.throwIfRefused(bus);
          connection = bus;
          LOG.info("connected to the bus at {}", bus.getConnectedUrl());
          retry = FIRST_RETRY;
          logged = "";
          onConnect.run();
          read(messages, inspector, receiver);
        } catch (IOException | TimeoutException | RuntimeException e) {
          trouble = errors.explain(e);
        } finally {
          connection = null;
        }
        if (!closed && !trouble.equals(logged)) {
          logged = trouble;
          LOG.warn("not connected to the bus, retrying: {}", logged);
        }
        // A random delay in the upper half, so that a fleet does not reconnect all at once.
        Thread.sleep(ThreadLocalRandom.current().nextLong(retry.toMillis() / 2, retry.toMillis()));
        retry = Collections.min(List.of(retry.multipliedBy(2), LAST_RETRY));
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      workers.shutdown();
      timer.shutdownNow();
    }
  }

  /** Reads messages until the connection ends, and then throws. */
  private void read(
      Subscription messages, Inspector inspector, BiConsumer<String, Message> receiver)
      throws InterruptedException, IOException {
    MessageAssembler assembler = new MessageAssembler(MAX_MESSAGE_BYTES, MAX_WAITING_BYTES);
    while (isUp()) {
      io.nats.client.Message raw = messages.nextMessage(PING);
      if (raw != null) {
        inspector.inspect(raw);
      }
      if (raw == null || raw.isStatusMessage()) {
        continue;
      }
      try {
        String node =
            Subjects.nodeOf(raw.getSubject())
                .orElseThrow(() -> new IOException("its subject names no node"));
        String header = raw.hasHeaders() ? raw.getHeaders().getFirst(ChunkHeader.HEADER) : null;
        Optional<byte[]> whole =
            header == null
                ? Optional.of(raw.getData())
                : assembler.add(node, ChunkHeader.parse(header), raw.getData());
        if (whole.isPresent()) {
          receiver.accept(node, Wire.decode(whole.get()));
        }
      } catch (IOException | RuntimeException e) {
        LOG.warn("dropped a message on {}: {}", raw.getSubject(), e.getMessage());
      }
    }
    throw new IOException("the connection ended");
  }

  private Options options(ConnectionErrorCollector errors) {
    BusConnectOptions now = connectOptions.get();
    servers = now.urls().size();
    return now.applyTo(new Options.Builder())
        .server(now.urls().get(Math.floorMod(attempts++, now.urls().size())))
        .connectionName(name)
        .noReconnect()
        .ignoreDiscoveredServers()
        // The only mode that passes the host name on to TLS.
        .hostnameResolveMode(Options.HostnameResolveMode.HappyEyeballs)
        .connectionTimeout(CONNECT_TIMEOUT)
        .pingInterval(PING)
        // Rely on the read timeout, since a pong may wait behind much data on a slow line.
        .maxPingsOut(Integer.MAX_VALUE)
        .socketReadTimeoutMillis(SILENCE_MILLIS)
        .maxMessagesInOutgoingQueue(MAX_WAITING_MESSAGES)
        .discardMessagesWhenOutgoingQueueFull()
        .errorListener(errors)
        .executor(workers)
        .scheduledExecutor(timer)
        .connectThreadFactory(threads)
        .callbackThreadFactory(threads)
        .build();
  }

  @Override
  public void close() {
    closed = true;
    Thread runner = thread;
    if (runner != null) {
      runner.interrupt();
      try {
        runner.join(PING);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
