package dev.muster.api.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.muster.cli.Cli;
import dev.muster.cli.session.CommandEnvironment;
import dev.muster.model.access.AccessChangeResult;
import dev.muster.model.access.MeshAdminRequest;
import dev.muster.model.access.TokenRole;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code events -f}, from a home that has logged in. */
class FollowedEventsTest extends GuardedApi {
  private final ByteArrayOutputStream printed = new ByteArrayOutputStream();
  private final ByteArrayOutputStream said = new ByteArrayOutputStream();
  private final PrintStream out = new PrintStream(printed, true, UTF_8);

  @Test
  void itGoesOnThroughARestartAndARestoreAndPrintsEachEventOnce(@TempDir Path laptop)
      throws Exception {
    String token =
        home.post(
                ACME + "/tokens/laptop/add",
                new MeshAdminRequest.AddToken(TokenRole.VIEWER, 3_600, false, List.of()),
                AccessChangeResult.class)
            .token();
    assertThat(run(laptop, "login", token)).isZero();
    FutureTask<Integer> follow = new FutureTask<>(() -> run(laptop, "events", "-f"));
    Thread.startVirtualThread(follow);
    happen("acme", "before the restart");
    awaitText(printed, "before the restart");

    restartAround(() -> happen("acme", "during the restart"));
    awaitText(printed, "during the restart");

    restartAround(() -> world.store().update(tx -> tx.events().keepLast(0)));
    awaitText(said, "numbered anew");
    happen("acme", "after the restore");
    awaitText(printed, "after the restore");

    assertThat(printed.toString(UTF_8))
        .containsOnlyOnce("before the restart")
        .containsOnlyOnce("during the restart");
    out.close();
    happen("acme", "unread");
    assertThat(follow.get(1, TimeUnit.MINUTES)).isZero();
  }

  private void restartAround(Runnable meanwhile) {
    said.reset();
    server.close();
    awaitText(said, "Waiting for it");
    meanwhile.run();
    server = outside.serve(world.controller(), access, "mesh.example");
  }

  private static void awaitText(ByteArrayOutputStream stream, String text) {
    await()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(() -> assertThat(stream.toString(UTF_8)).contains(text));
  }

  private int run(Path laptop, String... words) {
    return Cli.run(
        List.of(words),
        new CommandEnvironment(
            Map.of("MUSTER_HOME", laptop.toString()),
            laptop,
            InputStream.nullInputStream(),
            out,
            new PrintStream(said, true, UTF_8),
            false,
            false,
            false));
  }
}
