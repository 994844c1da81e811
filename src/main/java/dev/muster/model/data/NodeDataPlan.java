package dev.muster.model.data;

import dev.muster.model.ResourceOwner;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What a node is to do with its modules' data. The node stores it, and so needs no controller.
 *
 * @param copies the spare copies that are wanted; the node discards any other
 */
public record NodeDataPlan(List<Schedule> schedules, List<DataJob> jobs, List<String> copies) {
  public static final NodeDataPlan NONE = new NodeDataPlan(List.of(), List.of(), List.of());

  /** The backups of one module, which are {@code paused} while its data is moved or restored. */
  public record Schedule(
      ResourceOwner owner, RepositoryAccess repository, Protection.Policy policy, boolean paused) {}

  public Optional<RepositoryAccess> repositoryAt(String location) {
    return Stream.concat(
            schedules.stream().map(Schedule::repository),
            jobs.stream().flatMap(job -> job.repository().stream()))
        .filter(repository -> repository.location().equals(location))
        .findFirst();
  }
}
