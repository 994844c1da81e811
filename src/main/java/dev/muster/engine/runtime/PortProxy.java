package dev.muster.engine.runtime;

import dev.muster.model.Problem;
import dev.muster.model.ResourceOwner;
import dev.muster.model.plan.HaProxyAvailability;
import dev.muster.model.report.DoctorFinding;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.SortedSet;
import java.util.function.Function;

/** Holds ports in front of replicas. It decides nothing, and what it holds outlives the engine. */
public interface PortProxy extends AutoCloseable {
  /** Why one listener does not work. */
  record Trouble(ProxyListener listener, Problem problem) {}

  /**
   * The proxy's state after {@link #apply}.
   *
   * @param serving the backends that get traffic from every open listener that they should serve
   * @param busy the backends that may still have connections
   */
  record State(
      List<ProxyListener> open,
      SortedSet<String> serving,
      SortedSet<String> busy,
      List<Trouble> troubles) {}

  /** {@code onChange} runs when {@link #frontage} or {@link #isIntact} has something new. */
  void watch(Runnable onChange);

  /** Never blocks. */
  HaProxyAvailability frontage();

  /** What was last opened for the owner, by this engine or an earlier one. Never blocks. */
  List<ProxyListener> listeners(ResourceOwner owner);

  /** Whether all of the owner's listeners are still open. Never blocks. */
  boolean isIntact(ResourceOwner owner);

  /**
   * Sets the owner's ports. Backends are added before any is drained, and no port that stays is
   * disturbed. It blocks for a bounded time, and is called for one owner at a time.
   */
  State apply(
      ResourceOwner owner,
      List<FrontedPort> ports,
      Function<FrontedPort.Backend, InetSocketAddress> reach);

  /** Restores what was last applied, for when the replicas cannot be seen. */
  State restore(ResourceOwner owner);

  /** It blocks for a bounded time, and may be called beside the others. */
  ProxyCounters counters(ResourceOwner owner);

  /** Whether nothing on this machine listens on the port. */
  boolean isFree(int port);

  List<DoctorFinding> diagnose();

  /** Stops watching. The ports stay open. */
  @Override
  void close();
}
