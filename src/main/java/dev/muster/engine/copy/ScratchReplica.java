package dev.muster.engine.copy;

import static dev.muster.model.ProblemCode.COPY_FAILED;
import static java.util.Objects.requireNonNull;

import dev.muster.engine.probe.ProbeAttempts;
import dev.muster.engine.runtime.HealthCheckResult;
import dev.muster.engine.runtime.ReplicaInstance;
import dev.muster.engine.runtime.ReplicaRuntime;
import dev.muster.engine.runtime.ReplicaStartRequest;
import dev.muster.engine.runtime.RuntimeObservation;
import dev.muster.model.Bytes;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.ResourceOwner;
import dev.muster.model.Words;
import dev.muster.model.data.DataJob;
import dev.muster.model.plan.LogQuery;
import dev.muster.model.plan.SecretValue;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.spec.BackupCommands;
import dev.muster.model.spec.HealthCheck;
import dev.muster.model.spec.HealthCheckProbe;
import dev.muster.model.spec.RuntimeKind;
import dev.muster.support.Sleep;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A container that runs on restored data before anything else does: with no network, and for one
 * job.
 */
final class ScratchReplica implements AutoCloseable {
  private static final Duration TO_START = Duration.ofMinutes(15);

  /** With no health check, a service's first commands may come too early. */
  private static final Duration TO_LISTEN = Duration.ofSeconds(30);

  private static final Duration PAUSE = Duration.ofMillis(200);

  private final DataLocator locator;
  private final ReplicaRuntime docker;
  private final ResourceOwner owner;
  private final ServicePlan current;
  private final List<DataJob.SecretUpdate> updates;
  private ServicePlan plan;

  /** {@code plan} comes from {@link ScratchPlan}. */
  ScratchReplica(
      DataLocator locator, ResourceOwner of, ServicePlan plan, List<DataJob.SecretUpdate> updates) {
    this.locator = locator;
    this.docker = locator.runtimeOf(RuntimeKind.DOCKER);
    this.owner = of.scratch();
    this.current = plan;
    this.plan = plan;
    this.updates = updates.stream().filter(each -> each.service().equals(plan.name())).toList();
  }

  static void removeAll(DataLocator locator, ResourceOwner scratch) {
    ReplicaRuntime docker = locator.runtimeOf(RuntimeKind.DOCKER);
    if (docker.observe() instanceof RuntimeObservation.Seen seen) {
      List<ReplicaInstance> left =
          seen.instances().stream().filter(each -> each.owner().equals(scratch)).toList();
      left.forEach(docker::remove);
      if (!left.isEmpty()) {
        docker.tidy(scratch, List.of());
      }
    }
  }

  /** Starts it, loads its dump if it has one, brings its passwords up to date, and checks it. */
  void revive(@Nullable Path dump) throws IOException {
    BackupCommands commands = plan.spec().backupCommands();
    if (dump == null) {
      start(true);
    } else if (commands.restore().isEmpty()) {
      throw Problem.of(
              COPY_FAILED,
              "the snapshot has a dump of "
                  + plan.name()
                  + ", which no longer has a restore command")
          .withHint("Put `x-muster.backup` back in the file, and run `muster up`.")
          .exception();
    } else {
      start(false);
      try (InputStream in = Files.newInputStream(dump, LinkOption.NOFOLLOW_LINKS)) {
        command("restore", commands.restore()).run(in, OutputStream.nullOutputStream());
      }
    }
    for (DataJob.SecretUpdate update : updates) {
      Bytes value = requireNonNull(current.secrets().get(update.secret())).value();
      ReplicaCommand hook = command("rotate", update.command());
      // A dump may or may not hold the password, and a repeated job may have changed it already.
      List<ReplicaCommand> tries =
          update.old().stream().map(old -> hook.rotating(old.value(), value)).toList();
      if (!soon(
          () ->
              tries.getFirst().succeeds()
                  || hook.rotating(value, value).succeeds()
                  || tries.stream().skip(1).anyMatch(ReplicaCommand::succeeds))) {
        tries.getFirst().run();
      }
    }
    if (!commands.check().isEmpty()) {
      if (!plan.equals(current)) {
        stop();
        start(false);
      }
      ReplicaCommand check = command("check", commands.check());
      if (instance().check() != null || !soon(check::succeeds)) {
        check.run();
      }
    }
  }

  ReplicaCommand command(String name, List<String> words) {
    return ReplicaCommand.of(name, words, plan, instance(), locator);
  }

  /** Stops it gracefully, so that it flushes its data. */
  void stop() {
    docker.stop(instance(), plan.shape());
  }

  @Override
  public void close() {
    boolean interrupted = Thread.interrupted();
    try {
      removeAll(locator, owner);
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private void start(boolean withOldSecrets) {
    removeAll(locator, owner);
    SortedMap<String, SecretValue> secrets = new TreeMap<>(current.secrets());
    if (withOldSecrets) {
      updates.forEach(update -> secrets.put(update.secret(), update.old().getFirst()));
    }
    plan = current.withSecrets(secrets);
    docker.start(new ReplicaStartRequest(owner, plan, plan.slots().getFirst(), new TreeMap<>()));
    if (!within(TO_START, this::isReady)) {
      throw failure("did not turn healthy within " + Words.duration(TO_START));
    }
  }

  private boolean isReady() {
    ReplicaInstance instance = instance();
    if (!instance.running()) {
      throw failure("ended");
    }
    HealthCheck check = plan.shape().healthCheck();
    // Docker's first attempt may be half a minute away.
    return (check != null && check.probe() instanceof HealthCheckProbe.Exec exec)
        ? ProbeAttempts.failure(exec, docker, instance, TO_LISTEN).isEmpty()
        : (instance.check() == null || instance.check().state() == HealthCheckResult.State.PASSING);
  }

  private boolean soon(BooleanSupplier condition) {
    return within(instance().check() != null ? Duration.ZERO : TO_LISTEN, condition);
  }

  private static boolean within(Duration limit, BooleanSupplier condition) {
    long deadline = System.nanoTime() + limit.toNanos();
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() - deadline >= 0) {
        return false;
      }
      Sleep.pause(PAUSE);
    }
    return true;
  }

  private ReplicaInstance instance() {
    return locator.instancesIn(RuntimeKind.DOCKER).stream()
        .filter(each -> each.owner().equals(owner))
        .findFirst()
        .orElseThrow(() ->
            Problem.of(COPY_FAILED, "the scratch container of " + plan.name() + " was removed")
                .exception());
  }

  private ProblemException failure(String what) {
    List<String> lines = new ArrayList<>();
    docker.logs(instance(), new LogQuery(5, null, false), line -> lines.add(line.text()));
    return Problem.of(
            COPY_FAILED, plan.name() + " " + what + " on the restored data, with no network")
        .withLogs(lines)
        .exception();
  }
}
