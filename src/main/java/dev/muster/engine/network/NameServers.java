package dev.muster.engine.network;

import dev.muster.engine.host.CommandOutput;
import dev.muster.engine.host.PidFile;
import dev.muster.model.Bytes;
import dev.muster.model.Digests;
import dev.muster.support.ProcessId;
import dev.muster.support.SafeFiles;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A dnsmasq for each {@link DnsView}. None is ever reloaded: new names get a new one on another
 * port, and the old one ends once the rules lead there, so no query goes unanswered.
 */
final class NameServers {
  private static final int FIRST_PORT = 19_000;
  private static final int PORTS = 1_000;
  private static final int ATTEMPTS = 5;
  private static final Pattern PORT = Pattern.compile("(?m)^port=(\\d+)$");
  private static final String SETTINGS =
      """
      bind-interfaces
      no-hosts
      cache-size=0
      local-ttl=30
      dns-forward-max=1000
      """;

  private final DockerResolvers resolvers = new DockerResolvers();
  private final Path folder;
  private final Path log;
  private final NetworkTools tools;
  private final Set<String> wanted = new HashSet<>();

  NameServers(Path folder, Path log, NetworkTools tools) {
    this.log = log;
    this.folder = folder;
    this.tools = tools;
  }

  /** The port on {@code address} of the view's server, which is started if need be. */
  int portOf(DnsView view, String address) throws IOException {
    String text =
        SETTINGS + "listen-address=" + address + "\n" + view.configuration(resolvers.current());
    String name = Digests.ofParts(text).substring(0, 16);
    wanted.add(name);
    Path file = folder.resolve(name + ".conf");
    Matcher running =
        PORT.matcher(
            pidOf(name)
                .process()
                .flatMap(_ -> SafeFiles.readIfPossible(file))
                .map(Bytes::text)
                .orElse(""));
    if (running.find()) {
      return Integer.parseInt(running.group(1));
    }
    SafeFiles.privateDirectory(folder);
    for (int step = 0, attempt = 1; step < PORTS; step++) {
      int port = FIRST_PORT + Math.floorMod((long) name.hashCode() + step, PORTS);
      if (FreePorts.isFree(new InetSocketAddress(address, port))) {
        Files.writeString(file, "port=" + port + "\n" + text);
        try {
          CommandOutput.startDaemon(
              List.of(
                  tools.path("dnsmasq"), "--conf-file=" + file, "--pid-file=" + pidOf(name).file()),
              log);
          return port;
        } catch (IOException e) {
          // The port may be taken for TCP.
          if (attempt++ == ATTEMPTS) {
            throw e;
          }
        }
      }
    }
    throw new IOException("no port is free for a name server on " + address);
  }

  /**
   * Ends the servers that {@link #portOf} was not asked for since the last call, and returns the
   * rest.
   */
  List<ProcessId> endOthers() throws IOException {
    PidFile.killAllBut(wanted, folder, ".conf");
    List<ProcessId> kept = wanted.stream().flatMap(name -> pidOf(name).process().stream()).toList();
    wanted.clear();
    return kept;
  }

  private PidFile pidOf(String name) {
    return PidFile.in(folder, name, ".conf");
  }
}
