package dev.muster.engine.reconcile;

import dev.muster.model.GenerateWithMethods;
import org.jspecify.annotations.Nullable;

/**
 * A replica's record of crashes.
 *
 * @param restarts after a crash
 * @param streak crashes since it last ran well, which set the back-off
 * @param last the last one, in words, until the replica has been healthy for {@code monitor}
 * @param interruptions the restarts that had a cause outside the replica
 * @param outOfMemory how often it was killed for lack of memory
 */
@GenerateWithMethods
public record CrashHistory(
    int restarts, int streak, @Nullable String last, int interruptions, int outOfMemory)
    implements CrashHistoryBuilder.With {
  static final CrashHistory NONE = new CrashHistory(0, 0, null, 0, 0);

  CrashHistory plus(String crash) {
    return withStreak(streak + 1).withLast(crash);
  }

  CrashHistory restarted() {
    return withRestarts(restarts + 1);
  }

  CrashHistory interrupted() {
    return withInterruptions(interruptions + 1);
  }

  CrashHistory recovered() {
    return withLast(null);
  }
}
