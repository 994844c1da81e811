package dev.muster.cli.fleet;

import dev.muster.api.ApiPaths;
import dev.muster.cli.output.Table;
import dev.muster.cli.output.TextPrinter;
import dev.muster.cli.session.Session;
import dev.muster.cli.session.UsageErrors;
import dev.muster.model.Words;
import dev.muster.model.network.ConnectionCheck;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "Try a TCP connection from a service, and say which step fails.")
final class NetworkCheckCommand implements Callable<Integer> {
  private static final Pattern TARGET = Pattern.compile("(.+):(\\d{1,5})");

  private final Session session;

  @Parameters(index = "0", paramLabel = "MODULE")
  String module = "";

  @Parameters(index = "1", paramLabel = "SERVICE")
  String service = "";

  @Parameters(index = "2", paramLabel = "TARGET:PORT")
  String target = "";

  @Option(names = "--node", paramLabel = "NODE", description = "Try it from this node.")
  @Nullable String node;

  NetworkCheckCommand(Session session) {
    this.session = session;
  }

  @Override
  public Integer call() {
    Matcher parts = TARGET.matcher(target);
    if (!parts.matches()) {
      throw UsageErrors.error(Words.quoted(target) + " has no port, as in db:5432");
    }
    ConnectionCheck check =
        session
            .api()
            .post(
                ApiPaths.module(session.module(module)) + "/connection-check",
                new ConnectionCheck.Request(
                    service, node, parts.group(1), Integer.parseInt(parts.group(2))),
                ConnectionCheck.class);
    int shown = session.show(check, this::print);
    return check.passed() ? shown : 1;
  }

  private void print(TextPrinter screen, ConnectionCheck check) {
    screen.line("From " + service + " on " + check.node() + " to " + target + ":");
    Table table = new Table("STEP", "RESULT", "DETAIL");
    check
        .steps()
        .forEach(step -> table.add(step.name(), step.passed() ? "ok" : "failed", step.detail()));
    table.print(screen);
  }
}
