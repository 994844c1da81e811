package dev.muster.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.model.Bytes;
import dev.muster.model.ModuleId;
import dev.muster.model.ResourceOwner;
import dev.muster.model.notify.Channel;
import dev.muster.model.notify.ChannelDeliveryState;
import dev.muster.model.notify.ChannelTarget;
import dev.muster.model.notify.EventFilter;
import dev.muster.model.notify.EventPayload;
import dev.muster.model.plan.AssignmentDesiredState;
import dev.muster.model.plan.Order;
import dev.muster.model.restore.BackupSchedule;
import dev.muster.model.restore.RestoreRecord;
import dev.muster.model.restore.WithheldModule;
import dev.muster.model.spec.CpuAndMemory;
import dev.muster.model.state.Assignment;
import dev.muster.model.state.Event;
import dev.muster.model.state.GracePeriod;
import dev.muster.model.state.Installation;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.Node;
import dev.muster.model.state.NodeLoad;
import dev.muster.store.table.BackupRestoreTable;
import dev.muster.store.table.BundleTable;
import dev.muster.store.table.ChannelTable;
import dev.muster.store.table.CpuMemoryReservationTable;
import dev.muster.store.table.SessionTable;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** The tables that the scenarios on PostgreSQL leave out, with values that are bound and read. */
interface TableContract {
  ModuleId SHOP = new ModuleId("default", "shop");
  ModuleId BLOG = new ModuleId("default", "blog");

  Store open();

  private void inTransaction(Consumer<Tx> work) {
    try (Store store = open()) {
      store.update(work);
    }
  }

  @Test
  default void bookingsAddUpByNodeAndOnlyRiseUntilTheyAreReplaced() {
    CpuAndMemory large = new CpuAndMemory(64_000_000_000L, 1L << 40);
    CpuAndMemory small = new CpuAndMemory(1, 2);
    inTransaction(tx -> {
      CpuMemoryReservationTable table = tx.placement();
      table.replace(SHOP, new TreeMap<>(Map.of("a", large, "b", large)));
      table.raise(SHOP, new TreeMap<>(Map.of("a", small, "c", small)));
      table.replace(BLOG, new TreeMap<>(Map.of("a", small)));
      assertThat(table.loadOfOthersThan(new ModuleId("other", "shop")))
          .containsEntry("a", new NodeLoad(2, large.plus(small)));
      assertThat(table.loadOfOthersThan(SHOP)).isEqualTo(Map.of("a", new NodeLoad(1, small)));
      assertThat(table.modulesOn("a")).containsExactly(BLOG, SHOP);

      table.replace(SHOP, new TreeMap<>(Map.of("a", small, "c", small)));
      table.deleteOn("c");
      assertThat(table.bookingsOf(SHOP)).isEqualTo(Map.of("a", small));

      table.save(GracePeriod.OFF);
      table.save(GracePeriod.DEFAULT);
      assertThat(table.grace()).contains(GracePeriod.DEFAULT);
    });
  }

  @Test
  default void aRestoredModuleIsHeldUntilItsNodesAreComparedOrItIsReleased() {
    inTransaction(tx -> {
      List.of("a", "b")
          .forEach(name -> tx.nodes().save(new Node(name, null, null, new TreeMap<>())));
      Assignment shop = assign(tx, SHOP, "a");
      assign(tx, BLOG, "b");
      BackupRestoreTable table = tx.restore();
      assertThat(table.isUncompared("a")).isFalse();

      RestoreRecord restoration = new RestoreRecord(Instant.EPOCH, Instant.EPOCH.plusSeconds(1));
      table.begin(restoration);
      assertThat(table.last()).contains(restoration);
      assertThat(table.expectedOn("a")).containsExactly(shop);
      assertThat(table.awaited(SHOP)).containsExactly("a");
      assertThat(table.withheldModules()).containsExactly(BLOG, SHOP);

      table.compared("a");
      table.stopAwaiting(BLOG, "b");
      assertThat(table.uncomparedNodes()).isEqualTo(table.expectedNodes()).containsExactly("b");
      assertThat(table.isWithheldOrUncompared(SHOP, "a")).isFalse();
      assertThat(table.isWithheldOrUncompared(BLOG, "b")).isTrue();

      WithheldModule withheld = WithheldModule.of(SHOP).plusUnfinished("a purge");
      table.save(WithheldModule.of(SHOP));
      table.save(withheld);
      assertThat(table.withheld(SHOP)).contains(withheld);
      assertThat(table.isWithheld(SHOP)).isTrue();

      long sequence = tx.nodes().planSequence("a");
      table.release(SHOP);
      table.replan(SHOP);
      assertThat(table.withheldModules()).isEmpty();
      assertThat(tx.nodes().planSequence("a")).isEqualTo(sequence + 1);
    });
  }

