package dev.muster.support;

import static dev.muster.model.ProblemCode.UNREADABLE_STATE;

import dev.muster.model.Bytes;
import dev.muster.model.Problem;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Opens JSON that is sealed to one age key, as an {@link Envelope} or as an age file. */
public final class EnvelopeOpener {
  private static final int HEADER_BYTES = 1 + Short.BYTES;

  private final AgeKey own;
  private volatile @Nullable Envelope last;

  public EnvelopeOpener(AgeKey own) {
    this.own = own;
  }

  public <T> T open(Bytes sealed, Class<T> type) {
    byte[] all = sealed.toArray();
    if (all.length < HEADER_BYTES || all[0] != Envelope.FORMAT) {
      return Json.read(own.open(sealed), type);
    }
    int body = HEADER_BYTES + Short.toUnsignedInt(ByteBuffer.wrap(all).getShort(1));
    if (body > all.length) {
      throw Problem.of(UNREADABLE_STATE, "a sealed value is cut short").exception();
    }
    Bytes sealedKey = Bytes.of(Arrays.copyOfRange(all, HEADER_BYTES, body));
    Envelope envelope = last;
    if (envelope == null || !envelope.sealedKey().equals(sealedKey)) {
      envelope = new Envelope(own.recipient(), sealedKey, new DataKey(own.open(sealedKey)));
      last = envelope;
    }
    return envelope.key().decryptJson(Arrays.copyOfRange(all, body, all.length), type);
  }
}
