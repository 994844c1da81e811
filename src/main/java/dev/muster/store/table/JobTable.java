package dev.muster.store.table;

import static java.util.Objects.requireNonNull;

import dev.muster.model.ModuleId;
import dev.muster.model.jobs.Job;
import dev.muster.model.jobs.JobLease;
import dev.muster.model.jobs.JobRun;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Scheduled jobs with their leases, and the records of their runs. */
public record JobTable(Sql sql, NodeTable nodes) {
  private static final String SELECT = "SELECT sealed FROM jobs";
  private static final String IN_ORDER = " ORDER BY org, module, service, site";
  private static final String OF_SERVICE = Sql.OF_MODULE + " AND service = ?";
  private static final String OF_JOB = OF_SERVICE + " AND site = ?";

  public List<Job> all() {
    return sql.unsealed(Job.class, SELECT + IN_ORDER);
  }

  public List<Job> of(ModuleId module) {
    return sql.unsealed(Job.class, SELECT + Sql.OF_MODULE + IN_ORDER, module);
  }

  public List<JobLease> leasesOf(String node) {
    return sql.unsealed(Job.class, SELECT + " WHERE node = ?" + IN_ORDER, node).stream()
        .map(job -> requireNonNull(job.lease()))
        .toList();
  }

  /** {@code before} is null for a new job. */
  public void save(@Nullable Job before, Job job) {
    sql.run(
        "INSERT INTO jobs (org, module, service, site, node, sealed) VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (org, module, service, site) DO UPDATE SET node = excluded.node, sealed = excluded.sealed",
        job.module(),
        job.service(),
        job.site(),
        job.node(),
        sql.seal(job));
    if (before == null || !Objects.equals(before.lease(), job.lease())) {
      Stream.concat(Stream.ofNullable(before), Stream.of(job))
          .flatMap(each -> Stream.ofNullable(each.node()))
          .distinct()
          .forEach(nodes::planChanged);
    }
  }

  public void delete(Job job) {
    for (String table : List.of("jobs", "job_runs")) {
      sql.run("DELETE FROM " + table + OF_JOB, job.module(), job.service(), job.site());
    }
    Optional.ofNullable(job.node()).ifPresent(nodes::planChanged);
  }

  /** Newest first. */
  public List<JobRun> runs(ModuleId module, String service) {
    return sql.unsealed(
        JobRun.class,
        "SELECT sealed FROM job_runs" + OF_SERVICE + " ORDER BY due DESC, site, id",
        module,
        service);
  }

  public Optional<JobRun> run(Job job, String id) {
    return sql.firstUnsealed(
        JobRun.class,
        "SELECT sealed FROM job_runs" + OF_JOB + " AND id = ?",
        job.module(),
        job.service(),
        job.site(),
        id);
  }

  /** Due times that had no run are counted apart, so that they push no run out. */
  public void save(Job job, JobRun run) {
    sql.run(
        "INSERT INTO job_runs (org, module, service, site, id, due, begun, place, sealed) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (org, module, service, site, id) DO UPDATE SET begun = excluded.begun, place = excluded.place, sealed = excluded.sealed",
        job.module(),
        job.service(),
        job.site(),
        run.id(),
        run.due().toEpochMilli(),
        run.hasBegun(),
        1
            + sql.number(
                "SELECT max(place) FROM job_runs" + OF_JOB,
                job.module(),
                job.service(),
                job.site()),
        sql.seal(run));
    sql.run(
        "DELETE FROM job_runs"
            + OF_JOB
            + " AND begun = ? AND place <= (SELECT place FROM job_runs"
            + OF_JOB
            + " AND begun = ? ORDER BY place DESC LIMIT 1 OFFSET "
            + JobRun.KEPT
            + ")",
        job.module(),
        job.service(),
        job.site(),
        run.hasBegun(),
        job.module(),
        job.service(),
        job.site(),
        run.hasBegun());
  }
}
