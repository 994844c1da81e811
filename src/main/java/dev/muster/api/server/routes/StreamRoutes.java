package dev.muster.api.server.routes;

import static java.util.Objects.requireNonNullElse;

import dev.muster.api.ApiPaths;
import dev.muster.api.LogsRequest;
import dev.muster.api.server.guard.GuardedRoutes;
import dev.muster.api.server.http.JsonHttp;
import dev.muster.api.server.http.WebSocketRelay;
import dev.muster.controller.access.MeshAdminServices;
import dev.muster.controller.jobs.JobAdmin;
import dev.muster.controller.query.ReplicaStreams;
import dev.muster.link.stream.StreamEnd;
import dev.muster.model.Bytes;
import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.ProblemCode;
import dev.muster.model.StreamPart;
import dev.muster.model.access.Token;
import dev.muster.model.access.TokenRole;
import dev.muster.model.plan.ExecRunOrCopyCommand;
import dev.muster.model.report.LogBatch;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.view.ReplicaCommandRequest;
import dev.muster.support.Json;
import dev.muster.support.StreamParts;
import io.javalin.websocket.WsContext;
import java.util.List;
import java.util.stream.Stream;

/** The WebSocket routes. Each relays parts between its client and the nodes' streams. */
record StreamRoutes(ReplicaStreams replicaStreams, JobAdmin jobs, MeshAdminServices access) {

  void addTo(GuardedRoutes routes) {
    routes
        .route(
            TokenRole.OPERATOR,
            ApiPaths.MODULE + "/visit",
            "Runs a command in a replica, or copies files")
        .stream(
            ReplicaCommandRequest.class,
            (context, request) -> {
              ModuleId module = ownModule(context);
              ReplicaCommandRequest command =
                  JsonHttp.parse(request.toArray(), ReplicaCommandRequest.class);
              if (command.errand() instanceof ExecRunOrCopyCommand.Run) {
                return List.of(run(GuardedRoutes.caller(context), module, command));
              }
              return List.of(
                  access
                      .audit()
                      .record(
                          GuardedRoutes.caller(context),
                          module.org(),
                          AuditCommandText.of(module, command),
                          () -> replicaStreams.visit(module, command)));
            });
    routes
        .route(
            TokenRole.VIEWER,
            ApiPaths.MODULE + "/logs",
            "Streams a module's logs, a line in each message")
        .orDeployer()
        .stream(
            LogsRequest.class,
            new WebSocketRelay.Opener() {
              @Override
              public List<StreamEnd> open(WsContext context, Bytes request) {
                return logs(context, request);
              }

              @Override
              public Stream<StreamPart> toClient(StreamPart batch) {
                return Json.read(batch.data().toArray(), LogBatch.class)
                    .replicaLines()
                    .map(line -> StreamParts.json(StreamPart.Lane.OUT, line));
              }
            });
    routes
        .route(
            TokenRole.VIEWER,
            ApiPaths.MODULE + "/log-batches",
            "Streams a module's logs, many lines in each message")
        .orDeployer()
        .stream(LogsRequest.class, this::logs);
    routes
        .open(
            ApiPaths.NODE_STREAMS,
            "Carries one stream of a node, which gives the stream's ticket as its token")
        .nodeStreams();
  }

  /** Unlike a shell in a replica, a {@code run} is work whose failure matters. */
  private StreamEnd run(Token caller, ModuleId module, ReplicaCommandRequest command) {
    String text = AuditCommandText.of(module, command);
    return access
        .audit()
        .recordLater(
            caller,
            module.org(),
            text,
            audit -> {
              StreamEnd stream = replicaStreams.visit(module, command);
              stream.watchLast(last -> {
                Integer code =
                    last.lane() == StreamPart.Lane.RESULT
                        ? StreamParts.result(last, Integer.class)
                        : null;
                boolean good = code != null && code == 0;
                audit.accept(good ? ChangeOutcome.DONE : ChangeOutcome.FAILED);
                if (!good) {
                  jobs.oneOffFailed(
                      module,
                      "a run of "
                          + requireNonNullElse(command.service(), module.name())
                          + " by "
                          + caller.name()
                          + (code == null ? " has failed" : " exited with code " + code));
                }
              });
              return stream;
            });
  }

  private List<StreamEnd> logs(WsContext context, Bytes request) {
    ModuleId module = ownModule(context);
    LogsRequest logs = JsonHttp.parse(request.toArray(), LogsRequest.class);
    if (!logs.query().follow()) {
      jobs.requireLogs(module, logs.services());
    }
    List<StreamEnd> streams =
        replicaStreams.logs(module, logs.services(), logs.node(), logs.query(), logs.deployment());
    // With no stream to end, the caller would wait for ever.
    if (streams.isEmpty()) {
      throw Problem.of(
              ProblemCode.NOT_STARTED,
              "deployment %d of %s ran no replica on %s"
                  .formatted(
                      logs.deployment(),
                      module,
                      requireNonNullElse(logs.node(), "a node that the mesh still has")))
          .withFixes(module.command("history"))
          .exception();
    }
    return streams;
  }

  private ModuleId ownModule(WsContext context) {
    ModuleId module = new ModuleId(context.pathParam("org"), context.pathParam("module"));
    ModuleRoutes.requireOwn(GuardedRoutes.caller(context), module, access.orgs());
    return module;
  }
}
