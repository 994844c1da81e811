package dev.muster.engine.network;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.muster.model.network.Subnet;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Sends ICMP echoes, which a peer's kernel answers even while its engine is down. */
final class Pinger implements AutoCloseable {
  /** An echo of {@code size} bytes, IP header included. */
  record Echo(String address, int size) {}

  private static final int AF_INET = 2;
  private static final int RAW_NONBLOCKING = 3 | 04000 | 02000000;
  private static final int ICMP = 1;
  private static final int IP_MTU_DISCOVER = 10;

  /** Never fragment, whatever has been learned of the path. */
  private static final int IP_PMTUDISC_PROBE = 3;

  private static final int IP_HEADER = 20;
  private static final int ECHO_REQUEST = 8;
  private static final int SOCKADDR_BYTES = 16;
  private static final int POLLIN = 1;
  private static final int BUFFER_BYTES = 2048;

  private final Arena arena = Arena.ofConfined();
  private final MemorySegment buffer = arena.allocate(BUFFER_BYTES);
  private final MemorySegment address = arena.allocate(SOCKADDR_BYTES);
  private final MemorySegment polled = arena.allocate(JAVA_INT, 2);
  private final int socket = Libc.SOCKET.call(AF_INET, RAW_NONBLOCKING, ICMP);
  private final long token = new SecureRandom().nextLong();

  Pinger() throws IOException {}

  /** The round trip of each echo that is answered in time. */
  Map<Echo, Duration> ping(String from, List<Echo> echoes, Duration timeout) throws IOException {
    Libc.BIND.call(socket, socketAddress(from), SOCKADDR_BYTES);
    Libc.SET_OPTION.call(
        socket, 0, IP_MTU_DISCOVER, arena.allocateFrom(JAVA_INT, IP_PMTUDISC_PROBE), Integer.BYTES);
    Map<Echo, Duration> answered = new HashMap<>();
    for (Echo echo : echoes) {
      send(echo);
      receive(answered, 0);
    }
    long deadline = System.nanoTime() + timeout.toNanos();
    while (!answered.keySet().containsAll(echoes) && deadline - System.nanoTime() > 0) {
      receive(answered, 50);
    }
    return answered;
  }

  @Override
  public void close() throws IOException {
    Libc.CLOSE.call(socket);
    arena.close();
  }

  private void send(Echo echo) {
    ByteBuffer packet = ByteBuffer.allocate(echo.size() - IP_HEADER);
    packet
        .put(0, (byte) ECHO_REQUEST)
        .putShort(4, (short) token)
        .putLong(8, token)
        .putLong(16, System.nanoTime());
    int sum = 0;
    for (int at = 0; at < packet.capacity(); at += 2) {
      sum += packet.getChar(at);
      sum = (sum & 0xffff) + (sum >>> 16);
    }
    packet.putChar(2, (char) ~sum);
    buffer.copyFrom(MemorySegment.ofArray(packet.array()));
    // One that cannot be sent, as to a peer with no endpoint, is one that gets no answer.
    Libc.SEND.attempt(
        socket, buffer, (long) packet.capacity(), 0, socketAddress(echo.address()), SOCKADDR_BYTES);
  }

  private void receive(Map<Echo, Duration> answered, int waitMillis) throws IOException {
    polled.setAtIndex(JAVA_INT, 0, socket);
    polled.set(ValueLayout.JAVA_SHORT, Integer.BYTES, (short) POLLIN);
    Libc.POLL.attempt(polled, 1L, waitMillis);
    for (int size; (size = Libc.READ.attempt(socket, buffer, (long) BUFFER_BYTES)) > 0; ) {
      ByteBuffer packet = ByteBuffer.wrap(buffer.asSlice(0, size).toArray(JAVA_BYTE));
      if (size >= IP_HEADER + 24
          && packet.get(IP_HEADER) == 0
          && packet.getLong(IP_HEADER + 8) == token) {
        String source = new Subnet(Integer.toUnsignedLong(packet.getInt(12)), 32).address(0);
        answered.put(
            new Echo(source, size),
            Duration.ofNanos(System.nanoTime() - packet.getLong(IP_HEADER + 16)));
      }
    }
  }

  private MemorySegment socketAddress(String ip) {
    address
        .asByteBuffer()
        .order(ByteOrder.nativeOrder())
        .putShort(0, (short) AF_INET)
        .put(4, InetAddress.ofLiteral(ip).getAddress());
    return address;
  }
}
