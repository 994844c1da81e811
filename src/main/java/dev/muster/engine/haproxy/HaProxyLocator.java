package dev.muster.engine.haproxy;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.muster.engine.host.ProgramFinder;
import dev.muster.model.plan.HaProxyAvailability;
import dev.muster.model.report.DoctorFinding;
import dev.muster.support.ProcessUser;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds this machine's HAProxy, and tells which ports it may take. */
final class HaProxyLocator {
  private static final Pattern VERSION = Pattern.compile("HA-?Proxy version ((\\d+)\\.(\\d+)\\S*)");
  private static final Pattern AMBIENT = Pattern.compile("CapAmb:\\s*(\\p{XDigit}+)");
  private static final int BIND_CAPABILITY = 1 << 10;
  private static final int FIRST_UNPRIVILEGED_PORT = 1024;
  private static final Duration TIMEOUT = Duration.ofSeconds(10);

  /** A file that may be the program, with its modification time, which an upgrade changes. */
  private record Candidate(Path path, long modified) {}

  private record Found(
      @Nullable Candidate candidate, String version, HaProxyAvailability frontage) {}

  private final List<Path> places;
  private volatile Found found;

  /** {@code MUSTER_HAPROXY} names the program. Else it is on the path, or where packages put it. */
  HaProxyLocator(Map<String, String> environment) {
    String named = environment.getOrDefault("MUSTER_HAPROXY", "");
    places =
        named.isEmpty()
            ? ProgramFinder.places(environment, "haproxy")
            : List.of(Path.of(named).toAbsolutePath());
    found = examine(candidate());
  }

  HaProxyAvailability support() {
    return found.frontage();
  }

  Path program() throws IOException {
    Found now = found;
    if (now.candidate() == null || now.frontage().lack() != null) {
      throw new IOException(now.frontage().lack());
    }
    return now.candidate().path();
  }

  /** Searches again, and returns whether anything has changed. */
  boolean refresh() {
    Found before = found;
    Candidate candidate = candidate();
    if (!Objects.equals(candidate, before.candidate())
        || lowestPort() != before.frontage().lowestPort()) {
      found = examine(candidate);
    }
    return !found.equals(before);
  }

  DoctorFinding finding() {
    Found now = found;
    if (now.frontage().lack() != null) {
      return new DoctorFinding(
          "haproxy",
          DoctorFinding.Level.WARNING,
          now.frontage().lack()
              + ", so updates leave a gap on published ports, and replicas cannot share one",
          "Install the package haproxy (2.6 or later). Its own service need not run.");
    }
    int lowest = now.frontage().lowestPort();
    String range = lowest > 1 ? " from " + lowest + " up" : "";
    String summary = "HAProxy " + now.version() + " fronts ports" + range;
    return new DoctorFinding("haproxy", DoctorFinding.Level.OK, summary, null);
  }

  private @Nullable Candidate candidate() {
    return ProgramFinder.firstRunnable(places)
        .map(path -> new Candidate(path, path.toFile().lastModified()))
        .orElse(null);
  }

  private static Found examine(@Nullable Candidate candidate) {
    Matcher version = VERSION.matcher(candidate == null ? "" : banner(candidate.path()));
    if (!version.find()) {
      String lack =
          candidate == null
              ? "HAProxy is not installed"
              : candidate.path() + " does not run as HAProxy";
      return new Found(candidate, "", new HaProxyAvailability(lack, lowestPort(), false));
    }
    // From 2.6, servers can be added and deleted at run time.
    boolean recent =
        Integer.parseInt(version.group(2)) > 2
            || (version.group(2).equals("2") && Integer.parseInt(version.group(3)) >= 6);
    String lack = recent ? null : "HAProxy " + version.group(1) + " is too old";
    return new Found(
        candidate, version.group(1), new HaProxyAvailability(lack, lowestPort(), false));
  }

  private static String banner(Path program) {
    try {
      Process process =
          new ProcessBuilder(program.toString(), "-v").redirectErrorStream(true).start();
      if (process.waitFor(TIMEOUT)) {
        try (InputStream output = process.getInputStream()) {
          return new String(output.readAllBytes(), UTF_8);
        }
      }
      process.destroyForcibly();
      return "";
    } catch (IOException e) {
      return "";
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return "";
    }
  }

  private static int lowestPort() {
    try {
      Matcher ambient = AMBIENT.matcher(Files.readString(Path.of("/proc/self/status")));
      if (ProcessUser.isRoot()
          || (ambient.find()
              && (Long.parseUnsignedLong(ambient.group(1), 16) & BIND_CAPABILITY) != 0)) {
        return 0;
      }
      return Integer.parseInt(
          Files.readAllLines(Path.of("/proc/sys/net/ipv4/ip_unprivileged_port_start"))
              .getFirst()
              .strip());
    } catch (IOException hidden) {
      return FIRST_UNPRIVILEGED_PORT;
    }
  }
}
