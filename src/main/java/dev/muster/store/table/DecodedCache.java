package dev.muster.store.table;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.SequencedMap;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The values that were last unsealed, on any connection. Every pass reads mostly the same rows, and
 * decrypting and parsing them is most of its cost. Records are immutable, and each write produces
 * different bytes, so no entry goes stale. Sizes are those of the sealed bytes.
 */
public final class DecodedCache {
  private static final long MIN_CAPACITY = 1 << 20;
  private static final long MAX_FOR_ONE_TRANSACTION = 16 << 20;

  /** Orders, wiring and deployments all grow with the fleet. */
  private static final long BYTES_PER_NODE = 12 << 10;

  private static final long MAX_FOR_NODES = 64 << 20;

  /**
   * Sealed bytes start with a random nonce. The checksum tells a damaged copy from the original.
   */
  record Key(long nonce, long checksum, int length, Class<?> type) {
    static Key of(byte[] sealed, Class<?> type) {
      CRC32C checksum = new CRC32C();
      checksum.update(sealed);
      long nonce = ByteBuffer.wrap(Arrays.copyOf(sealed, Long.BYTES)).getLong();
      return new Key(nonce, checksum.getValue(), sealed.length, type);
    }
  }

  private final SequencedMap<Key, Object> values = new LinkedHashMap<>(64, 0.75f, true);
  private long bytes;
  private long capacity = MIN_CAPACITY;

  public synchronized void makeRoomFor(int nodes) {
    capacity = Math.max(capacity, Math.min(nodes * BYTES_PER_NODE, MAX_FOR_NODES));
  }

  synchronized @Nullable Object get(Key key) {
    return values.get(key);
  }

  /** Makes room for twice what the transaction has {@code missed} so far. */
  synchronized void put(Key key, Object value, long missed) {
    capacity = Math.max(capacity, Math.min(2 * missed, MAX_FOR_ONE_TRANSACTION));
    if (values.put(key, value) == null) {
      bytes += key.length();
    }
    while (bytes > capacity) {
      bytes -= values.pollFirstEntry().getKey().length();
    }
  }
}
