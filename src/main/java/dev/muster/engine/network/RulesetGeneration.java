package dev.muster.engine.network;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;

/** The number that the kernel raises with each change to nftables. Reading it starts no program. */
final class RulesetGeneration {

  private static final short GET_GENERATION = 10 << 8 | 16;
  private static final short REQUEST = 1;

  /** The headers of netlink and of netfilter. The answer's first attribute follows them. */
  private static final int HEADERS = 20;

  private RulesetGeneration() {}

  static int read() throws IOException {
    int socket = Libc.netfilterSocket();
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment message = arena.allocate(256);
      message
          .asByteBuffer()
          .order(ByteOrder.nativeOrder())
          .putInt(HEADERS)
          .putShort(GET_GENERATION)
          .putShort(REQUEST);
      Libc.SEND.call(socket, message, (long) HEADERS, 0, MemorySegment.NULL, 0);
      Libc.READ.call(socket, message, message.byteSize());
      return message.asByteBuffer().getInt(HEADERS + Integer.BYTES);
    } finally {
      Libc.CLOSE.call(socket);
    }
  }
}
