package dev.muster.planner.restore;

import dev.muster.model.ResourceOwner;
import dev.muster.model.Words;
import dev.muster.model.plan.ApplyWithValuesCommand;
import dev.muster.model.plan.DemandsOnProvider;
import dev.muster.model.plan.Order;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.plan.SlotDnsAndVolumeNames;
import dev.muster.model.report.NodeReport;
import dev.muster.model.report.OrderProgress;
import dev.muster.model.restore.BackupDifference;
import dev.muster.model.restore.BackupDifference.Kind;
import dev.muster.model.restore.NodeInventory;
import dev.muster.model.restore.NodeInventory.Stray;
import dev.muster.model.state.Assignment;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Compares what one node holds with what the backup has for it. */
public record BackupComparison(
    List<Assignment> expected, NodeReport report, NodeInventory inventory) {

  /** Without its order, a module is judged by its replicas, which needs its runtime to answer. */
  private boolean isUnseen(Order order) {
    return order.services().values().stream()
        .anyMatch(plan -> inventory.blind().contains(Words.of(plan.shape().runtime())));
  }

  /** {@code demands} are those that the node would be sent. */
  public List<BackupDifference> differences(List<DemandsOnProvider> demands) {
    List<BackupDifference> found = new ArrayList<>();
    expected.forEach(assignment -> compare(assignment).ifPresent(found::add));
    for (OrderProgress progress : report.assignments()) {
      if (!isExpected(progress.owner()) && !(progress.removal() && progress.data().isEmpty())) {
        found.add(later(progress));
      }
    }
    inventory.strays().stream()
        .map(Stray::owner)
        .distinct()
        .filter(owner -> !isExpected(owner))
        .forEach(owner -> found.add(new BackupDifference(owner, Kind.NEWER, 0)));
    inventory.assignments().stream()
        .filter(held -> isExpected(held.owner()) && wouldLose(held.demand(), demands))
        .forEach(held -> found.add(new BackupDifference(held.owner(), Kind.SERVING, 0)));
    return found;
  }

  private Optional<BackupDifference> compare(Assignment assignment) {
    Order order = assignment.order();
    OrderProgress progress = report.progressOf(order.owner()).orElse(null);
    if (progress == null) {
      return withoutOrder(assignment).map(kind -> new BackupDifference(order.owner(), kind, 0));
    }
    if (progress.generation() < order.generation()) {
      return Optional.of(
          new BackupDifference(order.owner(), Kind.UNDELIVERED, progress.generation()));
    }
    return progress.generation() > order.generation()
        ? Optional.of(later(progress))
        : Optional.empty();
  }

  private Optional<Kind> withoutOrder(Assignment assignment) {
    Order order = assignment.order();
    if (isUnseen(order)) {
      return Optional.of(Kind.UNSEEN);
    }
    List<Stray> strays =
        inventory.strays().stream().filter(each -> each.owner().equals(order.owner())).toList();
    if (!strays.isEmpty()) {
      return areAsOrdered(strays, order) ? Optional.empty() : Optional.of(Kind.NEWER);
    }
    if (order.removes()) {
      return order.purges() ? Optional.of(Kind.UNDELIVERED) : Optional.empty();
    }
    boolean lostAllOrders = report.assignments().isEmpty();
    return lostAllOrders && order.services().isEmpty() ? Optional.empty() : Optional.of(Kind.GONE);
  }

  /** Whether the order would start, replace or remove no replica. */
  private static boolean areAsOrdered(List<Stray> strays, Order order) {
    List<Stray> wanted = new ArrayList<>();
    for (ServicePlan plan : order.services().values()) {
      for (SlotDnsAndVolumeNames slot : plan.replicas()) {
        Stray replica = new Stray(order.owner(), plan.name(), slot.number(), plan.revision());
        if (!plan.stopped() || strays.contains(replica)) {
          wanted.add(replica);
        }
      }
    }
    return wanted.size() == strays.size() && strays.containsAll(wanted);
  }

  private static boolean wouldLose(DemandsOnProvider held, List<DemandsOnProvider> demands) {
    List<DemandsOnProvider> next =
        demands.stream().filter(each -> each.owner().equals(held.owner())).toList();
    return !next.stream()
        .flatMap(BackupComparison::parts)
        .toList()
        .containsAll(parts(held).toList());
  }

  /** A port's address is left out: it belongs to the node, and a new one loses nothing. */
  private static Stream<String> parts(DemandsOnProvider demand) {
    return Stream.concat(
        demand.openings().stream().map(each -> each.service() + ":" + each.target() + each.reach()),
        demand.briefings().stream().map(ApplyWithValuesCommand::id));
  }

  private static BackupDifference later(OrderProgress progress) {
    Kind removed = progress.data().isEmpty() ? Kind.GONE : Kind.STOPPED;
    return new BackupDifference(
        progress.owner(), progress.removal() ? removed : Kind.NEWER, progress.generation());
  }

  private boolean isExpected(ResourceOwner owner) {
    return expected.stream().anyMatch(each -> each.order().owner().equals(owner));
  }
}
