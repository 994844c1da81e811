package dev.muster.engine.runtime;

import dev.muster.model.Digests;
import dev.muster.model.ResourceOwner;
import dev.muster.model.network.ModuleNetwork;
import dev.muster.model.network.Subnet;
import java.util.Optional;

/** What a container runtime needs of the private network. No method blocks. */
public interface ModuleNetworks {
  /** All of an assignment's bridges begin with this, so its rules can precede them. */
  static String bridgePrefix(ResourceOwner owner) {
    return "mu" + Digests.ofParts(owner.toString()).substring(0, 9);
  }

  /** Empty on a node that is no member. */
  Optional<ModuleNetwork> of(ResourceOwner owner);

  /** The address in a named subnet at which a service's containers ask for names. */
  String resolver(Subnet subnet, String service);

  /** Says that a container has started which the engine does not observe. */
  void refresh();
}
