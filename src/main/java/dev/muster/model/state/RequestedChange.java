package dev.muster.model.state;

import static java.util.Objects.requireNonNullElse;

import dev.muster.model.ExternalName;
import dev.muster.model.ExternalNames;
import dev.muster.model.GenerateWithMethods;
import dev.muster.model.adoption.Adoption;
import dev.muster.model.data.TransferPart;
import dev.muster.model.secrets.SecretVersionRef;
import dev.muster.model.source.SettingValues;
import java.util.List;
import java.util.Locale;
import java.util.SortedMap;
import java.util.SortedSet;
import org.jspecify.annotations.Nullable;

/**
 * One thing that an operator asked for. It is kept as asked until its deployment starts, and only
 * then applied, so that it does not carry along inputs that failed meanwhile.
 */
public sealed interface RequestedChange {
  /**
   * A new version.
   *
   * @param services the services that it has
   * @param counted those whose replica count the file states
   * @param images those that need no pull or build
   * @param any its {@code --any} placement; null if it has none
   * @param layout its {@code --spread} placement; null if it has none
   * @param canary the percentage of {@code --canary}
   */
  @GenerateWithMethods
  record Up(
      int version,
      SortedSet<String> nodes,
      SortedMap<String, SecretVersionRef> secrets,
      SortedSet<String> services,
      SortedSet<String> counted,
      ResolvedImages images,
      boolean pull,
      boolean noStart,
      Fill fill,
      @Nullable Adoption adoption,
      @ExternalName("spread") @Nullable AutoPlacement any,
      BindFingerprints binds,
      @Nullable Layout layout,
      @Nullable Integer canary,
      boolean noCanary)
      implements RequestedChange, RequestedChangeUpBuilder.With {
    public Up {
      binds = requireNonNullElse(binds, BindFingerprints.NONE);
    }
  }

  /**
   * The defaults that an {@code up} records.
   *
   * @param afresh whether they replace all earlier records, as in a first install
   * @param converges whether every setting has to have a value afterwards
   */
  record Fill(
      SortedMap<String, SettingValues.Recorded> defaults, boolean afresh, boolean converges) {}

  /** The operator's values, for one node or, with none, for the module. */
  record Set(@Nullable String node, SortedMap<String, String> values) implements RequestedChange {}

  /**
   * Takes the operator's values away. A default that was recorded becomes the one in {@code
   * defaults}.
   */
  record Unset(
      @Nullable String node,
      SortedSet<String> names,
      boolean keepAbsent,
      SortedMap<String, SettingValues.Recorded> defaults)
      implements RequestedChange {}

  /** Records those of these defaults that are pending. */
  record Converge(SortedMap<String, SettingValues.Recorded> defaults) implements RequestedChange {}

  /**
   * Redeploy with the providers' current facts.
   *
   * @param fingerprint of the facts when it was requested, so that a failed attempt is not repeated
   * @param liftsHold whether the module was paused only because of facts
   */
  record Rewire(String fingerprint, boolean liftsHold) implements RequestedChange {}

  /** Carry the inputs in force to the nodes that a deferred deployment has not reached. */
  record Catchup() implements RequestedChange {}

  /** Switch to a grant's new login. */
  record Rotate(String provision) implements RequestedChange {}

  /** One more node. */
  record Assign(String node) implements RequestedChange {}

  /** One node fewer. */
  record Unassign(String node) implements RequestedChange {}

  /**
   * Off nodes that are lost, draining or too full, and onto others.
   *
   * @param from fewer than {@code to} where a node has been removed from the mesh
   * @param layout of a spread module, which may keep some services on the nodes of {@code from}
   */
  record Move(SortedSet<String> from, SortedSet<String> to, @Nullable Layout layout)
      implements RequestedChange {}

  /**
   * Moves or restores data. The module takes no other change meanwhile, so its inputs are settled.
   *
   * @param inputs those that it has afterwards
   * @param code the rollback that is part of them, if any
   */
  record Transfer(List<TransferPart> parts, DeploymentInputs inputs, @Nullable Rollback code)
      implements RequestedChange {
    public boolean isMove() {
      return parts.getFirst().isMove();
    }

    public List<String> nodes() {
      return parts.stream().flatMap(part -> part.nodes().stream()).distinct().toList();
    }

    @Override
    public String verb() {
      return isMove() ? "data move" : "data restore";
    }
  }

  /** Other replica counts. */
  record Scale(SortedMap<String, Integer> counts) implements RequestedChange {}

  /** Stop these services, and keep them so. */
  record Stop(SortedSet<String> services) implements RequestedChange {}

  /** Start these services. */
  record Start(SortedSet<String> services) implements RequestedChange {}

  /** Restart these services, at the same revision. */
  record Restart(SortedSet<String> services) implements RequestedChange {}

  /**
   * Back to the version and images of inputs that once passed.
   *
   * @param deployment the one that ran them; null if the history no longer has it
   */
  record Rollback(DeploymentInputs to, @Nullable Integer deployment) implements RequestedChange {}

  /** Try again what paused or failed. */
  record Resume() implements RequestedChange {}

  /**
   * A secret has a new version. It is not named, since every deployment takes the current ones.
   *
   * @param rolls whether any service gets a new revision by it
   */
  record Secret(boolean rolls) implements RequestedChange {}

  /** Off every node. */
  record Down(boolean purge) implements RequestedChange {}

  /** The name of the command that requests it. */
  default String verb() {
    return ExternalNames.of(getClass()).toLowerCase(Locale.ROOT);
  }

  default boolean has(ChangePlanningRule trait) {
    return ChangePlanningRule.of(this).contains(trait);
  }

  default boolean purges() {
    return this instanceof Down down && down.purge();
  }
}