  private static Assignment assign(Tx tx, ModuleId module, String node) {
    ResourceOwner owner = new ResourceOwner(tx.mesh().id(), node, module, "one");
    Assignment assignment =
        new Assignment(new Order(owner, 1, new AssignmentDesiredState.Remove(false)), true);
    Installation installation = Installation.empty(module, "one", 0);
    SortedMap<String, Assignment> assignments = new TreeMap<>(Map.of(node, assignment));
    tx.modules()
        .save(
            tx.modules().load(installation),
            new ModuleState(installation, assignments, List.of(), null));
    return assignment;
  }

  @Test
  default void aScheduleReplacesTheLastAndCanBeEnded() {
    BackupSchedule schedule = new BackupSchedule("/safe", 60, 1, List.of("age1"), null, null, null);
    inTransaction(tx -> {
      tx.restore().setSchedule(schedule.withLast(Instant.EPOCH));
      tx.restore().setSchedule(schedule);
      assertThat(tx.restore().schedule()).contains(schedule);
      tx.restore().setSchedule(null);
      assertThat(tx.restore().schedule()).isEmpty();
    });
  }

  @Test
  default void aChannelKeepsItsBacklogWhenReplacedAndItsQueueLosesTheOldestFirst() {
    inTransaction(tx -> {
      ChannelTable table = tx.channels();
      Channel channel = channel("second");
      table.save(channel("first"), ChannelDeliveryState.from(1));
      table.update(channel("first"), ChannelDeliveryState.from(2));
      table.save(channel, ChannelDeliveryState.from(3));
      assertThat(table.all()).containsExactly(channel);
      assertThat(table.isCurrent(channel("first"))).isFalse();
      assertThat(table.backlog(channel)).isEqualTo(ChannelDeliveryState.from(2));

      LongStream.rangeClosed(1, 5).forEach(sequence -> table.enqueue(channel, notice(sequence)));
      assertThat(table.keepLast(channel, 9)).isZero();
      assertThat(table.keepLast(channel, 3)).isEqualTo(2);
      assertThat(table.first(channel, 2)).containsExactly(notice(3), notice(4));
      assertThat(table.dequeue(channel, 4)).isEqualTo(2);

      table.delete(channel);
      assertThat(table.all()).isEmpty();
      assertThat(table.queued(channel)).isZero();
    });
  }

  private static Channel channel(String id) {
    ChannelTarget far =
        new ChannelTarget(
            ChannelTarget.Type.WEBHOOK, Bytes.of("https://example.org"), null, List.of(), null);
    return new Channel(
        null, "ops", id, far, new EventFilter(List.of(), List.of(), null), null, false);
  }

  private static EventPayload notice(long sequence) {
    return new EventPayload(
        sequence, Instant.EPOCH, "kind", Event.Level.INFO, null, null, null, null, "", List.of());
  }

  @Test
  default void aCodeBeginsOneSessionAndOnlyTheNewestThatHaveNotEndedStay() {
    inTransaction(tx -> {
      SessionTable table = tx.sessions();
      LongStream.rangeClosed(1, 3).forEach(second -> table.add(session(second)));
      table.begin(session(3), "secret", session(3).expiresAt());
      assertThat(table.unused("code 3")).isEmpty();

      table.trim(Instant.ofEpochSecond(1), SessionTable.HOME, 2);
      assertThat(table.unused("code 1")).isEmpty();
      assertThat(table.unused("code 2")).contains(session(2));

      table.trim(Instant.ofEpochSecond(1), SessionTable.HOME, 1);
      assertThat(table.unused("code 2")).isEmpty();
      assertThat(table.withSecret("secret")).contains(session(3));
    });
  }

  private static SessionTable.Row session(long endsAt) {
    Instant end = Instant.ofEpochSecond(endsAt);
    return new SessionTable.Row(
        "code " + endsAt, SessionTable.HOME, SessionTable.ANY_RUN, end, end);
  }

  @Test
  default void anUploadThatNoVersionNamesIsSweptWithItsChunks() {
    inTransaction(tx -> {
      BundleTable table = tx.bundles();
      String upload = table.begin("default", Instant.EPOCH);
      table.addChunk(upload, 0, new byte[] {0, -1});
      table.finish(upload, "hash");
      table.deleteUnusedBefore(Instant.EPOCH);
      assertThat(table.find("default", "hash")).contains(upload);
      assertThat(table.chunk(upload, 0).toArray()).containsExactly(0, -1);

      table.deleteUnusedBefore(Instant.ofEpochSecond(1));
      assertThat(table.find("default", "hash")).isEmpty();
      assertThat(table.chunk(upload, 0)).isEqualTo(Bytes.EMPTY);
    });
  }
}
