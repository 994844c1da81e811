package dev.muster.planner.data;

import static dev.muster.model.ProblemCode.BINDING_WOULD_BREAK;
import static dev.muster.model.ProblemCode.BINDING_WOULD_MOVE;

import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.result.DryRunAndOverrides;
import dev.muster.model.state.Placement;
import dev.muster.model.wiring.BindingInputs;
import dev.muster.model.wiring.Pin;
import dev.muster.model.wiring.Provider;
import dev.muster.model.wiring.Seat;
import dev.muster.model.wiring.WiredModule;
import dev.muster.planner.wiring.binding.AssignmentRequirement;
import dev.muster.planner.wiring.binding.BindingOutcome;
import dev.muster.planner.wiring.binding.BindingResolver;
import dev.muster.planner.workload.OtherModulesLookup;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Takes a module's pins, seats and grants along to the node that gets its data.
 *
 * @param from null for a node that has been removed, or that the module has left
 * @param next where the module is afterwards
 */
public record ProviderRelocation(
    ModuleId module, @Nullable String from, String to, Placement next) {
  public Provider follow(Provider provider, String provision) {
    return provider.module().equals(module)
            && (from == null || provider.node().equals(from))
            && !next.provides(provision, provider.node())
            && next.provides(provision, to)
        ? new Provider(to, module)
        : provider;
  }

  public BindingInputs applyTo(BindingInputs wiring) {
    return wiring
        .withPins(
            wiring.pins().stream()
                .map(pin ->
                    new Pin(
                        pin.org(),
                        pin.node(),
                        pin.provision(),
                        pin.consumer(),
                        follow(pin.provider(), pin.provision())))
                .toList())
        .withSeats(
            wiring.seats().stream()
                .map(seat ->
                    new Seat(
                        seat.org(),
                        seat.name(),
                        seat.delivers().stream()
                            .reduce(seat.holder(), this::follow, (one, _) -> one),
                        seat.delivers()))
                .toList())
        .withGrants(
            wiring.grants().stream()
                .map(grant -> grant.movedTo(follow(grant.provider(), grant.provision())))
                .toList());
  }

  /**
   * The pins that keep the module's own providers on its new node. Refuses a move after which a
   * consumer would get another provider, or could not follow.
   */
  public List<Pin> check(
      WiredModule moved, OtherModulesLookup meshView, DryRunAndOverrides consent) {
    BindingResolver before = new BindingResolver(meshView.topology());
    BindingResolver after = new BindingResolver(applyTo(meshView.topology()).with(moved));
    List<Pin> pins = new ArrayList<>();
    before.forEach((need, answer) ->
        answer
            .provider()
            .ifPresent(provider -> {
              if (!need.module().equals(module)) {
                requireFollows(need, provider, after, meshView, consent);
                return;
              }
              AssignmentRequirement there = new AssignmentRequirement(module, to, need.provision());
              if (need.node().equals(from)
                  && after
                      .answer(there)
                      .filter(now -> !now.provider().equals(Optional.of(provider)))
                      .isPresent()
                  && after.offers().answers(provider, there)) {
                pins.add(new Pin(module.org(), to, need.provision(), module.name(), provider));
              }
            }));
    return pins;
  }

  private void requireFollows(
      AssignmentRequirement need,
      Provider had,
      BindingResolver after,
      OtherModulesLookup meshView,
      DryRunAndOverrides consent) {
    Provider expected = follow(had, need.provision());
    boolean ours = need.module().org().equals(module.org());
    String who = ours ? need.module() + " on " + need.node() : "a module of another org";
    Problem problem = null;
    if (!after.answer(need).flatMap(BindingOutcome::provider).equals(Optional.of(expected))) {
      problem =
          Problem.of(
                  BINDING_WOULD_MOVE,
                  who
                      + " would no longer get "
                      + need.provision()
                      + " from the provider that it has")
              .withHint("A pin keeps it there, and follows a move.")
              .withFixes(
                  ours
                      ? List.of(
                          new Pin(
                                  module.org(),
                                  need.node(),
                                  need.provision(),
                                  need.module().name(),
                                  had)
                              .command())
                      : List.of());
    } else if (!expected.equals(had)
        && (meshView.of(need.module()).state().installation().hold() != null
            || meshView.isStale(need.module())
            || meshView.withheld(need.module()).isPresent())) {
      problem =
          Problem.of(
                  BINDING_WOULD_BREAK,
                  who + " waits for you, and could not follow " + module + " to " + to)
              .withHint(
                  "Resume it or take it back first, or leave it without its provider until then.");
    }
    if (problem != null && !consent.forces(problem)) {
      throw consent.offer(problem).exception();
    }
  }
}
