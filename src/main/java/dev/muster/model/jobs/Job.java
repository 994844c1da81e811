package dev.muster.model.jobs;

import dev.muster.model.ExternalName;
import dev.muster.model.GenerateWithMethods;
import dev.muster.model.ModuleId;
import dev.muster.model.ResourceOwner;
import dev.muster.model.spec.Schedule;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A scheduled job, as the controller keeps it.
 *
 * @param site the node, for a job that runs on each; else empty
 * @param lease null while no node has it
 * @param cursor what the next lease starts from
 * @param requests manual runs that wait for a lease
 * @param expectedAt the first due time after the last success; null while none is expected
 * @param lateAt when it is overdue if that has had no success
 * @param recordedTo the latest due time that has a record
 * @param running the ids of the runs in progress
 * @param last the latest run that has ended, without its output
 */
@GenerateWithMethods
public record Job(
    ModuleId module,
    String installation,
    String service,
    String site,
    Schedule schedule,
    State state,
    boolean paused,
    @Nullable JobLease lease,
    @Nullable DueCursor cursor,
    List<String> requests,
    @Nullable Instant expectedAt,
    @Nullable Instant lateAt,
    boolean overdue,
    Instant recordedTo,
    List<String> running,
    @Nullable JobRun last,
    @Nullable Instant succeededAt)
    implements JobBuilder.With {
  /** What its module's orders and its operator make of it. */
  @ExternalName("JobState")
  public enum State {
    SCHEDULED,
    /** Its secret is being rotated, its data moved or restored, or what it needs is stopped. */
    WAITING,
    PAUSED,
    STOPPED,
    DOWN,
    /** It runs on other nodes now, or no longer on each. Only its records and its failure count. */
    LEFT;

    public boolean expectsRuns() {
      return this == SCHEDULED || this == WAITING;
    }
  }

  public static Job of(ResourceOwner owner, String service, Schedule schedule, Instant now) {
    return new Job(
        owner.module(),
        owner.installation(),
        service,
        schedule.eachNode() ? owner.node() : "",
        schedule,
        State.STOPPED,
        schedule.startsPaused(),
        null,
        null,
        List.of(),
        null,
        null,
        false,
        now,
        List.of(),
        null,
        null);
  }

  public @Nullable String node() {
    return lease == null ? null : lease.node();
  }

  public Job pausing(boolean on) {
    boolean runnable = state.expectsRuns() || state == State.PAUSED;
    return withPaused(on).withState(!runnable ? state : on ? State.PAUSED : State.SCHEDULED);
  }

  public boolean hasFailed() {
    return last != null && last.hasGoneWrong();
  }

  public String command(String verb, String... arguments) {
    return module.command(
        "job " + verb,
        Stream.concat(Stream.of(service), Stream.of(arguments)).toArray(String[]::new));
  }
}
