package dev.muster.world.fake;

import dev.muster.engine.runtime.EngineUpgrader;
import dev.muster.engine.runtime.NodeRuntimes;
import dev.muster.engine.runtime.ShippedFiles;
import dev.muster.support.LoopThread;
import dev.muster.support.Randoms;
import dev.muster.world.World;
import java.time.Instant;
import java.util.List;

/** The fake runtimes of one node, for engines outside a {@link World}. */
public final class FakeRuntimes {
  private FakeRuntimes() {}

  public static NodeRuntimes onTheRealClock(ShippedFiles shipments) {
    FakeRuntime runtime = new FakeRuntime(() -> LoopThread.now().millis());
    FakeHost host = new FakeHost();
    return new NodeRuntimes(
        List.of(runtime),
        runtime.images,
        shipments,
        new FakeFront(runtime),
        host,
        new FakeNetwork(Randoms.id()),
        new FakeDataTools(runtime, new FakeRepositories(), _ -> null, Instant::now),
        host,
        new FakeUpkeep(),
        new FakeUpkeep(),
        EngineUpgrader.NONE);
  }
}
