package dev.muster.model.network;

import dev.muster.model.GenerateWithMethods;
import dev.muster.model.Problem;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * What a node says of the private network.
 *
 * @param machine the same for engines that share a machine's network
 * @param obstacle why it cannot join
 * @param key the public key in use; empty if it has never been able to join
 * @param newestKey that of {@code keyGeneration}
 * @param routes the ranges that the machine reaches by other ways
 * @param active whether anything on it relies on the private network
 * @param trouble why its plan is not in force
 * @param flows the open flows of the plan in force: each one's address, by its id
 * @param replicas those of the spread services that a flow leads to
 * @param plainNetworks the modules' own networks whose names Muster does not serve
 */
@GenerateWithMethods
public record NetworkReport(
    String machine,
    @Nullable Problem obstacle,
    int port,
    String key,
    String newestKey,
    int keyGeneration,
    List<String> routes,
    boolean active,
    @Nullable Problem trouble,
    SortedMap<String, String> flows,
    List<NetworkPath> paths,
    SortedMap<String, ServiceSite.Replicas> replicas,
    List<String> plainNetworks)
    implements NetworkReportBuilder.With {
  /** Whether what other nodes will be given is well-formed. */
  public boolean hasUsableKeys() {
    return isKey(key) && isKey(newestKey) && port > 0 && port <= 65_535;
  }

  /** Without a pattern, since each pass asks this of every node. */
  private static boolean isKey(String text) {
    try {
      return text.length() == 44 && Base64.getDecoder().decode(text).length == 32;
    } catch (IllegalArgumentException notBase64) {
      return false;
    }
  }

  public Optional<String> addressOf(Flow flow) {
    return Optional.ofNullable(flows.get(flow.id())).filter(Subnet::isAddress);
  }
}
