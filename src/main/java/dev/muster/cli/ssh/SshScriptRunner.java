package dev.muster.cli.ssh;

import static dev.muster.model.ProblemCode.NODE_SETUP_FAILED;
import static dev.muster.model.ProblemCode.SSH_FAILED;
import static dev.muster.model.ProblemCode.TOOL_MISSING;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.muster.cli.secrets.SecretValueInput;
import dev.muster.cli.session.Session;
import dev.muster.model.Bytes;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.Words;
import dev.muster.support.SafeFiles;
import dev.muster.support.Subprocess;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs the functions of {@code setup.sh} as root on another machine, over one connection. */
final class SshScriptRunner implements AutoCloseable {
  private static final int SSH_ERROR = 255;

  /**
   * The script is the first line of standard input, and the rest is for the script. So the command
   * is the same in every login shell, and the process list shows nothing.
   */
  private static final String RUN_FIRST_LINE =
      "sh -c 'read -r script && eval \"$(echo \"$script\" | base64 -d)\"'";

  /** Writes what a function reads from standard input. */
  @FunctionalInterface
  interface Input {
    Input NONE = _ -> {};

    void writeTo(OutputStream out) throws IOException;
  }

  private record Ended(int exit, List<String> lines) {}

  private final Session session;
  private final String destination;
  private final Path folder;
  private final List<String> ssh = new ArrayList<>(List.of("ssh", "-T"));
  private String sudo = "";
  private Bytes password = Bytes.EMPTY;

  /** {@code options} are those of {@code ssh -o}, and win over Muster's. */
  SshScriptRunner(Session session, String destination, List<String> options) throws IOException {
    this.session = session;
    this.destination = destination;
    folder = Files.createTempDirectory("muster-ssh");
    Stream.concat(
            options.stream(),
            Stream.of(
                "ControlMaster=auto",
                "ControlPath=" + folder.resolve("socket"),
                "ControlPersist=60",
                "ServerAliveInterval=30"))
        .forEach(option -> ssh.addAll(List.of("-o", option)));
  }

  /** Connects, and finds out how to become root. */
  void logIn() throws IOException, InterruptedException {
    if (ssh("test `id -u` = 0", Input.NONE).exit() == 0) {
      return;
    }
    // With -k, sudo asks each time or never, whatever it remembers.
    sudo = "sudo -k -n -H ";
    if (attempt("true", Input.NONE).exit() == 0) {
      return;
    }
    if (ssh("sh -c 'command -v sudo'", Input.NONE).exit() != 0) {
      throw notRoot("it has no sudo", List.of());
    }
    sudo = "sudo -k -S -p '' -H ";
    password = SecretValueInput.read(session, "The sudo password on " + destination, false);
    Ended ended = ssh(withErrors(sudo + "true"), this::sendPassword);
    if (ended.exit() != 0) {
      throw notRoot("sudo has refused", ended.lines());
    }
  }

  /**
   * Returns what the function printed.
   *
   * @param action such as "install packages", for an error
   */
  List<String> run(String action, List<String> call, Input input)
      throws IOException, InterruptedException {
    String line = call.stream().map(Words::quoted).collect(Collectors.joining(" "));
    Ended ended = attempt(script() + line, input);
    if (ended.exit() != 0) {
      List<String> lines = ended.lines();
      throw Problem.of(NODE_SETUP_FAILED, "cannot " + action + " on " + destination)
          .withHint("Correct that, and run the same command again. It goes on where it stopped.")
          .withLogs(lines.subList(Math.max(0, lines.size() - 20), lines.size()))
          .exception();
    }
    return ended.lines();
  }

  private Ended attempt(String script, Input input) throws IOException, InterruptedException {
    return ssh(
        withErrors(sudo + RUN_FIRST_LINE),
        out -> {
          sendPassword(out);
          out.write(Base64.getEncoder().encode(script.getBytes(UTF_8)));
          out.write('\n');
          input.writeTo(out);
        });
  }

  private void sendPassword(OutputStream out) throws IOException {
    if (password.size() > 0) {
      out.write(password.toArray());
      out.write('\n');
    }
  }

  /** Standard error is left to {@code ssh} itself, for its questions and warnings. */
  private static String withErrors(String command) {
    return "sh -c " + Words.quoted("exec " + command + " 2>&1");
  }

  private Ended ssh(String command, Input input) throws IOException, InterruptedException {
    Process process = start(command);
    FutureTask<List<String>> lines =
        new FutureTask<>(() -> process.inputReader(UTF_8).lines().toList());
    Thread.ofPlatform().daemon().start(lines);
    try (OutputStream out = process.getOutputStream()) {
      input.writeTo(out);
    } catch (IOException e) {
      // A command that ends early closes the pipe, and its exit code says more.
      if (process.waitFor() == 0) {
        throw e;
      }
    }
    if (process.waitFor() == SSH_ERROR) {
      throw Problem.of(SSH_FAILED, "ssh has no connection to " + destination)
          .withHint("Muster uses your own ssh and its settings, so this has to work:")
          .withFixes("ssh " + Words.quoted(destination) + " true")
          .exception();
    }
    try {
      return new Ended(process.exitValue(), lines.get());
    } catch (ExecutionException e) {
      throw new IOException(e);
    }
  }

  private Process start(String command) {
    try {
      return builder("--", destination, command)
          .redirectError(ProcessBuilder.Redirect.INHERIT)
          .start();
    } catch (IOException e) {
      throw Problem.of(TOOL_MISSING, "ssh is not installed here")
          .withFixes("sudo apt install openssh-client")
          .exception(e);
    }
  }

  private ProcessBuilder builder(String... arguments) {
    ProcessBuilder builder =
        new ProcessBuilder(Stream.concat(ssh.stream(), Stream.of(arguments)).toList());
    builder.environment().clear();
    builder.environment().putAll(session.env().environment());
    // A setting such as `SendEnv *` must not carry it to the machine.
    builder.environment().remove("MUSTER_TOKEN");
    return builder;
  }

  private ProblemException notRoot(String why, List<String> lines) {
    return Problem.of(SSH_FAILED, "cannot become root on " + destination + ": " + why)
        .withHint("Log in as root, or as a user who may use sudo.")
        .withLogs(lines)
        .exception();
  }

  private static String script() throws IOException {
    try (InputStream in = requireNonNull(SshScriptRunner.class.getResourceAsStream("setup.sh"))) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }

  @Override
  public void close() throws IOException {
    if (Files.exists(folder.resolve("socket"))) {
      Subprocess.run(
          builder("-O", "exit", "--", destination),
          Duration.ofSeconds(10),
          OutputStream.nullOutputStream());
    }
    SafeFiles.deleteTree(folder);
  }
}
