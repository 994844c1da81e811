package dev.muster.model.access;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.FORBIDDEN;
import static java.util.Objects.requireNonNullElse;

import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.Words;
import dev.muster.model.result.Author;
import dev.muster.model.result.DryRunAndOverrides;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The identity of an API caller, without its secret.
 *
 * @param name unique within its org
 * @param org null for a mesh admin
 * @param modules those that a deployer is limited to; none for all
 */
public record Token(
    String name,
    TokenRole role,
    @Nullable String org,
    Instant createdAt,
    Instant expiresAt,
    List<String> modules) {

  public Token(
      String name, TokenRole role, @Nullable String org, Instant createdAt, Instant expiresAt) {
    this(name, role, org, createdAt, expiresAt, List.of());
  }

  /** The commands of the controller's own home. No token can have this name. */
  public static final Token HOME =
      new Token("(home)", TokenRole.MESH_ADMIN, null, Instant.EPOCH, Instant.MAX);

  /** {@code token ls}. */
  public record Listing(List<Token> tokens) {}

  public boolean isMeshAdmin() {
    return role == TokenRole.MESH_ADMIN;
  }

  /**
   * Refuses unless it has the role there. The message is the same whether or not that org exists.
   *
   * @param where null for the mesh itself
   */
  public void require(TokenRole needed, @Nullable String where) {
    if (isMeshAdmin()) {
      return;
    }
    if (where != null && !where.equals(org)) {
      throw forbidden(
          "the token " + name + " works only in the org " + org,
          "Leave --org out, or log in with another token.");
    }
    if (where == null || !role.includes(needed)) {
      throw forbidden(
          "this takes the role "
              + Words.of(where == null ? TokenRole.MESH_ADMIN : needed)
              + ", and the token "
              + name
              + " has "
              + Words.of(role),
          "Ask someone who has that role, or log in with another token.");
    }
  }

  /**
   * A request as from this caller. Only the home's own commands are believed about who runs them.
   */
  public DryRunAndOverrides attribute(DryRunAndOverrides consent) {
    Author stated = requireNonNullElse(consent.author(), new Author(name, null, false, null));
    return consent
        .asDeployer(role == TokenRole.DEPLOYER)
        .by(
            new Author(
                equals(HOME) ? stated.by() : name,
                stated.commit(),
                stated.dirty(),
                stated.message()));
  }

  public boolean mayUse(String module) {
    return modules.isEmpty() || modules.contains(module);
  }

  public void requireModule(String module) {
    if (!mayUse(module)) {
      throw forbidden(
          "the token " + name + " works only on " + Words.some(modules),
          "Ask an admin of the org for another token.");
    }
  }

  public void requireMeshAdmin(String because) {
    if (!isMeshAdmin()) {
      throw forbidden(
          "this takes the role mesh-admin, because " + because, "Ask a mesh admin to do it.");
    }
  }

  /** The command that revokes it. */
  public String removal() {
    return "muster token rm " + name + (org == null ? "" : " --org " + org);
  }

  private static ProblemException forbidden(String message, String hint) {
    return Problem.of(FORBIDDEN, message).withHint(hint).exception();
  }
}
