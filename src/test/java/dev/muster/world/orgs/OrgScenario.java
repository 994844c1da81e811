package dev.muster.world.orgs;

import dev.muster.compose.Folder;
import dev.muster.compose.load.LoadedModule;
import dev.muster.controller.access.callers.ControllerAddresses;
import dev.muster.controller.access.orgs.OrgAdmin;
import dev.muster.daemon.server.ControllerAssembly;
import dev.muster.model.ModuleId;
import dev.muster.model.access.MeshAdminRequest;
import dev.muster.model.view.ChangeResult;
import dev.muster.model.view.ModuleOperation;
import dev.muster.model.view.OperationRequest;
import dev.muster.model.view.Status;
import dev.muster.world.World;
import dev.muster.world.wiring.WiringScenario;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;

/** A scenario with the org {@code acme}, which may use every node and may not reach the host. */
public abstract class OrgScenario extends WiringScenario {
  protected static final String ACME = "acme";

  OrgAdmin orgs;

  @BeforeEach
  void addOrg() {
    orgs =
        ControllerAssembly.access(
                world.store(),
                world.controller(),
                ControllerAddresses.NONE,
                null,
                () -> world.now().wall())
            .orgs();
    addOrg(ACME);
  }

  void addOrg(String name) {
    orgs.add(name, new MeshAdminRequest.LimitOrg(false, List.of(), null, false));
  }

  void limit(Boolean allowHost, String... on) {
    orgs.set(ACME, new MeshAdminRequest.LimitOrg(allowHost, List.of(on), null, false));
  }

  protected Folder folder(String module, String compose) {
    return new Folder(world.root().resolve(module)).compose(compose);
  }

  protected ChangeResult up(String org, Folder folder, String... on) {
    LoadedModule module = folder.load();
    module.bundles().forEach(bundle -> World.upload(world.controller(), org, bundle));
    return world.controller().changes().up(org, World.request(module, "core", List.of(on), ASKED));
  }

  ChangeResult operate(String org, String module, ModuleOperation operation) {
    return world
        .controller()
        .changes()
        .operate(new ModuleId(org, module), new OperationRequest(operation, ASKED));
  }

  Status status(String org) {
    return world.controller().reports().status(org, null);
  }
}
