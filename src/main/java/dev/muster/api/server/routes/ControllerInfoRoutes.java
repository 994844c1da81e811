package dev.muster.api.server.routes;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.NOT_HERE;
import static dev.muster.model.ProblemCode.NOT_READY;

import dev.muster.api.ApiPaths;
import dev.muster.api.server.guard.GuardedRoutes;
import dev.muster.api.server.guard.RouteSpec;
import dev.muster.api.server.guard.RouteSpec.Content;
import dev.muster.api.server.http.JsonHttp;
import dev.muster.api.server.openapi.OpenApi;
import dev.muster.controller.ControllerServices;
import dev.muster.controller.access.MeshAdminServices;
import dev.muster.model.Problem;
import dev.muster.model.access.TokenRole;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.view.ChangeResult;
import dev.muster.model.view.HealthResponse;
import dev.muster.model.view.Listings;
import io.javalin.http.HandlerType;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The routes about the controller itself. */
final class ControllerInfoRoutes {
  private final ControllerServices controller;
  private final MeshAdminServices access;
  private final ControllerProcess process;
  private final Supplier<List<GuardedRoutes.Route>> all;
  private volatile @Nullable JsonNode document;

  ControllerInfoRoutes(
      ControllerServices controller,
      MeshAdminServices access,
      ControllerProcess process,
      Supplier<List<GuardedRoutes.Route>> all) {
    this.controller = controller;
    this.access = access;
    this.process = process;
    this.all = all;
  }

  void addTo(GuardedRoutes routes) {
    addOpen(routes);
    routes
        .route(TokenRole.MESH_ADMIN, ApiPaths.DOCTOR, "Checks the controller and every node")
        .get(Listings.Findings.class, _ -> diagnose());
    routes
        .route(
            TokenRole.MESH_ADMIN,
            ApiPaths.SHUTDOWN,
            "Stops the controller; on its home's port only")
        .raw(
            HandlerType.POST,
            null,
            RouteSpec.Content.json(ChangeResult.class),
            context -> {
              if (context.req().isSecure()) {
                throw Problem.of(NOT_HERE, "a controller is stopped on its own machine")
                    .exception();
              }
              JsonHttp.answer(context, ChangeResult.of(ChangeOutcome.DONE, List.of()));
              process.shutdown();
            });
  }

  /** Adds the routes that need no token. They reveal nothing about the mesh. */
  private void addOpen(GuardedRoutes routes) {
    routes
        .open(ApiPaths.HEALTH, "Answers as long as the process does")
        .get(HealthResponse.class, _ -> new HealthResponse(true));
    routes
        .open(ApiPaths.READY, "Answers if the controller can do its work, and else fails with 503")
        .get(HealthResponse.class, _ -> ready());
    routes
        .open(ApiPaths.OPEN_API, "Gives this document")
        .raw(HandlerType.GET, null, Content.of(JsonHttp.JSON), c -> JsonHttp.answer(c, document()));
    Content pem = Content.of("application/x-pem-file");
    routes
        .open(ApiPaths.CA, "Gives the certificate of the mesh's CA")
        .raw(
            HandlerType.GET,
            null,
            pem,
            c -> c.result(access.tokens().authorityCertificate()).contentType(pem.mediaType()));
  }

  /** The detailed cause may name any org's module, so only {@code doctor} shows it. */
  private HealthResponse ready() {
    Optional<String> reason = process.unready().or(controller.loopHealth()::unready);
    if (reason.isPresent()) {
      throw Problem.of(NOT_READY, reason.get()).withFixes("muster doctor").exception();
    }
    return new HealthResponse(true);
  }

  private Listings.Findings diagnose() {
    return new Listings.Findings(
        Stream.of(
                process.diagnose(),
                controller.doctor().findings(),
                controller
                    .backups()
                    .coverage()
                    .diagnoseAll(org -> controller.data().list(org, false)))
            .flatMap(List::stream)
            .toList());
  }

  private JsonNode document() {
    JsonNode known = document;
    if (known == null) {
      known = OpenApi.of(all.get());
      document = known;
    }
    return known;
  }
}
