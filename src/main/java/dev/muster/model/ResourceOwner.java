package dev.muster.model;

/**
 * The owner of a resource on a node. Every resource that Muster creates is labelled with it.
 *
 * @param installation random, and new after each purge, so that a late purge cannot reach a later
 *     install of the same name
 */
public record ResourceOwner(String mesh, String node, ModuleId module, String installation) {
  /** The same installation on another node. */
  public ResourceOwner on(String other) {
    return new ResourceOwner(mesh, other, module, installation);
  }

  /** Owns the containers that try out this installation's restored data. */
  public ResourceOwner scratch() {
    return new ResourceOwner(mesh, node, module, installation + "-scratch");
  }

  public boolean isScratch() {
    return installation.endsWith("-scratch");
  }
}
