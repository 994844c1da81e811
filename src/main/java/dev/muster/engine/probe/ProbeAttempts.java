package dev.muster.engine.probe;

import dev.muster.engine.runtime.CapturedStdio;
import dev.muster.engine.runtime.ReplicaInstance;
import dev.muster.engine.runtime.ReplicaRuntime;
import dev.muster.model.Bytes;
import dev.muster.model.plan.ExecOrRunCommand;
import dev.muster.model.plan.OfferedPort;
import dev.muster.model.plan.PortFrontingRules;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.spec.HealthCheckProbe;
import dev.muster.model.spec.Port;
import dev.muster.support.Failures;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Runs single attempts of probes. */
public final class ProbeAttempts {
  private static final int MOST_OUTPUT_BYTES = 4_096;
  private static final int LONGEST_DETAIL = 200;

  private ProbeAttempts() {}

  /** Why the attempt failed; empty if it passed. */
  public static Optional<String> failure(
      HealthCheckProbe probe, ReplicaRuntime runtime, ReplicaInstance instance, Duration timeout) {
    int millis = Math.clamp(timeout.toMillis(), 1, Integer.MAX_VALUE);
    try {
      return switch (probe) {
        case HealthCheckProbe.Http http ->
            get(runtime.reach(instance, http.port()), http.path(), millis);
        case HealthCheckProbe.Tcp tcp -> connect(runtime.reach(instance, tcp.port()), millis);
        case HealthCheckProbe.Exec exec -> exec(runtime, instance, exec.test());
        case HealthCheckProbe.Disabled _ -> Optional.empty();
      };
    } catch (IOException | RuntimeException e) {
      return Optional.of(Failures.reason(e));
    }
  }

  /** Empty if the replica listens on any port that HAProxy forwards to. */
  static Optional<String> notListening(
      ReplicaRuntime runtime, ReplicaInstance instance, ServicePlan plan) {
    List<Integer> ports =
        Stream.concat(
                PortFrontingRules.frontable(plan.shape()).stream().map(Port::target),
                plan.offered().stream().map(OfferedPort::target))
            .toList();
    try {
      return ports.isEmpty()
              || ports.stream()
                  .anyMatch(port -> runtime.accepts(instance, port, Duration.ofSeconds(1)))
          ? Optional.empty()
          : Optional.of("nothing listens on its port " + ports.getFirst());
    } catch (RuntimeException e) {
      return Optional.of(Failures.reason(e));
    }
  }

  private static Optional<String> get(InetSocketAddress address, String path, int timeout)
      throws IOException {
    String host = address.getHostString();
    String authority = (host.contains(":") ? "[" + host + "]" : host) + ":" + address.getPort();
    HttpURLConnection connection =
        (HttpURLConnection)
            URI.create("http://" + authority + path).toURL().openConnection(Proxy.NO_PROXY);
    try {
      connection.setInstanceFollowRedirects(false);
      connection.setConnectTimeout(timeout);
      connection.setReadTimeout(timeout);
      connection.setRequestProperty("User-Agent", "muster-probe");
      connection.setRequestProperty("Connection", "close");
      int status = connection.getResponseCode();
      return status >= 200 && status < 400
          ? Optional.empty()
          : Optional.of("GET " + path + " answered " + (status < 0 ? "with no HTTP" : status));
    } catch (IOException e) {
      return Optional.of("GET " + path + ": " + Failures.reason(e));
    } finally {
      connection.disconnect();
    }
  }

  private static Optional<String> connect(InetSocketAddress address, int timeout)
      throws IOException {
    try (Socket socket = new Socket(Proxy.NO_PROXY)) {
      socket.connect(address, timeout);
      return Optional.empty();
    }
  }

  private static Optional<String> exec(
      ReplicaRuntime runtime, ReplicaInstance instance, List<String> test) {
    List<String> rest = test.subList(1, test.size());
    List<String> command =
        test.getFirst().equals("CMD-SHELL")
            ? List.of("/bin/sh", "-c", String.join(" ", rest))
            : rest;
    CapturedStdio output = new CapturedStdio(Bytes.EMPTY, MOST_OUTPUT_BYTES);
    int code = runtime.exec(instance, ExecOrRunCommand.of(command), output);
    if (code == 0) {
      return Optional.empty();
    }
    String last = String.join("", output.lastLines(1));
    return Optional.of(
        "exit code "
            + code
            + (last.isEmpty()
                ? ""
                : ": " + last.substring(0, Math.min(last.length(), LONGEST_DETAIL))));
  }
}
