package dev.muster.engine.runtime;

import dev.muster.link.stream.StreamEnd;
import dev.muster.model.PersistentDataItem;
import dev.muster.model.ResourceOwner;
import dev.muster.model.data.DataJob;
import dev.muster.model.data.Snapshot;
import dev.muster.model.plan.ModuleWorkload;
import dev.muster.model.plan.NodeCallRequest;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Copies modules' data. Each method but {@link #wasJustFrozen} blocks, ends when its thread is
 * interrupted, and can be repeated after a crash at any point.
 */
public interface DataTools {
  /** Gives it the way to open streams to the controller. */
  default void connect(Function<NodeCallRequest, StreamEnd> controller) {}

  /** Fails if the repository does not exist, unless it is the {@code first} backup there. */
  Snapshot backUp(ModuleWorkload workload, DataJob.BackUp work, boolean first);

  void verify(ModuleWorkload workload, DataJob.Verify work);

  void prune(ResourceOwner owner, DataJob.Prune work);

  void restoreGrant(ModuleWorkload workload, DataJob.RestoreGrant work);

  void fill(DataJob.Copy copy);

  void swap(DataJob.Copy copy);

  /** Sends one item to the node that fills its copy. */
  void send(ModuleWorkload workload, NodeCallRequest.SendData request, StreamEnd stream)
      throws IOException;

  /** Discards the spare copies that are not wanted, and returns the volumes that went with them. */
  Map<ResourceOwner, List<PersistentDataItem>> keepOnly(List<String> copies);

  /** Removes a scratch replica that a crash has left. */
  void removeScratch(ResourceOwner scratch);

  /** Completes a swap that was cut off, so that no service starts on half of one. */
  void completeSwaps(ResourceOwner owner);

  /** The data that swaps have replaced. */
  List<PersistentDataItem> kept(ResourceOwner owner);

  void delete(ResourceOwner owner, PersistentDataItem kept);

  /** Whether a backup has frozen the replica so lately that a failed health check says nothing. */
  boolean wasJustFrozen(ReplicaInstance instance);
}
