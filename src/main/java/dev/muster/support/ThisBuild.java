package dev.muster.support;

/** The Muster that this process runs. */
public final class ThisBuild {
  public static final String RELEASE = "0.1.0";

  private ThisBuild() {}

  /** The name of its folder, which differs for each build. */
  public static String id() {
    return System.getProperty("muster.build", "unpackaged");
  }

  /** As {@code node ls} shows it. */
  public static String version() {
    return RELEASE + "+" + id();
  }
}
