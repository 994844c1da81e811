package dev.muster.api.server.routes;

import dev.muster.api.ApiPaths;
import dev.muster.api.server.guard.GuardedRoutes;
import dev.muster.api.server.http.JsonHttp;
import dev.muster.controller.access.orgs.OrgAdmin;
import dev.muster.controller.jobs.JobAdmin;
import dev.muster.model.access.TokenRole;
import dev.muster.model.jobs.JobDocuments;
import dev.muster.model.jobs.JobRun;
import io.javalin.http.Context;

/** The routes for scheduled jobs. */
record JobRoutes(JobAdmin jobs, OrgAdmin orgs) {
  private static final String JOB = ApiPaths.MODULE + "/jobs/{name}";

  void addTo(GuardedRoutes routes) {
    routes
        .route(TokenRole.VIEWER, ApiPaths.ORG + "/jobs", "Lists the scheduled jobs")
        .get(JobDocuments.Jobs.class, c -> jobs.list(JsonHttp.org(c)));
    routes
        .route(
            TokenRole.VIEWER, JOB + "/runs", "Lists the records of a job's due times, newest first")
        .get(JobDocuments.JobRuns.class, c -> jobs.runs(JsonHttp.module(c), JsonHttp.name(c)));
    routes
        .route(TokenRole.VIEWER, JOB + "/output", "Shows one run of a job, with its output")
        .query("run", "Its id; by default the newest that has begun.")
        .query("node", "For a job that runs on each node.")
        .get(
            JobRun.class,
            c ->
                jobs.run(
                    ModuleRoutes.own(c, orgs),
                    JsonHttp.name(c),
                    c.queryParam("run"),
                    c.queryParam("node")));
    routes
        .route(TokenRole.OPERATOR, JOB + "/run", "Runs a job now")
        .change(
            JobDocuments.RunJob.class,
            JobDocuments.JobChange.class,
            (c, r) ->
                AuditCommandText.words(words("run", c), AuditCommandText.flag("--node", r.node())),
            (c, r) -> jobs.start(ModuleRoutes.own(c, orgs), JsonHttp.name(c), r));
    routes
        .route(TokenRole.OPERATOR, JOB + "/pause", "Pauses a job's schedule, or resumes it")
        .change(
            JobDocuments.PauseJob.class,
            JobDocuments.JobChange.class,
            (c, r) -> words(r.paused() ? "pause" : "resume", c),
            (c, r) -> jobs.pause(ModuleRoutes.own(c, orgs), JsonHttp.name(c), r));
  }

  private static String words(String verb, Context context) {
    return AuditCommandText.words(
        "job " + verb, JsonHttp.module(context).name(), JsonHttp.name(context));
  }
}
