package dev.muster.bench;

import dev.muster.bench.peers.ComposePeer;
import dev.muster.bench.peers.MusterPeer;
import dev.muster.bench.peers.NomadPeer;
import dev.muster.bench.peers.Peer;
import dev.muster.bench.peers.SwarmPeer;
import dev.muster.testbed.Commands;
import dev.muster.testbed.DockerHost;
import dev.muster.testbed.TestImages;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/**
 * Gives the bare Engine API, Compose, Swarm, Nomad and Muster the same work on one Docker engine.
 * Its arguments name the parts to run: start, crashes, updates.
 */
public final class PeerBenchmark {
  private PeerBenchmark() {}

  public static void main(String[] arguments) throws IOException, InterruptedException {
    List<String> parts =
        arguments.length == 0 ? List.of("start", "crashes", "updates") : List.of(arguments);
    Path folder = Files.createTempDirectory("peers");
    try (DockerHost engine = DockerHost.start();
        Peer nomad = new NomadPeer(engine, folder);
        Peer muster = new MusterPeer(engine)) {
      TestImages.busybox(engine);
      List<Peer> peers =
          List.of(new ComposePeer(engine, folder), new SwarmPeer(engine), nomad, muster);
      System.out.printf(
          "%d cores, Docker %s, %s, Java %s%n",
          Runtime.getRuntime().availableProcessors(),
          engine.docker("version", "--format", "{{.Server.Version}}"),
          Commands.output("nomad", "version").lines().findFirst().orElseThrow(),
          Runtime.version());
      if (parts.contains("start")) {
        try (StartRace race = new StartRace(engine)) {
          System.out.printf("%n%s", race.start(peers));
          System.out.printf("%n%s", race.atRest(peers));
        }
      }
      if (parts.contains("crashes")) {
        System.out.printf("%n%s", BadReleases.run(engine, peers));
      }
      if (parts.contains("updates")) {
        System.out.printf("%n%s", UpdatesUnderLoad.run(engine, peers));
      }
    }
  }

  /** A name for an app that no other peer's has. */
  static String nameFor(Peer peer, String app) {
    return peer.name().toLowerCase(Locale.ROOT) + "-" + app;
  }
}
