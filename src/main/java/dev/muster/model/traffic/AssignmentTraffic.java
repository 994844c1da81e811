package dev.muster.model.traffic;

import dev.muster.model.ResourceOwner;
import java.util.List;

/**
 * The requests on an assignment's fronted HTTP ports.
 *
 * @param release the deployment at which its services' counts are split
 * @param time on the engine's clock, which orders its reports
 */
public record AssignmentTraffic(
    ResourceOwner owner, int release, long time, List<ServiceTraffic> services) {
  public boolean hasRecentErrors() {
    return services.stream().anyMatch(each -> each.windows().getFirst().current().errors() > 0);
  }
}
