package dev.muster.sim.invariant;

import static java.util.function.Predicate.not;

import dev.muster.model.ModuleId;
import dev.muster.model.jobs.JobRun;
import dev.muster.model.spec.DueTimes;
import dev.muster.model.state.ModuleState;
import dev.muster.model.view.Status;
import dev.muster.sim.operator.Kind;
import dev.muster.sim.rig.Records;
import dev.muster.sim.rig.Rig;
import dev.muster.sim.rig.Run;
import dev.muster.sim.rig.Site;
import dev.muster.sim.rig.Violation;
import dev.muster.sim.rig.Witness;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * A scheduled job runs at most once for each due time, in the whole fleet, and never twice at a
 * time. At rest each run has a record, and so has each due time between two runs.
 */
public final class DueTimesRunOnce implements Witness {
  private static final String NAME = "at most once, and never unrecorded";

  /** Time for both attempts, and for the record to arrive. */
  private static final long NEWS_MILLIS = 22_000;

  private record Start(String installation, String id, Instant due, long at) {}

  private final Rig rig;
  private final Site site;
  private final Set<String> attempts = new HashSet<>();
  private final List<Start> starts = new ArrayList<>();

  /** Files or a store that were put back have forgotten runs. */
  private boolean lapsed;

  public DueTimesRunOnce(Rig rig, Site site) {
    this.rig = rig;
    this.site = site;
  }

  @Override
  public void restored(Records backup) {
    lapsed = true;
  }

  @Override
  public void rewound(String node) {
    lapsed = true;
  }

  @Override
  public void damaged(ModuleId module) {
    lapsed |= module.equals(Kind.CRON.id());
  }

  /** A module that is down has no due times. */
  @Override
  public void stored(Records before, Records after) {
    ModuleState state = after.modules().get(Kind.CRON.id());
    if (state != null && state.running().isEmpty()) {
      starts.clear();
    }
  }

  @Override
  public void started(Run run) {
    if (!run.isOfJob() || lapsed) {
      return;
    }
    String installation = run.owner().installation();
    String id = run.variable("MUSTER_RUN");
    if (!attempts.add(installation + id + run.variable("MUSTER_RUN_ATTEMPT"))) {
      throw new Violation(NAME, id + " has run twice, now as " + run);
    }
    for (Run other : site.running()) {
      if (other != run && other.isOfJob() && other.owner().installation().equals(installation)) {
        throw new Violation(NAME, run + " has started beside " + other);
      }
    }
    if (!starts.isEmpty() && !starts.getLast().installation().equals(installation)) {
      starts.clear();
    }
    starts.add(
        new Start(installation, id, Instant.parse(run.variable("MUSTER_RUN_DUE")), rig.time.now()));
    rig.trace.count("checked a due time");
  }

  @Override
  public void atRest(Records records, Status status) {
    ModuleState state = records.modules().get(Kind.CRON.id());
    List<Start> known =
        starts.stream()
            .skip(Math.max(0, starts.size() - JobRun.KEPT / 2))
            .filter(each -> state != null && each.installation().equals(state.installation().id()))
            .filter(each -> each.at() < rig.time.now() - NEWS_MILLIS)
            .toList();
    if (lapsed || known.isEmpty()) {
      return;
    }
    List<JobRun> runs =
        site.controllers
            .operate(controller -> controller.jobs().runs(Kind.CRON.id(), "tick"))
            .orElseThrow()
            .runs();
    for (Start start : known) {
      if (runs.stream()
          .noneMatch(run -> run.id().equals(start.id()) && run.hasBegun() && !run.isOpen())) {
        throw new Violation(NAME, "the run " + start.id() + " has no record of its end");
      }
    }
    rig.trace.count("checked the records of runs");
    // A clock that jumps makes more records than are kept.
    if (!rig.trace.counts().containsKey("clock set")
        && runs.stream().filter(not(JobRun::hasBegun)).count() < JobRun.KEPT) {
      for (Instant due :
          DueTimes.every(Kind.TICK)
              .last(known.getFirst().due(), known.getLast().due(), Integer.MAX_VALUE)) {
        if (runs.stream().noneMatch(run -> run.due().equals(due))) {
          throw new Violation(NAME, "the due time " + due + " has no record");
        }
      }
      rig.trace.count("checked the records of due times");
    }
  }
}
