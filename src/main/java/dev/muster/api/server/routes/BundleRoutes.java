package dev.muster.api.server.routes;

import static dev.muster.api.ApiPaths.ORG;
import static dev.muster.model.access.TokenRole.OPERATOR;

import dev.muster.api.server.guard.GuardedRoutes;
import dev.muster.api.server.guard.RouteSpec.Content;
import dev.muster.api.server.http.BodyLimit;
import dev.muster.api.server.http.JsonHttp;
import dev.muster.controller.state.BundleStore;
import dev.muster.model.ProblemException;
import dev.muster.model.source.BundleManifest;
import dev.muster.model.view.Listings;
import io.javalin.http.Context;
import io.javalin.http.HandlerType;
import java.io.IOException;
import java.io.InputStream;

/** The routes that store a module's files. */
record BundleRoutes(BundleStore bundles) {
  void addTo(GuardedRoutes routes) {
    routes
        .route(OPERATOR, ORG + "/bundles/{hash}", "Tells whether a bundle of files is stored")
        .orDeployer()
        .get(Boolean.class, c -> bundles.has(JsonHttp.org(c), c.pathParam("hash")));
    routes
        .route(OPERATOR, ORG + "/bundles/{hash}", "Stores a bundle of files under its SHA-256")
        .orDeployer()
        .upTo(16 * 1024 * BodyLimit.MIB)
        .raw(
            HandlerType.PUT,
            Content.of("application/x-tar"),
            Content.json(Boolean.class),
            c -> receive(c, body -> bundles.put(JsonHttp.org(c), c.pathParam("hash"), body)));
    routes
        .route(
            OPERATOR,
            ORG + "/segments",
            "Stores segments of bundles, each after its length in four bytes")
        .orDeployer()
        .upTo(16 * 1024 * BodyLimit.MIB)
        .raw(
            HandlerType.PUT,
            Content.of("application/octet-stream"),
            Content.json(Boolean.class),
            c -> receive(c, body -> bundles.putSegments(JsonHttp.org(c), body)));
    routes
        .route(
            OPERATOR,
            ORG + "/bundles",
            "Lists the segments that a bundle lacks, and stores it if there are none")
        .orDeployer()
        .raw(
            HandlerType.POST,
            Content.json(BundleManifest.class),
            Content.json(Listings.MissingSegments.class),
            c ->
                JsonHttp.answer(
                    c,
                    new Listings.MissingSegments(
                        bundles.register(
                            JsonHttp.org(c), JsonHttp.body(c, BundleManifest.class)))));
  }

  private interface Receiver {
    void accept(InputStream body) throws IOException;
  }

  private static void receive(Context context, Receiver receiver) throws IOException {
    try {
      receiver.accept(BodyLimit.of(context));
    } catch (ProblemException e) {
      JsonHttp.drain(context);
      throw e;
    }
    JsonHttp.answer(context, true);
  }
}
