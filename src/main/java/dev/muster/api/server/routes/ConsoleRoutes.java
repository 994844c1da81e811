package dev.muster.api.server.routes;

import static dev.muster.model.access.TokenRole.VIEWER;

import dev.muster.api.ApiPaths;
import dev.muster.api.server.guard.GuardedRoutes;
import dev.muster.api.server.http.JsonHttp;
import dev.muster.controller.ControllerServices;
import dev.muster.controller.access.MeshAdminServices;
import dev.muster.model.access.ConsoleSignInMessages;
import dev.muster.model.access.TokenRole;
import dev.muster.model.report.ReplicaUsage;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.view.ChangeResult;
import dev.muster.model.view.DeploymentDetail;
import dev.muster.model.view.Listings;
import dev.muster.model.view.OrgOverview;
import io.javalin.http.Context;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The routes for signing in to the console, and for the documents that only the console reads. It
 * makes changes through the same routes as the command line.
 */
record ConsoleRoutes(
    ControllerServices controller, MeshAdminServices access, ControllerProcess process) {
  private static final Duration LONG_POLL = Duration.ofSeconds(20);

  void addTo(GuardedRoutes routes) {
    new ConsoleFiles().addTo(routes);
    routes
        .route(
            VIEWER,
            ApiPaths.invitations("{org}"),
            "Makes a one-time code that signs a browser in as the caller")
        .reveal(
            ConsoleSignInMessages.Wanted.class,
            ConsoleSignInMessages.Invitation.class,
            (_, _) -> "console",
            this::invite);
    routes
        .open(ApiPaths.SIGN_IN, "Trades a one-time code for a session")
        .post(
            ConsoleSignInMessages.Proof.class,
            ConsoleSignInMessages.Session.class,
            proof -> access.sessions().begin(proof.code()));
    routes
        .open(ApiPaths.SIGN_OUT, "Ends a session, given its secret or its code")
        .post(
            ConsoleSignInMessages.Proof.class,
            ChangeResult.class,
            proof -> {
              access.sessions().end(proof.code());
              return ChangeResult.of(ChangeOutcome.DONE, List.of());
            });
    routes
        .route(
            VIEWER,
            ApiPaths.ORG + "/overview",
            "Gives the conditions, and the state of every assignment")
        .get(OrgOverview.class, this::overview);
    routes
        .route(VIEWER, ApiPaths.ORG + "/cursor", "Tells when anything may have changed")
        .number("seen", "The last answer. Waits up to 20 seconds for another.")
        .get(OrgOverview.Cursor.class, this::cursor);
    routes
        .route(
            VIEWER,
            ApiPaths.MODULE + "/services",
            "Lists a module's services, with their counts and whether they are stopped")
        .get(Listings.Services.class, c -> controller.reports().services(JsonHttp.module(c)));
    routes
        .route(
            VIEWER,
            ApiPaths.MODULE + "/usage",
            "Measures the CPU and memory of a module's replicas")
        .query("nodes", "Only on these, with commas between them.")
        .get(ReplicaUsage.Listing.class, this::usage);
    routes
        .route(
            VIEWER,
            ApiPaths.MODULE + "/deployments/{number}/detail",
            "Gives what a deployment changes, and its waves")
        .orDeployer()
        .number("base", "Compare with this deployment, and not with what ran before.")
        .get(DeploymentDetail.class, this::detail);
  }

  private ConsoleSignInMessages.Invitation invite(
      Context context, ConsoleSignInMessages.Wanted wanted) {
    // So that a mistyped org is refused here, and not in the browser.
    access.orgs().view(JsonHttp.org(context));
    return access.sessions().invite(GuardedRoutes.caller(context), wanted);
  }

  private OrgOverview overview(Context context) {
    String org = JsonHttp.org(context);
    if (!GuardedRoutes.caller(context).isMeshAdmin()) {
      return access.orgs().view(org).overview();
    }
    OrgOverview all = controller.overviews().of(org);
    return new OrgOverview(
        all.nodes(),
        all.modules(),
        all.conditions(),
        Stream.concat(
                all.notices().stream(),
                process
                    .notices(
                        all.modules().stream().anyMatch(module -> !module.assignments().isEmpty()))
                    .stream())
            .toList());
  }

  /** A long poll. Nothing is pushed, so a client that stops reading blocks nothing. */
  private OrgOverview.Cursor cursor(Context context) {
    Long seen = JsonHttp.number(context.queryParam("seen"));
    if (seen != null) {
      controller.signal().await(seen, LONG_POLL);
    }
    return new OrgOverview.Cursor(controller.signal().cursor());
  }

  private ReplicaUsage.Listing usage(Context context) {
    String nodes = context.queryParam("nodes");
    return controller
        .usage()
        .of(
            JsonHttp.module(context),
            nodes == null ? Set.of() : Set.copyOf(List.of(nodes.split(",", -1))));
  }

  private DeploymentDetail detail(Context context) {
    Long base = JsonHttp.number(context.queryParam("base"));
    DeploymentDetail detail =
        controller
            .diffs()
            .of(
                JsonHttp.module(context),
                JsonHttp.deployment(context),
                base == null ? null : Math.clamp(base, 0, Integer.MAX_VALUE));
    return GuardedRoutes.caller(context).role() == TokenRole.VIEWER
        ? detail.withoutCommands()
        : detail;
  }
}
