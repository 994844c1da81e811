package dev.muster.model.network;

import dev.muster.model.ModuleId;
import dev.muster.model.ResourceOwner;
import java.util.Optional;

/**
 * One module's connections to a port of another.
 *
 * @param from the caller's node
 * @param to the callee's node
 * @param routed whether a proxy dials its consumer, and so chooses among the nodes itself
 */
public record Flow(
    ModuleId caller,
    String from,
    ModuleId callee,
    String to,
    String service,
    int port,
    boolean routed) {
  /** How reports name it. */
  public String id() {
    return prefixOfIds(caller, callee, to, routed) + service + ":" + port + " " + from;
  }

  public static String prefixOfIds(ModuleId caller, ModuleId callee, String to, boolean routed) {
    return caller + (routed ? " routes " : " uses ") + callee + " " + to + " ";
  }

  /** The caller's node, if {@code id} is that of a flow to this port. */
  public static Optional<String> callerOf(
      String id, ResourceOwner callee, String service, int port) {
    String middle = " " + callee.module() + " " + callee.node() + " " + service + ":" + port + " ";
    return id.contains(middle)
        ? Optional.of(id.substring(id.lastIndexOf(' ') + 1))
        : Optional.empty();
  }

  public boolean isLocal() {
    return from.equals(to);
  }
}
