package dev.muster.controller.data;

import dev.muster.controller.nodes.NodeRegistry;
import dev.muster.model.ModuleId;
import dev.muster.model.NameValidator;
import dev.muster.model.ResourceOwner;
import dev.muster.model.Words;
import dev.muster.model.data.BackupStatus;
import dev.muster.model.data.DataItem;
import dev.muster.model.data.Protection;
import dev.muster.model.data.Snapshot;
import dev.muster.model.plan.Order;
import dev.muster.model.report.DoctorFinding;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.model.view.Listings;
import dev.muster.store.Store;
import dev.muster.store.Tx;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Says which data is backed up and how lately, for {@code data ls}, {@code doctor} and the metrics.
 */
public record BackupCoverage(Store store, NodeRegistry registry) {
  /**
   * One schedule.
   *
   * @param since the last good backup or, with none, its start, by the controller's clock
   * @param verifiedAt by the node's clock
   */
  public record Scheduled(
      ResourceOwner owner, Instant since, @Nullable Instant verifiedAt, long bytes) {}

  public List<Scheduled> schedules() {
    NodeStatesSnapshot fleet = registry.fleet();
    return store.query(tx -> tx.data().watches()).stream()
        .map(watch -> {
          Optional<BackupStatus> status =
              statusOf(watch.owner(), fleet)
                  .filter(each -> each.repository().equals(watch.repository()));
          return new Scheduled(
              watch.owner(),
              watch.since(),
              status.map(BackupStatus::verifiedAt).orElse(null),
              status.map(BackupStatus::last).map(Snapshot::bytes).orElse(0L));
        })
        .toList();
  }

  /** The listing, with the backup of each copy that is in use. */
  public Listings.Data addTo(Listings.Data listed) {
    NodeStatesSnapshot fleet = registry.fleet();
    return store.query(tx -> {
      List<Protection> rules = tx.data().protections();
      return new Listings.Data(
          listed.data().stream()
              .map(row -> row.inUse() ? withBackup(tx, row, rules, fleet) : row)
              .toList());
    });
  }

  public List<DoctorFinding> diagnoseAll(Function<String, Listings.Data> dataOfOrg) {
    return store.query(tx -> tx.orgs().all()).stream()
        .flatMap(org -> diagnose(dataOfOrg.apply(org.name())).stream())
        .toList();
  }

  /** Names what nothing backs up, of one org's data. */
  public List<DoctorFinding> diagnose(Listings.Data listed) {
    List<Listings.DataRow> rows = addTo(listed).data();
    return Stream.concat(
            finding(
                rows,
                Listings.BackupState.UNPROTECTED,
                org ->
                    "`"
                        + NameValidator.command(org, "muster data protect")
                        + "` starts that. Name a module that `data unprotect` has exempted."),
            finding(
                rows,
                Listings.BackupState.NOT_COPIED,
                _ ->
                    "Muster does not copy host paths, external volumes or those of other drivers."))
        .toList();
  }

  private static Stream<DoctorFinding> finding(
      List<Listings.DataRow> rows, Listings.BackupState state, UnaryOperator<String> hintForOrg) {
    List<String> names =
        rows.stream()
            .filter(row -> row.backup() == state)
            .map(row -> row.key() + " of " + new ModuleId(row.org(), row.module()))
            .distinct()
            .toList();
    return names.isEmpty()
        ? Stream.empty()
        : Stream.of(
            new DoctorFinding(
                "data",
                DoctorFinding.Level.WARNING,
                "Muster has no backup of " + Words.some(names),
                hintForOrg.apply(rows.getFirst().org())));
  }

  private static Listings.DataRow withBackup(
      Tx tx, Listings.DataRow row, List<Protection> rules, NodeStatesSnapshot fleet) {
    ModuleId module = new ModuleId(row.org(), row.module());
    Optional<Order> order =
        tx.modules()
            .installation(module)
            .flatMap(installation ->
                tx.assignments().listedOf(module).stream()
                    .filter(each ->
                        each.owner().node().equals(row.node())
                            && each.owner().installation().equals(installation.id()))
                    .findFirst())
            .map(each -> tx.assignments().order(each.owner()));
    String name = DataItem.name(row.kind(), row.key());
    DataItem item =
        order.stream()
            .flatMap(each -> DataItem.of(each.services().values()).stream())
            .filter(each -> each.name().equals(name))
            .findFirst()
            .orElse(null);
    if (item == null) {
      return row;
    }
    if (item.obstacle() != null || Protection.of(module, rules).isEmpty()) {
      return row.withBackup(
          item.obstacle() != null
              ? Listings.BackupState.NOT_COPIED
              : Listings.BackupState.UNPROTECTED);
    }
    Optional<BackupStatus> status = statusOf(order.orElseThrow().owner(), fleet);
    Instant last =
        status
            .map(BackupStatus::last)
            .filter(snapshot -> snapshot.items().contains(name))
            .map(Snapshot::time)
            .orElse(null);
    boolean failing =
        status.filter(each -> each.failure() != null || each.verifyFailure() != null).isPresent();
    return row.withBackedUpAt(last)
        .withVerifiedAt(status.map(BackupStatus::verifiedAt).orElse(null))
        .withBackup(
            failing
                ? Listings.BackupState.FAILING
                : last == null
                    ? Listings.BackupState.PENDING
                    : status.map(BackupStatus::verifiedAt).isPresent()
                        ? Listings.BackupState.VERIFIED
                        : Listings.BackupState.UNVERIFIED);
  }

  private static Optional<BackupStatus> statusOf(ResourceOwner owner, NodeStatesSnapshot fleet) {
    return Optional.ofNullable(fleet.nodes().get(owner.node()))
        .flatMap(node -> node.lastReport().dataWork())
        .flatMap(report -> report.backupsOf(owner));
  }
}
