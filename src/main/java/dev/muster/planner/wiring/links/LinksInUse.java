package dev.muster.planner.wiring.links;

import static java.util.Objects.requireNonNull;

import dev.muster.model.state.Deployment;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.DeploymentProgressState;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.state.Installation;
import dev.muster.model.state.ModuleState;
import dev.muster.model.wiring.Grant;
import dev.muster.model.wiring.ProviderLink;
import dev.muster.model.wiring.ResolvedWiring;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Which links a module's replicas may be using, or are about to. */
public final class LinksInUse {
  private LinksInUse() {}

  public static List<ResolvedWiring> of(ModuleState state) {
    DeploymentProgressState attempt = state.active().map(Deployment::started).orElse(null);
    if (attempt != null && isCleared(state)) {
      return List.of(attempt.inputs().wired());
    }
    Installation installation = state.installation();
    Stream<DeploymentInputs> underWay =
        attempt == null ? Stream.empty() : Stream.of(attempt.inputs(), attempt.fallback());
    Stream<ResolvedWiring> planned =
        Stream.concat(Stream.of(installation.inputs(), installation.passed()), underWay)
            .map(DeploymentInputs::wired);
    return Stream.concat(planned, Stream.of(installation.behind())).distinct().toList();
  }

  /** The logins of a grant that some of these links hand out. */
  public static SortedSet<String> logins(Grant grant, List<ResolvedWiring> uses) {
    return uses.stream()
        .flatMap(ResolvedWiring::all)
        .filter(link -> isOf(grant, link))
        .map(link -> requireNonNull(link.credentials()).user())
        .collect(Collectors.toCollection(TreeSet::new));
  }

  public static boolean isOf(Grant grant, ProviderLink link) {
    return link.provider().module().equals(grant.provider().module())
        && (link.provider().node().equals(grant.provider().node())
            || grant.formerNodes().contains(link.provider().node()))
        && link.credentials() != null
        && link.credentials().name().equals(grant.name());
  }

  /** Whether the active deployment has already removed all of the previous version. */
  public static boolean isCleared(ModuleState state) {
    return state
        .active()
        .filter(each ->
            each.stage() == DeploymentStage.ROLLING
                && each.started().phase() == DeploymentProgressState.Phase.CLEARED)
        .isPresent();
  }
}
