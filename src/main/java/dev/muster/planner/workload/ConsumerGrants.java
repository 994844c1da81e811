package dev.muster.planner.workload;

import dev.muster.model.Bytes;
import dev.muster.model.Digests;
import dev.muster.model.state.Installation;
import dev.muster.model.wiring.Grant;
import dev.muster.model.wiring.Provider;
import dev.muster.planner.naming.GrantNames;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One consumer's grants: those that are stored, and those that a decision adds and must store. */
public final class ConsumerGrants {
  private static final int PASSWORD_CHARACTERS = 32;

  private final String mesh;
  private final Installation installation;
  private final OtherModulesLookup meshView;
  private final List<Grant> added = new ArrayList<>();
  private @Nullable List<Grant> stored;

  ConsumerGrants(String mesh, Installation installation, OtherModulesLookup meshView) {
    this.mesh = mesh;
    this.installation = installation;
    this.meshView = meshView;
  }

  /** The stored grants of this installation. */
  public List<Grant> stored() {
    if (stored == null) {
      stored =
          meshView.grantsOf(installation.module()).stream()
              .filter(grant -> grant.installation().equals(installation.id()))
              .toList();
    }
    return stored;
  }

  public List<Grant> added() {
    return List.copyOf(added);
  }

  public Grant of(String provision, Provider provider) {
    return Stream.concat(added.stream(), stored().stream())
        .filter(grant -> grant.provision().equals(provision) && grant.provider().equals(provider))
        .findFirst()
        .orElseGet(() -> {
          String name = GrantNames.of(mesh, installation.module(), installation.id(), provision);
          added.add(
              new Grant(
                  installation.module(),
                  installation.id(),
                  provision,
                  provider,
                  name,
                  List.of(login(name, null, provider)),
                  null,
                  new TreeSet<>(),
                  false,
                  null,
                  new TreeSet<>()));
          return added.getLast();
        });
  }

  /** Gives a grant a new current login, which takes the place of one that was never handed out. */
  public void rotate(Grant grant, String inUse) {
    Grant.Login next = login(grant.name(), inUse, grant.provider());
    added.add(
        grant
            .withLogins(List.of(grant.login(inUse).orElseThrow(), next), grant.madeIn())
            .withWork(null));
  }

  private Grant.Login login(String name, @Nullable String last, Provider provider) {
    String user = GrantNames.loginAfter(name, last);
    return Grant.Login.unmade(
        user,
        Bytes.of(
            Digests.ofParts(meshView.seed(), user, provider.seenFrom(""))
                .substring(0, PASSWORD_CHARACTERS)));
  }
}
