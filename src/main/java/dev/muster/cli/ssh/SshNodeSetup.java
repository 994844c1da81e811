package dev.muster.cli.ssh;

import static dev.muster.model.ProblemCode.MACHINE_UNFIT;
import static dev.muster.model.ProblemCode.NODE_SETUP_FAILED;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.muster.api.ApiPaths;
import dev.muster.cli.output.FindingsText;
import dev.muster.cli.output.ProblemText;
import dev.muster.cli.session.Session;
import dev.muster.model.Problem;
import dev.muster.model.ProblemCode;
import dev.muster.model.ProblemException;
import dev.muster.model.access.AccessChangeResult;
import dev.muster.model.access.MeshAdminRequest;
import dev.muster.model.access.NodeJoinTarget;
import dev.muster.model.report.DoctorFinding;
import dev.muster.model.report.DoctorFinding.Level;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.view.Listings;
import dev.muster.model.view.NodeView;
import dev.muster.support.BuildFiles;
import dev.muster.support.Failures;
import dev.muster.support.Sleep;
import dev.muster.support.Tar;
import dev.muster.support.ThisBuild;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * {@code node add --ssh}: checks a machine, and does whatever it still lacks to be a ready node.
 */
public final class SshNodeSetup {
  private static final Duration TO_BE_READY = Duration.ofMinutes(3);
  private static final Duration POLL = Duration.ofMillis(250);

  /**
   * The command's arguments.
   *
   * @param options those of {@code ssh -o}
   * @param address where other machines reach the node
   */
  public record Request(
      String name,
      String destination,
      List<String> options,
      @Nullable String address,
      MeshAdminRequest.AddNode node) {}

  /** What the command prints. {@code checks} are from before any change. */
  record Result(
      ChangeOutcome outcome,
      String name,
      List<DoctorFinding> checks,
      List<String> steps,
      List<Problem> problems,
      List<Problem> warnings) {}

  @FunctionalInterface
  private interface Work {
    void run() throws IOException, InterruptedException;
  }

  private record Step(String text, Work work) {}

  private final Session session;
  private final Request request;
  private final SshScriptRunner machine;
  private final NodeJoinTarget target;

  private SshNodeSetup(
      Session session, Request request, NodeJoinTarget target, SshScriptRunner machine) {
    this.session = session;
    this.request = request;
    this.target = target;
    this.machine = machine;
  }

  public static int run(Session session, Request request) {
    session.announceMesh();
    NodeJoinTarget target =
        session.api().get(ApiPaths.node(request.name()) + "/join-target", NodeJoinTarget.class);
    try (SshScriptRunner machine =
        new SshScriptRunner(session, request.destination(), request.options())) {
      machine.logIn();
      return new SshNodeSetup(session, request, target, machine).setUp();
    } catch (IOException | InterruptedException e) {
      throw Failures.cannot("set up " + request.destination(), e);
    }
  }

  private int setUp() throws IOException, InterruptedException {
    MachineFacts facts = survey();
    List<DoctorFinding> checks = MachineChecks.of(facts, target, Instant.now());
    MachineChecks.requireFree(
        facts, request.name(), target, nodes().stream().map(NodeView::name).toList());
    if (!facts.isNode(target)) {
      add(true);
    }
    FindingsText.print(session.err(), checks);
    if (facts.has("blocked")) {
      ProblemText.warnings(session.err(), target.advice());
    }
    ProblemException.throwIfAny(problems(checks, Level.ERROR, MACHINE_UNFIT));
    List<Step> steps = plan(facts);
    steps.forEach(step -> session.err().line("Plan: " + step.text()));
    List<Problem> warnings = List.of();
    if (!request.node().dryRun()) {
      for (Step step : steps) {
        session.err().line("Now:  " + step.text());
        step.work().run();
      }
      warnings = verify();
      ProblemText.warnings(session.err(), warnings);
    }
    ChangeOutcome outcome =
        steps.isEmpty()
            ? ChangeOutcome.UNCHANGED
            : request.node().dryRun() ? ChangeOutcome.PLANNED : ChangeOutcome.DONE;
    return session.show(
        new Result(
            outcome,
            request.name(),
            checks,
            steps.stream().map(Step::text).toList(),
            List.of(),
            warnings),
        (out, _) ->
            out.line(
                request.node().dryRun()
                    ? "Nothing was changed: this was a dry run."
                    : request.name()
                        + (steps.isEmpty() ? " is unchanged, ready," : " is ready,")
                        + " and passes doctor."));
  }

