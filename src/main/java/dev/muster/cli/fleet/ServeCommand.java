package dev.muster.cli.fleet;

import dev.muster.cli.session.ExitCode;
import dev.muster.cli.session.Session;
import dev.muster.cli.session.UsageErrors;
import dev.muster.home.ServeFlagsFile;
import dev.muster.model.NameValidator;
import dev.muster.model.access.HostPort;
import dev.muster.model.access.PortableToken;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    description = "Run the controller in the foreground, where other machines can join it.",
    footer = "%nEach flag is remembered for the next time.")
final class ServeCommand implements Callable<Integer> {
  private final Session session;

  @Option(
      names = "--listen",
      paramLabel = "HOST:PORT",
      description = "Where the API listens (a free port on loopback).")
  @Nullable String listen;

  @Option(
      names = "--node",
      paramLabel = "NAME",
      description = "This machine's name as a node (its host name).")
  @Nullable String node;

  @Option(names = "--no-node", description = "Run no workloads on this machine.")
  boolean noNode;

  @Option(
      names = "--address",
      paramLabel = "ADDR",
      description = "Where other machines reach this one (the host of --listen).")
  @Nullable String address;

  @Option(
      names = "--bus-listen",
      paramLabel = "HOST:PORT",
      description = "Where the bus listens (the port after that of --listen).")
  @Nullable String busListen;

  @Option(
      names = "--bus",
      paramLabel = "URL",
      description = "Use NATS servers of your own: one, or a cluster's with commas between.")
  @Nullable String bus;

  @Mixin BusLoginOptions busLogin = new BusLoginOptions();

  @Mixin DaemonLogOptions log = new DaemonLogOptions();
  @Mixin InstallOption install = new InstallOption();

  @Option(
      names = "--database",
      paramLabel = "URL",
      description = "Keep the store in PostgreSQL, as postgres://USER@HOST:PORT/NAME.")
  @Nullable String database;

  @Mixin DatabaseOptions databaseLogin = new DatabaseOptions();

  @Option(
      names = "--join",
      paramLabel = "TOKEN",
      description = "What `controller add` printed. With -, it is read from standard input.")
  @Nullable String join;

  ServeCommand(Session session) {
    this.session = session;
  }

  @Override
  public Integer call() {
    if (install.wanted) {
      return InstallOption.run(session);
    }

    if (node != null && noNode) {
      throw UsageErrors.error("give --node or --no-node, not both");
    }
    if (bus != null && busListen != null) {
      throw UsageErrors.error("give --bus or --bus-listen, not both");
    }
    ServeFlagsFile flags =
        new ServeFlagsFile(
            listen == null ? null : HostPort.parse(listen),
            noNode,
            address == null ? null : HostPort.checkAddress(address),
            busListen == null ? null : HostPort.parse(busListen),
            bus,
            busLogin.in(session));
    log.remember(session);
    session
        .daemons()
        .serve()
        .run(
            session.connector().home(),
            flags,
            databaseLogin.in(
                session,
                database,
                join == null
                    ? null
                    : TokenInput.read(session, join, PortableToken.Kind.CONTROLLER)),
            node == null ? null : NameValidator.check("node", node),
            session.env().environment());
    return ExitCode.SUCCESS;
  }
}
