package dev.muster.controller.metrics;

import static dev.muster.controller.metrics.PrometheusText.labels;

import dev.muster.controller.ControllerServices;
import dev.muster.controller.access.MeshAdminServices;
import dev.muster.controller.core.LoopHealth;
import dev.muster.controller.data.BackupCoverage;
import dev.muster.controller.metrics.PrometheusText.Family;
import dev.muster.model.ModuleId;
import dev.muster.model.access.Org;
import dev.muster.model.access.Token;
import dev.muster.model.notify.ChannelDocuments;
import dev.muster.model.report.ReplicaUsage;
import dev.muster.model.view.AssignmentView;
import dev.muster.model.view.Status;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Builds the metrics page on request. Nothing is collected between scrapes. */
public final class MetricsPage {
  public static final String MEDIA_TYPE = "text/plain; version=0.0.4; charset=utf-8";

  /** Measuring asks every node, so scrapes within this time share one result. */
  private static final Duration USAGE_KEPT = Duration.ofSeconds(5);

  private final ControllerServices controller;
  private final MeshAdminServices access;
  private List<ReplicaUsage> usage = List.of();
  private long measuredAt = System.nanoTime() - USAGE_KEPT.toNanos();

  public MetricsPage(ControllerServices controller, MeshAdminServices access) {
    this.controller = controller;
    this.access = access;
  }

  /** The metrics of the whole mesh or, given an org, those that its tokens may see. */
  public String page(Token scraper, @Nullable String org) {
    List<String> orgs = access.orgs().list(org).orgs().stream().map(Org.Row::name).toList();
    List<Status> statuses =
        org == null
            ? orgs.stream().map(each -> controller.reports().status(each, null)).toList()
            : List.of(access.orgs().view(org).status(null));
    List<AssignmentView> assignments =
        statuses.stream().flatMap(status -> status.assignments().stream()).toList();

    PrometheusText page = new PrometheusText();
    addController(page);
    if (scraper.expiresAt().isBefore(Instant.MAX)) {
      page.family(
              "muster_scrape_token_expiry_timestamp_seconds",
              "When the token that asked for this page expires.")
          .set(scraper.expiresAt().getEpochSecond());
    }
    if (org == null) {
      Family state =
          page.family(
              "muster_controller_state",
              "1, for the state that each of several controllers is in.");
      access
          .controllers()
          .list()
          .forEach(each -> state.set(labels("controller", each.name(), "state", each.state()), 1));
    }
    addChannels(page, org);
    addBackups(page, org);
    FleetMetrics.jobs(page, controller.jobs().forMetrics(org).jobs());
    FleetMetrics.conditions(
        page,
        statuses.stream().flatMap(status -> status.conditions().stream()).distinct().toList());
    FleetMetrics.nodes(page, statuses.getFirst().nodes());
    FleetMetrics.assignments(page, assignments);
    FleetMetrics.replicas(page, assignments);
    FleetMetrics.traffic(page, assignments);
    FleetMetrics.usage(
        page, usage().stream().filter(each -> org == null || org.equals(each.org())).toList());
    return page.text();
  }

  private void addController(PrometheusText page) {
    LoopHealth loopHealth = controller.loopHealth();
    page.family("muster_controller_ready", "Whether the controller is doing its work.")
        .set("", loopHealth.unready().isEmpty());
    page.family(
            "muster_controller_troubles",
            "The problems that keep the controller from some of its work.")
        .set(controller.signal().troubles().size());
    page.family("muster_controller_passes_total", "Passes of the controller's loop.")
        .set(loopHealth.passes());
    page.family("muster_controller_failed_passes_total", "Passes that broke off.")
        .set(loopHealth.failures());
    page.family("muster_controller_pass_seconds_total", "The time spent in passes.")
        .set(loopHealth.busy().toMillis() / 1e3);
    Runtime java = Runtime.getRuntime();
    page.family("muster_controller_heap_bytes", "The Java heap in use.")
        .set(java.totalMemory() - java.freeMemory());
    page.family("muster_controller_heap_limit_bytes", "The most that the Java heap can grow to.")
        .set(java.maxMemory());
    ProcessHandle.Info process = ProcessHandle.current().info();
    process
        .totalCpuDuration()
        .ifPresent(time ->
            page.family("process_cpu_seconds_total", "The controller's CPU time.")
                .set(time.toMillis() / 1e3));
    process
        .startInstant()
        .ifPresent(start ->
            page.family("process_start_time_seconds", "When the controller started.")
                .set(start.getEpochSecond()));
  }

  private void addChannels(PrometheusText page, @Nullable String org) {
    Family waiting =
        page.family(
            "muster_channel_waiting_events", "The events that a channel has yet to deliver.");
    Family failures =
        page.family("muster_channel_failures", "A channel's failed attempts in a row.");
    for (ChannelDocuments.Row channel : controller.channels().list(org).channels()) {
      String labels = labels("org", channel.org(), "channel", channel.name());
      waiting.set(labels, channel.waiting());
      failures.set(labels, channel.failures());
    }
  }

  private void addBackups(PrometheusText page, @Nullable String org) {
    Family age =
        page.family(
            "muster_backup_age_seconds",
            "The time since the last good backup of protected data or, with none, since it has been protected.");
    Family verified =
        page.family(
            "muster_backup_verified_timestamp_seconds",
            "When a snapshot was last restored and checked.");
    Family size = page.family("muster_backup_bytes", "The size of the last good backup.");
    for (BackupCoverage.Scheduled each : controller.backups().coverage().schedules()) {
      ModuleId module = each.owner().module();
      if (org == null || org.equals(module.org())) {
        String labels =
            labels("org", module.org(), "module", module.name(), "node", each.owner().node());
        age.set(labels, Duration.between(each.since(), Instant.now()).toSeconds());
        size.set(labels, each.bytes());
        Optional.ofNullable(each.verifiedAt())
            .ifPresent(time -> verified.set(labels, time.getEpochSecond()));
      }
    }
  }

  private synchronized List<ReplicaUsage> usage() {
    if (System.nanoTime() - measuredAt >= USAGE_KEPT.toNanos()) {
      usage = controller.usage().all();
      measuredAt = System.nanoTime();
    }
    return usage;
  }
}
