package dev.muster.model.spec;

/**
 * When a revision's failed requests fail its release.
 *
 * @param factor how many times the old revision's share the new one's has to be
 */
public record ErrorLimits(boolean enabled, int minErrors, double minShare, double factor) {
  public static final ErrorLimits DEFAULT = new ErrorLimits(true, 10, 0.05, 2);
}
