package dev.muster.api.server.routes;

import static dev.muster.model.ProblemCode.NO_SUCH_NODE;
import static dev.muster.model.access.TokenRole.VIEWER;

import dev.muster.api.ApiPaths;
import dev.muster.api.server.guard.GuardedRoutes;
import dev.muster.api.server.http.JsonHttp;
import dev.muster.controller.ControllerServices;
import dev.muster.controller.access.orgs.OrgAdmin;
import dev.muster.model.Problem;
import dev.muster.model.view.Canaries;
import dev.muster.model.view.LastHour;
import io.javalin.http.Context;

/** The routes for the last hour of a module or a node, and for the requests of a canary. */
record UsageAndCanaryRoutes(ControllerServices controller, OrgAdmin orgs) {
  void addTo(GuardedRoutes routes) {
    routes
        .route(
            VIEWER,
            ApiPaths.MODULE + "/last-hour",
            "Gives a module's CPU, memory, disk, requests and errors by the minute")
        .get(LastHour.class, c -> controller.lastHour().ofModule(JsonHttp.module(c)));
    routes
        .route(
            VIEWER,
            ApiPaths.ORG + "/nodes/{name}/last-hour",
            "Gives a node's CPU, memory and disk, and the org's requests there, by the minute")
        .get(LastHour.class, this::ofNode);
    routes
        .route(
            VIEWER,
            ApiPaths.MODULE + "/canaries",
            "Gives the requests of a module's canaries beside those of the old revision")
        .get(Canaries.class, c -> controller.canaries().of(JsonHttp.module(c)));
  }

  private LastHour ofNode(Context context) {
    String org = JsonHttp.org(context);
    String node = JsonHttp.name(context);
    if (!orgs.view(org).maySee(node, GuardedRoutes.caller(context).isMeshAdmin())) {
      throw Problem.of(NO_SUCH_NODE, "the org " + org + " has no node " + node).exception();
    }
    return controller.lastHour().ofNode(org, node);
  }
}
