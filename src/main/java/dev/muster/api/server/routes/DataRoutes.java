package dev.muster.api.server.routes;

import static java.util.Objects.requireNonNullElse;

import dev.muster.api.ApiPaths;
import dev.muster.api.server.guard.GuardedRoutes;
import dev.muster.api.server.http.JsonHttp;
import dev.muster.controller.access.orgs.OrgAdmin;
import dev.muster.controller.data.DataRuns;
import dev.muster.controller.data.DataServices;
import dev.muster.controller.data.DataTransfers;
import dev.muster.controller.data.RepositoryAdmin;
import dev.muster.model.ModuleId;
import dev.muster.model.access.Token;
import dev.muster.model.access.TokenRole;
import dev.muster.model.data.DataDocuments;
import dev.muster.model.view.ChangeResult;
import io.javalin.http.Context;

/** The routes for repositories, and for backups, restores and moves of modules' data. */
record DataRoutes(DataServices data, OrgAdmin orgs) {
  private static final String REPOSITORY = "repository";
  private static final String WHICH =
      "Its name; by default the one that protects the module, or the org's only one.";

  void addTo(GuardedRoutes routes) {
    addSettings(routes);
    addRuns(routes);
    addTransfers(routes);
  }

  private void addSettings(GuardedRoutes routes) {
    RepositoryAdmin admin = data.repositories();
    String one = ApiPaths.ORG + "/repositories/{name}";
    routes
        .route(
            TokenRole.VIEWER,
            ApiPaths.ORG + "/repositories",
            "Lists the repositories and the rules for backups")
        .get(DataDocuments.Repositories.class, c -> admin.list(JsonHttp.org(c)));
    routes
        .route(TokenRole.ORG_ADMIN, one + "/add", "Adds a repository, or replaces its credentials")
        .change(
            DataDocuments.AddRepository.class,
            DataDocuments.DataSettings.class,
            (c, _) -> "repo add " + JsonHttp.name(c),
            (c, r) -> admin.add(GuardedRoutes.caller(c), JsonHttp.org(c), JsonHttp.name(c), r));
    routes
        .route(TokenRole.ORG_ADMIN, one + "/remove", "Forgets a repository, and leaves its backups")
        .change(
            DataDocuments.RemoveRepository.class,
            DataDocuments.DataSettings.class,
            (c, _) -> "repo rm " + JsonHttp.name(c),
            (c, r) -> admin.remove(JsonHttp.org(c), JsonHttp.name(c), r));
    routes
        .route(
            TokenRole.ORG_ADMIN,
            ApiPaths.ORG + "/protection",
            "Sets or ends the schedule of backups, for the org or one module")
        .change(
            DataDocuments.Protect.class,
            DataDocuments.DataSettings.class,
            (_, r) ->
                AuditCommandText.words(
                    r.off() ? "data unprotect" : "data protect",
                    requireNonNullElse(r.module(), ""),
                    AuditCommandText.flag("--keep", r.keep())),
            (c, r) -> admin.protect(JsonHttp.org(c), r));
    routes
        .route(
            TokenRole.VIEWER,
            ApiPaths.MODULE + "/snapshots",
            "Lists a module's snapshots, newest first")
        .query(REPOSITORY, WHICH)
        .get(
            DataDocuments.Snapshots.class,
            c -> admin.snapshots(JsonHttp.module(c), c.queryParam(REPOSITORY)));
    routes
        .route(
            TokenRole.ORG_ADMIN,
            ApiPaths.MODULE + "/repository-key",
            "Shows the address and the password of a module's restic repository")
        .query(REPOSITORY, WHICH)
        .reveal(
            DataDocuments.RepositoryKey.class,
            c -> words("data key", c),
            c -> admin.key(ModuleRoutes.own(c, orgs), c.queryParam(REPOSITORY)));
  }

