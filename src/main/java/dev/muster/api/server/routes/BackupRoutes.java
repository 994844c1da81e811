package dev.muster.api.server.routes;

import dev.muster.api.ApiPaths;
import dev.muster.api.server.guard.GuardedRoutes;
import dev.muster.api.server.guard.RouteSpec;
import dev.muster.api.server.http.JsonHttp;
import dev.muster.controller.restore.BackupService;
import dev.muster.model.Words;
import dev.muster.model.access.TokenRole;
import dev.muster.model.restore.BackupRequest;
import dev.muster.model.restore.BackupResult;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.support.Failures;
import io.javalin.http.Context;
import io.javalin.http.HandlerType;
import java.io.IOException;
import java.util.List;

/** The backup routes. A backup holds every org's secrets and the CA, so they need a mesh admin. */
record BackupRoutes(BackupService backups, ControllerProcess process) {
  private static final String MEDIA_TYPE = "application/octet-stream";

  void addTo(GuardedRoutes routes) {
    routes
        .route(TokenRole.MESH_ADMIN, ApiPaths.BACKUP, "Sends a backup of the mesh, as an age file")
        .raw(
            HandlerType.POST,
            RouteSpec.Content.json(BackupRequest.Take.class),
            RouteSpec.Content.of(MEDIA_TYPE),
            context -> {
              List<String> recipients =
                  JsonHttp.body(context, BackupRequest.Take.class).recipients();
              routes.audited(context, "backup", () -> send(recipients, context));
            });
    routes
        .route(
            TokenRole.MESH_ADMIN,
            ApiPaths.BACKUP + "/snapshots",
            "Takes a backup of the mesh into a repository")
        .change(
            BackupRequest.ToRepository.class,
            BackupResult.class,
            (_, request) -> "backup --repo " + request.repository(),
            (_, request) -> backups.take(request, process::homeFiles));
    routes
        .route(TokenRole.MESH_ADMIN, ApiPaths.BACKUP_SCHEDULE, "Shows the schedule of backups")
        .get(BackupResult.class, _ -> backups.schedule());
    routes
        .route(
            TokenRole.MESH_ADMIN,
            ApiPaths.BACKUP_SCHEDULE,
            "Sets the schedule of backups and takes its first, or ends it")
        .change(
            BackupRequest.Schedule.class,
            BackupResult.class,
            (_, request) ->
                (request.schedule() == null
                        ? "backup --off"
                        : "backup " + Words.quoted(request.schedule().destination()) + " --every")
                    + (request.dryRun() ? " --dry-run" : ""),
            (_, request) -> backups.schedule(request, process::homeFiles));
  }

  private BackupResult send(List<String> recipients, Context context) {
    BackupService.check(recipients);
    try {
      backups.write(recipients, process::homeFiles, context.contentType(MEDIA_TYPE).outputStream());
      return BackupResult.of(ChangeOutcome.DONE);
    } catch (IOException e) {
      throw Failures.cannot("send a backup", e);
    }
  }
}
