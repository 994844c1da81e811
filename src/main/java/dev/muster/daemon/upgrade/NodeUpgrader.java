package dev.muster.daemon.upgrade;

import static dev.muster.model.ProblemCode.UPGRADE_FAILED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.muster.engine.runtime.EngineUpgrader;
import dev.muster.engine.supplies.ControllerClient;
import dev.muster.home.Home;
import dev.muster.link.stream.StreamEnd;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.plan.EngineUpgrade;
import dev.muster.model.plan.NodeCallRequest;
import dev.muster.model.view.ReportedEngine;
import dev.muster.support.BuildFiles;
import dev.muster.support.Failures;
import dev.muster.support.SafeFiles;
import dev.muster.support.Sleep;
import dev.muster.support.ThisBuild;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes a node through an upgrade. The old engine fetches the new build, and gives its process to a
 * shell. That runs the new engine on trial, and then the launcher again. Only a new engine that the
 * controller has heard from makes the launcher choose its build, so any crash, hang or reboot
 * before then leads back to the old.
 */
public final class NodeUpgrader implements EngineUpgrader {
  private static final Logger LOG = LoggerFactory.getLogger(NodeUpgrader.class);

  /** Names the build on trial, for the launcher. */
  private static final String TRIAL = "MUSTER_TRIAL";

  private static final Duration TRIAL_LIMIT = Duration.ofSeconds(90);
  private static final Duration RETRY = Duration.ofMillis(200);
  private static final int LOG_LINES = 20;

  private static final String TRIAL_THEN_START =
      """
      MUSTER_TRIAL=$2 timeout --verbose --foreground --kill-after=10 "$3" "$1" node run >"$4" 2>&1
      exec "$1" node run
      """;

  private final UpgradeFolder folder;
  private final Map<String, String> environment;
  private final boolean onTrial;
  private final Runnable stop;
  private volatile @Nullable ControllerClient controller;
  private volatile Runnable wake = () -> {};
  private volatile @Nullable EngineUpgrade status;
  private volatile @Nullable Path fetched;

  /** {@code stop} ends the engine, after which {@link #finish} is due. */
  public NodeUpgrader(Home home, Map<String, String> given, Runnable stop) throws IOException {
    this.folder = UpgradeFolder.of(home);
    this.environment = new HashMap<>(given);
    this.onTrial = environment.remove(TRIAL) != null;
    this.stop = stop;
    UpgradeFolder.Attempt last = folder.attempt().orElse(null);
    if (last == null) {
      return;
    }
    ProcessReplacer.reapInheritedChildren();
    if (onTrial) {
      status = last.upgrade();
    } else if (last.from().equals(ThisBuild.version())) {
      status = last.upgrade().failed(wentBack());
    } else {
      folder.forgetAttempt();
    }
  }

  /** The engine's variables. */
  public Map<String, String> environment() {
    return environment;
  }

  /** {@code onChange} has the engine report. */
  public void connect(ControllerClient client, Runnable onChange) {
    controller = client;
    wake = onChange;
    if (onTrial) {
      Thread.startVirtualThread(this::passTrial);
    }
  }

  @Override
  public @Nullable EngineUpgrade status() {
    return status;
  }

  @Override
  public synchronized void begin(EngineUpgrade upgrade) {
    EngineUpgrade last = status;
    if (last != null && last.failure() == null) {
      throw Problem.of(UPGRADE_FAILED, "it is upgrading already")
          .withFixes("muster node ls")
          .exception();
    }
    report(upgrade);
    Thread.startVirtualThread(() -> {
      try {
        fetch(upgrade);
      } catch (IOException | RuntimeException e) {
        report(upgrade.failed(Failures.problems("fetch the new version", e).getFirst()));
      }
    });
  }

  /** Once the engine has stopped: begins the trial if a build waits for one, and else returns. */
  public void finish() throws IOException {
    Path build = fetched;
    if (build != null) {
      LOG.info("trying the Muster in {}; workloads keep running", build);
      ProcessReplacer.exec(
          List.of(
              "/bin/sh",
              "-c",
              TRIAL_THEN_START,
              "muster-upgrade",
              ThisBuild.launcher().toString(),
              build.toString(),
              Long.toString(TRIAL_LIMIT.toSeconds()),
              folder.trialLog().toString()),
          environment);
    }
  }

  private void fetch(EngineUpgrade upgrade) throws IOException {
    folder.forgetAttempt();
    if (upgrade.version().equals(ThisBuild.version())) {
      report(null);
      return;
    }
    if (!Files.isExecutable(ThisBuild.launcher())) {
      throw new IOException(ThisBuild.launcher() + ", which started this engine, is gone");
    }
    folder.prune();
    Path build;
    try (StreamEnd stream = requireNonNull(controller).open(new NodeCallRequest.FetchBuild())) {
      build = new BuildDownload(stream).into(folder.builds(), BuildFiles.list());
    }
    folder.save(new UpgradeFolder.Attempt(upgrade, ThisBuild.version(), reported().troubles()));
    fetched = build;
    stop.run();
  }

  /** The shell ends a trial that takes too long, and the log then says what it waited for. */
  private void passTrial() {
    try {
      UpgradeFolder.Attempt attempt = folder.attempt().orElseThrow();
      String said = "";
      for (String why = obstacle(attempt); !why.isEmpty(); why = obstacle(attempt)) {
        if (!why.equals(said)) {
          LOG.info("on trial: {}", why);
          said = why;
        }
        Sleep.pause(RETRY);
      }
      folder.chooseThisBuild();
    } catch (IOException | RuntimeException e) {
      LOG.error("the trial cannot go on: {}", Failures.reason(e));
    } finally {
      stop.run();
    }
  }

  /** Empty once the controller has this engine's report, and that has no new trouble. */
  private String obstacle(UpgradeFolder.Attempt attempt) {
    try {
      ReportedEngine heard = reported();
      return attempt.upgrade().version().equals(heard.version())
          ? heard.troubles().stream()
              .filter(trouble -> !attempt.troubles().contains(trouble))
              .map(trouble -> "this engine cannot " + trouble)
              .collect(Collectors.joining("; "))
          : "the controller has no report from this engine";
    } catch (ProblemException e) {
      return e.problems().getFirst().message();
    }
  }

  private ReportedEngine reported() {
    return requireNonNull(controller)
        .ask(new NodeCallRequest.FetchOwnReport(), ReportedEngine.class);
  }

  private Problem wentBack() {
    List<String> lines =
        SafeFiles.readIfPossible(folder.trialLog())
            .map(log -> new String(log.toArray(), UTF_8).lines().toList())
            .orElse(List.of());
    return Problem.of(UPGRADE_FAILED, "the new engine did not come up")
        .withHint("All that it printed is in " + folder.trialLog() + " on the node.")
        .withLogs(lines.subList(Math.max(0, lines.size() - LOG_LINES), lines.size()));
  }

  private void report(@Nullable EngineUpgrade next) {
    status = next;
    wake.run();
  }
}
