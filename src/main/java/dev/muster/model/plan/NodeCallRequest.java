package dev.muster.model.plan;

import dev.muster.model.ModuleId;
import dev.muster.model.PersistentDataItem;
import dev.muster.model.ResourceOwner;
import dev.muster.model.network.ConnectionCheck;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the controller and an engine ask of each other: in a call, or on a stream if the answer can
 * be large.
 */
public sealed interface NodeCallRequest {
  /**
   * Asks for {@code request} to be served on a stream.
   *
   * @param ticket from the controller. An engine sends none, and gets one as the sealed result
   */
  record Open(@Nullable String ticket, NodeCallRequest request) implements NodeCallRequest {}

  /**
   * Checks a draft on the node. The result is a {@code SurveyResult}.
   *
   * @param projects whether to list the node's Compose projects too
   */
  record Survey(
      ModuleWorkload draft, List<ImageRequest> images, boolean projects, boolean listsLostImages)
      implements NodeCallRequest {}

  /**
   * Asks for log lines, which come as one {@code LogBatch} a part.
   *
   * @param services none for all
   */
  record Logs(ResourceOwner owner, List<String> services, LogQuery query)
      implements NodeCallRequest {}

  /** Runs {@code errand}, a user's command, on one replica. The result is its exit code. */
  record Visit(ResourceOwner owner, String service, int slot, ExecRunOrCopyCommand errand)
      implements NodeCallRequest {}

  /**
   * Asks to run a copy of a service that has no replica in the node's order. The result is its exit
   * code.
   *
   * @param image how to get the service's image, where the plan has none yet
   */
  record RunOnce(
      ResourceOwner owner,
      ServicePlan service,
      @Nullable ImageRequest image,
      ExecOrRunCommand invocation)
      implements NodeCallRequest {}

  /** An engine asks for one of an org's bundles. A released engine names no org. */
  record Fetch(String hash, @Nullable String org) implements NodeCallRequest {}

  /**
   * An engine asks for an image, and the controller asks the same of other engines. It comes as an
   * archive; the result says whether the node had it.
   */
  record FetchImage(ResourceOwner owner, ResolvedImage image) implements NodeCallRequest {}

  /** An engine asks for the login to pull an image with. The result is sealed to its key. */
  record FetchLogin(ResourceOwner owner, ResolvedImage image) implements NodeCallRequest {}

  /** Asks for the node's part of {@code doctor}. The result is an array of findings. */
  record Diagnose() implements NodeCallRequest {}

  /**
   * Asks what the running replicas use. The result is an array of {@code ReplicaUsage}.
   *
   * @param module null for all
   */
  record Measure(@Nullable ModuleId module) implements NodeCallRequest {}

  /** Asks for a {@code NodeUsage}. */
  record MeasureNode() implements NodeCallRequest {}

  /**
   * Asks for the last hour, as an array of {@code UsageMinute}.
   *
   * @param module null for the machine, with the requests of all the org's modules
   */
  record RecallUsage(String org, @Nullable String module) implements NodeCallRequest {}

  /** Asks to remove old images. The result is an array of {@code PrunedItem}. */
  record Prune(boolean dryRun) implements NodeCallRequest {}

  /** Asks an engine to change to the controller's version. Its reports say how that goes. */
  record Upgrade(EngineUpgrade upgrade) implements NodeCallRequest {}

  /** An engine asks for the controller's Muster: a {@code BuildManifest}, and then files of it. */
  record FetchBuild() implements NodeCallRequest {}

  /**
   * An engine asks what the controller has heard from it. The result is a {@code ReportedEngine}.
   */
  record FetchOwnReport() implements NodeCallRequest {}

  /** Asks how the node's tunnels are. The result is an array of {@code NetworkStatus.Tunnel}. */
  record ListTunnels() implements NodeCallRequest {}

  /** Asks to try a connection from a replica. The result is a {@code ConnectionCheck}. */
  record CheckConnection(ResourceOwner owner, ConnectionCheck.Request request)
      implements NodeCallRequest {}

  /** Asks for a fresh {@code DataReport}, with the problems that this draft would have. */
  record CheckData(ModuleWorkload draft) implements NodeCallRequest {}

  /** Asks for fresh {@code DataReport}s with sizes, as an array in the order of the owners. */
  record MeasureData(List<ResourceOwner> owners) implements NodeCallRequest {}

  /** Gives up those of these items that are still lost, so that services start without them. */
  record LeaveData(ResourceOwner owner, List<PersistentDataItem> items)
      implements NodeCallRequest {}

  /**
   * An engine asks for one item of the data that moves to it, and the controller asks the same of
   * the node that has it. After an offer, both ends speak rsync's protocol.
   *
   * @param owner on the node that has it
   */
  record SendData(ResourceOwner owner, String item, Pass pass) implements NodeCallRequest {
    /** What is asked for. */
    public enum Pass {
      /** Only its size. */
      MEASURE,
      LIVE,
      /** It fails unless all that could write has stopped. */
      LAST
    }
  }

  /**
   * An engine passes on a request of restic's REST protocol, for a repository in a folder of the
   * controller. The request's body follows it, and the response's follows a {@link Reply}.
   *
   * @param length negative for all from {@code offset} on
   */
  record RepositoryFile(String location, String method, String path, long offset, long length)
      implements NodeCallRequest {
    /** An HTTP status, and the size of the body or, for HEAD, of the file. */
    public record Reply(int status, long bytes) {}
  }

  /** An engine asks for a module's repository to be made. Two that each made it would ruin it. */
  record CreateRepository(String location) implements NodeCallRequest {}

  /** Deletes an item that is not in use, or forgets one that is external or lost. */
  record RemoveData(ResourceOwner owner, PersistentDataItem item) implements NodeCallRequest {}
}
