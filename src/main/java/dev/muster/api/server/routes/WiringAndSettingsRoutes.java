package dev.muster.api.server.routes;

import static dev.muster.model.access.TokenRole.OPERATOR;
import static dev.muster.model.access.TokenRole.ORG_ADMIN;
import static dev.muster.model.access.TokenRole.VIEWER;

import dev.muster.api.ApiPaths;
import dev.muster.api.server.guard.GuardedRoutes;
import dev.muster.api.server.guard.RouteSpec;
import dev.muster.api.server.http.JsonHttp;
import dev.muster.api.server.http.PageRequest;
import dev.muster.controller.wiring.WiringChangesAndQueries;
import dev.muster.model.view.ChangeResult;
import dev.muster.model.view.WiringChoice;
import dev.muster.model.view.WiringChoiceRequest;
import dev.muster.model.view.WiringViews;
import io.javalin.http.Context;
import io.javalin.http.HandlerType;

/** The routes of pins, seats, grants and settings. */
record WiringAndSettingsRoutes(WiringChangesAndQueries wiring) {

  void addTo(GuardedRoutes routes) {
    String org = ApiPaths.ORG;
    String module = ApiPaths.MODULE;
    routes
        .route(
            OPERATOR,
            org + "/choices",
            "Pins, unpins, gives or frees a seat, or sets the mesh's values")
        .change(
            WiringChoiceRequest.class,
            ChangeResult.class,
            (_, r) -> AuditCommandText.of(r),
            this::choose);
    routes
        .route(VIEWER, org + "/graph", "Shows who provides what to whom")
        .get(WiringViews.Graph.class, c -> wiring.graph(JsonHttp.org(c)));
    routes
        .route(VIEWER, org + "/grants", "Lists grants, without their passwords")
        .list(
            WiringViews.Grants.class,
            WiringViews.GrantRow.class,
            each ->
                PageRequest.key(
                    each.org(),
                    each.module(),
                    each.provision(),
                    each.provider().toString(),
                    each.name(),
                    each.user()),
            c -> wiring.grants(JsonHttp.org(c)));
    routes
        .route(OPERATOR, org + "/mesh-values", "Lists the mesh's values")
        .list(
            WiringViews.SettingRows.class,
            WiringViews.SettingRow.class,
            WiringAndSettingsRoutes::key,
            _ -> wiring.meshValues());
    routes
        .route(VIEWER, module + "/explanations/{node}", "Explains each binding of an assignment")
        .get(
            WiringViews.Explanation.class,
            c ->
                wiring.explain(
                    JsonHttp.module(c),
                    c.pathParam("node"),
                    GuardedRoutes.caller(c).role() != VIEWER));
    routes
        .route(ORG_ADMIN, module + "/grants", "Shows a module's grants with their passwords")
        .query("provision", "Only this provision.")
        .reveal(
            WiringViews.Grants.class,
            c -> "grant show " + c.pathParam("module"),
            c -> wiring.reveal(JsonHttp.module(c), c.queryParam("provision")));
    routes
        .route(OPERATOR, module + "/settings", "Lists a module's settings")
        .orDeployer()
        .list(
            WiringViews.SettingRows.class,
            WiringViews.SettingRow.class,
            WiringAndSettingsRoutes::key,
            c -> wiring.settings(JsonHttp.module(c)));
    routes
        .route(
            OPERATOR,
            module + "/deployments/{number}/followers",
            "Gives the deployments that one triggered in other modules")
        .raw(
            HandlerType.POST,
            null,
            RouteSpec.Content.json(ChangeResult.class),
            c -> JsonHttp.answer(c, wiring.followers(JsonHttp.module(c), JsonHttp.deployment(c))));
  }

  private static String key(WiringViews.SettingRow row) {
    return PageRequest.key(row.name(), row.node(), row.setBy().name());
  }

  private ChangeResult choose(Context context, WiringChoiceRequest request) {
    if (request.choice() instanceof WiringChoice.MeshValues) {
      GuardedRoutes.caller(context).requireMeshAdmin("every org reads the mesh's values");
    }
    return wiring.choose(JsonHttp.org(context), request);
  }
}
