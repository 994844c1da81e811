package dev.muster.model.network;

import dev.muster.model.ExternalName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** {@code network check}: the steps of one connection, up to the first that failed. */
public record ConnectionCheck(String node, List<Step> steps) {
  /** What to try. With no {@code node}, it is tried on the first that runs the service. */
  @ExternalName("ConnectionCheckRequest")
  public record Request(String service, @Nullable String node, String host, int port) {
    public boolean isWellFormed() {
      return host.matches("[\\w.-]{1,253}") && port > 0 && port <= 65_535;
    }
  }

  /** One step, named {@code name}, {@code rules}, {@code tunnel} or {@code connection}. */
  @ExternalName("ConnectionCheckStep")
  public record Step(String name, boolean passed, String detail) {}

  public boolean passed() {
    return steps.stream().allMatch(Step::passed);
  }
}
