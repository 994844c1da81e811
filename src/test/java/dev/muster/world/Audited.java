package dev.muster.world;

import dev.muster.controller.access.MeshAdminServices;
import dev.muster.controller.access.callers.ControllerAddresses;
import dev.muster.daemon.server.ControllerAssembly;
import dev.muster.model.Words;
import dev.muster.model.access.Token;
import java.util.List;
import java.util.function.Supplier;

/** Makes changes as the API does, with an entry in the audit for each. */
public record Audited(World world) {
  public MeshAdminServices access() {
    return ControllerAssembly.access(
        world.store(),
        world.controller(),
        ControllerAddresses.NONE,
        null,
        () -> world.now().wall());
  }

  public <T> T change(String action, Supplier<T> work) {
    return access().audit().record(Token.HOME, World.APP.org(), action, work);
  }

  /** Each entry's action and outcome. */
  public List<String> entries() {
    return access().audit().last(null, 100).entries().stream()
        .map(each ->
            each.action() + ": " + (each.outcome() == null ? "unknown" : Words.of(each.outcome())))
        .toList();
  }

  public void await(String... entries) {
    world.passUntil(() -> entries().equals(List.of(entries)));
  }
}
