package dev.muster.engine.docker.container;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.REPLICA_GONE;

import dev.muster.engine.docker.api.AttachedStream;
import dev.muster.engine.docker.api.DockerApi;
import dev.muster.engine.docker.api.DockerCall;
import dev.muster.engine.docker.api.IoTimeout;
import dev.muster.engine.docker.identity.Labels;
import dev.muster.engine.docker.identity.ResourceKind;
import dev.muster.engine.docker.wire.ContainerSummary;
import dev.muster.engine.docker.wire.MountSpec;
import dev.muster.engine.runtime.ReplicaStartRequest;
import dev.muster.engine.runtime.Stdio;
import dev.muster.model.Problem;
import dev.muster.model.ResourceOwner;
import dev.muster.model.plan.ExecOrRunCommand;
import dev.muster.support.Failures;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/** Runs a command in a copy of a service that lasts only as long as the command. */
public final class OneOffContainers {
  private final DockerApi api;
  private final ContainerFactory factory;
  private final SecretFiles secretFiles;
  private final Runnable onStart;
  private final Set<String> active = ConcurrentHashMap.newKeySet();

  public OneOffContainers(
      DockerApi api, ContainerFactory factory, SecretFiles secretFiles, Runnable onStart) {
    this.onStart = onStart;
    this.api = api;
    this.factory = factory;
    this.secretFiles = secretFiles;
  }

  private record Ended(int statusCode) {}

  public int run(ReplicaStartRequest launch, ExecOrRunCommand invocation, Stdio stdio) {
    String name = launch.slot().name() + "-" + UUID.randomUUID().toString().substring(0, 8);
    active.add(name);
    try {
      factory.ensureStorage(launch, false);
      List<MountSpec> files = secretFiles.deliver(launch, name);
      return factory.onLiveNetworks(
          launch.owner(),
          () -> runAttached(factory.create(name, launch, invocation, files), invocation, stdio),
          () -> {});
    } finally {
      active.remove(name);
      secretFiles.delete(launch.owner(), name);
    }
  }

  public boolean isActive(String name) {
    return active.contains(name);
  }

  /** Removes the copies that a crash has left behind. */
  public void tidy(ResourceOwner owner) {
    DockerCall list = DockerCall.containers(Labels.of(owner, ResourceKind.ONE_OFF));
    for (ContainerSummary copy : api.list(list, ContainerSummary[].class)) {
      if (!isActive(copy.name())) {
        factory.delete(copy.id(), true);
      }
    }
  }

  private int runAttached(String id, ExecOrRunCommand invocation, Stdio stdio) {
    DockerCall attach =
        DockerCall.post("containers", id, "attach")
            .with("stream", true)
            .with("stdin", invocation.stdin())
            .with("stdout", true)
            .with("stderr", true);
    try (AttachedStream command = api.attach(attach)) {
      api.run(DockerCall.post("containers", id, "start").within(ContainerLifecycle.LIMIT));
      onStart.run();
      StdioRelay.followSize(api, "containers", id, invocation, stdio);
      StdioRelay.pass(command, invocation, stdio);
      // Not as Docker's "no such container", after which the command would run a second time.
      return api.find(DockerCall.post("containers", id, "wait").unlimited(), Ended.class)
          .orElseThrow(() ->
              Problem.of(
                      REPLICA_GONE,
                      "the command's container was removed before it gave its exit code")
                  .exception())
          .statusCode();
    } catch (IOException e) {
      throw Failures.cannot("pass on the command's output", e);
    } finally {
      IoTimeout.despiteInterrupt(() -> factory.delete(id, true));
    }
  }
}
