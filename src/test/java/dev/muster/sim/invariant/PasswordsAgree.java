package dev.muster.sim.invariant;

import dev.muster.model.ModuleId;
import dev.muster.model.ResourceOwner;
import dev.muster.model.secrets.RotateHookLocation;
import dev.muster.model.view.Status;
import dev.muster.sim.operator.Kind;
import dev.muster.sim.rig.Captions;
import dev.muster.sim.rig.Databases;
import dev.muster.sim.rig.Records;
import dev.muster.sim.rig.Rig;
import dev.muster.sim.rig.Run;
import dev.muster.sim.rig.Site;
import dev.muster.sim.rig.Violation;
import dev.muster.sim.rig.Witness;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A database and its apps agree on a password after a rotation, or a condition says who holds
 * which. For the databases that is so whenever no rotation is open; the apps have until the mesh is
 * at rest. After a restore, everything has until then.
 */
public final class PasswordsAgree implements Witness {
  private static final String NAME = "passwords agree";

  private final Rig rig;
  private final Site site;
  private boolean restored;

  public PasswordsAgree(Rig rig, Site site) {
    this.rig = rig;
    this.site = site;
  }

  @Override
  public void restored(Records backup) {
    restored = true;
  }

  @Override
  public void stored(Records before, Records after) {
    if (!restored && !after.rotating()) {
      checkDatabases(after, false);
    }
  }

  @Override
  public void atRest(Records records, Status status) {
    checkDatabases(records, true);
    for (Run run : site.running()) {
      ModuleId module = run.owner().module();
      if (module.equals(Kind.APP.id())
          && records.orderOf(run.owner()).isPresent()
          && !records.hasCondition(
              module,
              ".paused",
              ".failed",
              ".stale",
              ".refused",
              ".newer",
              ".split",
              ".restored",
              ".damaged")) {
        checkApp(run, records);
      }
    }
  }

  private void checkDatabases(Records records, boolean atRest) {
    for (Run run : site.running()) {
      ResourceOwner owner = run.owner();
      String password = databaseOf(owner).map(database -> database.password).orElse(null);
      if (password == null || records.orderOf(owner).filter(order -> !order.removes()).isEmpty()) {
        continue;
      }
      RotateHookLocation hook = new RotateHookLocation(owner, run.launch.service().name());
      if (password.equals(records.password())) {
        rig.trace.count("checked a password");
      } else if (records.conditions().stream()
          .anyMatch(
              each -> each.id().endsWith(".split") && each.message().contains(hook.toString()))) {
        rig.trace.count("a condition says who holds which");
      } else if (records.secret().holderAt(hook).isPresent()
          && Stream.of(Kind.APP, Kind.DB, Kind.CACHE)
              .anyMatch(user -> records.hasCondition(user.id(), ".restored"))) {
        rig.trace.count("a hook waits for a held module");
      } else if (atRest || records.secret().holderAt(hook).isEmpty()) {
        // Data that a module returns to gets its condition a few seconds later.
        throw new Violation(
            NAME,
            Captions.of(owner)
                + " has "
                + password
                + ", the store "
                + records.password()
                + ", and no condition says so");
      }
    }
  }

  private void checkApp(Run run, Records records) {
    String password = run.launch.service().secrets().get(Records.SECRET.name()).value().text();
    if (!password.equals(records.password())) {
      throw new Violation(
          NAME, run + " runs with " + password + ", and the store has " + records.password());
    }
    Login login = Login.of(run).orElseThrow();
    for (Run provider : site.running()) {
      ResourceOwner owner = provider.owner();
      if (owner.module().equals(Kind.DB.id())
          && owner.node().equals(login.node())
          && !records.hasCondition(owner.module(), ".paused", ".failed", ".restored", ".damaged")
          && records.orderOf(owner).isPresent()) {
        if (!login.password().equals(databaseOf(owner).orElseThrow().logins.get(login.user()))) {
          throw new Violation(
              NAME, run + " cannot log in to " + Captions.of(owner) + " as " + login.user());
        }
        rig.trace.count("checked a login");
      }
    }
  }

  private Optional<Databases.Database> databaseOf(ResourceOwner owner) {
    return site.host(owner.node()).containers.databases.of(owner);
  }
}
