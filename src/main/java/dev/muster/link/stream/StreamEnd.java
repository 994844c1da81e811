package dev.muster.link.stream;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.OPERATION_FAILED;

import dev.muster.model.Bytes;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.StreamPart;
import dev.muster.support.StreamParts;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One end of a stream of parts. A sender waits while the other end is behind, so a slow reader
 * slows its own stream and nothing else.
 */
public final class StreamEnd implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(StreamEnd.class);
  private static final List<StreamPart.Lane> LANES = List.of(StreamPart.Lane.values());
  private static final int HEADER_BYTES = 5;

  /** Far above any real part, so that a faulty peer cannot exhaust the heap. */
  private static final int LARGEST_PART = 32 << 20;

  final ByteRing in;
  final ByteRing out;
  private final CountDownLatch ended;
  private final Object sending = new Object();
  private Consumer<StreamPart> onLast = _ -> {};

  /** The work of the end that answers. */
  @FunctionalInterface
  public interface Handler {
    /** Returns the result, which is sent as JSON. */
    Object handle(StreamEnd stream) throws IOException;
  }

  public StreamEnd() {
    this(new ByteRing(), new ByteRing(), new CountDownLatch(1));
  }

  private StreamEnd(ByteRing in, ByteRing out, CountDownLatch ended) {
    this.in = in;
    this.out = out;
    this.ended = ended;
  }

  /**
   * The other end, for a peer in this process. One in another needs a {@link ResumableTransport}.
   */
  public StreamEnd otherEnd() {
    return new StreamEnd(out, in, ended);
  }

  public void send(StreamPart part) {
    synchronized (sending) {
      out.write(
          ByteBuffer.allocate(HEADER_BYTES)
              .put((byte) LANES.indexOf(part.lane()))
              .putInt(part.data().size())
              .flip());
      out.write(part.data().asBuffer());
    }
  }

  /** Waits for the next part. Fails once the stream has ended and all parts have been read. */
  public synchronized StreamPart receive() {
    ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES);
    in.read(header);
    int lane = header.get(0);
    int size = header.getInt(1);
    if (lane < 0 || lane >= LANES.size() || size < 0 || size > LARGEST_PART) {
      throw Problem.of(OPERATION_FAILED, "a stream has a malformed part").exception();
    }
    StreamPart part = new StreamPart(LANES.get(lane), Bytes.filled(size, in::read));
    if (StreamParts.isLast(part)) {
      onLast.accept(part);
    }
    return part;
  }

  /** {@code listener} gets the result or the problems, just before the reader does. */
  public synchronized void watchLast(Consumer<StreamPart> listener) {
    onLast = listener;
  }

  /**
   * Runs {@code handler} on its own thread, sends its result or its problems, and closes the
   * stream. The handler is interrupted if the stream ends first.
   */
  public void serve(Handler handler) {
    Thread worker =
        Thread.startVirtualThread(() -> {
          try (StreamEnd _ = this) {
            send(StreamParts.outcome(() -> handler.handle(this)));
          } catch (ProblemException e) {
            LOG.debug("a stream ended early: {}", e.getMessage());
          }
        });
    Thread.startVirtualThread(() -> {
      try {
        ended.await();
        worker.interrupt();
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    });
  }

  public boolean hasEnded() {
    return ended.getCount() == 0;
  }

  @Override
  public void close() {
    end("the stream was closed");
  }

  /** What has been sent can still be read. After that, both ends fail with {@code reason}. */
  public void end(String reason) {
    in.close(reason);
    out.close(reason);
    ended.countDown();
  }
}
