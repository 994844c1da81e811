package dev.muster.cli.replicas;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.muster.api.client.TwoWayApiStream;
import dev.muster.cli.session.CommandEnvironment;
import dev.muster.cli.session.Session;
import dev.muster.cli.session.TerminalMode;
import dev.muster.model.Bytes;
import dev.muster.model.ProblemException;
import dev.muster.model.StreamPart;
import dev.muster.model.plan.ExecOrRunCommand;
import dev.muster.model.plan.ExecRunOrCopyCommand;
import dev.muster.support.Failures;
import dev.muster.support.StreamParts;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.Stack;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.IParameterConsumer;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** A command that runs a program in or beside a replica, and exits with its exit code. */
abstract class InteractiveCommand implements Callable<Integer> {
  /** What is printed under {@code --json}. */
  private record Captured(int exitCode, String stdout, String stderr) {}

  final Session session;

  @Parameters(index = "0", paramLabel = "MODULE")
  String module = "";

  @Parameters(
      index = "1",
      paramLabel = "SERVICE",
      description = "May be left out before --, where there is only one.")
  String serviceOrProgram = "";

  @Parameters(index = "2..*", paramLabel = "COMMAND", parameterConsumer = Rest.class)
  List<String> rest = new ArrayList<>();

  @Mixin ReplicaOptions replica = new ReplicaOptions();

  @Option(
      names = {"-e", "--env"},
      paramLabel = "NAME[=VALUE]",
      description = "A variable; without a value, the shell's.")
  List<String> variables = new ArrayList<>();

  @Option(
      names = {"-u", "--user"},
      paramLabel = "USER",
      description = "Run as this user.")
  @Nullable String user;

  @Option(
      names = {"-w", "--workdir"},
      paramLabel = "DIR",
      description = "Run in this folder.")
  @Nullable String workingDir;

  @Option(
      names = {"-T", "--no-tty"},
      description = "Use no terminal, even on one.")
  boolean noTerminal;

  @Option(
      names = {"-i", "-t"},
      hidden = true)
  boolean[] ignoredDockerFlags = new boolean[0];

  InteractiveCommand(Session session) {
    this.session = session;
  }

  abstract ExecRunOrCopyCommand replicaCommand(ExecOrRunCommand invocation);

  @Nullable List<String> entrypoint() {
    return null;
  }

  @Nullable String service() {
    List<String> typed = session.arguments();
    int before = typed.size() - rest.size() - 2;
    return before >= 0
            && typed.indexOf("--") == before
            && typed.get(before + 1).equals(serviceOrProgram)
        ? null
        : serviceOrProgram;
  }

  @Override
  public Integer call() throws IOException {
    CommandEnvironment env = session.env();
    boolean terminal =
        env.inIsTerminal() && env.outIsTerminal() && !noTerminal && !session.wantsJson();
    List<String> command =
        service() == null
            ? Stream.concat(Stream.of(serviceOrProgram), rest.stream()).toList()
            : rest;
    ExecRunOrCopyCommand request =
        replicaCommand(
            new ExecOrRunCommand(
                command,
                entrypoint(),
                environment(),
                user,
                workingDir,
                true,
                terminal ? TerminalMode.size(env.caller()) : null));
    ByteArrayOutputStream stdout = new ByteArrayOutputStream();
    ByteArrayOutputStream stderr = new ByteArrayOutputStream();
    AtomicReference<IOException> unread = new AtomicReference<>();
    int code;
    try (TwoWayApiStream stream = replica.connect(session, module, service(), request);
        RawTerminal _ =
            terminal
                ? new RawTerminal(
                    env.caller(),
                    size -> stream.send(StreamParts.json(StreamPart.Lane.RESIZE, size)))
                : null) {
      Thread.ofPlatform().daemon().start(() -> feed(env.in(), stream, unread));
      code =
          session.wantsJson() ? drain(stream, stdout, stderr) : drain(stream, env.out(), env.err());
    } catch (ProblemException e) {
      IOException cause = unread.get();
      throw cause == null ? e : Failures.cannot("read standard input", cause);
    }
    session.show(new Captured(code, stdout.toString(UTF_8), stderr.toString(UTF_8)), (_, _) -> {});
    return code;
  }

  private SortedMap<String, String> environment() {
    SortedMap<String, String> environment = new TreeMap<>();
    for (String variable : variables) {
      String[] pair = variable.split("=", 2);
      String value = pair.length == 2 ? pair[1] : session.env().environment().get(variable);
      if (value != null) {
        environment.put(pair[0], value);
      }
    }
    return environment;
  }

  /** A failed read breaks the stream, since the program would take an end for the whole input. */
  private static void feed(
      InputStream in, TwoWayApiStream stream, AtomicReference<IOException> unread) {
    try {
      try {
        in.transferTo(StreamParts.output(StreamPart.Lane.IN, stream::send));
      } catch (IOException e) {
        // nohup leaves an input that is not open for reading, which means none.
        if (!"Bad file descriptor".equals(e.getMessage())) {
          unread.set(e);
          stream.close();
          return;
        }
      }
      stream.send(new StreamPart(StreamPart.Lane.IN, Bytes.EMPTY));
    } catch (ProblemException e) {
      // The command has ended, and its exit code is reported.
    }
  }

  private static int drain(TwoWayApiStream stream, OutputStream out, OutputStream err)
      throws IOException {
    int brokenPipe = 141;
    StreamPart part = stream.receive();
    for (; !StreamParts.isLast(part); part = stream.receive()) {
      (part.lane() == StreamPart.Lane.ERR ? err : out).write(part.data().toArray());
      if (out instanceof PrintStream printed && printed.checkError()) {
        return brokenPipe;
      }
    }
    return StreamParts.result(part, Integer.class);
  }

  /** Passes all words from the command's first one on to the command, even those like options. */
  static final class Rest implements IParameterConsumer {
    @Override
    @SuppressWarnings("JdkObsolete") // The stack is picocli's.
    public void consumeParameters(Stack<String> words, ArgSpec parameter, CommandSpec command) {
      List<String> rest = new ArrayList<>(words.reversed());
      words.clear();
      parameter.setValue(rest);
    }
  }
}
