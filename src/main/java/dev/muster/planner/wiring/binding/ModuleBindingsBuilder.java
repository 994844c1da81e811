package dev.muster.planner.wiring.binding;

import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.state.Condition;
import dev.muster.model.wiring.Binding;
import dev.muster.model.wiring.BindingInputs;
import dev.muster.model.wiring.ModuleBindings;
import dev.muster.model.wiring.Seat;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/** Builds a module's stored bindings, and the conditions for its refusals. */
public final class ModuleBindingsBuilder {
  private ModuleBindingsBuilder() {}

  public static ModuleBindings of(ModuleId module, BindingResolver resolver, ModuleBindings last) {
    SortedMap<String, SortedMap<String, Binding>> bindings = new TreeMap<>();
    SortedMap<String, Problem> refusals = new TreeMap<>();
    BindingRefusals problems = new BindingRefusals(resolver);
    resolver
        .of(module)
        .forEach((need, answer) -> {
          Binding binding = answer instanceof BindingOutcome.Bound bound ? bound.binding() : null;
          if (answer instanceof BindingOutcome.Refused refusal) {
            refusals.computeIfAbsent(need.node(), _ -> problems.standing(need, refusal));
            binding = last.on(need.node()).get(need.provision());
          }
          if (binding != null) {
            bindings
                .computeIfAbsent(need.node(), _ -> new TreeMap<>())
                .put(need.provision(), binding);
          }
        });
    return new ModuleBindings(bindings, refusals);
  }

  public static List<Condition> conditions(ModuleId module, ModuleBindings bindings, Instant now) {
    List<Condition> conditions = new ArrayList<>();
    bindings
        .refusals()
        .forEach((node, why) -> {
          String message = why.message() + "; it keeps running as it is";
          conditions.add(
              new Condition(
                  "module." + module.name() + "." + node + ".refused",
                  module.org(),
                  module.name(),
                  node,
                  message,
                  why.fixes(),
                  now));
        });
    return conditions;
  }

  /** Copies into each seat what it delivers, which is needed after its holder has gone. */
  public static BindingInputs withSeatsAsDeclared(BindingInputs topology) {
    List<Seat> seats =
        topology.seats().stream()
            .map(seat ->
                topology
                    .module(seat.holder().module())
                    .map(party -> party.declared().seats().get(seat.name()))
                    .map(delivers -> new Seat(seat.org(), seat.name(), seat.holder(), delivers))
                    .orElse(seat))
            .toList();
    return topology.withSeats(seats);
  }
}
