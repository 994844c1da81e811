package dev.muster.api.server.routes;

import static dev.muster.api.ApiPaths.MODULE;
import static dev.muster.api.ApiPaths.ORG;
import static dev.muster.model.ProblemCode.BAD_REQUEST;
import static dev.muster.model.access.TokenRole.MESH_ADMIN;
import static dev.muster.model.access.TokenRole.OPERATOR;
import static dev.muster.model.access.TokenRole.VIEWER;

import dev.muster.api.ApiPaths;
import dev.muster.api.server.guard.GuardedRoutes;
import dev.muster.api.server.guard.RouteSpec;
import dev.muster.api.server.guard.RouteSpec.Content;
import dev.muster.api.server.http.BodyLimit;
import dev.muster.api.server.http.JsonHttp;
import dev.muster.api.server.http.PageRequest;
import dev.muster.controller.ControllerServices;
import dev.muster.controller.access.MeshAdminServices;
import dev.muster.controller.access.orgs.OrgAdmin;
import dev.muster.controller.access.orgs.OrgScopedQueries;
import dev.muster.controller.query.EventQueries;
import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.SearchWords;
import dev.muster.model.Words;
import dev.muster.model.access.Token;
import dev.muster.model.state.Condition;
import dev.muster.model.state.Event;
import dev.muster.model.view.AssignmentView;
import dev.muster.model.view.ChangeResult;
import dev.muster.model.view.DataRemovalRequest;
import dev.muster.model.view.DeploymentView;
import dev.muster.model.view.Listings;
import dev.muster.model.view.ModuleOperation;
import dev.muster.model.view.NodeView;
import dev.muster.model.view.OperationRequest;
import dev.muster.model.view.PruneResult;
import dev.muster.model.view.Stats;
import dev.muster.model.view.Status;
import dev.muster.model.view.UpRequest;
import io.javalin.http.Context;
import io.javalin.http.HandlerType;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The routes that change modules, and that show an org's status, events and deployments. */
record ModuleRoutes(
    ControllerServices controller, MeshAdminServices access, ControllerProcess process) {

  void addTo(GuardedRoutes routes) {
    addListings(routes);
    addDeployments(routes);
    routes
        .route(VIEWER, ORG + "/stats", "Measures the replicas and the nodes")
        .query("module", "Only this module, and its nodes.")
        .get(
            Stats.class,
            c ->
                controller
                    .stats()
                    .of(isMeshAdmin(c) ? status(c) : orgStatus(c), c.queryParam("module") == null));
    routes
        .route(
            MESH_ADMIN,
            ApiPaths.scope(null) + "/prune",
            "Removes the images and build cache that Muster no longer needs")
        .change(
            PruneResult.Request.class,
            PruneResult.class,
            (_, r) ->
                AuditCommandText.words(
                    "prune", AuditCommandText.when(r.node() != null, "--node " + r.node())),
            (_, r) -> controller.upkeep().prune(r));
  }

  private void addListings(GuardedRoutes routes) {
    routes
        .route(
            VIEWER,
            ORG + "/status",
            "Shows the nodes, assignments and conditions; only assignments are paged")
        .orDeployer()
        .query("module", "Only this module.")
        .list(
            Status.class,
            AssignmentView.class,
            each -> PageRequest.key(each.module(), each.node()),
            c -> isMeshAdmin(c) ? status(c) : orgStatus(c));
    routes
        .route(VIEWER, ORG + "/conditions", "Lists the problems that hold now")
        .list(
            Listings.Conditions.class,
            Condition.class,
            each -> PageRequest.key(each.id(), each.org()),
            c ->
                isMeshAdmin(c)
                    ? controller.reports().conditions(JsonHttp.org(c))
                    : orgView(c).conditions());
    routes
        .route(VIEWER, ORG + "/events", "Lists the last events or, in pages, all that are kept")
        .number("after", "Those after this sequence, waiting up to 5 s for one.")
        .query("search", "Only the last that have all of these words. It takes no pages.")
        .query("level", "In a search: only those of at least `info`, `warning` or `error`.")
        .list(
            Listings.Events.class,
            Event.class,
            each -> PageRequest.key(each.sequence()),
            this::events);
    routes
        .route(VIEWER, ORG + "/nodes", "Lists the nodes that an org may use")
        .list(Listings.Nodes.class, NodeView.class, NodeView::name, c -> orgView(c).nodes());
    routes
        .route(VIEWER, ORG + "/doctor", "Runs the checks whose results an org may see")
        .get(Listings.Findings.class, this::diagnose);
    routes
        .route(VIEWER, ORG + "/data", "Lists the data that modules have on nodes")
        .query("sizes", "With `true`, the nodes look at it now, and measure it.")
        .list(
            Listings.Data.class,
            Listings.DataRow.class,
            each ->
                PageRequest.key(
                    each.module(), each.node(), each.kind().name(), each.key(), each.location()),
            c ->
                controller
                    .backups()
                    .coverage()
                    .addTo(
                        controller
                            .data()
                            .list(JsonHttp.org(c), "true".equals(c.queryParam("sizes")))));
    routes
        .route(
            OPERATOR,
            MODULE + "/data-removals",
            "Removes one copy of data that is no longer in use")
        .change(
            DataRemovalRequest.class,
            ChangeResult.class,
            (c, r) ->
                AuditCommandText.words(
                    "data rm",
                    JsonHttp.module(c).name(),
                    r.name(),
                    AuditCommandText.when(r.node() != null, "--node " + r.node())),
            this::removeData);
    routes
        .route(VIEWER, ORG + "/modules", "Lists the stored modules")
        .list(
            Listings.Modules.class,
            Listings.ModuleRow.class,
            Listings.ModuleRow::name,
            c -> controller.reports().modules(JsonHttp.org(c)));
  }

  private void addDeployments(GuardedRoutes routes) {
    routes
        .route(VIEWER, MODULE + "/deployments", "Lists a module's deployments, newest first")
        .orDeployer()
        .list(
            Listings.History.class,
            DeploymentView.class,
            each -> PageRequest.key(Long.MAX_VALUE - each.number()),
            c -> controller.deployments().history(JsonHttp.module(c)));
    routes
        .route(VIEWER, MODULE + "/deployments/{number}", "Shows a deployment with its progress")
        .orDeployer(RouteSpec.Deployers.ALL)
        .number("cursor", "The last answer's cursor: waits up to 5 s for news.")
        .get(DeploymentView.class, this::deployment);
    routes
        .route(
            OPERATOR,
            MODULE + "/deployments/{number}/verdict",
            "Gives a deployment's verdict with those of the deployments that it triggered")
        .orDeployer(RouteSpec.Deployers.ALL)
        .raw(
            HandlerType.POST,
            null,
            Content.json(ChangeResult.class),
            c -> {
              requireFollowable(c);
              JsonHttp.answer(
                  c, controller.verdicts().of(JsonHttp.module(c), JsonHttp.deployment(c)));
            });

    routes
        .route(OPERATOR, ORG + "/modules", "Stores a module and runs it")
        .orDeployer()
        .upTo(96 * BodyLimit.MIB)
        .change(UpRequest.class, ChangeResult.class, (_, r) -> AuditCommandText.of(r), this::up);
    routes
        .route(OPERATOR, MODULE + "/operations", "Changes a stored module")
        .orDeployer()
        .change(
            OperationRequest.class,
            ChangeResult.class,
            (c, r) -> AuditCommandText.of(JsonHttp.module(c), r),
            this::operate);
  }

  /** Requires a mesh admin for a shared module, since other orgs use it and keep data in it. */
  static void requireOwn(Token caller, ModuleId module, OrgAdmin orgs) {
    if (!caller.isMeshAdmin() && orgs.isShared(module)) {
      caller.requireMeshAdmin(module.name() + " is shared with other orgs");
    }
  }

  /** The module that the path names, after {@link #requireOwn}. */
  static ModuleId own(Context context, OrgAdmin orgs) {
    requireOwn(GuardedRoutes.caller(context), JsonHttp.module(context), orgs);
    return JsonHttp.module(context);
  }

  private ChangeResult up(Context context, UpRequest request) {
    Token caller = GuardedRoutes.caller(context);
    if (request.template().declared().shares()) {
      caller.requireMeshAdmin("`shared: true` offers something to every org");
    }
    requireOwn(
        caller, new ModuleId(JsonHttp.org(context), request.template().name()), access.orgs());
    caller.requireModule(request.template().name());
    if (request.adopt() != null) {
      caller.require(OPERATOR, JsonHttp.org(context));
    }
    return controller
        .changes()
        .up(JsonHttp.org(context), request.withConsent(caller.attribute(request.consent())));
  }

  private ChangeResult operate(Context context, OperationRequest request) {
    Token caller = GuardedRoutes.caller(context);
    requireOwn(caller, JsonHttp.module(context), access.orgs());
    switch (request.operation()) {
      case ModuleOperation.Rollback _,
          ModuleOperation.Resume _,
          ModuleOperation.Promote _,
          ModuleOperation.Cancel _ -> {}
      default -> caller.require(OPERATOR, JsonHttp.org(context));
    }
    return controller
        .changes()
        .operate(
            JsonHttp.module(context),
            new OperationRequest(request.operation(), caller.attribute(request.consent())));
  }

  private ChangeResult removeData(Context context, DataRemovalRequest request) {
    requireOwn(GuardedRoutes.caller(context), JsonHttp.module(context), access.orgs());
    return controller.data().remove(JsonHttp.module(context), request);
  }

  private Status status(Context context) {
    Status status =
        controller.reports().status(JsonHttp.org(context), context.queryParam("module"));
    List<Problem> notices =
        Stream.concat(
                status.notices().stream(),
                process.notices(!status.assignments().isEmpty()).stream())
            .toList();
    return new Status(
        status.nodes(),
        status.assignments(),
        status.conditions(),
        notices,
        access.controllers().list());
  }

  private Status orgStatus(Context context) {
    Token caller = GuardedRoutes.caller(context);
    Optional.ofNullable(context.queryParam("module")).ifPresent(caller::requireModule);
    Status all = orgView(context).status(context.queryParam("module"));
    return new Status(
        all.nodes(),
        all.assignments().stream().filter(each -> caller.mayUse(each.module())).toList(),
        all.conditions().stream()
            .filter(each -> each.module() == null || caller.mayUse(each.module()))
            .toList(),
        all.notices());
  }

  /** A deployer's verdict includes the deployments that its change causes in other modules. */
  private void requireFollowable(Context context) {
    Token caller = GuardedRoutes.caller(context);
    ModuleId module = JsonHttp.module(context);
    if (!caller.mayUse(module.name())
        && !controller.deployments().followsAProvider(module, JsonHttp.deployment(context))) {
      caller.requireModule(module.name());
    }
  }

  private DeploymentView deployment(Context context) {
    requireFollowable(context);
    ModuleId module = JsonHttp.module(context);
    int number = JsonHttp.deployment(context);
    Long seen = JsonHttp.number(context.queryParam("cursor"));
    return isMeshAdmin(context)
        ? controller.deployments().deployment(module, number, seen)
        : orgView(context).deployment(module, number, seen);
  }

  private Listings.Events events(Context context) {
    Long after = JsonHttp.number(context.queryParam("after"));
    PageRequest page = PageRequest.of(context);
    String org = JsonHttp.org(context);
    boolean withMesh = isMeshAdmin(context);
    EventQueries queries = controller.events();
    String search = context.queryParam("search");
    if (search != null) {
      return new Listings.Events(
          queries.search(
              org, withMesh, SearchWords.of(search), level(context.queryParam("level"))));
    }
    if (page != null) {
      long from = Math.max(page.afterNumber(), after == null ? 0 : after);
      return new Listings.Events(queries.after(org, withMesh, from, page.limit() + 1).events());
    }
    return new Listings.Events(
        after == null ? queries.last(org, withMesh) : queries.next(org, withMesh, after));
  }

  private static Event.Level level(@Nullable String name) {
    return Stream.of(Event.Level.values())
        .filter(level -> name == null || Words.of(level).equals(name))
        .findFirst()
        .orElseThrow(
            () -> Problem.of(BAD_REQUEST, "level has to be info, warning or error").exception());
  }

  private OrgScopedQueries orgView(Context context) {
    return access.orgs().view(JsonHttp.org(context));
  }

  private static boolean isMeshAdmin(Context context) {
    return GuardedRoutes.caller(context).isMeshAdmin();
  }

  private Listings.Findings diagnose(Context context) {
    return new Listings.Findings(
        Stream.concat(
                orgView(context).diagnose().findings().stream(),
                controller
                    .backups()
                    .coverage()
                    .diagnose(controller.data().list(JsonHttp.org(context), false))
                    .stream())
            .toList());
  }
}
