package dev.muster.cli.fleet;

import dev.muster.home.EnginePidFile;
import dev.muster.home.Home;
import dev.muster.home.NodeMembershipFile;
import dev.muster.model.access.HostPort;
import dev.muster.model.report.DoctorFinding;
import dev.muster.model.report.DoctorFinding.Level;
import dev.muster.support.Failures;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;

/** The checks of {@code doctor} that work in a node's home without a login. */
public final class NodeDoctor {
  private static final int CONNECT_MILLIS = 3_000;

  /** The certificate is renewed daily for 90 days, so less than this means that renewals fail. */
  private static final Duration LITTLE_LEFT = Duration.ofDays(45);

  private NodeDoctor() {}

  public static List<DoctorFinding> diagnose(Home home, NodeMembershipFile member) {

    return List.of(
        EnginePidFile.ofRunning(home).isPresent()
            ? new DoctorFinding("engine", Level.OK, "it runs as the node " + member.node(), null)
            : new DoctorFinding(
                "engine", Level.ERROR, "it is not running", "Start it with `muster node run`."),
        certificate(home.tls().resolve("node.crt")),
        reachAny("controller", member.allControllers()),
        reachAny("bus", member.bus().addresses()));
  }

  /** Only warns if some addresses are reachable, since one is enough. */
  private static DoctorFinding reachAny(String subject, List<HostPort> addresses) {
    List<DoctorFinding> each = addresses.stream().map(address -> reach(subject, address)).toList();
    String message = each.stream().map(DoctorFinding::message).collect(Collectors.joining("; "));
    boolean mixed = each.stream().map(DoctorFinding::level).distinct().count() > 1;
    return mixed
        ? new DoctorFinding(subject, Level.WARNING, message, null)
        : new DoctorFinding(subject, each.getFirst().level(), message, each.getFirst().hint());
  }

  private static DoctorFinding certificate(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      Instant end =
          ((X509Certificate) CertificateFactory.getInstance("X.509").generateCertificate(in))
              .getNotAfter()
              .toInstant();
      return end.isAfter(Instant.now().plus(LITTLE_LEFT))
          ? new DoctorFinding(
              "certificate", Level.OK, "it ends at " + end + ", and renews itself", null)
          : new DoctorFinding(
              "certificate",
              Level.WARNING,
              "it is not being renewed, and ends at " + end,
              "The log of `muster node run` says why.");
    } catch (IOException | CertificateException e) {
      return new DoctorFinding(
          "certificate",
          Level.ERROR,
          Failures.reason(e),
          "A running engine gets a new one by itself.");
    }
  }

  private static DoctorFinding reach(String subject, HostPort address) {
    try (Socket socket = new Socket()) {
      socket.connect(new InetSocketAddress(address.host(), address.port()), CONNECT_MILLIS);
      return new DoctorFinding(subject, Level.OK, address + " takes connections", null);
    } catch (IOException e) {
      return new DoctorFinding(
          subject,
          Level.ERROR,
          "cannot reach " + address + ": " + Failures.reason(e),
          "Workloads keep running without it.");
    }
  }
}
