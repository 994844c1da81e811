package dev.muster.planner.workload;

import dev.muster.model.PersistentDataItem;
import dev.muster.model.plan.DataMount;
import dev.muster.model.plan.ModuleWorkload;
import dev.muster.model.plan.Order;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.report.OrderProgress;
import dev.muster.model.spec.Mount;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.NodeStatesSnapshot;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Finds the container paths that held data, and that a draft would mount from elsewhere. */
public final class DataMountChanges {
  /** {@code message} names the path's old source and its new one. */
  public record Move(String service, String message) {}

  private final Order order;
  private final ModuleWorkload draft;
  private final List<DataMount> before;

  /** The node remembers the mounts of the services that its order no longer has. */
  public DataMountChanges(Order order, NodeStatesSnapshot fleet, ModuleWorkload draft) {
    this.order = order;
    this.draft = draft;
    Stream<DataMount> earlier =
        AssignmentReportLookup.progress(fleet, order.owner())
            .map(OrderProgress::dataReport)
            .stream()
            .flatMap(report -> report.mounts().stream())
            .filter(mount -> !order.services().containsKey(mount.service()));
    before =
        Stream.concat(mounts(order.services().values()), earlier)
            .filter(mount -> mount.slot() <= 1)
            .toList();
  }

  /**
   * Those on all nodes of a spread module. A service may be renamed onto any node, so all new ones
   * count.
   */
  public static Stream<Move> across(
      ModuleState state, NodeStatesSnapshot fleet, List<ModuleWorkload> drafts) {
    SortedMap<String, ServicePlan> added = new TreeMap<>();
    Map<String, ModuleWorkload> byNode = new HashMap<>();
    for (ModuleWorkload draft : drafts) {
      added.putAll(draft.services());
      byNode.put(draft.owner().node(), draft);
    }
    Set<String> kept = new HashSet<>(added.keySet());
    state.running().forEach(each -> added.keySet().removeAll(each.order().services().keySet()));
    return state.assignments().values().stream()
        .flatMap(each -> {
          SortedMap<String, ServicePlan> services = new TreeMap<>(added);
          ModuleWorkload own = byNode.get(each.node());
          Optional.ofNullable(own).ifPresent(draft -> services.putAll(draft.services()));
          DataMountChanges changes =
              new DataMountChanges(
                  each.order(), fleet, new ModuleWorkload(each.order().owner(), services));
          // One that stays in the file, and not on this node, is the scheduler's business.
          return changes
              .of(service ->
                  !kept.contains(service) || (own != null && own.services().containsKey(service)))
              .stream();
        })
        .distinct();
  }

  public List<Move> all() {
    return of(_ -> true);
  }

  private List<Move> of(Predicate<String> services) {
    return before.stream()
        .filter(mount -> mount.writable() && services.test(mount.service()))
        .flatMap(was -> {
          ServicePlan next = draft.services().get(was.service());
          return (next == null ? toRenamedService(was) : within(next, was)).stream();
        })
        .toList();
  }

  private Optional<Move> within(ServicePlan next, DataMount was) {
    List<DataMount> now = mounts(List.of(next)).toList();
    DataMount same =
        now.stream().filter(mount -> mount.target().equals(was.target())).findFirst().orElse(null);
    if (same == null) {
      return isUndecided(next, was)
          ? Optional.empty()
          : Optional.of(move(was, was.service(), was.target(), "lead to nothing that is kept"));
    }
    if (!same.source().equals(was.source()) || !Objects.equals(same.subpath(), was.subpath())) {
      return Optional.of(move(was, same));
    }
    return now.stream()
        .filter(mount -> mount.writable() && mount.target().startsWith(was.target() + "/"))
        .filter(mount ->
            before.stream()
                .noneMatch(old ->
                    old.service().equals(was.service())
                        && old.target().length() > was.target().length()
                        && (mount.target() + "/").startsWith(old.target() + "/")))
        .findFirst()
        .map(covering -> move(was, covering));
  }

  /** A removed service keeps its data, so a new service with the same path would lack it. */
  private Optional<Move> toRenamedService(DataMount was) {
    List<DataMount> now = mounts(draft.services().values()).toList();
    boolean goesNow = order.removes() || order.services().containsKey(was.service());
    if (!goesNow || now.stream().anyMatch(mount -> mount.source().equals(was.source()))) {
      return Optional.empty();
    }
    return now.stream()
        .filter(mount -> mount.writable() && mount.target().equals(was.target()))
        .filter(mount ->
            !order.services().containsKey(mount.service())
                && before.stream().noneMatch(old -> old.source().equals(mount.source())))
        .findFirst()
        .map(successor -> move(was, successor));
  }

  /** Anonymous volumes belong to slots, and an image that is still to come may declare them. */
  private static boolean isUndecided(ServicePlan next, DataMount was) {
    return was.kind() == PersistentDataItem.Kind.ANONYMOUS_VOLUME
        && (next.slots().isEmpty() || next.awaitsImage())
        && next.shape().mounts().stream()
            .noneMatch(mount ->
                !(mount instanceof Mount.Volume)
                    && DataMount.bare(mount.target()).equals(was.target()));
  }

  private static Stream<DataMount> mounts(Collection<ServicePlan> services) {
    return services.stream()
        .flatMap(service -> DataMount.of(service).stream())
        .filter(mount -> mount.slot() <= 1);
  }

  private static Move move(DataMount was, DataMount now) {
    return move(was, now.service(), now.target(), "lead to " + place(now));
  }

  private static Move move(DataMount was, String service, String path, String future) {
    String former = service.equals(was.service()) ? "" : " in " + was.service();
    return new Move(
        service,
        "%s in %s would %s, and its data%s is in %s"
            .formatted(path, service, future, former, place(was)));
  }

  private static String place(DataMount mount) {
    if (mount.kind() == PersistentDataItem.Kind.FOLDER) {
      return mount.external() ? mount.source() : "a shipped copy of " + mount.key();
    }
    return (mount.subpath() == null ? "" : mount.subpath() + " of ")
        + "the volume "
        + mount.source();
  }
}
