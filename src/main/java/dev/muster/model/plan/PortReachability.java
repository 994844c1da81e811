package dev.muster.model.plan;

/** From where a port on a node can be reached. */
public enum PortReachability {
  /** The node's processes. */
  LOOPBACK,
  /** Its containers too. */
  CONTAINERS,
  /** Other nodes. */
  MESH,
  /** The modules that are bound to it, over the private network. */
  PRIVATE
}
