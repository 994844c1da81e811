package dev.muster.engine.docker.volume;

import static dev.muster.model.ProblemCode.DATA_NOT_COPYABLE;
import static java.util.Objects.requireNonNullElse;

import dev.muster.engine.docker.api.DockerApi;
import dev.muster.engine.docker.watch.DockerErrorTranslator;
import dev.muster.engine.runtime.ReplicaInstance;
import dev.muster.engine.runtime.RuntimeStorage;
import dev.muster.model.Problem;
import dev.muster.model.ResourceOwner;
import dev.muster.model.plan.ServicePlan;
import dev.muster.support.ProcessUser;
import dev.muster.support.SafeFiles;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Docker's volumes as folders of this machine. */
public record DockerStorage(DockerApi api, DockerErrorTranslator docker, Volumes volumes)
    implements RuntimeStorage {
  @Override
  public Optional<Path> folderOf(String name) {
    return docker
        .get("look at the volume " + name, () -> volumes.inspect(name))
        .map(volume -> requireNonNullElse(volume.boundFolder(), volume.mountpoint()))
        .map(Path::of);
  }

  @Override
  public void make(ResourceOwner owner, ServicePlan service) {
    docker.run(
        "make the volumes of " + service.name(),
        () -> volumes.ensure(owner, WantedVolume.of(List.of(service))));
  }

  @Override
  public void requireAccess() {
    if (!ProcessUser.isRoot()
        || !docker.get("ask Docker", () -> api.engine().address().isLocal())) {
      throw Problem.of(DATA_NOT_COPYABLE, "Muster cannot reach the files of this node's containers")
          .withHint("That needs Muster to run as root, on the same machine as Docker.")
          .exception();
    }
  }

  @Override
  public List<Long> processesOf(ReplicaInstance instance) {
    return ProcessHandle.allProcesses()
        .map(ProcessHandle::pid)
        .filter(pid ->
            SafeFiles.readIfPossible(Path.of("/proc/" + pid + "/cgroup"))
                .filter(groups -> groups.text().contains(instance.id()))
                .isPresent())
        .toList();
  }
}
