package dev.muster.planner.wiring.binding;

import static dev.muster.model.ProblemCode.*;
import static java.util.Objects.requireNonNull;

import dev.muster.model.NameValidator;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.Suggestions;
import dev.muster.model.Words;
import dev.muster.model.result.DryRunAndOverrides;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.model.view.WiringChoice;
import dev.muster.model.wiring.BindingInputs;
import dev.muster.model.wiring.DeclaredWiringAndSettings;
import dev.muster.model.wiring.Pin;
import dev.muster.model.wiring.Provider;
import dev.muster.model.wiring.Seat;
import dev.muster.model.wiring.WiredModule;
import dev.muster.planner.settings.SettingOperationPlanner;
import dev.muster.planner.wiring.binding.BindingGuard.Stake;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Checks the operator's pins and seats, and works out the topology that they give. */
public final class PinAndSeatPlanner {
  private static final Pattern MESH_NAME = Pattern.compile("[a-zA-Z0-9_]{1,200}");

  private final String org;
  private final BindingInputs topology;
  private final ProviderIndex offers;
  private final NodeStatesSnapshot fleet;
  private final DryRunAndOverrides consent;

  public PinAndSeatPlanner(
      String org, BindingInputs topology, NodeStatesSnapshot fleet, DryRunAndOverrides consent) {
    this.org = org;
    this.topology = topology;
    this.offers = new BindingResolver(topology).offers();
    this.fleet = fleet;
    this.consent = consent;
  }

  public BindingInputs apply(WiringChoice choice) {
    return switch (choice) {
      case WiringChoice.Pin pin -> pin(pin);
      case WiringChoice.Unpin unpin -> unpin(unpin);
      case WiringChoice.GiveSeat give -> give(give);
      case WiringChoice.FreeSeat(String name) -> free(name);
      case WiringChoice.MeshValues _ -> topology;
    };
  }

  public static SortedMap<String, String> meshValues(
      SortedMap<String, String> before, WiringChoice.MeshValues change) {
    SortedMap<String, String> values = new TreeMap<>(before);
    change
        .set()
        .forEach((name, value) ->
            values.put(variable(name), SettingOperationPlanner.checked(name, value)));
    change.unset().forEach(name -> values.remove(variable(name)));
    return values;
  }

  private static String variable(String name) {
    if (!MESH_NAME.matcher(name).matches()) {
      throw Problem.of(INVALID_NAME, Words.quoted(name) + " is not a valid name for a value")
          .withHint("Use letters, digits and _.")
          .exception();
    }
    return name.startsWith("MESH_") ? name : "MESH_" + name;
  }

  private BindingInputs pin(WiringChoice.Pin choice) {
    String node = fleet.known(choice.node());
    String provision = NameValidator.check("provision", choice.provision());
    String consumer =
        choice.consumer() == null ? null : NameValidator.check("module", choice.consumer());
    List<Provider> all = offers.inScope(org, node, provision);
    Optional<Provider> named =
        all.stream()
            .filter(each ->
                each.node().equals(choice.fromNode())
                    && each.moduleFor(org).equals(choice.module()))
            .findFirst();
    if (named.isEmpty()) {
      List<Provider> there =
          all.stream().filter(each -> each.node().equals(choice.fromNode())).toList();
      List<Provider> listed = there.isEmpty() ? all : there;
      Problem problem =
          choice.module() == null
              ? Problem.of(
                  WRONG_USAGE, "a provider is a node and a module, and the module is missing")
              : Problem.of(
                  NO_SUCH_PROVIDER,
                  "%s/%s does not offer %s to %s"
                      .formatted(choice.fromNode(), choice.module(), provision, node));
      throw ProblemException.of(
          problem
              .withHint(
                  listed.isEmpty()
                      ? "Nothing does. `muster graph` shows what is provided."
                      : provision + " is offered by " + BindingRefusals.listed(listed, org) + ":")
              .withFixes(
                  listed.stream()
                      .limit(10)
                      .map(each -> new Pin(org, node, provision, consumer, each).command())
                      .toList()));
    }
    Pin pin = new Pin(org, node, provision, consumer, named.get());
    return BindingGuard.admit(topology, topology.with(pin), stakesOf(pin), consent);
  }

