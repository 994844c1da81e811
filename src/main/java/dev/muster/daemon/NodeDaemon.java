package dev.muster.daemon;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.NODE_IN_USE;
import static dev.muster.model.ProblemCode.NOT_JOINED;
import static dev.muster.model.ProblemCode.OTHER_MESH;

import dev.muster.daemon.node.CertificateCheckInSchedule;
import dev.muster.daemon.node.EngineBootstrap;
import dev.muster.daemon.node.NodeJoinAndCheckInClient;
import dev.muster.daemon.node.StreamDialer;
import dev.muster.daemon.process.HeapTrimmer;
import dev.muster.daemon.process.HomeLock;
import dev.muster.daemon.process.LogSetup;
import dev.muster.daemon.process.StopSignal;
import dev.muster.daemon.upgrade.NodeUpgrader;
import dev.muster.home.EnginePidFile;
import dev.muster.home.Home;
import dev.muster.home.HomeDaemonRole;
import dev.muster.home.NodeIdentityFile;
import dev.muster.home.NodeMembershipFile;
import dev.muster.home.NodeRunFlags;
import dev.muster.home.StartAtBootCheck;
import dev.muster.link.nats.NatsUplink;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.access.PortableToken;
import dev.muster.support.Failures;
import dev.muster.support.LoopThread;
import dev.muster.support.ProcessId;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** {@code node run}: runs an engine in the foreground. Once joined, it can start on its own. */
public final class NodeDaemon {
  private static final Logger LOG = LoggerFactory.getLogger(NodeDaemon.class);

  private NodeDaemon() {}

  /** Returns when it is told to stop. */
  public static void run(Home home, NodeRunFlags flags, Map<String, String> environment) {
    LogSetup.toStandardError(home);
    HeapTrimmer.start();
    try {
      runEngine(home, flags, environment).finish();
    } catch (IOException | InterruptedException e) {
      throw Failures.cannot("run a node in " + home.root(), e);
    }
  }

  /** Returns the upgrade that may have stopped it. */
  private static NodeUpgrader runEngine(Home home, NodeRunFlags flags, Map<String, String> given)
      throws IOException, InterruptedException {
    try (StopSignal stop = new StopSignal();
        HomeLock homeLock = HomeLock.begin(home)) {
      NodeUpgrader upgrader = new NodeUpgrader(home, given, stop::raise);
      Map<String, String> environment = upgrader.environment();
      NodeJoinAndCheckInClient credentials = credentials(home, flags, homeLock, environment);
      String name = credentials.file().node();
      String mesh =
          NodeIdentityFile.of(home)
              .orElseThrow(() -> new NoSuchFileException(home.nodeFile().toString()))
              .mesh();
      try (EngineBootstrap node = new EngineBootstrap(home, mesh, name, environment);
          NatsUplink link = new NatsUplink(name, credentials::busAccess);
          LoopThread renewal = new LoopThread("check-in")) {
        node.remember();
        link.onEdition(edition -> {
          if (credentials.noteEdition(edition)) {
            renewal.wake();
          }
        });
        node.start(link, new StreamDialer(credentials::api), upgrader);
        renewal.start(
            new CertificateCheckInSchedule(
                    credentials::checkIn, () -> link.isUp() && credentials.isCurrent())
                ::step);
        Home.write(
            home.engineFile(),
            new EnginePidFile(ProcessId.of(ProcessHandle.current().pid()).orElseThrow()));
        homeLock.ready();
        LOG.info(
            "node {} is running; its controller is at {}", name, credentials.file().controller());
        StartAtBootCheck.obstacle(home, environment).ifPresent(why -> LOG.info(why.message()));
        stop.await(home);
        Files.deleteIfExists(home.engineFile());
      }
      return upgrader;
    }
  }

  private static NodeJoinAndCheckInClient credentials(
      Home home, NodeRunFlags flags, HomeLock homeLock, Map<String, String> environment)
      throws IOException {
    if (HomeDaemonRole.of(home) == HomeDaemonRole.SERVE) {
      throw ProblemException.of(HomeDaemonRole.SERVE.refuses("node run", home));
    }
    NodeMembershipFile last = NodeMembershipFile.of(home).orElse(null);
    PortableToken token = flags.join();
    if (last != null
        && (token == null || PortableToken.hash(token.secret()).equals(last.tokenHash()))) {
      homeLock.takeOver();
      NodeJoinAndCheckInClient kept = new NodeJoinAndCheckInClient(home, last.under(flags));
      if (!kept.file().equals(last)) {
        kept.save();
      }
      return kept;
    }
    if (token == null) {
      throw Problem.of(NOT_JOINED, "this home has not joined a mesh")
          .withHint(
              "Run `muster node add NAME` on the controller, and `muster node run --join TOKEN`"
                  + " here.")
          .exception();
    }
    checkMayBecome(home, token, last);
    homeLock.takeOver();
    Consumer<String> remember =
        mesh -> {
          try (EngineBootstrap node = new EngineBootstrap(home, mesh, token.name(), environment)) {
            node.remember();
          } catch (IOException e) {
            throw Failures.cannot("write " + home.nodeFile(), e);
          }
        };
    NodeJoinAndCheckInClient joined =
        NodeJoinAndCheckInClient.join(
            home, token, flags, EngineBootstrap.keyOf(home).recipient(), remember);
    LOG.info("joined the mesh as {}", token.name());
    return joined;
  }

  /**
   * An engine labels what it creates with its mesh and node name, and would not recognise those
   * things after a change of either.
   */
  private static void checkMayBecome(
      Home home, PortableToken token, @Nullable NodeMembershipFile last) {
    if (last == null) {
      if (home.holdsAssignments()) {
        throw ProblemException.of(HomeDaemonRole.EMBEDDED.refuses("node run", home));
      }
    } else if (!last.fingerprint().equals(token.fingerprint())) {
      throw Problem.of(
              OTHER_MESH,
              "this home is the node " + last.node() + " of another mesh than the token's")
          .withHint("Set MUSTER_HOME to another folder.")
          .exception();
    } else if (!last.node().equals(token.name()) && home.holdsAssignments()) {
      throw Problem.of(
              NODE_IN_USE,
              "this home has modules as the node "
                  + last.node()
                  + ", and cannot become "
                  + token.name())
          .withHint("Use a token for " + last.node() + ", or set MUSTER_HOME to another folder.")
          .exception();
    }
  }
}
