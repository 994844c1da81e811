package dev.muster.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.bench.peers.App;
import dev.muster.bench.peers.Peer;
import dev.muster.system.Muster;
import dev.muster.testbed.DockerHost;
import dev.muster.testbed.Load;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Updates to versions that are healthy at first, and then crash or fail their requests, and looks
 * what is left in place.
 */
final class BadReleases {
  private static final List<Integer> SECONDS = List.of(3, 8, 14, 60);

  /** Time for the slowest version to crash four times. Nobody types anything meanwhile. */
  private static final Duration PATIENCE = Duration.ofMinutes(5);

  private BadReleases() {}

  private static final int FIRST_PORT = 8200;

  static Sheet run(DockerHost engine, List<Peer> peers) throws InterruptedException, IOException {
    Map<Peer, List<App>> apps = new LinkedHashMap<>();
    for (Peer peer : peers) {
      App api = App.api(PeerBenchmark.nameFor(peer, "api"), FIRST_PORT + peers.indexOf(peer));
      apps.put(
          peer,
          Stream.concat(SECONDS.stream().map(seconds -> app(peer, seconds)), Stream.of(api))
              .toList());
    }
    deployAll(apps, (app, _) -> app).join();
    apps.values().forEach(all -> all.forEach(app -> assertThat(newest(engine, app)).isEqualTo(1)));
    Map<Peer, Load> loads = new HashMap<>();
    for (Peer peer : peers) {
      String url =
          "http://" + engine.host().address() + ":" + apps.get(peer).getLast().port() + App.WORK;
      Muster.eventually().until(() -> engine.get(url).isPresent());
      loads.put(peer, new Load(engine.prefix(), "-q", "5", url));
    }
    CompletableFuture<Void> updates =
        deployAll(
            apps,
            (app, index) ->
                index < SECONDS.size() ? app.next(SECONDS.get(index)) : app.answering(500));
    Thread.sleep(PATIENCE);
    updates.join();
    Sheet sheet =
        new Sheet(
            "A version that",
            Stream.concat(
                    SECONDS.stream().map(seconds -> "Crashes after " + seconds + " s"),
                    Stream.of("Answers 500"))
                .toList(),
            "Left in place",
            "Requests failed");
    for (Peer peer : peers) {
      List<Boolean> left = apps.get(peer).stream().map(app -> newest(engine, app) != 1).toList();
      try (Load load = loads.get(peer)) {
        Load.Tally tally = load.end();
        sheet.row(
            peer.name(),
            left.stream().map(bad -> bad ? "Left" : "Rolled back").toList(),
            Collections.frequency(left, true),
            "%,d of %,d".formatted(tally.lost(), tally.sent()));
      }
    }
    apps.forEach((peer, all) -> all.forEach(peer::remove));
    return sheet;
  }

  private static CompletableFuture<Void> deployAll(
      Map<Peer, List<App>> apps, BiFunction<App, Integer, App> version) {
    return CompletableFuture.allOf(
        apps.entrySet().stream()
            .flatMap(each ->
                IntStream.range(0, each.getValue().size())
                    .mapToObj(index ->
                        CompletableFuture.runAsync(
                            () ->
                                each.getKey()
                                    .deploy(version.apply(each.getValue().get(index), index)),
                            Thread::startVirtualThread)))
            .toArray(CompletableFuture[]::new));
  }

  /** The highest version that runs; 0 if none does, as between two crashes. */
  private static int newest(DockerHost engine, App app) {
    return engine
        .docker("ps", "--filter", "label=app=" + app.name(), "--format", "{{.Label \"version\"}}")
        .lines()
        .mapToInt(Integer::parseInt)
        .max()
        .orElse(0);
  }

  private static App app(Peer peer, int seconds) {
    return App.web(PeerBenchmark.nameFor(peer, "crash" + seconds), 1, 0);
  }
}
