package dev.muster.planner.jobs;

import static java.util.Objects.requireNonNull;

import dev.muster.model.plan.ModuleWorkload;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.spec.Schedule;
import dev.muster.model.view.PlanStep;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The lines of a plan that say when each scheduled job runs next, in its own time zone. */
public final class NextRuns {
  private static final int SHOWN = 3;

  private NextRuns() {}

  public static Stream<PlanStep> of(List<ModuleWorkload> drafts, Instant now) {
    SortedMap<String, List<String>> nodes = new TreeMap<>();
    SortedMap<String, Schedule> schedules = new TreeMap<>();
    for (ModuleWorkload draft : drafts) {
      for (ServicePlan plan : draft.services().values()) {
        if (plan.isScheduled() && !plan.stopped()) {
          nodes.computeIfAbsent(plan.name(), _ -> new ArrayList<>()).add(draft.owner().node());
          schedules.putIfAbsent(plan.name(), plan.schedule());
        }
      }
    }
    return schedules.entrySet().stream()
        .map(job ->
            new PlanStep(
                job.getKey(),
                PlanStep.Action.SCHEDULE,
                0,
                times(job.getValue(), now),
                requireNonNull(nodes.get(job.getKey()))));
  }

  private static List<String> times(Schedule schedule, Instant now) {
    DateTimeFormatter format =
        DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss z", Locale.ENGLISH)
            .withZone(ZoneId.of(schedule.timezone()));
    return schedule.dueTimes().next(now, SHOWN).stream().map(format::format).toList();
  }
}
