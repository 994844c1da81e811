package dev.muster.cli;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.CONTROLLER_UNREACHABLE;
import static dev.muster.model.ProblemCode.DISK_FULL;
import static dev.muster.model.ProblemCode.OPERATION_FAILED;
import static dev.muster.model.ProblemCode.WRONG_USAGE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.muster.cli.session.CommandEnvironment;
import dev.muster.cli.session.DaemonEntryPoints;
import dev.muster.cli.session.DurationOption;
import dev.muster.cli.session.ExitCode;
import dev.muster.cli.session.Session;
import dev.muster.model.Problem;
import dev.muster.model.Suggestions;
import dev.muster.model.Words;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.view.ChangeResult;
import dev.muster.support.Failures;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import picocli.CommandLine;

/** Parses a command line, runs the command, and turns a failure into a message and exit code. */
public final class Cli {

  private Cli() {}

  public static int run(List<String> arguments, CommandEnvironment env) {
    return run(arguments, env, DaemonEntryPoints.NONE);
  }

  public static int run(List<String> arguments, CommandEnvironment env, DaemonEntryPoints daemons) {
    Session session = new Session(arguments, env, daemons);
    CommandLine root = commandLine(session, arguments);
    root.setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setUsageHelpWidth(100)
        .setUsageHelpLongOptionsMaxWidth(28)
        .registerConverter(Duration.class, DurationOption::parse)
        .setOut(new PrintWriter(env.out(), true, UTF_8))
        .setErr(new PrintWriter(env.err(), true, UTF_8))
        .setParameterExceptionHandler((failure, _) -> wrongUsage(session, failure))
        .setExecutionStrategy(parsed -> {
          // The commands that change something are those that can be tried first.
          if (parsed.asCommandLineList().getLast().getCommandSpec().findOption("--dry-run")
              != null) {
            session.announceMesh();
          }
          return new CommandLine.RunLast().execute(parsed);
        })
        .setExecutionExceptionHandler((failure, _, _) -> failed(session, failure));
    if (arguments.isEmpty()) {
      root.usage(root.getErr());
      return ExitCode.WRONG_USAGE;
    }
    return root.execute(arguments.toArray(String[]::new));
  }

  /** Builds a parser with only the command that the arguments name, or else with all commands. */
  public static CommandLine commandLine(Session session, List<String> arguments) {
    CommandLine root = new CommandLine(session);
    Map<String, Function<Session, Object>> commands = CommandTable.all();
    // Reading every command's options costs more than most commands take to run.
    if (!arguments.isEmpty() && commands.containsKey(arguments.getFirst())) {
      commands.keySet().retainAll(List.of(arguments.getFirst()));
    }
    commands.forEach((name, command) -> root.addSubcommand(name, command.apply(session)));
    return root;
  }

  private static int wrongUsage(Session session, CommandLine.ParameterException failure) {
    CommandLine command = failure.getCommandLine();
    String message = requireNonNullElse(failure.getMessage(), "wrong usage");
    Problem problem =
        Problem.of(WRONG_USAGE, Character.toLowerCase(message.charAt(0)) + message.substring(1));
    if (failure instanceof CommandLine.UnmatchedArgumentException unmatched
        && !unmatched.getUnmatched().isEmpty()) {
      String word = unmatched.getUnmatched().getFirst();
      Set<String> known =
          word.startsWith("-")
              ? command.getCommandSpec().optionsMap().keySet()
              : command.getSubcommands().keySet();
      if (!word.startsWith("-") && !known.isEmpty()) {
        problem = problem.withMessage("there is no command " + Words.quoted(word));
      }
      problem =
          Suggestions.nearest(word, known)
              .map(guess -> "Did you mean " + guess + "?")
              .map(problem::withHint)
              .orElse(problem);
    }
    session.report(
        ChangeResult.of(
            ChangeOutcome.REFUSED,
            List.of(problem.withFixes(command.getCommandSpec().qualifiedName() + " --help"))));
    return ExitCode.WRONG_USAGE;
  }

  private static int failed(Session session, Exception failure) {
    List<Problem> problems = Failures.problems("run the command", failure);
    boolean refused =
        problems.stream()
            .noneMatch(each -> each.is(OPERATION_FAILED, DISK_FULL, CONTROLLER_UNREACHABLE));
    session.report(
        ChangeResult.of(refused ? ChangeOutcome.REFUSED : ChangeOutcome.FAILED, problems));
    return problems.getFirst().is(WRONG_USAGE) ? ExitCode.WRONG_USAGE : ExitCode.FAILURE;
  }
}
