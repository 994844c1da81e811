package dev.muster.cli.fleet;

import static java.util.Objects.requireNonNullElse;

import dev.muster.api.ApiPaths;
import dev.muster.cli.output.ProblemText;
import dev.muster.cli.output.Table;
import dev.muster.cli.output.TextPrinter;
import dev.muster.cli.session.FetchAndPrintCommand;
import dev.muster.cli.session.Session;
import dev.muster.model.Words;
import dev.muster.model.network.NetworkStatus;
import java.util.Locale;
import java.util.stream.Stream;
import picocli.CommandLine.Command;

@Command(description = "Show each node's peers, with their handshakes and round trips.")
final class NetworkStatusCommand extends FetchAndPrintCommand<NetworkStatus> {
  NetworkStatusCommand(Session session) {
    super(session, NetworkStatus.class);
  }

  @Override
  protected String path() {
    return ApiPaths.NETWORK;
  }

  @Override
  protected void print(TextPrinter screen, NetworkStatus status) {
    screen.line(
        switch (status.mode()) {
          case PRIVATE ->
              "Traffic between machines is encrypted."
                  + (status.range() == null ? "" : " Addresses come from " + status.range() + ".");
          case PLAIN ->
              "Traffic between machines is not encrypted. `muster network private` changes that.";
          case UPGRADED ->
              "The private network is off since the upgrade. `muster network private` turns it on.";
        });
    Table table = new Table("NODE", "ADDRESS", "PEER", "STATE", "HANDSHAKE", "ROUND TRIP", "MTU");
    for (NetworkStatus.Member node : status.nodes()) {
      String address = requireNonNullElse(node.address(), "-");
      if (node.peers().isEmpty()) {
        table.add(node.name(), address, "-", "-", "-", "-", "-");
      }
      for (NetworkStatus.Tunnel peer : node.peers()) {
        table.add(
            node.name(),
            address,
            peer.node() + (peer.via() == null ? "" : " via " + peer.via()),
            peer.state() == null ? "new" : Words.of(peer.state()),
            peer.handshakeSeconds() == null ? "never" : peer.handshakeSeconds() + "s ago",
            peer.roundTripMicros() == null
                ? "-"
                : String.format(Locale.ROOT, "%.1f ms", peer.roundTripMicros() / 1000.0),
            peer.mtu() == 0 ? "-" : peer.mtu());
      }
    }
    table.print(screen);
    for (NetworkStatus.Member node : status.nodes()) {
      if (node.rotating()) {
        screen.line(node.name() + " has yet to change its key.");
      }
    }
    ProblemText.warnings(
        screen,
        status.nodes().stream().flatMap(node -> Stream.ofNullable(node.problem())).toList());
  }
}
