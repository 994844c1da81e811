package dev.muster.support;

import static dev.muster.model.ProblemCode.WRONG_USAGE;

import dev.muster.model.Problem;
import java.lang.module.ModuleDescriptor;
import java.net.URI;
import java.net.URL;
import java.nio.file.Path;

/** The Muster that this process runs. */
public final class ThisBuild {
  public static final String RELEASE = "0.2.0";

  private ThisBuild() {}

  /** The folder that has its {@code lib}. */
  public static Path folder() {
    URL jar = ThisBuild.class.getProtectionDomain().getCodeSource().getLocation();
    return Path.of(URI.create(jar.toString())).resolve("../..").normalize();
  }

  /** The script that started it, and that starts whichever build is current. */
  public static Path launcher() {
    String launcher = System.getProperty("muster.launcher");
    if (launcher == null) {
      throw Problem.of(WRONG_USAGE, "this works only through the `muster` script").exception();
    }
    return Path.of(launcher);
  }

  /** The launcher's own build, in whose place an upgraded node runs this one. */
  public static String installedId() {
    return System.getProperty("muster.installed", id());
  }

  /** The Java of the launcher's own build. */
  public static Path installedJava() {
    return Path.of(System.getProperty("muster.installed.java", System.getProperty("java.home")));
  }

  /** What its Java runtime is for, as {@code uname -m} names it. */
  public static String processor() {
    String name = System.getProperty("os.arch");
    return name.equals("amd64") ? "x86_64" : name;
  }

  /**
   * Whether another {@link #version} is of a later release. Builds of one release have no order.
   */
  public static boolean isOlderThan(String version) {
    return ModuleDescriptor.Version.parse(RELEASE)
            .compareTo(ModuleDescriptor.Version.parse(version.replaceFirst("\\+.*", "")))
        < 0;
  }

  /** The name of its folder, which differs for each build. */
  public static String id() {
    return System.getProperty("muster.build", "unpackaged");
  }

  /** As {@code node ls} shows it. */
  public static String version() {
    return RELEASE + "+" + id();
  }
}
