package dev.muster.cli.data;

import dev.muster.api.ApiPaths;
import dev.muster.cli.session.Session;
import dev.muster.model.Words;
import dev.muster.model.data.DataDocuments;
import dev.muster.model.data.Protection;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code data protect} and {@code data unprotect}. */
final class ProtectCommands {
  private ProtectCommands() {}

  static String describe(@Nullable String module, Protection.@Nullable Policy policy) {
    String whose = module == null ? "The org's data" : "The data of " + module;
    return policy == null
        ? whose + " has no scheduled backups."
        : "%s goes to %s every %s. %s are kept, and one is verified every %s."
            .formatted(
                whose,
                policy.repository(),
                Words.duration(policy.every()),
                policy.keep().text(),
                Words.duration(policy.verifyEvery()));
  }

  @Command(
      description = "End the scheduled backups of the org, or of one module. The snapshots stay.")
  static class Unprotect implements Callable<Integer> {
    private final Session session;

    @Parameters(
        arity = "0..1",
        paramLabel = "MODULE",
        description = "With none, all of the org's, present and future.")
    @Nullable String module;

    @Option(names = "--dry-run", description = "Check the request, and change nothing.")
    boolean dryRun;

    Unprotect(Session session) {
      this.session = session;
    }

    DataDocuments.Protect request() {
      return new DataDocuments.Protect(module, true, null, null, null, null, dryRun);
    }

    @Override
    public Integer call() {
      return session.show(
          session
              .api()
              .post(
                  ApiPaths.org(session.org()) + "/protection",
                  request(),
                  DataDocuments.DataSettings.class),
          (out, result) ->
              out.line(
                  dryRun
                      ? "Nothing was changed: this was a dry run."
                      : describe(module, result.policy())));
    }
  }

  @Command(description = "Back data up on a schedule, starting now, and verify that it restores.")
  static final class Protect extends Unprotect {
    @Mixin RepositoryOption repository = new RepositoryOption();

    @Option(names = "--every", paramLabel = "DURATION", description = "How often (24h).")
    @Nullable Duration every;

    @Option(
        names = "--keep",
        paramLabel = "COUNTS",
        description =
            "How many hourly, daily, weekly, monthly and yearly snapshots stay (7d,4w,6m).")
    @Nullable String keep;

    @Option(
        names = "--verify-every",
        paramLabel = "DURATION",
        description = "How often the newest is restored and checked (168h). The first always is.")
    @Nullable Duration verifyEvery;

    Protect(Session session) {
      super(session);
    }

    @Override
    DataDocuments.Protect request() {
      return new DataDocuments.Protect(
          module, false, repository.name, every, keep, verifyEvery, dryRun);
    }
  }
}
