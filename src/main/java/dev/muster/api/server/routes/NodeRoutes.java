package dev.muster.api.server.routes;

import static dev.muster.model.access.TokenRole.MESH_ADMIN;

import dev.muster.api.ApiPaths;
import dev.muster.api.server.guard.GuardedRoutes;
import dev.muster.api.server.guard.RouteSpec;
import dev.muster.api.server.http.JsonHttp;
import dev.muster.controller.ControllerServices;
import dev.muster.controller.access.MeshAdminServices;
import dev.muster.model.access.AccessChangeResult;
import dev.muster.model.access.CheckIn;
import dev.muster.model.access.CheckInResponse;
import dev.muster.model.access.JoinRequest;
import dev.muster.model.access.MeshAdminRequest;
import dev.muster.model.access.NodeJoinTarget;
import dev.muster.model.view.Listings;
import dev.muster.model.view.NodeUpgradeResult;
import dev.muster.model.view.NodeView;
import io.javalin.http.HandlerType;

/** The routes that add, join, list, label, upgrade and remove nodes. */
record NodeRoutes(MeshAdminServices access, ControllerServices controller) {

  void addTo(GuardedRoutes routes) {
    String node = ApiPaths.node("{name}");
    routes
        .open(ApiPaths.JOIN, "Joins a node with its one-time token")
        .post(JoinRequest.class, CheckInResponse.class, access.joining()::join);
    routes
        .open(ApiPaths.CHECK_IN, "Renews a node's certificate, given its signature")
        .raw(
            HandlerType.POST,
            RouteSpec.Content.json(CheckIn.class),
            RouteSpec.Content.json(CheckInResponse.class),
            c ->
                JsonHttp.answer(
                    c,
                    access
                        .joining()
                        .checkIn(JsonHttp.body(c, CheckIn.class), () -> routes.countRefusal(c))));
    routes
        .route(MESH_ADMIN, ApiPaths.NODES, "Lists every node")
        .list(
            Listings.Nodes.class,
            NodeView.class,
            NodeView::name,
            _ -> controller.reports().nodes());
    routes
        .route(
            MESH_ADMIN, node + "/join-target", "Shows what a machine needs to join under this name")
        .get(NodeJoinTarget.class, c -> access.joining().target(JsonHttp.name(c)));
    routes
        .route(MESH_ADMIN, node + "/doctor", "Checks one node")
        .get(
            Listings.Findings.class,
            c -> new Listings.Findings(controller.doctor().diagnose(JsonHttp.name(c))));
    routes
        .route(
            MESH_ADMIN,
            ApiPaths.UPGRADE_NODES,
            "Has nodes change to the controller's version, all at once")
        .change(
            NodeUpgradeResult.Request.class,
            NodeUpgradeResult.class,
            (_, r) -> AuditCommandText.words("node upgrade", String.join(" ", r.nodes())),
            (_, r) -> controller.upgrades().upgrade(r));
    routes
        .route(MESH_ADMIN, node + "/add", "Adds a node, and gives its join token")
        .change(
            MeshAdminRequest.AddNode.class,
            AccessChangeResult.class,
            (c, _) -> "node add " + JsonHttp.name(c),
            (c, r) -> access.joining().add(JsonHttp.name(c), r));
    routes
        .route(MESH_ADMIN, node + "/label", "Sets and removes a node's labels")
        .change(
            MeshAdminRequest.Label.class,
            AccessChangeResult.class,
            (c, r) -> AuditCommandText.of(JsonHttp.name(c), r),
            (c, r) -> access.nodes().label(JsonHttp.name(c), r));
    routes
        .route(MESH_ADMIN, node + "/remove", "Removes a node")
        .change(
            MeshAdminRequest.RemoveNode.class,
            AccessChangeResult.class,
            (c, r) ->
                AuditCommandText.words(
                    "node rm", JsonHttp.name(c), AuditCommandText.lifting(r.force(), r.allow())),
            (c, r) -> access.nodes().remove(JsonHttp.name(c), r));
  }
}
