package dev.muster.model.network;

import dev.muster.model.ModuleId;
import dev.muster.model.ResourceOwner;
import java.util.Optional;

/**
 * One module's connections to a port of another, or to its own service on some node.
 *
 * @param from the caller's node
 * @param to the callee's node
 * @param routed whether the caller chooses among the nodes itself, as a proxy does
 */
public record Flow(
    ModuleId caller,
    String from,
    ModuleId callee,
    String to,
    String service,
    int port,
    boolean routed) {
  /** To every port of one of a spread module's own services. */
  public static Flow within(ModuleId module, String from, String to, String service) {
    return new Flow(module, from, module, to, service, 0, true);
  }

  public boolean isWithinModule() {
    return caller.equals(callee);
  }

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
