package dev.muster.controller.state;

import dev.muster.model.Bytes;
import dev.muster.model.ModuleId;
import dev.muster.model.jobs.Job;
import dev.muster.model.secrets.SecretVersionReadiness;
import dev.muster.model.secrets.SecretVersionRef;
import dev.muster.model.state.Installation;
import dev.muster.model.state.ModuleVersion;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.planner.naming.DerivedResourceNames;
import dev.muster.planner.workload.ModulePlanningContext;
import dev.muster.planner.workload.OtherModulesLookup;
import dev.muster.planner.workload.VersionAndSecretLookup;
import dev.muster.store.Tx;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** Gives the planner what it needs of one module, as of one transaction. */
public final class ModuleContextFactory {
  private ModuleContextFactory() {}

  public static ModulePlanningContext of(
      Tx tx, Installation installation, NodeStatesSnapshot fleet) {
    return of(tx, installation, fleet, new CachingOtherModulesLookup(tx, fleet));
  }

  public static ModulePlanningContext of(
      Tx tx, Installation installation, NodeStatesSnapshot fleet, OtherModulesLookup meshView) {
    return of(tx, installation, fleet, meshView, UnaryOperator.identity());
  }

  /** {@code reading} changes each version as it is read from the store. */
  public static ModulePlanningContext of(
      Tx tx,
      Installation installation,
      NodeStatesSnapshot fleet,
      OtherModulesLookup meshView,
      UnaryOperator<ModuleVersion> reading) {
    ModuleId module = installation.module();
    Map<Integer, ModuleVersion> versions = new HashMap<>();
    Map<SecretVersionRef, Bytes> secrets = new HashMap<>();
    VersionAndSecretLookup storedInputs =
        new VersionAndSecretLookup() {
          @Override
          public ModuleVersion version(int number) {
            return versions.computeIfAbsent(
                number, _ -> reading.apply(tx.versions().get(module, number)));
          }

          @Override
          public Bytes secret(SecretVersionRef secret) {
            return secrets.computeIfAbsent(secret, tx.secrets()::value);
          }

          @Override
          public SecretVersionReadiness status(String key, SecretVersionRef secret) {
            return tx.secrets().status(module, key, secret);
          }

          @Override
          public List<Job> jobs() {
            return tx.jobs().of(module);
          }
        };
    DerivedResourceNames names =
        new DerivedResourceNames(tx.mesh().id(), module, tx.names().of(module));
    return new ModulePlanningContext(tx.mesh(), installation, fleet, storedInputs, names, meshView);
  }
}
