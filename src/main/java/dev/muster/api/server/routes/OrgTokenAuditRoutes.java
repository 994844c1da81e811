package dev.muster.api.server.routes;

import static dev.muster.model.access.TokenRole.MESH_ADMIN;
import static dev.muster.model.access.TokenRole.ORG_ADMIN;
import static dev.muster.model.access.TokenRole.VIEWER;
import static java.util.Objects.requireNonNullElse;

import dev.muster.api.ApiPaths;
import dev.muster.api.server.guard.GuardedRoutes;
import dev.muster.api.server.http.JsonHttp;
import dev.muster.api.server.http.PageRequest;
import dev.muster.controller.access.MeshAdminServices;
import dev.muster.controller.access.callers.ApiTokens;
import dev.muster.controller.access.orgs.OrgAdmin;
import dev.muster.model.SearchWords;
import dev.muster.model.Words;
import dev.muster.model.access.AccessChangeResult;
import dev.muster.model.access.AuditEntry;
import dev.muster.model.access.MeshAdminRequest;
import dev.muster.model.access.Org;
import dev.muster.model.access.Token;
import dev.muster.model.access.TokenRole;
import io.javalin.http.Context;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The routes for orgs, tokens and the audit log. */
record OrgTokenAuditRoutes(MeshAdminServices access) {
  private static final String ORG = ApiPaths.ORG;
  private static final long DEFAULT_AUDIT_ENTRIES = 200;

  void addTo(GuardedRoutes routes) {
    OrgAdmin orgs = access.orgs();
    routes
        .route(VIEWER, ApiPaths.WHO_AM_I, "Tells any caller about its own token")
        .orDeployer()
        .get(Token.class, GuardedRoutes::caller);
    routes
        .route(MESH_ADMIN, ApiPaths.ORGS, "Lists every org")
        .list(Org.Listing.class, Org.Row.class, Org.Row::name, _ -> orgs.list(null));
    routes
        .route(VIEWER, ORG + "/orgs", "Shows one org's limits")
        .get(Org.Listing.class, c -> orgs.list(JsonHttp.org(c)));
    routes
        .route(MESH_ADMIN, ORG + "/add", "Adds an org")
        .change(
            MeshAdminRequest.LimitOrg.class,
            AccessChangeResult.class,
            (c, r) -> AuditCommandText.words("org add", JsonHttp.org(c), AuditCommandText.of(r)),
            (c, r) -> orgs.add(JsonHttp.org(c), r));
    routes
        .route(MESH_ADMIN, ORG + "/set", "Changes an org's limits")
        .change(
            MeshAdminRequest.LimitOrg.class,
            AccessChangeResult.class,
            (c, r) -> AuditCommandText.words("org set", JsonHttp.org(c), AuditCommandText.of(r)),
            (c, r) -> orgs.set(JsonHttp.org(c), r));
    routes
        .route(MESH_ADMIN, ORG + "/remove", "Removes an org")
        .change(
            MeshAdminRequest.RemoveOrg.class,
            AccessChangeResult.class,
            (c, r) ->
                AuditCommandText.words(
                    "org rm", JsonHttp.org(c), AuditCommandText.lifting(r.force(), r.allow())),
            (c, r) -> orgs.remove(JsonHttp.org(c), r));
    addScoped(routes, MESH_ADMIN, ApiPaths.ROOT, _ -> null);
    addScoped(routes, ORG_ADMIN, ORG, JsonHttp::org);
  }

  /** Adds the routes that exist both for the mesh and for each org. */
  private void addScoped(
      GuardedRoutes routes, TokenRole role, String scope, Function<Context, @Nullable String> org) {
    ApiTokens tokens = access.tokens();
    routes
        .route(
            role,
            scope + "/audit",
            "Lists the last entries of the audit or, in pages, all that are kept")
        .number("last", "How many of the last entries; 200 by default.")
        .query("search", "Only the last that have all of these words. It takes no pages.")
        .query("with", "In a search of the whole audit: only the mesh's entries, with this org's.")
        .list(
            AuditEntry.Listing.class,
            AuditEntry.class,
            each -> PageRequest.key(each.sequence()),
            c -> audit(c, org.apply(c)));
    routes
        .route(role, scope + "/tokens", "Lists tokens")
        .list(
            Token.Listing.class,
            Token.class,
            each -> PageRequest.key(each.org(), each.name()),
            c -> tokens.list(org.apply(c)));
    routes
        .route(role, scope + "/tokens/{name}/add", "Makes a token, and shows it once")
        .change(
            MeshAdminRequest.AddToken.class,
            AccessChangeResult.class,
            (c, r) -> "token add " + JsonHttp.name(c) + " --role " + Words.of(r.role()),
            (c, r) -> tokens.add(GuardedRoutes.caller(c), org.apply(c), JsonHttp.name(c), r));
    routes
        .route(role, scope + "/tokens/{name}/remove", "Revokes a token")
        .change(
            MeshAdminRequest.RemoveToken.class,
            AccessChangeResult.class,
            (c, _) -> "token rm " + JsonHttp.name(c),
            (c, r) -> tokens.remove(org.apply(c), JsonHttp.name(c), r.dryRun()));
  }

  private AuditEntry.Listing audit(Context context, @Nullable String org) {
    long count =
        requireNonNullElse(JsonHttp.number(context.queryParam("last")), DEFAULT_AUDIT_ENTRIES);
    String search = context.queryParam("search");
    if (search != null) {
      return access
          .audit()
          .search(
              org == null ? context.queryParam("with") : org,
              org == null,
              SearchWords.of(search),
              count);
    }
    PageRequest page = PageRequest.of(context);
    return page == null
        ? access.audit().last(org, count)
        : access.audit().after(org, page.afterNumber(), page.limit() + 1);
  }
}
