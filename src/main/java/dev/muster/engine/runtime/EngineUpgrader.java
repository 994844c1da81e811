package dev.muster.engine.runtime;

import static dev.muster.model.ProblemCode.UPGRADE_FAILED;

import dev.muster.model.Problem;
import dev.muster.model.plan.EngineUpgrade;
import org.jspecify.annotations.Nullable;

/** Replaces this node's Muster with the controller's. */
public interface EngineUpgrader {
  /** For an engine in a controller's process, which changes only with that. */
  EngineUpgrader NONE =
      new EngineUpgrader() {
        @Override
        public void begin(EngineUpgrade upgrade) {
          throw Problem.of(UPGRADE_FAILED, "its engine is part of a controller")
              .withHint("Install the new Muster on that machine, and restart the controller.")
              .exception();
        }

        @Override
        public @Nullable EngineUpgrade status() {
          return null;
        }
      };

  /** Returns at once. {@link #status} then follows it. */
  void begin(EngineUpgrade upgrade);

  /** Null unless one is under way or has failed. Never blocks. */
  @Nullable EngineUpgrade status();
}
