package dev.muster.cli.packaging;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.muster.cli.Cli;
import dev.muster.cli.CommandTable;
import dev.muster.cli.session.CommandEnvironment;
import dev.muster.cli.session.DaemonEntryPoints;
import dev.muster.cli.session.ExitCode;
import dev.muster.cli.session.Session;
import dev.muster.support.ThisBuild;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/**
 * Writes a package's completions and its man page, which is made of the commands' own help so that
 * the two cannot differ.
 */
public final class ManPageAndCompletionsWriter {
  private static final String HEAD =
      """
      .TH MUSTER 1 "" "muster VERSION" "Muster"
      .nh
      .ad l
      .SH NAME
      muster \\- run Compose files on a fleet of Linux machines
      .SH SYNOPSIS
      .B muster
      .I COMMAND
      [\\fIOPTIONS\\fR]
      .SH DESCRIPTION
      Muster calls a deployment a success only when the machines state that the new revision is
      healthy. Where other tools guess, it refuses and says what to type.
      .SH OPTIONS
      """;
  private static final String TAIL =
      """
      .SH EXIT STATUS
      0 for done, accepted or nothing to do; 1 for refused, rolled back, paused or failed; 2 for
      wrong usage; 3 where \\-\\-check found changes waiting.
      .SH ENVIRONMENT
      .TP
      .B MUSTER_HOME
      Holds all state and credentials (~/.local/state/muster).
      .TP
      .B MUSTER_JAVA_OPTIONS
      Further options for the JVM.
      .SH SEE ALSO
      The manual, in share/doc/muster beside this page's share/man.
      """;

  private ManPageAndCompletionsWriter() {}

  /** The argument is the package's {@code share} folder. */
  public static void main(String[] arguments) throws IOException {
    Path share = Path.of(arguments[0]);
    write(share.resolve("man/man1/muster.1"), page());
    write(share.resolve("bash-completion/completions/muster"), completion("bash"));
    write(share.resolve("zsh/vendor-completions/_muster"), completion("zsh"));
    write(share.resolve("fish/vendor_completions.d/muster.fish"), completion("fish"));
  }

  private static void write(Path file, String text) throws IOException {
    Files.createDirectories(requireNonNull(file.getParent()));
    Files.writeString(file, text);
  }

  private static String completion(String shell) throws IOException {
    ByteArrayOutputStream script = new ByteArrayOutputStream();
    CommandEnvironment env =
        new CommandEnvironment(
            Map.of(),
            Path.of("/"),
            System.in,
            new PrintStream(script, true, UTF_8),
            System.err,
            false,
            false,
            false);
    if (Cli.run(List.of("completion", shell), env) != ExitCode.SUCCESS) {
      throw new IOException("there is no completion for " + shell);
    }
    return script.toString(UTF_8);
  }

  private static String page() {
    Session session =
        new Session(
            List.of(), CommandEnvironment.ofThisProcess(System.out), DaemonEntryPoints.NONE);
    StringBuilder page = new StringBuilder(HEAD.replace("VERSION", ThisBuild.RELEASE));
    new CommandLine(session).getCommandSpec().options().forEach(option -> describe(option, page));
    page.append(".SH COMMANDS\n");
    CommandTable.all()
        .forEach((name, make) -> {
          Object command = make.apply(session);
          describe(
              "muster " + name,
              command instanceof CommandLine group ? group : new CommandLine(command),
              page);
        });
    return page.append(TAIL).toString();
  }

  private static void describe(String name, CommandLine command, StringBuilder page) {
    CommandSpec spec = command.getCommandSpec();
    if (spec.usageMessage().hidden()) {
      return;
    }
    if (command.getSubcommands().isEmpty()) {
      Stream<String> words =
          spec.positionalParameters().stream().map(ManPageAndCompletionsWriter::label);
      page.append(".SS \"")
          .append(text(Stream.concat(Stream.of(name), words).collect(Collectors.joining(" "))))
          .append("\"\n")
          .append(text(spec.usageMessage().description()))
          .append('\n');
      spec.args().stream()
          .filter(each -> !each.hidden() && each.description().length > 0)
          .forEach(each -> describe(each, page));
    }
    command.getSubcommands().forEach((word, inner) -> describe(name + " " + word, inner, page));
  }

  private static void describe(ArgSpec argument, StringBuilder page) {
    page.append(".TP\n.B \"")
        .append(text(label(argument)))
        .append("\"\n")
        .append(text(argument.description()))
        .append('\n');
  }

  private static String label(ArgSpec argument) {
    if (argument instanceof OptionSpec option) {
      return String.join(", ", option.names())
          + (option.arity().max() == 0 ? "" : " " + option.paramLabel());
    }
    String label = argument.paramLabel() + (argument.isMultiValue() ? "..." : "");
    return argument.arity().min() == 0 ? "[" + label + "]" : label;
  }

  /** The zero-width start keeps a first dot or quote from being read as a request. */
  private static String text(String... lines) {
    return "\\&"
        + String.join(" ", lines)
            .replaceAll("\\s+", " ")
            .replace("\\", "\\e")
            .replace("-", "\\-")
            .replace("\"", "\\(dq");
  }
}
