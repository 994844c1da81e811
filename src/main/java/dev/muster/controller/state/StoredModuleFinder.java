package dev.muster.controller.state;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.NO_SUCH_MODULE;
import static dev.muster.model.ProblemCode.NO_SUCH_ORG;
import static dev.muster.model.ProblemCode.NO_SUCH_REPOSITORY;
import static dev.muster.model.ProblemCode.REPOSITORY_NEEDED;

import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.Suggestions;
import dev.muster.model.Words;
import dev.muster.model.data.Repository;
import dev.muster.model.restore.WithheldModule;
import dev.muster.model.state.Installation;
import dev.muster.model.state.ModuleState;
import dev.muster.planner.restore.RestoreMessages;
import dev.muster.store.Tx;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds stored modules, and refuses a name that no module or org has. */
public final class StoredModuleFinder {

  private StoredModuleFinder() {}

  public static String knownOrg(Tx tx, String org) {
    List<String> orgs = tx.meshes().orgs();
    if (!orgs.contains(org)) {
      throw ProblemException.of(Suggestions.unknown(NO_SUCH_ORG, org, orgs));
    }
    return org;
  }

  /** The org's modules, except those that have been purged. */
  public static List<Installation> stored(Tx tx, String org) {
    return tx.modules().installations(knownOrg(tx, org)).stream()
        .filter(each -> exists(tx, each))
        .toList();
  }

  public static ModuleState load(Tx tx, ModuleId module) {
    return tx.modules()
        .installation(module)
        .filter(installation -> exists(tx, installation))
        .map(tx.modules()::load)
        .orElseThrow(() -> unknown(tx, module));
  }

  public static ProblemException unknown(Tx tx, ModuleId module) {
    List<String> known =
        stored(tx, module.org()).stream().map(each -> each.module().name()).toList();
    return ProblemException.of(Suggestions.unknown(NO_SUCH_MODULE, module.name(), known));
  }

  public static boolean exists(Tx tx, Installation installation) {
    return installation.inputs().version() != 0 || !tx.modules().load(installation).isIdle();
  }

  /** The refusal of any change to a module that is withheld since a restore. */
  public static Optional<Problem> withheldRefusal(Tx tx, ModuleId module) {
    return tx.restore().isWithheld(module)
        ? Optional.of(
            RestoreMessages.refusal(
                module,
                tx.restore().withheld(module).orElse(WithheldModule.of(module)),
                tx.restore().awaited(module)))
        : Optional.empty();
  }

  /** The repository of this name or, with none, the org's only one. */
  public static Repository repository(Tx tx, String org, @Nullable String name) {
    List<Repository> all = tx.data().repositories(knownOrg(tx, org));
    List<String> names = all.stream().map(Repository::name).toList();
    if (name != null) {
      return tx.data()
          .repository(org, name)
          .orElseThrow(
              () -> ProblemException.of(Suggestions.unknown(NO_SUCH_REPOSITORY, name, names)));
    }
    if (all.size() != 1) {
      throw (all.isEmpty()
              ? Problem.of(REPOSITORY_NEEDED, "there is no repository for backups")
                  .withHint("Add one with `muster repo add NAME ADDRESS`.")
              : Problem.of(
                      REPOSITORY_NEEDED, "there are several repositories: " + Words.some(names))
                  .withHint("Name one with --repo."))
          .exception();
    }
    return all.getFirst();
  }
}