  private BindingInputs unpin(WiringChoice.Unpin choice) {
    List<Pin> there =
        topology.pins().stream()
            .filter(pin ->
                pin.org().equals(org)
                    && pin.node().equals(choice.node())
                    && pin.provision().equals(choice.provision()))
            .toList();
    Optional<Pin> named =
        there.stream().filter(pin -> Objects.equals(pin.consumer(), choice.consumer())).findFirst();
    if (named.isEmpty() && !there.isEmpty()) {
      throw Problem.of(
              NO_SUCH_PIN, "there is no such pin of " + choice.provision() + " on " + choice.node())
          .withHint("There are others:")
          .withFixes(there.stream().map(Pin::undoCommand).toList())
          .exception();
    }
    if (named.isEmpty()) {
      fleet.known(choice.node());
      return topology;
    }
    return BindingGuard.admit(
        topology, topology.without(named.get()), stakesOf(named.get()), consent);
  }

  private Function<AssignmentRequirement, Stake> stakesOf(Pin pin) {
    return need -> {
      boolean reached =
          need.module().org().equals(org)
              && need.provision().equals(pin.provision())
              && (pin.consumer() == null || pin.consumer().equals(need.module().name()))
              && offers.party(need.module()).orElseThrow().nodes().contains(pin.node());
      return !reached ? Stake.OTHERS : need.node().equals(pin.node()) ? Stake.OWN : Stake.SIBLING;
    };
  }

  private BindingInputs give(WiringChoice.GiveSeat choice) {
    List<Seat> possible = requireCandidates(choice.seat());

    for (Seat seat : possible) {
      Provider holder = seat.holder();
      if (holder.node().equals(choice.node()) && holder.moduleFor(org).equals(choice.module())) {
        return BindingGuard.admit(topology, topology.with(seat), _ -> Stake.OTHERS, consent);
      }
    }
    throw Problem.of(
            NO_SUCH_PROVIDER,
            choice.node() + "/" + choice.module() + " cannot hold the seat " + choice.seat())
        .withHint("These can:")
        .withFixes(possible.stream().limit(10).map(Seat::command).toList())
        .exception();
  }

  private BindingInputs free(String name) {
    for (Seat seat : topology.seats()) {
      if (seat.org().equals(org) && seat.name().equals(name)) {
        return BindingGuard.admit(topology, topology.without(seat), _ -> Stake.OTHERS, consent);
      }
    }
    requireCandidates(name);
    return topology;
  }

  /** The seat once for each assignment that could hold it. Throws if there is none. */
  private List<Seat> requireCandidates(String seat) {
    List<Seat> possible = seats().filter(each -> each.name().equals(seat)).toList();
    if (possible.isEmpty()) {
      throw Suggestions.unknown(
              NO_SUCH_SEAT, seat, seats().map(Seat::name).distinct().sorted().toList())
          .withMessage("no module that is assigned has a seat " + Words.quoted(seat))
          .exception();
    }
    return possible;
  }

  private Stream<Seat> seats() {
    List<Seat> seats = new ArrayList<>();
    for (WiredModule party : topology.parties()) {
      DeclaredWiringAndSettings declared = party.declared();
      declared
          .seats()
          .forEach((name, delivers) -> {
            if (party.module().org().equals(org)
                || delivers.stream()
                    .allMatch(each -> requireNonNull(declared.provides().get(each)).shared())) {
              for (String node : party.nodes()) {
                seats.add(new Seat(org, name, new Provider(node, party.module()), delivers));
              }
            }
          });
    }
    return seats.stream();
  }
}
