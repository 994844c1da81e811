package dev.muster.api.server.routes;

import static dev.muster.model.access.TokenRole.MESH_ADMIN;
import static dev.muster.model.access.TokenRole.OPERATOR;

import dev.muster.api.ApiPaths;
import dev.muster.api.server.guard.GuardedRoutes;
import dev.muster.api.server.http.JsonHttp;
import dev.muster.controller.access.orgs.OrgAdmin;
import dev.muster.controller.network.NetworkAdmin;
import dev.muster.controller.network.NetworkQueries;
import dev.muster.model.access.AccessChangeResult;
import dev.muster.model.network.ConnectionCheck;
import dev.muster.model.network.NetworkChange;
import dev.muster.model.network.NetworkStatus;

/** The routes of the private network. */
record NetworkRoutes(NetworkAdmin admin, NetworkQueries queries, OrgAdmin orgs) {
  void addTo(GuardedRoutes routes) {
    routes
        .route(MESH_ADMIN, ApiPaths.NETWORK, "Shows the private network's nodes and tunnels")
        .get(NetworkStatus.class, _ -> queries.status());
    routes
        .route(
            MESH_ADMIN,
            ApiPaths.NETWORK,
            "Changes the private network's mode, range, keys or relays")
        .change(
            NetworkChange.class,
            AccessChangeResult.class,
            (_, r) -> r.command(),
            (_, r) -> admin.change(r));
    routes
        .route(
            OPERATOR,
            ApiPaths.MODULE + "/connection-check",
            "Tries a connection from a replica, step by step")
        .reveal(
            ConnectionCheck.Request.class,
            ConnectionCheck.class,
            (c, _) -> "network check " + JsonHttp.module(c).name(),
            (c, r) -> {
              ModuleRoutes.requireOwn(GuardedRoutes.caller(c), JsonHttp.module(c), orgs);
              return queries.check(JsonHttp.module(c), r);
            });
  }
}
