package dev.muster.engine.reconcile;

import dev.muster.engine.runtime.ReplicaInstance;
import dev.muster.model.Bytes;
import dev.muster.model.GenerateWithMethods;
import dev.muster.model.Problem;
import dev.muster.model.spec.RuntimeKind;
import java.util.SortedMap;
import java.util.SortedSet;

/**
 * What the runtimes show of one assignment.
 *
 * @param instances with the results of the engine's own probes filled in
 * @param blind the runtimes that do not answer, and why
 * @param drift what running instances have lost since they started
 * @param unnamed the instances that their service's name does not resolve to yet
 * @param secretFiles the values in running instances' files; read once in each run of the engine
 * @param busyJobs the scheduled jobs that have a run, or something left of one
 * @param errors by service, how its new revision has failed requests
 */
@GenerateWithMethods
public record ObservedState(
    SortedMap<ReplicaKey, ReplicaInstance> instances,
    SortedMap<RuntimeKind, Problem> blind,
    SortedMap<ReplicaKey, String> drift,
    SortedSet<ReplicaKey> unnamed,
    SortedMap<ReplicaKey, SortedMap<String, Bytes>> secretFiles,
    SortedSet<String> busyJobs,
    SortedMap<String, Problem> errors)
    implements ObservedStateBuilder.With {}
