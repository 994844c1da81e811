package dev.muster.planner.placement;

import static java.util.Objects.requireNonNull;

import dev.muster.model.PersistentDataItem;
import dev.muster.model.plan.DataMount;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.report.DataItemStatus;
import dev.muster.model.spec.ModuleSpec;
import dev.muster.model.state.Assignment;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.NodeStatesSnapshot;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the nodes on which a service has data, from their orders and their reports. */
public record ServiceDataFinder(ModuleState state, NodeStatesSnapshot fleet) {
  /** Names one piece of what the service has on a node that runs it. */
  public Optional<String> inUse(String service, String node) {
    Assignment assignment = state.assignments().get(node);
    ServicePlan plan = assignment == null ? null : assignment.order().services().get(service);
    if (assignment == null || plan == null) {
      return Optional.empty();
    }
    return DataMount.of(plan).stream()
        .filter(mount ->
            mount.kind() == PersistentDataItem.Kind.VOLUME
                ? !requireNonNull(plan.volumes().get(mount.key())).spec().isShared()
                : mount.writable()
                    && plan.shape().binds().stream()
                        .noneMatch(bind ->
                            bind.written().equals(mount.key()) && !ServiceGroup.isData(bind)))
        .findFirst()
        .map(mount ->
            (mount.kind() == PersistentDataItem.Kind.FOLDER ? "the folder " : "the volume ")
                + mount.key())
        .or(() ->
            copies(assignment)
                .filter(item -> item.isFolderOf(service))
                .findFirst()
                .map(item -> "the data folder of " + item.key()));
  }

  /**
   * By node, one piece of the data that the group would use there, whether it runs there or not.
   */
  SortedMap<String, String> of(ServiceGroup group, ModuleSpec spec) {
    List<String> mounted =
        group.services().stream()
            .flatMap(each -> ServiceGroup.singleCopies(each, spec).stream())
            .toList();
    List<String> named =
        mounted.stream()
            .flatMap(subject ->
                Stream.ofNullable(spec.volumes().get(subject.replaceFirst("^the volume ", ""))))
            .flatMap(volume -> Stream.ofNullable(volume.explicitName()))
            .toList();
    SortedMap<String, String> found = new TreeMap<>();
    for (Assignment assignment : state.assignments().values()) {
      Stream.concat(
              group.names().stream().flatMap(service -> inUse(service, assignment.node()).stream()),
              copies(assignment)
                  .filter(item ->
                      mounted.contains(subjectOf(item))
                          || named.contains(item.location())
                          || group.names().stream()
                              .anyMatch(service -> isOfAReplica(item, service)))
                  .map(ServiceDataFinder::subjectOf))
          .findFirst()
          .ifPresent(what -> found.put(assignment.node(), what));
    }
    return found;
  }

  /** By node, the highest slot of the service that has data of its own there. */
  Map<String, Integer> replicasWithData(String service) {
    Map<String, Integer> slots = new HashMap<>();
    for (Assignment assignment : state.assignments().values()) {
      copies(assignment)
          .filter(item -> isOfAReplica(item, service))
          .forEach(item ->
              slots.merge(
                  assignment.node(),
                  Integer.parseInt(item.key().substring(service.length() + 1).split(":", 2)[0]),
                  Math::max));
    }
    return slots;
  }

  private Stream<PersistentDataItem> copies(Assignment assignment) {
    return fleet.node(assignment.node()).lastReport().dataOf(assignment.order().owner()).stream()
        .map(DataItemStatus::item);
  }

  private static boolean isOfAReplica(PersistentDataItem item, String service) {
    return item.isFolderOf(service)
        || (item.kind() == PersistentDataItem.Kind.ANONYMOUS_VOLUME
            && item.key().matches(Pattern.quote(service) + "\\.\\d+:.*"));
  }

  private static String subjectOf(PersistentDataItem item) {
    return (item.kind() == PersistentDataItem.Kind.FOLDER ? "the folder " : "the volume ")
        + item.key();
  }
}
