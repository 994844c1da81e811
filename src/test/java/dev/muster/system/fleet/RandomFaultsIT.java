package dev.muster.system.fleet;

import static dev.muster.system.Muster.eventually;
import static dev.muster.system.fleet.Fleet.CORE;
import static dev.muster.system.fleet.Fleet.EAST;
import static dev.muster.system.fleet.Fleet.WEST;
import static dev.muster.system.fleet.SpreadSite.site;
import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.system.Muster;
import dev.muster.testbed.TestImages;
import dev.muster.testbed.Turns;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Three users deploy, move, back up and rotate without a pause, while daemons are killed, links are
 * cut and disks fill up. Any of their commands may fail. No acknowledged row may be lost, and once
 * the faults end, the fleet has to settle with nobody's help.
 */
@Tag(Turns.HEAVY)
class RandomFaultsIT {
  private static final List<String> NODES = List.of(CORE, EAST, WEST);
  private static final int FAULTS = 12;

  private final long seed =
      Long.parseLong(Objects.requireNonNullElse(System.getenv("MUSTER_TEST_SEED"), "1"));
  private final Set<String> acknowledged = ConcurrentHashMap.newKeySet();
  private final AtomicInteger commandsEnded = new AtomicInteger();
  private volatile boolean ended;
  private Fleet fleet;
  private Muster muster;

  @Test
  void theFleetSettlesAndKeepsEveryRow() throws IOException {
    try (SmallDisks disks = new SmallDisks(NODES);
        Fleet three = Fleet.ofThree(Fleet.Kind.CONTAINERS, disks::holdHomeOf)) {
      fleet = three;
      muster = fleet.muster();
      NODES.forEach(node -> TestImages.postgres(fleet.machine(node).docker()));
      RowWriter.startDatabase(muster, EAST);
      RowWriter shop = RowWriter.start(muster, "shop", CORE);
      muster.ok("repo", "add", "vault", muster.home().resolveSibling("vault").toString());
      muster.runWithInput("key-0", "secret", "set", "key").expect(0);
      muster.up("site", site(0), "--spread").expect(0);

      List<CompletableFuture<Void>> users =
          Stream.<IntConsumer>of(this::release, this::moveData, this::rotate)
              .map(this::repeat)
              .toList();
      try {
        injectFaults(disks);
      } finally {
        ended = true;
      }
      fleet.heal();
      users.forEach(CompletableFuture::join);

      muster.ok("wait", "postgres");
      muster.ok("wait", "shop");
      muster.ok("data", "backup", "postgres");
      muster.ok("data", "verify", "postgres");
      muster.up("site", site(-1)).expect(0);
      ReplicaListings replicas = new ReplicaListings(fleet);
      replicas.awaitAgreement();
      assertThat(replicas.stated()).filteredOn(each -> each.endsWith(" db")).hasSize(1);
      eventually()
          .untilAsserted(() ->
              assertThat(SpreadSite.pages(fleet))
                  .containsOnly("-1 " + muster.ok("secret", "get", "key").out().strip()));
      eventually().untilAsserted(shop::assertTheSuperuserLogsIn);
      shop.awaitWrites();
      assertThat(acknowledged).isNotEmpty();
      assertThat(shop.stored()).as("seed %d", seed).containsAll(acknowledged);
    }
  }

  /** A fault follows the end of one user's command, wherever the other two are in theirs. */
  private void injectFaults(SmallDisks disks) throws IOException {
    Random random = new Random(seed);
    for (int fault = 0; fault < FAULTS; fault++) {
      int due = commandsEnded.get() + random.nextInt(1, 12);
      eventually().until(() -> commandsEnded.get() >= due);
      String node = NODES.get(random.nextInt(NODES.size()));
      switch (random.nextInt(4)) {
        case 0 -> {
          fleet.cut(node);
          eventually().until(() -> fleet.nodes().containsValue("unreachable"));
        }
        case 1 -> {
          int later = commandsEnded.get() + 3;
          System.out.println("the disk of " + node + " is full");
          disks.fill(node);
          eventually().until(() -> commandsEnded.get() >= later);
          disks.free(node);
        }
        default -> fleet.machine(node).daemon().kill();
      }
      fleet.heal();
    }
  }

  private CompletableFuture<Void> repeat(IntConsumer user) {
    return CompletableFuture.runAsync(
        () -> {
          for (int round = 1; !ended; round++) {
            user.accept(round);
          }
        },
        Thread::startVirtualThread);
  }

  private void release(int round) {
    note(muster.up("site", site(round)));
    note(muster.run("scale", "site", "web=" + (3 + round % 2)));
    note(muster.runWithInput("key-" + round, "secret", "set", "key"));
  }

  private void moveData(int round) {
    String target = round % 2 == 0 ? EAST : WEST;
    note(muster.run("data", "rm", "postgres", "data", "--node", target));
    note(muster.run("data", "move", "postgres", "--to", target));
    note(muster.run("data", "backup", "postgres"));
  }

  private void rotate(int round) {
    note(muster.runWithInput("rotated-" + round, "secret", "set", "postgres.superuser"));
    Muster.Result rows = muster.run("exec", "shop", "app", "cat", "/tmp/acknowledged");
    if (rows.exit() == 0) {
      acknowledged.addAll(rows.out().lines().toList());
    }
    note(muster.run("grant", "rotate", "shop", "postgres"));
  }

  private void note(Muster.Result result) {
    commandsEnded.incrementAndGet();
    System.out.printf(
        "%d from %s %s%n",
        result.exit(),
        result.arguments(),
        result.err().lines().filter(line -> line.startsWith("error")).findFirst().orElse(""));
    assertThat(result.text()).doesNotContain("\tat ", " --help");
  }
}
