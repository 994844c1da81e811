package dev.muster.controller.metrics;

import static dev.muster.controller.metrics.PrometheusText.labels;

import dev.muster.controller.metrics.PrometheusText.Family;
import dev.muster.model.jobs.JobDocuments;
import dev.muster.model.jobs.JobRun;
import dev.muster.model.report.Health;
import dev.muster.model.report.ReplicaUsage;
import dev.muster.model.spec.CpuAndMemory;
import dev.muster.model.state.Condition;
import dev.muster.model.traffic.RevisionTraffic;
import dev.muster.model.view.AssignmentView;
import dev.muster.model.view.NodeView;
import java.util.List;
import java.util.Optional;

/** Writes the metrics that come from a status. Only the current state gets a series. */
final class FleetMetrics {
  private static final double NANOS = 1e9;

  private FleetMetrics() {}

  static void nodes(PrometheusText page, List<NodeView> nodes) {
    Family state = page.family("muster_node_state", "1, for the state that a node is in.");
    Family up =
        page.family("muster_node_up", "Whether the controller hears from a node that has joined.");
    Family cpus = page.family("muster_node_cpu_cores", "The CPUs that a node has.");
    Family memory = page.family("muster_node_memory_bytes", "The memory that a node has.");
    for (NodeView node : nodes) {
      String labels = labels("node", node.name());
      state.set(labels("node", node.name(), "state", node.state()), 1);
      if (node.state() != NodeView.State.JOINING) {
        up.set(labels, node.state() != NodeView.State.UNREACHABLE);
      }
      CpuAndMemory has = node.resources();
      if (has != null) {
        cpus.set(labels, has.nanoCpus() / NANOS);
        memory.set(labels, has.memory());
      }
    }
  }

  static void assignments(PrometheusText page, List<AssignmentView> assignments) {
    Family state =
        page.family("muster_assignment_state", "1, for the state that a module is in on a node.");
    Family pending =
        page.family("muster_assignment_pending_settings", "The settings that wait for converge.");
    for (AssignmentView each : assignments) {
      state.set(
          labels(
              "org",
              each.org(),
              "module",
              each.module(),
              "node",
              each.node(),
              "state",
              each.state()),
          1);
      pending.set(
          labels("org", each.org(), "module", each.module(), "node", each.node()),
          each.pending().size());
    }
  }

  /** Leaves out the replicas of a silent node, so that an old report does not look healthy. */
  static void replicas(PrometheusText page, List<AssignmentView> assignments) {
    Family healthy =
        page.family("muster_replica_healthy", "Whether a replica that is meant to run is healthy.");
    Family restarts =
        page.family("muster_replica_restarts_total", "How often a replica has been restarted.");
    Family stale =
        page.family(
            "muster_replica_stale_secrets",
            "The secrets of which a replica has another version than the current one.");
    for (AssignmentView each : assignments) {
      if (each.state() == AssignmentView.State.UNKNOWN) {
        continue;
      }
      for (AssignmentView.ReplicaView replica : each.replicas()) {
        String labels =
            ofReplica(
                each.org(),
                each.module(),
                each.node(),
                replica.service(),
                replica.slot(),
                replica.revision());
        if (replica.health() != Health.COMPLETED && replica.health() != Health.STOPPED) {
          healthy.set(labels, replica.health() == Health.HEALTHY);
        }
        restarts.set(labels, replica.restarts());
        if (!replica.secrets().isEmpty()) {
          stale.set(
              labels,
              replica.secrets().values().stream()
                  .filter(secret -> secret.running() != secret.current())
                  .count());
        }
      }
    }
  }

  static void traffic(PrometheusText page, List<AssignmentView> assignments) {
    Family requests =
        page.family(
            "muster_revision_requests_total",
            "The requests that HAProxy has sent to a revision, with each retry.");
    Family errors =
        page.family("muster_revision_errors_total", "Those that got a 5xx answer, or none.");
    Family time =
        page.family("muster_revision_mean_response_seconds", "Their mean time to an answer.");
    for (AssignmentView each : assignments) {
      for (RevisionTraffic traffic : each.traffic()) {
        String labels =
            labels(
                "org",
                each.org(),
                "module",
                each.module(),
                "node",
                each.node(),
                "service",
                traffic.service(),
                "revision",
                traffic.revision());
        requests.set(labels, traffic.requests());
        errors.set(labels, traffic.errors());
        time.set(labels, traffic.meanTime().toMillis() / 1e3);
      }
    }
  }

  static void usage(PrometheusText page, List<ReplicaUsage> replicas) {
    Family cpu =
        page.family(
            "muster_replica_cpu_seconds_total", "The CPU time of a replica since it started.");
    Family memory = page.family("muster_replica_memory_bytes", "The memory that a replica uses.");
    for (ReplicaUsage each : replicas) {
      String labels =
          ofReplica(
              each.org(), each.module(), each.node(), each.service(), each.slot(), each.revision());
      cpu.set(labels, each.cpuSeconds());
      memory.set(labels, each.memoryBytes());
    }
  }

  static void jobs(PrometheusText page, List<JobDocuments.JobRow> jobs) {
    Family failed =
        page.family("muster_job_failed", "Whether a scheduled job's last run has failed.");
    Family overdue = page.family("muster_job_overdue", "Whether its next success is late.");
    Family succeeded =
        page.family("muster_job_succeeded_timestamp_seconds", "When it last succeeded.");
    Family took = page.family("muster_job_duration_seconds", "How long its last run took.");
    for (JobDocuments.JobRow job : jobs) {
      String labels =
          labels(
              "org",
              job.org(),
              "module",
              job.module(),
              "service",
              job.service(),
              "node",
              job.node());
      failed.set(labels, job.failed());
      overdue.set(labels, job.overdue());
      Optional.ofNullable(job.succeededAt())
          .ifPresent(time -> succeeded.set(labels, time.getEpochSecond()));
      Optional.ofNullable(job.last())
          .map(JobRun::duration)
          .ifPresent(time -> took.set(labels, time.toMillis() / 1e3));
    }
  }

  static void conditions(PrometheusText page, List<Condition> conditions) {
    page.family("muster_conditions", "How many conditions hold.").set(conditions.size());
    Family since =
        page.family(
            "muster_condition_since_timestamp_seconds", "When a condition that holds was raised.");
    conditions.forEach(each ->
        since.set(
            labels(
                "org", each.org(), "id", each.id(), "module", each.module(), "node", each.node()),
            each.since().getEpochSecond()));
  }

  private static String ofReplica(
      String org, String module, String node, String service, int slot, String revision) {
    return labels(
        "org",
        org,
        "module",
        module,
        "node",
        node,
        "service",
        service,
        "slot",
        slot,
        "revision",
        revision);
  }
}
