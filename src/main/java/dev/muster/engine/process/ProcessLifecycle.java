package dev.muster.engine.process;

import static java.util.Objects.requireNonNullElse;

import dev.muster.engine.process.folders.BundleCache;
import dev.muster.engine.process.folders.SecretFolders;
import dev.muster.engine.process.folders.SlotFolders;
import dev.muster.engine.process.os.PreparedCommand;
import dev.muster.engine.process.os.ProcessTree;
import dev.muster.engine.process.os.Signals;
import dev.muster.engine.runtime.ReplicaStartRequest;
import dev.muster.engine.runtime.Stdio;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.plan.ExecOrRunCommand;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.report.PublishedPortAddress;
import dev.muster.model.spec.ReplicaSpec;
import dev.muster.support.Failures;
import dev.muster.support.SafeFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts, stops and removes replicas, and runs the one-off copies of {@code run}. */
record ProcessLifecycle(
    Path oneOffs,
    ProcessCommandBuilder programs,
    SecretFolders secrets,
    BundleCache bundles,
    SlotFolders slots,
    ProcessPortAllocator ports) {
  private static final Logger LOG = LoggerFactory.getLogger(ProcessLifecycle.class);

  void start(ProcessReplica replica, ReplicaStartRequest launch)
      throws IOException, InterruptedException {
    if (replica.running().filter(ProcessRun::isAlive).isPresent()) {
      return;
    }
    replica.finish();
    ServicePlan service = launch.service();
    Path data = slots.claim(launch);
    List<PublishedPortAddress> endpoints = ports.assign(launch);
    ProcessCommandBuilder.Folders folders =
        new ProcessCommandBuilder.Folders(
            replica.files(), secrets.deliver(replica.id(), service), data);
    ProcessRun run = replica.start(programs.of(launch, folders, endpoints), endpoints);
    Optional<Problem> failure =
        ProcessHooks.run(service.name(), "post_start", service.shape().postStart(), run);
    if (failure.isPresent()) {
      // If it were left running, the next attempt would count it as started.
      end(replica, run, service.shape());
      throw ProblemException.of(failure.get());
    }
  }

  /** A hook that fails is noted in the replica's log, and does not keep it running. */
  void stop(ProcessReplica replica, @Nullable ReplicaSpec shape)
      throws IOException, InterruptedException {
    Optional<ProcessRun> run = replica.running().filter(ProcessRun::isAlive);
    if (run.isPresent()) {
      if (shape == null) {
        run.get().askToEnd(Signals.TERM, ReplicaSpec.DEFAULT_STOP_GRACE);
      } else {
        ProcessHooks.run(replica.identity().service(), "pre_stop", shape.preStop(), run.get())
            .ifPresent(failure -> note(replica, failure));
        end(replica, run.get(), shape);
      }
    }
    kill(replica);
  }

  void kill(ProcessReplica replica) throws IOException {
    replica.finish();
    secrets.withdraw(replica.id());
  }

  /** The copy shares the slot's data folder, as {@code docker compose run} shares volumes. */
  int runOnce(ReplicaStartRequest launch, ExecOrRunCommand invocation, Stdio stdio)
      throws IOException, InterruptedException {
    ReplicaSpec shape = launch.service().shape();
    List<String> entrypoint =
        invocation.entrypoint() == null ? shape.entrypoint() : invocation.entrypoint();
    boolean ownCommand = invocation.command().isEmpty() && invocation.entrypoint() == null;
    List<String> words =
        ProcessCommandBuilder.words(
            entrypoint, ownCommand ? shape.command() : invocation.command());
    ProcessTree tree = ProcessTree.create();
    Path files = SafeFiles.privateDirectory(oneOffs).resolve(String.valueOf(tree.mark()));
    try {
      bundles.unpack(launch, files);
      ProcessCommandBuilder.Folders folders =
          new ProcessCommandBuilder.Folders(
              files, secrets.deliver(SafeFiles.name(files), launch.service()), slots.claim(launch));
      PreparedCommand program =
          programs
              .of(launch, folders, ports.borrow(launch.service()))
              .with(words, invocation.environment(), invocation.workingDir());
      return BlockingCommandRunner.run(program, tree, invocation, stdio);
    } finally {
      discard(files);
    }
  }

  /** Kills and removes the one-off copies that an earlier engine left behind. */
  void discardOneOffs() throws IOException {
    for (Path files : SafeFiles.list(oneOffs)) {
      if (SafeFiles.name(files).matches("\\d{16,19}")) {
        discard(files);
      }
    }
  }

  private void discard(Path oneOff) throws IOException {
    new ProcessTree(Long.parseUnsignedLong(SafeFiles.name(oneOff))).kill();
    secrets.withdraw(SafeFiles.name(oneOff));
    SafeFiles.deleteTree(oneOff);
  }

  private static void end(ProcessReplica replica, ProcessRun run, ReplicaSpec shape)
      throws IOException, InterruptedException {
    int signal = Signals.number(requireNonNullElse(shape.stopSignal(), "")).orElse(Signals.TERM);
    run.askToEnd(signal, shape.stopGraceOrDefault());
    replica.finish();
  }

  private static void note(ProcessReplica replica, Problem failure) {
    LOG.warn("{}: {}", replica.identity().owner().module(), failure.message());
    try {
      ProcessLogReader.note(replica, failure.message());
    } catch (IOException e) {
      LOG.warn("Cannot write to the log of {}: {}", replica.id(), Failures.reason(e));
    }
  }
}
