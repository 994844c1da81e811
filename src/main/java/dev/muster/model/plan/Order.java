package dev.muster.model.plan;

import static java.util.Objects.requireNonNullElse;

import dev.muster.model.GenerateWithMethods;
import dev.muster.model.PersistentDataItem;
import dev.muster.model.ResourceOwner;
import dev.muster.model.spec.Dependency;
import java.time.Duration;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What one node is to do with one installation of a module.
 *
 * @param generation rises with each order for this installation
 * @param goingBack whether it is a rollback
 * @param revived the services whose replicas start even if they were stopped from outside
 * @param lastPass null until the node has passed an order with data
 * @param step null unless it is one of the orders that roll a spread module out
 * @param moved the services that have passed on another node with this very data. Their callers
 *     wait, so one that has a health check is not monitored again
 * @param release null until the node has had one
 */
@GenerateWithMethods
public record Order(
    ResourceOwner owner,
    long generation,
    AssignmentDesiredState goal,
    boolean goingBack,
    List<String> revived,
    @Nullable LastPass lastPass,
    @Nullable Step step,
    List<String> moved,
    @Nullable Release release)
    implements OrderBuilder.With {
  /** The data that the node reported when it last passed the gate. */
  public record LastPass(long generation, List<PersistentDataItem> data) {}

  /**
   * One of the orders that a deployment gives a node, as more of its services may go on.
   *
   * @param since the generation of the first. A later one gives no replica a new try
   * @param crowded whether several services start in the fleet, and so may crash until the others
   *     are up
   * @param held the services that stay as they are for now, and are not judged
   * @param delayed those that have just been updated on another node, and so wait for their {@code
   *     delay}
   * @param clears whether it only takes replicas off the node
   */
  public record Step(
      long since, boolean crowded, List<String> held, List<String> delayed, boolean clears) {}

  public Order(ResourceOwner owner, long generation, AssignmentDesiredState goal) {
    this(owner, generation, goal, false, List.of(), null, null, List.of(), null);
  }

  /** Whether it only takes replicas of a spread module off a node that has passed with the rest. */
  public boolean onlyClears() {
    return step != null && step.clears();
  }

  public Release lastRelease() {
    return requireNonNullElse(release, Release.NONE);
  }

  public boolean holds(String service) {
    return step != null && step.held().contains(service);
  }

  /** The effective order: a rollback follows {@code rollback_config}. */
  public Order inForce() {
    if (!goingBack && moved.isEmpty()) {
      return this;
    }
    SortedMap<String, ServicePlan> services = new TreeMap<>(services());
    services.replaceAll((name, plan) ->
        plan.withSpec(
            goingBack
                ? plan.spec().forRollback()
                : moved.contains(name) && plan.hasHealthCheck()
                    ? plan.spec().withUpdate(plan.spec().update().withMonitor(Duration.ZERO))
                    : plan.spec()));
    return withGoingBack(false)
        .withMoved(List.of())
        .withGoal(
            goal instanceof AssignmentDesiredState.Run run
                ? new AssignmentDesiredState.Run(services, run.frozen(), run.secretUpdates())
                : goal);
  }

  /** The services to run; none for a removal. */
  public SortedMap<String, ServicePlan> services() {
    return goal instanceof AssignmentDesiredState.Run run ? run.services() : new TreeMap<>();
  }

  public ModuleWorkload workload() {
    return new ModuleWorkload(owner, services());
  }

  public boolean isFrozen() {
    return goal instanceof AssignmentDesiredState.Run run && run.frozen();
  }

  public List<HeldModuleSecretUpdate> secretUpdates() {
    return goal instanceof AssignmentDesiredState.Run run ? run.secretUpdates() : List.of();
  }

  public boolean removes() {
    return goal instanceof AssignmentDesiredState.Remove;
  }

  /** For a service that it no longer has, whether it stops all that it has. */
  public boolean stops(String service) {
    ServicePlan plan = services().get(service);
    return plan != null
        ? plan.stopped()
        : removes()
            || (!services().isEmpty()
                && services().values().stream().allMatch(ServicePlan::stopped));
  }

  public boolean purges() {
    return goal instanceof AssignmentDesiredState.Remove remove && remove.purge();
  }

  /** Whether the service must complete: it is a declared job, or another service waits for that. */
  public boolean awaits(String service) {
    ServicePlan plan = services().get(service);
    return (plan != null
            && (plan.spec().restart().job() || (plan.role() != null && plan.role().awaited())))
        || services().values().stream()
            .map(other -> other.spec().dependsOn().get(service))
            .anyMatch(wait -> wait != null && wait.until() == Dependency.Until.COMPLETED);
  }
}
