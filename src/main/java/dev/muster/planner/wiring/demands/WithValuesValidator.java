package dev.muster.planner.wiring.demands;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.HOST_TAKEN;
import static dev.muster.model.ProblemCode.NO_EFFECT;

import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.wiring.Provider;
import dev.muster.model.wiring.WiredModule;
import dev.muster.model.wiring.WithSchema;
import dev.muster.planner.wiring.links.LastDeployedProvision;
import dev.muster.planner.workload.InputsUpdater;
import dev.muster.planner.workload.ModulePlanningContext;
import dev.muster.planner.workload.OtherModulesLookup;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedSet;
import java.util.SortedMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Refuses a {@code with} that its provider does not accept, or whose host is taken. */
public final class WithValuesValidator {
  private WithValuesValidator() {}

  public static List<Problem> problems(ModulePlanningContext context, DeploymentInputs inputs) {
    SequencedSet<Problem> problems = new LinkedHashSet<>();
    Map<List<String>, Map<String, ModuleId>> holders = new HashMap<>();
    for (Use use : uses(context, inputs)) {
      WithSchema takes = use.takes();
      if (takes == null) {
        continue;
      }
      try {
        for (ValidatedConsumerValues entry :
            ValidatedConsumerValues.read(
                use.provision(),
                use.written(),
                takes,
                context.renderer().spec(inputs, use.node()).services().keySet())) {
          entry
              .of(takes, WithSchema.Type.HOST)
              .forEach((key, host) -> {
                ModuleId holder =
                    holders
                        .computeIfAbsent(
                            List.of(use.provision(), key),
                            _ -> holders(context, use.provision(), key))
                        .get(host);
                if (holder != null) {
                  problems.add(taken(host, holder, context.module(), use.provision()));
                }
              });
        }
      } catch (ProblemException e) {
        problems.addAll(e.problems());
      }
    }
    return List.copyOf(problems);
  }

  public static List<Problem> warnings(ModulePlanningContext context, DeploymentInputs inputs) {
    String org = context.module().org();
    return uses(context, inputs).stream()
        .filter(use -> use.takes() == null)
        .map(use ->
            Problem.of(
                    NO_EFFECT,
                    "`with` of %s has no effect: %s takes no values"
                        .formatted(use.provision(), use.provider().seenFrom(org)))
                .withKey("x-muster.requires." + use.provision() + ".with"))
        .distinct()
        .toList();
  }

  private record Use(
      String node,
      String provision,
      List<SortedMap<String, String>> written,
      Provider provider,
      @Nullable WithSchema takes) {}

  private static List<Use> uses(ModulePlanningContext context, DeploymentInputs inputs) {
    List<Use> uses = new ArrayList<>();
    inputs
        .wired()
        .links()
        .forEach((node, links) ->
            links.forEach((provision, link) -> {
              List<SortedMap<String, String>> written =
                  context.renderer().terms(inputs, node).with().get(provision);
              if (written != null && isOffered(context.meshView(), link.provider(), provision)) {
                uses.add(
                    new Use(
                        node,
                        provision,
                        written,
                        link.provider(),
                        new LastDeployedProvision(link.provider(), provision, context.meshView())
                            .expected()
                            .takes()));
              }
            }));
    return uses;
  }

  /** A consumer that is refused keeps its last link, to a provider that may have gone. */
  private static boolean isOffered(
      OtherModulesLookup meshView, Provider provider, String provision) {
    return meshView
        .topology()
        .module(provider.module())
        .filter(party ->
            party.nodesProviding(provision).contains(provider.node())
                && party.declared().provides().containsKey(provision))
        .isPresent();
  }

  /** A module holds a host while it is in a version that runs, is queued or may be restored. */
  private static Map<String, ModuleId> holders(
      ModulePlanningContext own, String provision, String key) {
    Map<String, ModuleId> holders = new HashMap<>();
    for (WiredModule party : own.meshView().topology().parties()) {
      if (party.module().equals(own.module())) {
        continue;
      }
      OtherModulesLookup.Neighbour other = own.meshView().of(party.module());
      for (DeploymentInputs inputs :
          Stream.concat(
                  ConsumerValuesPlanner.versions(other.state()),
                  Stream.of(InputsUpdater.projected(other.state())))
              .distinct()
              .toList()) {
        for (String node :
            other.context().renderer().declared(inputs).requires().containsKey(provision)
                ? inputs.placement().nodes()
                : List.<String>of()) {
          other.context().renderer().with(inputs, node, provision).stream()
              .flatMap(entry -> ValidatedConsumerValues.host(entry.getOrDefault(key, "")).stream())
              .forEach(host -> holders.put(host, party.module()));
        }
      }
    }
    return holders;
  }

  private static Problem taken(String host, ModuleId holder, ModuleId claimant, String provision) {
    return Problem.of(
            HOST_TAKEN,
            "the host "
                + host
                + " is held by "
                + (holder.org().equals(claimant.org())
                    ? "module " + holder.name()
                    : "a module of another org"))
        .withHint("Choose another host, or take it from the holder first.")
        .withKey("x-muster.requires." + provision + ".with");
  }
}
