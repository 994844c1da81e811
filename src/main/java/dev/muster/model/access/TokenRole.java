package dev.muster.model.access;

/** What a token may do. Each role may do all that those before it may. */
public enum TokenRole {
  /** It has only the routes that are opened to it, some of which a viewer lacks. */
  DEPLOYER,
  VIEWER,
  OPERATOR,
  ORG_ADMIN,
  MESH_ADMIN;

  public boolean includes(TokenRole other) {
    return compareTo(other) >= 0;
  }
}
