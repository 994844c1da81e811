package dev.muster.cli.fleet;

import dev.muster.api.ApiPaths;
import dev.muster.cli.session.ParentCommandFactory;
import dev.muster.cli.session.Session;
import dev.muster.model.access.AccessChangeResult;
import dev.muster.model.network.MeshNetwork;
import dev.muster.model.network.NetworkChange;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands on the private network. */
final class NetworkCommands {
  private NetworkCommands() {}

  static Object group(Session session) {
    return ParentCommandFactory.of("See, check and change the private network.")
        .addSubcommand("check", new NetworkCheckCommand(session))
        .addSubcommand("plain", new Plain(session))
        .addSubcommand("private", new Private(session))
        .addSubcommand("range", new Range(session))
        .addSubcommand("retry", new Retry(session))
        .addSubcommand("rotate", new Rotate(session))
        .addSubcommand("status", new NetworkStatusCommand(session));
  }

  abstract static class Change extends MembershipChangeCommand {
    private final String done;

    Change(Session session, String done) {
      super(session);
      this.done = done;
    }

    abstract NetworkChange change(NetworkChange none);

    @Override
    AccessChangeResult request() {
      return post(
          ApiPaths.NETWORK, change(new NetworkChange(null, null, false, false, false, dryRun)));
    }

    @Override
    String done() {
      return done;
    }
  }

  @Command(description = "Let modules reach each other in clear, on a network that you trust.")
  static final class Plain extends Change {
    Plain(Session session) {
      super(session, "Traffic between modules now goes to host ports, unencrypted.");
    }

    @Override
    NetworkChange change(NetworkChange none) {
      return none.withMode(MeshNetwork.Mode.PLAIN);
    }
  }

  @Command(description = "Move all traffic between machines onto the private network.")
  static final class Private extends Change {
    Private(Session session) {
      super(
          session,
          "Traffic between machines is moving onto the private network. The condition network.clear lists what is left.");
    }

    @Override
    NetworkChange change(NetworkChange none) {
      return none.withMode(MeshNetwork.Mode.PRIVATE);
    }
  }

  @Command(description = "Set the range that the private network's addresses come from.")
  static final class Range extends Change {
    @Parameters(paramLabel = "CIDR")
    String range = "";

    @Option(names = "--force", description = "Change it though modules use it.")
    boolean force;

    Range(Session session) {
      super(session, "The private network has its new range.");
    }

    @Override
    NetworkChange change(NetworkChange none) {
      return none.withRange(range).withForce(force);
    }
  }

  @Command(description = "Try relayed and dead tunnels directly again.")
  static final class Retry extends Change {
    Retry(Session session) {
      super(
          session,
          "Every tunnel is tried directly again. One that fails goes back to a relay within a minute.");
    }

    @Override
    NetworkChange change(NetworkChange none) {
      return none.withRetry(true);
    }
  }

  @Command(description = "Have every node change its key. No connection is lost.")
  static final class Rotate extends Change {
    Rotate(Session session) {
      super(
          session,
          "The nodes are changing their keys. `muster network status` shows which have yet to.");
    }

    @Override
    NetworkChange change(NetworkChange none) {
      return none.withRotate(true);
    }
  }
}
