package dev.muster.system.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.manual.Page;
import dev.muster.system.Muster;
import dev.muster.testbed.Commands;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Types the lines of a page's shell blocks in order, each on the machine that its prompt names, and
 * requires each to succeed. Like a person, it pastes the last token for {@code TOKEN}, leaves
 * {@code serve} and {@code node run} running, and ends {@code logs -f} once that has printed
 * something.
 */
final class Reader {
  /** What the manual's machines are called, and their addresses there. */
  static final Map<String, String> ADDRESSES =
      Map.of(Fleet.CORE, "10.0.0.1", Fleet.EAST, "10.0.0.2", Fleet.WEST, "10.0.0.3");

  /** A command that is not run as written. With an empty {@code instead}, it is not run at all. */
  record Departure(String written, String instead, String reason) {}

  private final Fleet fleet;
  private final Path folder;
  private final Deque<Page.Line> lines;
  private final Map<String, Departure> departures = new HashMap<>();
  private String token = "TOKEN";

  /** {@code folder} is its working directory and its {@code ~}, and holds its /etc/hosts. */
  Reader(String page, Fleet fleet, Path folder, Departure... exceptions) throws IOException {
    this.fleet = fleet;
    this.folder = folder;
    lines = new ArrayDeque<>(Page.of(page).shellLines());
    for (Departure departure : exceptions) {
      assertThat(lines).extracting(Page.Line::command).contains(departure.written());
      departures.put(departure.written(), departure);
    }
    Commands.output("cp", "-R", Muster.REPOSITORY + "/examples", folder.toString());
    Files.writeString(hosts(), "");
  }

  /** Gives a machine the host name and the address that it has in the manual. */
  void sitAt(Machine machine) {
    String address = ADDRESSES.get(machine.name());
    machine.host().run("ip", "addr", "add", address + "/24", "dev", "eth0").orFail();
    String enter = "hostname \"$0\" && cd \"$1\" && shift && exec \"$@\"";
    machine
        .muster()
        .behind("unshare", "--uts", "sh", "-c", enter, machine.name(), folder.toString());
  }

  Path hosts() {
    return folder.resolve("hosts");
  }

  /** Goes on to the next command that has these words, and returns what that printed. */
  String typeThrough(String words) {
    while (true) {
      assertThat(lines).as("the page's further commands, for %s", words).isNotEmpty();
      Page.Line line = lines.remove();
      String printed = type(line);
      if (line.command().contains(words)) {
        return printed;
      }
    }
  }

  /** Leaves out all before the next command that has these words. */
  void skipTo(String words) {
    while (!lines.getFirst().command().contains(words)) {
      lines.remove();
    }
  }

  void typeTheRest() {
    while (!lines.isEmpty()) {
      type(lines.remove());
    }
  }

  private String type(Page.Line line) {
    Departure departure = departures.get(line.command());
    String command = departure == null ? line.command() : departure.instead();
    Machine machine = fleet.machine(line.machine().isEmpty() ? Fleet.CORE : line.machine());
    if (!command.matches("(\\./)?muster .*")) {
      return inShell(machine, command);
    }
    String[] redirected = command.split(" < ");
    assertThat(redirected[0]).as("a command that needs no shell").matches("[\\w ./:=~,-]*");
    return muster(
        machine,
        redirected.length == 1 ? "" : Commands.read(folder.resolve(redirected[1])),
        Stream.of(redirected[0].split(" +"))
            .skip(1)
            .map(word -> word.equals("TOKEN") ? token : word.replaceFirst("^~", folder.toString()))
            .toArray(String[]::new));
  }

  private String muster(Machine machine, String input, String... words) {
    String command = String.join(" ", words);
    if (command.startsWith("serve")) {
      machine.start(words);
      Fleet.awaitController(machine);
      return machine.daemon().text();
    }
    if (command.startsWith("node run")) {
      machine.start(words);
      fleet.awaitReady(machine.name());
      return machine.daemon().text();
    }
    if (command.matches("logs .*-f")) {
      try (Running logs = new Running(machine.muster(), words)) {
        logs.awaitText("\n");
        assertThat(logs.isAlive()).as(logs.text()).isTrue();
        return logs.text();
      }
    }
    Muster.Result result = machine.muster().runWithInput(input, words).expect(0);
    if (command.startsWith("node add")) {
      token = result.out().strip();
    }
    return result.text();
  }

  /** With an /etc/hosts of its own, so that this machine's stays as it is. Tests are root. */
  private String inShell(Machine machine, String command) {
    String script =
        """
        set -e -o pipefail
        cd "$0"
        mount --bind hosts /etc/hosts
        sudo() { "$@"; }
        export no_proxy='*'
        """;
    List<String> shell =
        Commands.join(
            machine.host().prefix(), "unshare", "--mount", "bash", "-c", script + command);
    return Commands.run(Commands.join(shell, folder.toString())).orFail();
  }
}
