package dev.muster.support;

import dev.muster.model.Bytes;
import java.nio.ByteBuffer;

/**
 * Seals many values to one age recipient for the price of one. Each value is encrypted with the
 * same random key, and carries that key as an age file: a format byte, the file's length in two
 * bytes, the file, and then the value as {@link DataKey} encrypts it.
 */
public record Envelope(String recipient, Bytes sealedKey, DataKey key) {
  /** No age file begins with it. */
  static final byte FORMAT = 1;

  public static Envelope to(String recipient) {
    byte[] key = Randoms.bytes(DataKey.BYTES);
    return new Envelope(recipient, AgeKey.seal(recipient, key), new DataKey(key));
  }

  public Bytes seal(Object value) {
    byte[] head = sealedKey.toArray();
    byte[] body = key.encryptJson(value);
    return Bytes.of(
        ByteBuffer.allocate(1 + Short.BYTES + head.length + body.length)
            .put(FORMAT)
            .putShort((short) head.length)
            .put(head)
            .put(body)
            .array());
  }
}
