package dev.muster.sim.rig;

import dev.muster.model.ResourceOwner;
import dev.muster.model.data.DataJob;
import dev.muster.world.fake.FakeDataTools;
import java.util.List;

/** A machine's backups and copies of data. The engine can be killed around each step. */
final class Copies extends FakeDataTools {
  private final Databases databases;

  Copies(Rig rig, Site site, Host host) {
    super(
        host.containers,
        site.repositories,
        peer ->
            site.network.isOpen(peer)
                    && site.network.isOpen(host.name)
                    && site.host(peer).engine().isRunning()
                ? site.host(peer).data
                : null,
        () -> host.engine().now().wall());
    databases = host.containers.databases;
    before = step -> host.containers.call(() -> rig.trace.count("data " + step, host.name));
  }

  @Override
  protected Object restOf(ResourceOwner owner) {
    return databases.of(owner).map(Databases.Database::copy).orElse(null);
  }

  @Override
  protected void putRest(DataJob.Copy copy, Object rest) {
    Databases.Database database = rest == null ? null : ((Databases.Database) rest).copy();
    for (DataJob.SecretUpdate update :
        database == null ? List.<DataJob.SecretUpdate>of() : copy.updates()) {
      if (update.old().stream().anyMatch(old -> old.value().text().equals(database.password))) {
        database.password =
            copy.draft()
                .services()
                .get(update.service())
                .secrets()
                .get(update.secret())
                .value()
                .text();
      }
    }
    databases.put(copy.draft().owner(), database);
  }
}