  private MachineFacts survey() throws IOException, InterruptedException {
    List<String> call = new ArrayList<>(List.of("survey"));
    Stream.of(target.controller(), target.bus().addresses().getFirst())
        .forEach(address -> call.addAll(List.of(address.host(), Integer.toString(address.port()))));
    return MachineFacts.of(machine.run("check the machine", call, SshScriptRunner.Input.NONE));
  }

  private List<Step> plan(MachineFacts facts) {
    List<Step> steps = new ArrayList<>();
    List<String> missing = facts.all("missing");
    if (!missing.isEmpty()) {
      steps.add(
          remote(
              "install " + String.join(", ", missing),
              "install_packages",
              missing,
              SshScriptRunner.Input.NONE));
    }
    Optional<NodeView> known = node().filter(_ -> facts.isNode(target));
    // An older command must not take back a node that has been upgraded.
    boolean current =
        facts.has("build") && known.map(NodeView::version).equals(Optional.of(target.version()));
    if (!current && !facts.text("build").equals(ThisBuild.id())) {
      steps.add(
          remote(
              "install Muster " + ThisBuild.version() + " in /usr/local",
              "install_muster",
              List.of(ThisBuild.id()),
              SshNodeSetup::sendBuild));
    }
    List<String> flags =
        request.address() == null ? List.of() : List.of("--address", request.address());
    if (known.isEmpty()) {
      steps.add(
          remote(
              "join as " + request.name() + " under systemd",
              "start",
              Stream.concat(Stream.of("--join", "-"), flags.stream()).toList(),
              out -> out.write((add(false).token() + "\n").getBytes(UTF_8))));
      return steps;
    }
    if (!steps.isEmpty()
        || !facts.has("running")
        || (request.address() != null && !request.address().equals(known.get().address()))) {
      steps.add(
          remote(
              "start the engine again under systemd", "start", flags, SshScriptRunner.Input.NONE));
    }
    SortedMap<String, String> labels = request.node().labels();
    if (!known.get().labels().entrySet().containsAll(labels.entrySet())) {
      steps.add(
          new Step(
              "set the labels",
              () -> post("/label", new MeshAdminRequest.Label(labels, List.of(), false))));
    }
    return steps;
  }

  private Step remote(
      String text, String function, List<String> arguments, SshScriptRunner.Input input) {
    List<String> call = Stream.concat(Stream.of(function), arguments.stream()).toList();
    return new Step(text, () -> machine.run(text, call, input));
  }

  private static void sendBuild(OutputStream out) throws IOException {
    // The fastest level keeps up with a local network, and halves what a slow one carries.
    GZIPOutputStream packed =
        new GZIPOutputStream(out, 1 << 16) {
          {
            def.setLevel(Deflater.BEST_SPEED);
          }
        };
    Tar.pack(BuildFiles.list(), packed);
    packed.finish();
  }

  /** Returns the warnings of {@code doctor}, on the machine and through the controller. */
  private List<Problem> verify() throws IOException, InterruptedException {
    long deadline = System.nanoTime() + TO_BE_READY.toNanos();
    while (node().filter(NodeView::isReady).isEmpty() && System.nanoTime() - deadline < 0) {
      Sleep.pause(POLL);
    }
    machine.run("pass doctor", List.of("doctor"), SshScriptRunner.Input.NONE);
    List<DoctorFinding> findings =
        session
            .api()
            .get(ApiPaths.node(request.name()) + "/doctor", Listings.Findings.class)
            .findings();
    ProblemException.throwIfAny(problems(findings, Level.ERROR, NODE_SETUP_FAILED));
    return problems(findings, Level.WARNING, MACHINE_UNFIT);
  }

  private static List<Problem> problems(
      List<DoctorFinding> findings, Level level, ProblemCode code) {
    return findings.stream()
        .filter(each -> each.level() == level)
        .map(each -> Problem.of(code, each.subject() + ": " + each.message()).withHint(each.hint()))
        .toList();
  }

  private AccessChangeResult add(boolean dryRun) {
    MeshAdminRequest.AddNode node = request.node();
    return post("/add", new MeshAdminRequest.AddNode(node.labels(), node.expiresSeconds(), dryRun));
  }

  private AccessChangeResult post(String action, Object body) {
    return session
        .api()
        .post(ApiPaths.node(request.name()) + action, body, AccessChangeResult.class);
  }

  private Optional<NodeView> node() {
    return nodes().stream().filter(each -> each.name().equals(request.name())).findFirst();
  }

  private List<NodeView> nodes() {
    return session.api().get(ApiPaths.NODES, Listings.Nodes.class).nodes();
  }
}
