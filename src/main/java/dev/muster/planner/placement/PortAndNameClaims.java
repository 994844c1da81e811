package dev.muster.planner.placement;

import static dev.muster.model.ProblemCode.*;
import static java.util.Objects.requireNonNullElse;

import dev.muster.model.Problem;
import dev.muster.model.ResourceOwner;
import dev.muster.model.plan.ModuleWorkload;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.spec.ModuleSpec;
import dev.muster.model.spec.NetworkSpec;
import dev.muster.model.spec.Port;
import dev.muster.model.spec.ServiceSpec;
import dev.muster.model.spec.VolumeSpec;
import dev.muster.model.state.Layout;
import dev.muster.model.state.PortOrNameClaim;
import dev.muster.model.state.ServiceOverrides;
import dev.muster.planner.workload.SpreadNetworks;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the host ports and explicit names that a module claims, and refuses clashes. */
public final class PortAndNameClaims {
  private PortAndNameClaims() {}

  public static List<PortOrNameClaim> of(ModuleWorkload workload) {
    List<PortOrNameClaim> claims = new ArrayList<>();
    Claimer claim = claimer(workload.owner(), claims);
    for (ServicePlan plan : workload.services().values()) {
      claimService(plan.spec(), plan.slots().size(), claim);
      plan.volumes()
          .forEach((key, volume) -> claimVolume(key, volume.spec(), volume.name(), claim));
      plan.networks()
          .forEach((key, network) -> claimNetwork(key, network.spec(), network.name(), claim));
    }
    return claims.stream().distinct().toList();
  }

  /** What a workload of this spec is going to claim. */
  public static List<PortOrNameClaim> of(
      ResourceOwner owner, ModuleSpec spec, ServiceOverrides controls) {
    List<PortOrNameClaim> claims = new ArrayList<>();
    Claimer claim = claimer(owner, claims);
    spec.services()
        .values()
        .forEach(service -> claimService(service, controls.replicasOf(service), claim));
    spec.volumes()
        .forEach((key, volume) ->
            claimVolume(key, volume, requireNonNullElse(volume.explicitName(), ""), claim));
    spec.networks()
        .forEach((key, network) ->
            claimNetwork(key, network, requireNonNullElse(network.explicitName(), ""), claim));
    return claims;
  }

  /** What one replica of the service claims. */
  static List<PortOrNameClaim> of(ResourceOwner owner, ServiceSpec service) {
    List<PortOrNameClaim> claims = new ArrayList<>();
    claimService(service, 1, claimer(owner, claims));
    return claims;
  }

  /** Those of a module's workloads, and the ports that answer on other nodes for them. */
  public static List<PortOrNameClaim> of(List<ModuleWorkload> workloads, @Nullable Layout layout) {
    SequencedSet<PortOrNameClaim> claims = new LinkedHashSet<>();
    Set<String> seen = new HashSet<>();
    for (ModuleWorkload workload : workloads) {
      claims.addAll(of(workload));
      ResourceOwner owner = workload.owner();
      for (ServicePlan plan : workload.services().values()) {
        if (layout != null && seen.add(plan.name())) {
          for (String node : layout.answeringFor(plan.name())) {
            claimPorts(
                plan.name(),
                SpreadNetworks.forwardedPorts(plan.spec()),
                claimer(
                    new ResourceOwner(owner.mesh(), node, owner.module(), owner.installation()),
                    claims));
          }
        }
      }
    }
    return List.copyOf(claims);
  }

  private static Claimer claimer(ResourceOwner owner, Collection<PortOrNameClaim> claims) {
    return (kind, name, address, key) ->
        claims.add(new PortOrNameClaim(owner.module(), owner.node(), kind, name, address, key));
  }

  private static void claimPorts(String service, List<Port> ports, Claimer claim) {
    for (Port port : ports) {
      port.fixed()
          .ifPresent(number ->
              claim.add(
                  PortOrNameClaim.Kind.PORT,
                  number + "/" + port.protocol(),
                  requireNonNullElse(port.hostIp(), ""),
                  "services." + service + ".ports"));
    }
  }

  private static void claimService(ServiceSpec service, int replicas, Claimer claim) {
    String key = "services." + service.name();
    claimPorts(service.name(), replicas == 0 ? List.of() : service.shape().ports(), claim);
    String container = service.shape().containerName();
    if (container != null) {
      claim.add(PortOrNameClaim.Kind.CONTAINER, container, "", key + ".container_name");
    }
  }

  private static void claimVolume(String key, VolumeSpec volume, String name, Claimer claim) {
    if (volume.explicitName() != null && !volume.external()) {
      claim.add(PortOrNameClaim.Kind.VOLUME, name, "", "volumes." + key);
    }
  }

  private static void claimNetwork(String key, NetworkSpec network, String name, Claimer claim) {
    if (network.explicitName() != null && !network.external()) {
      claim.add(PortOrNameClaim.Kind.NETWORK, name, "", "networks." + key);
    }
  }

  /** The refusals for claims that another module holds, or that the module makes twice. */
  public static List<Problem> clashes(List<PortOrNameClaim> wanted, List<PortOrNameClaim> others) {
    Map<List<Object>, List<PortOrNameClaim>> held = new HashMap<>();
    others.forEach(claim -> rivals(held, claim).add(claim));
    List<Problem> problems = new ArrayList<>();
    for (PortOrNameClaim claim : wanted) {
      List<PortOrNameClaim> rivals = rivals(held, claim);
      rivals.stream()
          .filter(claim::clashesWith)
          .findFirst()
          .ifPresent(rival -> problems.add(taken(claim, rival)));
      rivals.add(claim);
    }
    return problems;
  }

  private static List<PortOrNameClaim> rivals(
      Map<List<Object>, List<PortOrNameClaim>> held, PortOrNameClaim claim) {
    return held.computeIfAbsent(
        List.of(claim.node(), claim.kind(), claim.name()), _ -> new ArrayList<>());
  }

  private static Problem taken(PortOrNameClaim claim, PortOrNameClaim rival) {
    boolean port = claim.kind() == PortOrNameClaim.Kind.PORT;
    String holder;
    if (rival.holder().equals(claim.holder())) {
      holder = rival.key() + " of the same module";
    } else if (rival.holder().org().equals(claim.holder().org())) {
      holder = "module " + rival.holder().name() + " (" + rival.key() + ")";
    } else {
      holder = "a module of another org";
    }

    return Problem.of(
            port ? PORT_TAKEN : NAME_TAKEN,
            claim.subject() + " on " + claim.node() + " is held by " + holder)
        .withHint(
            switch (claim.kind()) {
              case PORT -> "Publish another port, or take the holder down.";
              case CONTAINER ->
                  "Choose another name, or leave it out to get one that cannot clash.";
              case VOLUME, NETWORK -> "Choose another name, or say `external: true` to share it.";
            })
        .withKey(claim.key());
  }

  private interface Claimer {
    void add(PortOrNameClaim.Kind kind, String name, String address, String key);
  }
}
