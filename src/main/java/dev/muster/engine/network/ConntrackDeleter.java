package dev.muster.engine.network;

import dev.muster.model.access.HostPort;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.stream.Stream;

/**
 * Deletes conntrack entries by their reply tuple, which names the replica. The {@code conntrack}
 * program deletes by the original tuple, which a new connection may have reused.
 */
final class ConntrackDeleter {
  private static final short DELETE = 1 << 8 | 2;
  private static final short REQUEST = 1;
  private static final byte AF_INET = 2;
  private static final byte TCP = 6;
  private static final int NESTED = 0x8000;

  // The types of attributes, from linux/netfilter/nfnetlink_conntrack.h.
  private static final int TUPLE_REPLY = NESTED | 2;
  private static final int TUPLE_IP = NESTED | 1;
  private static final int TUPLE_PROTO = NESTED | 2;
  private static final int IP_V4_SRC = 1;
  private static final int IP_V4_DST = 2;
  private static final int PROTO_NUM = 1;
  private static final int PROTO_SRC_PORT = 2;
  private static final int PROTO_DST_PORT = 3;

  /** The headers of netlink and of netfilter. */
  private static final int HEADERS = 20;

  record Answer(HostPort from, HostPort to) {}

  private ConntrackDeleter() {}

  /** One that has gone already is no error. */
  static void erase(List<Answer> connections) throws IOException {
    int socket = Libc.netfilterSocket();
    try (Arena arena = Arena.ofConfined()) {
      for (Answer each : connections) {
        MemorySegment message = arena.allocateFrom(ValueLayout.JAVA_BYTE, request(each));
        Libc.SEND.call(socket, message, message.byteSize(), 0, MemorySegment.NULL, 0);
      }
    } finally {
      Libc.CLOSE.call(socket);
    }
  }

  private static byte[] request(Answer answer) {
    byte[] tuple =
        attribute(
            TUPLE_REPLY,
            attribute(
                TUPLE_IP,
                attribute(IP_V4_SRC, address(answer.from())),
                attribute(IP_V4_DST, address(answer.to()))),
            attribute(
                TUPLE_PROTO,
                attribute(PROTO_NUM, new byte[] {TCP}),
                attribute(PROTO_SRC_PORT, port(answer.from())),
                attribute(PROTO_DST_PORT, port(answer.to()))));
    return ByteBuffer.allocate(HEADERS + tuple.length)
        .order(ByteOrder.nativeOrder())
        .putInt(HEADERS + tuple.length)
        .putShort(DELETE)
        .putShort(REQUEST)
        .put(HEADERS - Integer.BYTES, AF_INET)
        .put(HEADERS, tuple)
        .array();
  }

  private static byte[] attribute(int type, byte[]... parts) {
    int length = Integer.BYTES + Stream.of(parts).mapToInt(part -> part.length).sum();
    ByteBuffer padded =
        ByteBuffer.allocate(Math.ceilDiv(length, Integer.BYTES) * Integer.BYTES)
            .order(ByteOrder.nativeOrder())
            .putShort((short) length)
            .putShort((short) type);
    Stream.of(parts).forEach(padded::put);
    return padded.array();
  }

  private static byte[] address(HostPort end) {
    return InetAddress.ofLiteral(end.host()).getAddress();
  }

  private static byte[] port(HostPort end) {
    return ByteBuffer.allocate(Short.BYTES).putShort((short) end.port()).array();
  }
}
