package dev.muster.engine.reconcile;

/**
 * What a replica has of one secret.
 *
 * @param started the number of the version that it was started with
 * @param inFiles the id of the version that its files hold, which may be a later one
 */
public record DeliveredSecretVersions(int started, String inFiles) {
  static final DeliveredSecretVersions UNKNOWN = new DeliveredSecretVersions(0, "");
}
