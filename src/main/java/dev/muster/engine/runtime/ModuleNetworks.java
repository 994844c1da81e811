package dev.muster.engine.runtime;

import dev.muster.model.Digests;
import dev.muster.model.ResourceOwner;
import dev.muster.model.network.ModuleNetwork;
import dev.muster.model.network.Subnet;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What a container runtime needs of the private network. */
public interface ModuleNetworks {
  /** All of an assignment's bridges begin with this, so its rules can precede them. */
  static String bridgePrefix(ResourceOwner owner) {
    return "mu" + Digests.ofParts(owner.toString()).substring(0, 9);
  }

  /**
   * A build of a limited org.
   *
   * @param device Docker's default bridge
   * @param containers the addresses of those that are on it now, and are no step of a build
   * @param ranges the private ones that the org may reach
   */
  record LimitedBuild(String device, Supplier<List<String>> containers, List<String> ranges) {}

  /** Empty on a node that is no member. */
  Optional<ModuleNetwork> of(ResourceOwner owner);

  /** The address in a named subnet at which a service's containers ask for names. */
  String resolver(Subnet subnet, String service);

  /** Says that a container has started which the engine does not observe. */
  void refresh();

  /**
   * Waits for builds with other limits, and then limits what this one reaches, until the result is
   * closed. A node that is no member does neither.
   *
   * @param build null for one without limits
   */
  Closeable beginBuild(@Nullable LimitedBuild build, Runnable onWait) throws IOException;
}
