package dev.muster.model.data;

import static dev.muster.model.ProblemCode.INVALID_REPOSITORY;

import dev.muster.model.Problem;
import java.util.List;
import java.util.SortedMap;

/**
 * Where an org's backups go. Each module has a restic repository of its own below the location.
 *
 * @param id new each time that it is added
 * @param location a folder of the controller's machine, or an address as restic writes it
 * @param credentials the variables that restic logs in with
 */
public record Repository(
    String org, String name, String id, String location, SortedMap<String, String> credentials) {
  /** The part for the mesh's own backups. They are age files, so its password is no secret. */
  public static final String MESH_PART = "mesh";

  public static final String MESH_PASSWORD = "muster";

  /** Other variables could make restic run a program or read a file. */
  private static final List<String> VARIABLES =
      List.of(
          "AWS_ACCESS_KEY_ID",
          "AWS_SECRET_ACCESS_KEY",
          "AWS_SESSION_TOKEN",
          "AWS_DEFAULT_REGION",
          "RESTIC_REST_USERNAME",
          "RESTIC_REST_PASSWORD");

  public static boolean isFolder(String location) {
    return location.startsWith("/");
  }

  /**
   * Refuses an address that Muster does not take. It is not quoted, since it may hold a password.
   */
  public Repository checked() {
    if (!location.matches(
        "(/|s3:\\w|rest:https?://\\w|rest:https?://\\[|sftp:(//)?\\w)\\P{Cntrl}*")) {
      throw Problem.of(INVALID_REPOSITORY, "that is not the address of a repository")
          .withHint(
              "Give an absolute folder, s3:https://HOST/BUCKET, rest:https://HOST/ or sftp:USER@HOST:/PATH.")
          .exception();
    }
    if (location.matches("(s3|rest):(https?://)?[^/]*@.*")) {
      throw Problem.of(INVALID_REPOSITORY, "the address holds a login, and addresses are shown")
          .withHint("Give the login on standard input.")
          .exception();
    }
    if (location.matches("s3:(https?://)?[^/]*/?")) {
      throw Problem.of(INVALID_REPOSITORY, "the address names no bucket")
          .withHint("Give s3:https://HOST/BUCKET.")
          .exception();
    }
    if (!VARIABLES.containsAll(credentials.keySet())
        || credentials.values().stream().anyMatch(value -> value.contains("\0"))) {
      throw Problem.of(INVALID_REPOSITORY, "the credentials hold more than a login")
          .withHint(
              "Write NAME=value lines, with these names: " + String.join(", ", VARIABLES) + ".")
          .exception();
    }
    return this;
  }

  public RepositoryAccess part(String path, String password) {
    String base = location.endsWith("/") || location.endsWith(":") ? location : location + "/";
    return new RepositoryAccess(name, id, base + path, password, credentials);
  }

  public RepositoryAccess meshPart() {
    return part(MESH_PART, MESH_PASSWORD);
  }

  @Override
  public String toString() {
    return name;
  }
}
