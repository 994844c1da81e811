package dev.muster.api.server.openapi;

import static java.util.Objects.requireNonNull;

import dev.muster.api.ApiHeaders;
import dev.muster.api.ApiPaths;
import dev.muster.api.server.guard.GuardedRoutes;
import dev.muster.api.server.guard.RouteSpec;
import dev.muster.api.server.guard.RouteSpec.Content;
import dev.muster.api.server.guard.RouteSpec.Kind;
import dev.muster.api.server.http.BodyLimit;
import dev.muster.api.server.http.JsonHttp;
import dev.muster.api.server.http.PageRequest;
import dev.muster.model.Words;
import dev.muster.model.view.ChangeResult;
import dev.muster.support.Json;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Generates the OpenAPI document from the server's routes, so that the two cannot differ. */
public final class OpenApi {
  private static final Pattern PATH_PARAMETER = Pattern.compile("[{<](\\w+)[}>]");

  private final ObjectNode document = Json.MAPPER.createObjectNode();
  private final ObjectNode paths;
  private final JsonSchemas answers;
  private final JsonSchemas requests;

  private OpenApi() {
    document.put("openapi", "3.1.0");
    document
        .putObject("info")
        .put("title", "Muster")
        .put("version", "1")
        .put(
            "description",
            "The API of Muster's command line and console. Within version 1, routes, fields and the"
                + " values of enums may be added; none is removed or retyped. A field that has no"
                + " value is left out.");
    document.putArray("security").addObject().putArray("token");
    paths = document.putObject("paths");
    ObjectNode components = document.putObject("components");
    components
        .putObject("securitySchemes")
        .putObject("token")
        .put("type", "http")
        .put("scheme", "bearer")
        .put("description", "What `muster token add` prints.");
    answers = new JsonSchemas(components.putObject("schemas"), false);
    requests = new JsonSchemas(components.withObjectProperty("schemas"), true);
    components
        .putObject("responses")
        .putObject("Refusal")
        .put("description", "Refused (4xx) or failed (5xx). Each problem has a stable `code`.")
        .set("content", content(Content.json(ChangeResult.class), answers));
  }

  public static JsonNode of(List<GuardedRoutes.Route> routes) {
    OpenApi api = new OpenApi();
    // Responses come first, so that a type used in both directions gets its plain name there.
    routes.forEach(route -> content(requireNonNull(route.declared()).response(), api.answers));
    routes.stream().sorted(Comparator.comparing(GuardedRoutes.Route::path)).forEach(api::add);
    return api.document;
  }

  private void add(GuardedRoutes.Route route) {
    RouteSpec declared = requireNonNull(route.declared());
    String method =
        declared.kind() == Kind.SOCKET ? "get" : route.method().toLowerCase(Locale.ROOT);
    String path = PATH_PARAMETER.matcher(route.path()).replaceAll("{$1}");
    ObjectNode operation = paths.withObjectProperty(path).putObject(method);
    operation.put("operationId", name(method, path)).put("summary", declared.summary());
    if (declared.role() == null) {
      operation.putArray("security");
    } else {
      operation.put(
          "description",
          "It takes the role `"
              + Words.of(declared.role())
              + (declared.deployers() == RouteSpec.Deployers.NONE ? "`." : "`, or `deployer`."));
      operation.put("x-muster-role", Words.of(declared.role()));
    }
    addParameters(operation.putArray("parameters"), path, declared);
    ObjectNode responses = Json.MAPPER.createObjectNode();
    Content request = declared.request();
    if (request != null && declared.kind() == Kind.SOCKET) {
      operation.set("x-muster-first-message", content(request, requests));
      responses
          .putObject("101")
          .put(
              "description",
              "A WebSocket. Each binary message is one byte that names its lane, and then its data."
                  + " The client's first is the request.");
    } else {
      if (request != null) {
        operation
            .putObject("requestBody")
            .put("required", true)
            .put("description", "At most " + BodyLimit.size(declared.mostBytes()) + ".")
            .put("x-muster-most-bytes", declared.mostBytes())
            .set("content", content(request, requests));
      }
      responses
          .putObject("200")
          .put("description", "The answer.")
          .set("content", content(declared.response(), answers));
    }
    responses.putObject("default").put("$ref", "#/components/responses/Refusal");
    operation.set("responses", responses);
  }

  private void addParameters(ArrayNode all, String path, RouteSpec declared) {
    PATH_PARAMETER
        .matcher(path)
        .results()
        .forEach(found ->
            all.addObject()
                .put("name", found.group(1))
                .put("in", "path")
                .put("required", true)
                .set("schema", JsonSchemas.typed("string")));
    declared
        .query()
        .forEach(each ->
            parameter(
                all,
                "query",
                each.name(),
                each.numeric() ? "integer" : "string",
                each.description()));
    switch (declared.kind()) {
      case PAGED -> {
        parameter(all, "query", "limit", "integer", "Asks for a page of so many rows.")
            .put("minimum", 1)
            .put("maximum", PageRequest.LARGEST);
        parameter(all, "query", "page", "string", "The `next` of the page before.");
        answers
            .propertiesOf(requireNonNull(declared.response().type()))
            .set(
                "next",
                JsonSchemas.typed("string")
                    .put("description", "On a page that is not the last: pass it as `page`."));
      }
      case CHANGE ->
          parameter(
              all,
              "header",
              ApiHeaders.IDEMPOTENCY_KEY,
              "string",
              "Random, and new for each change. The same request with the same key gets the first"
                  + " answer and changes nothing, for a day.");
      case PLAIN, SOCKET -> {}
    }
    if (declared.response().mediaType().equals(JsonHttp.EVENT_STREAM)) {
      parameter(
          all, "header", ApiHeaders.LAST_EVENT_ID, "string", "The last `id` that the client has.");
    }
  }

  /** Adds a parameter, and returns its schema. */
  private static ObjectNode parameter(
      ArrayNode all, String place, String name, String type, String description) {
    return all.addObject()
        .put("name", name)
        .put("in", place)
        .put("description", description)
        .putObject("schema")
        .put("type", type);
  }

  private static ObjectNode content(Content content, JsonSchemas schemas) {
    ObjectNode all = Json.MAPPER.createObjectNode();
    ObjectNode media = all.putObject(content.mediaType());
    if (content.type() != null) {
      media.set(
          content.mediaType().equals(JsonHttp.JSON) ? "schema" : "x-muster-item-schema",
          schemas.of(content.type()));
    }
    return all;
  }

  /** The operation's id, such as {@code getOrgModuleDeployments}. */
  private static String name(String method, String path) {
    String words = path.replaceFirst("^" + ApiPaths.ROOT, "").replaceAll("(\\w)s/\\{\\w+}", "$1");
    return method
        + Pattern.compile("\\W+(\\w?)")
            .matcher(words)
            .replaceAll(found -> found.group(1).toUpperCase(Locale.ROOT));
  }
}
