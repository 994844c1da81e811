package dev.muster.api.server.routes;

import dev.muster.api.server.guard.GuardedRoutes;
import dev.muster.controller.ControllerServices;
import dev.muster.controller.access.MeshAdminServices;
import dev.muster.controller.metrics.MetricsPage;
import java.util.List;
import java.util.function.Supplier;

/** Every route of the API. Closing it ends the event streams. */
public final class AllRoutes implements AutoCloseable {
  private final ControllerServices controller;
  private final MeshAdminServices access;
  private final ControllerProcess process;
  private final EventStream events;

  public AllRoutes(
      ControllerServices controller, MeshAdminServices access, ControllerProcess process) {
    this.controller = controller;
    this.access = access;
    this.process = process;
    this.events = new EventStream(controller.events(), controller.signal());
  }

  /** {@code served} lists the routes of the started server, for the OpenAPI document. */
  public void addTo(GuardedRoutes routes, Supplier<List<GuardedRoutes.Route>> served) {
    events.addTo(routes);
    new MetricsRoutes(new MetricsPage(controller, access)).addTo(routes);
    new NotifyRoutes(controller.channels()).addTo(routes);
    new ControllerInfoRoutes(controller, access, process, served).addTo(routes);
    new ModuleRoutes(controller, access, process).addTo(routes);
    new DataRoutes(controller.backups(), access.orgs()).addTo(routes);
    new JobRoutes(controller.jobs(), access.orgs()).addTo(routes);
    new BundleRoutes(controller.bundles()).addTo(routes);
    new NodeRoutes(access, controller).addTo(routes);
    new ControllerMemberRoutes(access.controllers()).addTo(routes);
    new DrainAndGraceRoutes(controller.drains()).addTo(routes);
    new NetworkRoutes(controller.networkAdmin(), controller.network(), access.orgs()).addTo(routes);
    new OrgTokenAuditRoutes(access).addTo(routes);
    new BackupRoutes(access.backups(), process).addTo(routes);
    new SecretRoutes(controller.secrets()).addTo(routes);
    new ConsoleRoutes(controller, access, process).addTo(routes);
    new UsageAndCanaryRoutes(controller, access.orgs()).addTo(routes);
    new WiringAndSettingsRoutes(controller.wiring()).addTo(routes);
    new StreamRoutes(controller.replicaStreams(), controller.jobs(), access).addTo(routes);
  }

  @Override
  public void close() {
    events.close();
  }
}
