package dev.muster.cli.fleet;

import static java.util.Objects.requireNonNullElse;

import dev.muster.api.ApiPaths;
import dev.muster.cli.backup.SetControllerAddressCommand;
import dev.muster.cli.output.Table;
import dev.muster.cli.output.TextPrinter;
import dev.muster.cli.output.TextPrinter.Span;
import dev.muster.cli.session.AllowRefusalOption;
import dev.muster.cli.session.FetchAndPrintCommand;
import dev.muster.cli.session.ParentCommandFactory;
import dev.muster.cli.session.Session;
import dev.muster.cli.session.UsageErrors;
import dev.muster.cli.ssh.SshNodeSetup;
import dev.muster.model.NameValidator;
import dev.muster.model.Words;
import dev.muster.model.access.AccessChangeResult;
import dev.muster.model.access.HostPort;
import dev.muster.model.access.MeshAdminRequest;
import dev.muster.model.plan.EngineUpgrade;
import dev.muster.model.spec.CpuAndMemory;
import dev.muster.model.view.Listings;
import dev.muster.model.view.NodeView;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands on the mesh's list of nodes. */
final class NodeCommands {
  private NodeCommands() {}

  static Object group(Session session) {
    return ParentCommandFactory.of("Add, run, list, label, drain, upgrade and remove machines.")
        .addSubcommand("add", new Add(session))
        .addSubcommand("drain", new DrainCommand(session))
        .addSubcommand("follow", new SetControllerAddressCommand(session))
        .addSubcommand("grace", new GraceCommand(session))
        .addSubcommand("label", new Label(session))
        .addSubcommand("ls", new Ls(session))
        .addSubcommand("rm", new Rm(session))
        .addSubcommand("run", new NodeRunCommand(session))
        .addSubcommand("undrain", new Undrain(session))
        .addSubcommand("upgrade", new NodeUpgradeCommand(session));
  }

  private static String path(String node) {
    return ApiPaths.node(NameValidator.check("node", node));
  }

  private static SortedMap<String, String> labels(List<String> words) {
    SortedMap<String, String> labels = new TreeMap<>();
    for (String word : words) {
      String[] pair = word.split("=", 2);
      if (pair.length != 2) {
        throw UsageErrors.error(Words.quoted(word) + " is not KEY=VALUE");
      }
      if (labels.put(pair[0], pair[1]) != null) {
        throw UsageErrors.error("the label " + Words.quoted(pair[0]) + " is given twice");
      }
    }
    return labels;
  }

  @Command(
      description = "Print a token with which one machine can join, once, or set one up over SSH.")
  static final class Add extends JoinTokenCommandBase {

    @Option(
        names = "--label",
        paramLabel = "KEY=VALUE",
        description = "A label for `up --on` to choose it by.")
    List<String> labels = new ArrayList<>();

    @Option(
        names = "--ssh",
        paramLabel = "DEST",
        description = "Check this Debian or Ubuntu machine, install what it lacks, and join it.")
    @Nullable String ssh;

    @Option(
        names = "--ssh-option",
        paramLabel = "KEY=VALUE",
        description = "An option of `ssh -o`, such as IdentityFile=FILE.")
    List<String> sshOptions = new ArrayList<>();

    @Option(
        names = "--address",
        paramLabel = "ADDR",
        description = "With --ssh: where other machines reach it, as for `node run`.")
    @Nullable String address;

    Add(Session session) {
      super(session, "muster node run --join TOKEN");
    }

    @Override
    AccessChangeResult request() {
      return post(path(name) + "/add", node());
    }

    @Override
    public Integer call() {
      if (ssh != null) {
        return SshNodeSetup.run(
            session,
            new SshNodeSetup.Request(
                NameValidator.check("node", name),
                ssh,
                sshOptions,
                address == null ? null : HostPort.checkAddress(address),
                node()));
      }
      if (address != null || !sshOptions.isEmpty()) {
        throw UsageErrors.error("--address and --ssh-option need --ssh");
      }
      return super.call();
    }