  private void addRuns(GuardedRoutes routes) {
    DataRuns runs = data.runs();
    routes
        .route(
            TokenRole.OPERATOR,
            ApiPaths.MODULE + "/data-backups",
            "Takes a snapshot on each node that has the module's data")
        .change(
            DataDocuments.TakeSnapshot.class,
            DataDocuments.DataRunResult.class,
            (c, _) -> words("data backup", c),
            (c, r) -> runs.backUp(ModuleRoutes.own(c, orgs), r));
    routes
        .route(
            TokenRole.OPERATOR,
            ApiPaths.MODULE + "/data-verifications",
            "Restores snapshots into scratch copies, and checks those")
        .change(
            DataDocuments.VerifySnapshots.class,
            DataDocuments.DataRunResult.class,
            (c, r) -> words("data verify", c, AuditCommandText.flags("--snapshot", r.snapshots())),
            (c, r) -> runs.verify(ModuleRoutes.own(c, orgs), r));
    routes
        .route(
            TokenRole.OPERATOR,
            ApiPaths.MODULE + "/consumer-restores",
            "Restores what a provider has of one stopped consumer")
        .change(
            DataDocuments.RestoreConsumer.class,
            DataDocuments.DataRunResult.class,
            (c, r) ->
                words(
                    "data restore",
                    c,
                    "--only",
                    r.consumer(),
                    AuditCommandText.flags("--snapshot", r.snapshots())),
            (c, r) -> runs.restoreConsumer(ModuleRoutes.own(c, orgs), r));
    routes
        .route(
            TokenRole.VIEWER,
            ApiPaths.MODULE + "/data-runs/{name}",
            "Shows how a backup, a verification or a consumer's restore stands, after a short wait for news")
        .get(
            DataDocuments.DataRunResult.class,
            c -> runs.result(JsonHttp.module(c), c.pathParam("name")));
  }

  private void addTransfers(GuardedRoutes routes) {
    DataTransfers transfers = data.transfers();
    routes
        .route(
            TokenRole.OPERATOR,
            ApiPaths.MODULE + "/data-restores",
            "Restores a module's data, as a deployment")
        .change(
            DataDocuments.RestoreData.class,
            ChangeResult.class,
            (c, r) ->
                words(
                    "data restore",
                    c,
                    AuditCommandText.flags("--snapshot", r.snapshots()),
                    AuditCommandText.flag("from", r.of()),
                    AuditCommandText.flag("--to", r.to()),
                    AuditCommandText.when(r.rollback(), "--rollback"),
                    AuditCommandText.when(r.undo(), "--undo"),
                    AuditCommandText.of(r.consent())),
            this::restore);
    routes
        .route(
            TokenRole.OPERATOR,
            ApiPaths.MODULE + "/copies",
            "Installs a stopped copy of a module, to restore its data into")
        .change(
            DataDocuments.CopyModule.class,
            ChangeResult.class,
            (c, r) -> words("data restore", c, "--as", r.name()),
            (c, r) ->
                transfers.copy(
                    ModuleRoutes.own(c, orgs),
                    r.withConsent(GuardedRoutes.caller(c).attribute(r.consent()))));
    routes
        .route(
            TokenRole.OPERATOR,
            ApiPaths.MODULE + "/data-moves",
            "Moves services with their data to another node, as a deployment")
        .change(
            DataDocuments.MoveData.class,
            ChangeResult.class,
            (c, r) ->
                words(
                    "data move",
                    c,
                    requireNonNullElse(r.service(), ""),
                    AuditCommandText.flag("--from", r.from()),
                    AuditCommandText.flag("--to", r.to()),
                    AuditCommandText.of(r.consent())),
            (c, r) ->
                transfers.move(
                    ModuleRoutes.own(c, orgs),
                    r.withConsent(GuardedRoutes.caller(c).attribute(r.consent()))));
  }

  /** A shared module's snapshots hold other orgs' data, whichever module they are restored into. */
  private ChangeResult restore(Context context, DataDocuments.RestoreData request) {
    ModuleId module = ModuleRoutes.own(context, orgs);
    Token caller = GuardedRoutes.caller(context);
    if (request.of() != null) {
      ModuleRoutes.requireOwn(caller, new ModuleId(module.org(), request.of()), orgs);
    }
    return data.transfers()
        .restore(module, request.withConsent(caller.attribute(request.consent())));
  }

  private static String words(String verb, Context context, String... rest) {
    return AuditCommandText.words(
        verb, JsonHttp.module(context).name(), AuditCommandText.words(rest));
  }
}
