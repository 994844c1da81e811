package dev.muster.model.state;

import dev.muster.model.ExternalName;
import dev.muster.model.GenerateWithMethods;
import dev.muster.model.adoption.Adoption;
import dev.muster.model.secrets.SecretVersionRef;
import dev.muster.model.source.SettingValues;
import dev.muster.model.wiring.ResolvedWiring;
import java.util.Collections;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * All that a deployment freezes. Each node's workload is derived from it.
 *
 * @param controls what {@code scale}, {@code stop} and {@code restart} have set
 * @param wired its links to providers, and the mesh values that it reads
 * @param adoption a pending one ends when the module leaves its node
 * @param any its {@code --any} placement; null if it has none
 * @param layout its {@code --spread} placement; null if each of its nodes has all of it
 * @param carried the nodes to which a move or a restore has brought the folders that it writes to
 */
@GenerateWithMethods
public record DeploymentInputs(
    int version,
    SortedSet<String> nodes,
    ServiceOverrides controls,
    SortedMap<String, SecretVersionRef> secrets,
    ResolvedImages images,
    SettingValues settings,
    ResolvedWiring wired,
    @Nullable Adoption adoption,
    @ExternalName("spread") @Nullable AutoPlacement any,
    BindFingerprints binds,
    @Nullable Layout layout,
    SortedSet<String> carried)
    implements DeploymentInputsBuilder.With {
  public DeploymentInputs {
    binds = Objects.requireNonNullElse(binds, BindFingerprints.NONE);
    adoption =
        adoption != null && adoption.pending() && !nodes.contains(adoption.node())
            ? null
            : adoption;
  }

  /** The inputs of a module that has no version yet. */
  public static final DeploymentInputs NONE =
      new DeploymentInputs(
          0,
          Collections.emptySortedSet(),
          ServiceOverrides.NONE,
          Collections.emptySortedMap(),
          ResolvedImages.NONE,
          SettingValues.NONE,
          ResolvedWiring.NONE,
          null,
          null,
          BindFingerprints.NONE,
          null,
          Collections.emptySortedSet());

  @Override
  public DeploymentInputs withNodes(SortedSet<String> next) {
    return with().nodes(next).wired(wired.onlyOn(next)).build();
  }

  /** These inputs as a rollback restores them: secrets, facts and restarts cannot be undone. */
  public DeploymentInputs broughtUpTo(DeploymentInputs today) {
    SortedMap<String, SecretVersionRef> current = new TreeMap<>(secrets);
    current.replaceAll((name, old) ->
        Optional.ofNullable(today.secrets.get(name))
            .filter(now -> Objects.equals(now.external(), old.external()))
            .orElse(old));
    return with()
        .controls(controls.withRestarts(today.controls.restarts()))
        .secrets(current)
        .wired(wired.broughtUpTo(today.wired))
        .adoption(today.adoption)
        .carried(today.carried)
        .binds(binds.broughtUpTo(today.binds))
        .build();
  }

  /** On the nodes of {@code other}, chosen in the same way. */
  public DeploymentInputs placedAs(DeploymentInputs other) {
    return withNodes(other.nodes).withAny(other.any).withLayout(other.layout);
  }

  public DeploymentInputs spreadAs(Layout next) {
    return withNodes(next.nodes()).withLayout(next);
  }

  public Placement placement() {
    return new Placement(nodes, any, layout);
  }
}
