package dev.muster.sim.rig;

import dev.muster.engine.runtime.ReplicaStartRequest;
import dev.muster.model.ResourceOwner;
import dev.muster.model.plan.ServicePlan;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** One run of a container, from its start to its end, as it really was. */
public final class Run {
  private record Stretch(long from, long until) {}

  public final String id;
  public final ReplicaStartRequest launch;

  private final Timeline time;
  private final List<Stretch> healthy = new ArrayList<>();
  private Long healthySince;
  private boolean ended;
  private boolean completed;

  Run(String id, ReplicaStartRequest launch, Timeline time) {
    this.id = id;
    this.launch = launch;
    this.time = time;
    setHealthy(!isBroken());
  }

  public ResourceOwner owner() {
    return launch.owner();
  }

  public String service() {
    return launch.service().name();
  }

  public boolean isOfJob() {
    return launch.service().isScheduled();
  }

  public boolean hasCompleted() {
    return completed;
  }

  void complete() {
    completed = true;
    end();
  }

  public String variable(String name) {
    return launch.service().shape().environment().get(name);
  }

  public boolean isRunning() {
    return !ended;
  }

  public boolean isHealthy() {
    return healthySince != null;
  }

  /** Whether its version can never pass a health check. */
  public boolean isBroken() {
    return variable("CHECK") != null;
  }

  public boolean isOf(ServicePlan plan) {
    return launch.service().name().equals(plan.name())
        && launch.service().revision().equals(plan.revision());
  }

  /** The longest that it was healthy without a break, up to some moment from {@code since} on. */
  public long longestHealth(long since) {
    return Stream.concat(
            healthy.stream(),
            Stream.ofNullable(healthySince).map(from -> new Stretch(from, time.now())))
        .filter(stretch -> stretch.until >= since)
        .mapToLong(stretch -> stretch.until - stretch.from)
        .max()
        .orElse(-1);
  }

  void setHealthy(boolean well) {
    if (well && !ended && healthySince == null) {
      healthySince = time.now();
    } else if (!well && healthySince != null) {
      healthy.add(new Stretch(healthySince, time.now()));
      healthySince = null;
    }
  }

  void end() {
    setHealthy(false);
    ended = true;
  }

  @Override
  public String toString() {
    return Captions.of(owner())
        + " "
        + service()
        + " slot "
        + launch.slot().number()
        + " "
        + launch.service().revision().substring(0, 4);
  }
}