    private MeshAdminRequest.AddNode node() {
      return new MeshAdminRequest.AddNode(labels(labels), expires.toSeconds(), dryRun);
    }
  }

  @Command(description = "Set a node's labels, or remove one with KEY-. No module moves.")
  static final class Label extends MembershipChangeCommand {
    @Parameters(index = "0", paramLabel = "NODE")
    String name = "";

    @Parameters(index = "1..*", arity = "1..*", paramLabel = "KEY=VALUE|KEY-")
    List<String> changes = new ArrayList<>();

    Label(Session session) {
      super(session);
    }

    @Override
    AccessChangeResult request() {
      Predicate<String> removes = word -> word.endsWith("-") && !word.contains("=");
      List<String> removed =
          changes.stream()
              .filter(removes)
              .map(word -> word.substring(0, word.length() - 1))
              .toList();
      SortedMap<String, String> set = labels(changes.stream().filter(removes.negate()).toList());
      if (removed.stream().anyMatch(set::containsKey)) {
        throw UsageErrors.error("a label cannot be both set and removed");
      }
      return post(path(name) + "/label", new MeshAdminRequest.Label(set, removed, dryRun));
    }

    @Override
    String done() {
      return name + " has its new labels. They count from the next `muster up --on`.";
    }
  }

  @Command(description = "Let a drained node take modules again. Nothing moves back.")
  static final class Undrain extends MembershipChangeCommand {
    @Parameters(paramLabel = "NODE")
    String name = "";

    Undrain(Session session) {
      super(session);
    }

    @Override
    AccessChangeResult request() {
      return post(path(name) + "/undrain", new MeshAdminRequest.Drain(dryRun));
    }

    @Override
    String done() {
      return name + " takes modules again. What has moved off it stays where it is.";
    }
  }

  @Command(description = "Remove a node, and cut it off at once.")
  static final class Rm extends MembershipChangeCommand {
    @Parameters(paramLabel = "NODE")
    String name = "";

    @Option(
        names = "--force",
        description = "Drop its assignments too. What it runs is left running.")
    boolean force;

    @Mixin AllowRefusalOption allow = new AllowRefusalOption();

    Rm(Session session) {
      super(session);
    }

    @Override
    AccessChangeResult request() {
      return post(
          path(name) + "/remove", new MeshAdminRequest.RemoveNode(force, allow.codes(), dryRun));
    }

    @Override
    String done() {
      return name + " is removed.";
    }
  }

  @Command(description = "List the nodes.")
  static final class Ls extends FetchAndPrintCommand<Listings.Nodes> {
    Ls(Session session) {
      super(session, Listings.Nodes.class);
    }

    @Override
    protected String path() {
      return ApiPaths.scope(session.namedOrg()) + "/nodes";
    }

    @Override
    protected void print(TextPrinter screen, Listings.Nodes listed) {
      Table table = new Table("NODE", "STATE", "ADDRESS", "PLATFORM", "SIZE", "VERSION", "LABELS");
      for (NodeView node : listed.nodes()) {
        String labels =
            node.labels().entrySet().stream()
                .map(label -> label.getKey() + "=" + label.getValue())
                .collect(Collectors.joining(" "));
        Span state = Table.state(node.state());
        CpuAndMemory size = node.resources();
        table.add(
            node.name(),
            node.draining() && node.state() != NodeView.State.DRAINING
                ? new Span(state.tone(), state.text() + ", draining")
                : state,
            requireNonNullElse(node.address(), "-"),
            requireNonNullElse(node.platform(), "-"),
            size == null ? "-" : size.cpusText() + ", " + size.memoryText(),
            version(node),
            labels);
      }
      table.print(screen, "This mesh has no node. Add one with `muster node add NAME`.");
    }

    private static String version(NodeView node) {
      EngineUpgrade upgrade = node.upgrade();
      return requireNonNullElse(node.version(), "-")
          + (upgrade == null ? "" : upgrade.failure() == null ? ", upgrading" : ", upgrade failed");
    }
  }
}
