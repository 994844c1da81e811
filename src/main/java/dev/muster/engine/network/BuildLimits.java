package dev.muster.engine.network;

import dev.muster.engine.runtime.ModuleNetworks;
import dev.muster.model.network.ModuleNetwork;
import dev.muster.support.Failures;
import dev.muster.support.Sleep;
import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Limits Docker's default bridge while a limited org builds, since BuildKit runs each step there
 * and on no other network. Steps cannot be told apart, so builds with different limits take turns.
 * The containers on the bridge are left out.
 */
final class BuildLimits {
  private static final Logger LOG = LoggerFactory.getLogger(BuildLimits.class);

  /** Shorter than a step takes to start, so that none inherits the address of a container. */
  private static final Duration FOLLOW_INTERVAL = Duration.ofMillis(100);

  private final ReentrantLock queue = new ReentrantLock(true);
  private final RuleTable table;
  private int running;
  private ModuleNetworks.@Nullable LimitedBuild limited;
  private String range = "";
  private List<String> containers = List.of();

  BuildLimits(NetworkTools tools, String name) {
    table = new RuleTable(tools, name + "_builds", RulesetGeneration::read);
  }

  /** {@code build} is null for one without limits. {@code range} is the private network's. */
  Closeable begin(ModuleNetworks.@Nullable LimitedBuild build, String range, Runnable onWait)
      throws IOException {
    try {
      queue.lockInterruptibly();
      try {
        take(build, range, onWait);
      } finally {
        queue.unlock();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("it was cancelled");
    }
    return this::end;
  }

  /** It also removes the table that an engine has left which was killed during a build. */
  synchronized void apply(boolean verify) throws IOException {
    if (limited == null) {
      table.remove();
      return;
    }
    LimitRules limits =
        LimitRules.of(
            new ModuleNetwork.Limits(limited.ranges(), Collections.emptySortedMap()),
            _ -> Optional.empty());
    List<String> others =
        List.of(
            "iifname != " + Nft.quoted(limited.device()) + " accept",
            "ip saddr " + Nft.set(containers.stream()) + " accept",
            "meta l4proto { tcp, udp } th dport 53 accept");
    // Dropped, so that a container that is too new to be listed sends its packet again.
    table.apply(
        Nft.chain("refuse", null, Stream.of("drop"))
            + Nft.chain(
                "input",
                "filter hook input priority -1",
                Stream.concat(others.stream(), limits.input()))
            + Nft.chain(
                "forward",
                "filter hook forward priority -1",
                Stream.concat(others.stream(), limits.forward(range))),
        verify);
  }

  private synchronized void take(
      ModuleNetworks.@Nullable LimitedBuild build, String range, Runnable onWait)
      throws InterruptedException, IOException {
    while (running > 0 && !rangesOf(build).equals(rangesOf(limited))) {
      onWait.run();
      wait();
    }
    if (running == 0 && build != null) {
      containers = build.containers().get();
      limited = build;
      this.range = range;
      try {
        apply(false);
      } catch (IOException e) {
        limited = null;
        throw e;
      }
      Thread.ofVirtual().name("build-limits").start(() -> follow(build));
    }
    running++;
  }

  private void follow(ModuleNetworks.LimitedBuild build) {
    for (boolean lasts = true; lasts; ) {
      Sleep.pause(FOLLOW_INTERVAL);
      try {
        lasts = leaveOut(build, build.containers().get());
      } catch (IOException | RuntimeException e) {
        LOG.debug("cannot follow the containers on the default bridge: {}", Failures.reason(e));
        lasts = isInForce(build);
      }
    }
  }

  private synchronized boolean leaveOut(ModuleNetworks.LimitedBuild build, List<String> addresses)
      throws IOException {
    if (isInForce(build)) {
      containers = addresses;
      apply(false);
    }
    return isInForce(build);
  }

  private synchronized boolean isInForce(ModuleNetworks.LimitedBuild build) {
    return build.equals(limited);
  }

  private synchronized void end() throws IOException {
    if (--running == 0) {
      limited = null;
      notifyAll();
      apply(false);
    }
  }

  private static Optional<List<String>> rangesOf(ModuleNetworks.@Nullable LimitedBuild build) {
    return Optional.ofNullable(build).map(ModuleNetworks.LimitedBuild::ranges);
  }
}
