package dev.muster.model.access;

import dev.muster.model.ExternalName;
import dev.muster.model.state.GracePeriod;
import java.util.List;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/** The API's requests that change a mesh's nodes, tokens, orgs and controllers. */
@ExternalName("AccessRequest")
public final class MeshAdminRequest {
  private MeshAdminRequest() {}

  /** {@code node add}. */
  public record AddNode(SortedMap<String, String> labels, long expiresSeconds, boolean dryRun) {}

  /** {@code node label}. */
  public record Label(SortedMap<String, String> set, List<String> remove, boolean dryRun) {}

  /** {@code node rm}. */
  public record RemoveNode(boolean force, List<String> allow, boolean dryRun) {
    public RemoveNode(boolean force, boolean dryRun) {
      this(force, List.of(), dryRun);
    }
  }

  /** {@code node drain} and {@code node undrain}. */
  public record Drain(boolean dryRun) {}

  /** {@code node grace}. With no {@code seconds}, no node ever counts as lost. */
  public record SetGrace(@Nullable Long seconds, boolean dryRun) {
    public GracePeriod grace() {
      return seconds == null ? GracePeriod.OFF : new GracePeriod(false, seconds);
    }
  }

  /** {@code token add}. */
  public record AddToken(
      TokenRole role, long expiresSeconds, boolean dryRun, List<String> modules) {}

  /** {@code token rm}. */
  public record RemoveToken(boolean dryRun) {}

  /** {@code org add} and {@code org set}. A limit that is null stays as it is. */
  public record LimitOrg(
      @Nullable Boolean allowHost,
      @Nullable List<String> on,
      @Nullable List<String> networks,
      boolean dryRun) {}

  /** {@code org rm}. */
  public record RemoveOrg(boolean force, List<String> allow, boolean dryRun) {
    public RemoveOrg(boolean force, boolean dryRun) {
      this(force, List.of(), dryRun);
    }
  }

  /** {@code controller add}. */
  public record AddController(long expiresSeconds, boolean dryRun) {}

  /** {@code controller rm}. */
  public record RemoveController(boolean dryRun) {}
}
