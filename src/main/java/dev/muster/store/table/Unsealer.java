package dev.muster.store.table;

import static dev.muster.model.ProblemCode.RECORD_DAMAGED;

import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.support.DataKey;
import java.util.HashSet;
import java.util.Set;

/** Unseals the values that one connection reads, and notes which of them are damaged. */
public final class Unsealer {
  private final DecodedCache cache;
  private final Set<DecodedCache.Key> damaged = new HashSet<>();
  private boolean newDamage;
  private long missedBytes;

  public Unsealer(DecodedCache cache) {
    this.cache = cache;
  }

  /** Whether a value has failed to decrypt for the first time since the last call. */
  public boolean takeNewDamage() {
    boolean seen = newDamage;
    newDamage = false;
    return seen;
  }

  /** Fails work that has met new damage and gone on, since it may have blamed the wrong thing. */
  public <T> T unlessNewDamage(T result) {
    if (newDamage) {
      throw Problem.of(RECORD_DAMAGED, "a stored record is damaged").exception();
    }
    return result;
  }

  /** Makes known damaged values count as new the next time they fail. */
  public void forgetDamage() {
    damaged.clear();
  }

  public void beginTransaction() {
    missedBytes = 0;
  }

  <T> T of(byte[] sealed, Class<T> type, DataKey key) {
    DecodedCache.Key found = DecodedCache.Key.of(sealed, type);
    Object known = cache.get(found);
    if (known != null) {
      return type.cast(known);
    }
    T value;
    try {
      value = key.decryptJson(sealed, type);
    } catch (ProblemException e) {
      newDamage |= damaged.add(found);
      throw e;
    }
    missedBytes += sealed.length;
    cache.put(found, value, missedBytes);
    return value;
  }
}
