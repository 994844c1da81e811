package dev.muster.cli.fleet;

import static java.util.Objects.requireNonNullElse;

import dev.muster.cli.session.ExitCode;
import dev.muster.cli.session.Session;
import dev.muster.home.NodeRunFlags;
import dev.muster.model.access.HostPort;
import dev.muster.model.access.PortableToken;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    description = "Run this machine's engine in the foreground, as a node of a mesh.",
    footer = "%nEach flag is remembered for the next time.")
final class NodeRunCommand implements Callable<Integer> {
  private static final String VARIABLE = "MUSTER_JOIN_TOKEN";

  private final Session session;

  @Option(
      names = "--join",
      paramLabel = "TOKEN",
      description =
          "What `node add` printed, or - to read it from standard input ($" + VARIABLE + ").")
  @Nullable String join;

  @Option(
      names = "--address",
      paramLabel = "ADDR",
      description =
          "Where other machines reach this one (the address that it reaches the controller from).")
  @Nullable String address;

  @Option(
      names = "--controller",
      paramLabel = "HOST:PORT",
      description = "Where the controller is, if that is not what the token says.")
  @Nullable String controller;

  @Mixin BusLoginOptions busLogin = new BusLoginOptions();

  @Mixin DaemonLogOptions log = new DaemonLogOptions();
  @Mixin InstallOption install = new InstallOption();

  NodeRunCommand(Session session) {
    this.session = session;
  }

  @Override
  public Integer call() {
    if (install.wanted) {
      return InstallOption.run(session);
    }
    Map<String, String> environment = new HashMap<>(session.env().environment());
    String inherited = requireNonNullElse(environment.remove(VARIABLE), "");
    NodeRunFlags flags =
        new NodeRunFlags(
            join == null && inherited.isEmpty()
                ? null
                : TokenInput.read(
                    session, requireNonNullElse(join, inherited), PortableToken.Kind.JOIN),
            address == null ? null : HostPort.checkAddress(address),
            controller == null ? null : HostPort.parse(controller),
            busLogin.in(session));
    log.remember(session);
    session.daemons().node().run(session.connector().home(), flags, environment);
    return ExitCode.SUCCESS;
  }
}
