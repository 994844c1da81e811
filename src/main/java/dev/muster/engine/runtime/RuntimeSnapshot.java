package dev.muster.engine.runtime;

import dev.muster.model.Problem;
import dev.muster.model.ResourceOwner;
import dev.muster.model.spec.RuntimeKind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** What every runtime shows at one moment, shared by all the assignments of a pass. */
public record RuntimeSnapshot(
    Map<ResourceOwner, List<ReplicaInstance>> instances,
    List<ReplicaInstance> jobRuns,
    SortedMap<RuntimeKind, Problem> blind) {

  public static RuntimeSnapshot at(NodeRuntimes runtimes) {
    Map<ResourceOwner, List<ReplicaInstance>> instances = new HashMap<>();
    List<ReplicaInstance> jobRuns = new ArrayList<>();
    SortedMap<RuntimeKind, Problem> blind = new TreeMap<>();
    for (ReplicaRuntime runtime : runtimes.all()) {
      switch (runtime.observe()) {
        case RuntimeObservation.Unreachable(Problem problem) -> blind.put(runtime.kind(), problem);
        case RuntimeObservation.Seen(List<ReplicaInstance> seen) ->
            seen.forEach(each ->
                (each.isJobRun()
                        ? jobRuns
                        : instances.computeIfAbsent(each.owner(), _ -> new ArrayList<>()))
                    .add(each));
      }
    }
    return new RuntimeSnapshot(instances, jobRuns, blind);
  }

  public List<ReplicaInstance> of(ResourceOwner owner) {
    return instances.getOrDefault(owner, List.of());
  }
}
