package dev.muster.planner.wiring.binding;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.AMBIGUOUS_PROVIDER;
import static dev.muster.model.ProblemCode.DATA_LEFT_BEHIND;
import static dev.muster.model.ProblemCode.MISSING_PROVIDER;
import static dev.muster.model.ProblemCode.SPLIT_PROVIDER;
import static dev.muster.model.ProblemCode.WIRING_CYCLE;

import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.ProblemCode;
import dev.muster.model.Suggestions;
import dev.muster.model.wiring.BindingInputs;
import dev.muster.model.wiring.Pin;
import dev.muster.model.wiring.Provider;
import dev.muster.model.wiring.Seat;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Turns a refused resolution into a problem, with commands that each fix it. */
public final class BindingRefusals {
  public static final String LEAVE_DATA = "--leave-data";
  private static final int MOST_LISTED = 10;

  /** Trying a fix out resolves the whole mesh, so that is done only for the first few. */
  private static final int MOST_TRIED = 5;

  private final BindingResolver resolver;
  private final Map<String, Optional<BindingResolver>> tried = new HashMap<>();

  public BindingRefusals(BindingResolver resolver) {
    this.resolver = resolver;
  }

  public Problem of(AssignmentRequirement need, BindingOutcome.Refused refusal) {
    String org = need.module().org();
    Problem problem =
        switch (refusal) {
          case BindingOutcome.Missing _ ->
              Problem.of(MISSING_PROVIDER, "nothing provides " + need).withHint(missing(need));
          case BindingOutcome.Ambiguous(List<Provider> candidates) ->
              Problem.of(
                      AMBIGUOUS_PROVIDER,
                      "%s providers offer %s: %s"
                          .formatted(candidates.size(), need, listed(candidates, org)))
                  .withHint("Muster does not guess. Choose one:")
                  .withFixes(pins(need, candidates));
          case BindingOutcome.PinGone(Pin pin) ->
              gone(
                  PIN_PROVIDER_GONE,
                  "%s, is pinned to %s, which does not offer it now"
                      .formatted(need, pin.provider().seenFrom(org)),
                  need,
                  () -> resolver.topology().without(pin),
                  pin.undoCommand());
          case BindingOutcome.SeatGone(Seat seat) ->
              gone(
                  SEAT_HOLDER_GONE,
                  "%s, comes from the seat %s, whose holder %s does not offer it now"
                      .formatted(need, seat.name(), seat.holder().seenFrom(org)),
                  need,
                  () -> resolver.topology().without(seat),
                  seat.undoCommand());
          case BindingOutcome.Split(List<Provider> providers) ->
              Problem.of(
                      SPLIT_PROVIDER,
                      need
                          + ", would put the module's data in several places: "
                          + listed(providers, org))
                  .withHint(
                      "All of a module's nodes share one such provider, unless each is pinned:")
                  .withFixes(pins(need, providers));
          case BindingOutcome.LeavesData(Provider from, Provider to) ->
              Problem.of(
                      DATA_LEFT_BEHIND,
                      "%s, would move from %s, which has its data, to %s"
                          .formatted(need, from.seenFrom(org), to.seenFrom(org)))
                  .withHint(
                      "`data move` moves a provider with its data. Keep the provider, or go on without the data by "
                          + LEAVE_DATA
                          + ":")
                  .withFixes(pins(need, List.of(from, to)));
          case BindingOutcome.Cycle(List<ModuleId> path) ->
              Problem.of(
                      WIRING_CYCLE,
                      need
                          + ", closes a cycle: "
                          + need.module()
                          + " -> "
                          + path.stream()
                              .map(ModuleId::toString)
                              .collect(Collectors.joining(" -> ")))
                  .withHint(
                      "Providers start first, so modules cannot require each other. Drop one of the requirements, or pin another provider.")
                  .withFixes(pins(need, resolver.offers().inScope(need)));
        };
    return problem.withKey("x-muster.requires." + need.provision());
  }

  /** For a module that runs. An ambiguity is also offered the seats that would settle it. */
  Problem standing(AssignmentRequirement need, BindingOutcome.Refused refusal) {
    Problem problem = of(need, refusal);
    if (!(refusal instanceof BindingOutcome.Ambiguous(List<Provider> candidates))) {
      return problem;
    }
    Stream<String> seats =
        candidates.stream()
            .flatMap(provider -> freeSeats(need, provider))
            .limit(MOST_TRIED)
            .filter(seat -> settles(need, seat.command(), () -> resolver.topology().with(seat)))
            .map(Seat::command);
    return problem.withFixes(Stream.concat(problem.fixes().stream(), seats).toList());
  }

  private Stream<Seat> freeSeats(AssignmentRequirement need, Provider provider) {
    String org = need.module().org();
    return resolver.topology().module(provider.module()).stream()
        .filter(party -> party.module().org().equals(org))
        .flatMap(party -> party.declared().seats().entrySet().stream())
        .map(seat -> new Seat(org, seat.getKey(), provider, seat.getValue()))
        .filter(seat -> seat.delivers().contains(need.provision()))
        .filter(seat ->
            resolver.topology().seats().stream()
                .noneMatch(given -> given.org().equals(org) && given.name().equals(seat.name())));
  }

  /** Whether the need resolves after this fix, and no other binding is disturbed. */
  private boolean settles(AssignmentRequirement need, String fix, Supplier<BindingInputs> changed) {
    Optional<BindingResolver> after =
        tried.size() < MOST_TRIED
            ? tried.computeIfAbsent(fix, _ -> ifHarmless(changed.get()))
            : tried.getOrDefault(fix, Optional.empty());
    return after
        .flatMap(each -> each.answer(need))
        .filter(answer -> !(answer instanceof BindingOutcome.Refused))
        .isPresent();
  }

  /** Dropping the pin or seat is offered as a fix only if the need then resolves. */
  private Problem gone(
      ProblemCode code,
      String message,
      AssignmentRequirement need,
      Supplier<BindingInputs> without,
      String undoing) {
    List<String> fixes = new ArrayList<>(pins(need, resolver.offers().inScope(need)));
    if (settles(need, undoing, without)) {
      fixes.add(undoing);
    }
    return Problem.of(code, message)
        .withHint(
            "Muster does not fall back to another by itself. Bring that provider back"
                + (fixes.isEmpty() ? ", or run another and pin it." : ", or:"))
        .withFixes(fixes);
  }

  private Optional<BindingResolver> ifHarmless(BindingInputs changed) {
    return BindingGuard.disturbs(resolver, changed)
        ? Optional.empty()
        : Optional.of(new BindingResolver(changed));
  }

  private String missing(AssignmentRequirement need) {
    SortedSet<String> known = resolver.offers().visibleTo(need.module().org());
    if (known.contains(need.provision())) {
      return "Its providers answer only on their own node, or are this module itself. Assign one to "
          + need.node()
          + ".";
    }
    return Suggestions.nearest(need.provision(), known)
            .map(guess -> "Did you mean " + guess + "? Else run")
            .orElse("Run")
        + " a module that provides it first. `muster catalog` lists those that come with Muster.";
  }

  private List<String> pins(AssignmentRequirement need, List<Provider> providers) {
    ProviderStickiness affinity = resolver.affinity(need.module(), need.provision());
    String consumer = isAloneOnItsNode(need) ? null : need.module().name();
    return providers.stream()
        .filter(provider ->
            resolver.offers().answers(provider, need) && !resolver.wouldCycle(need, provider))
        .limit(MOST_LISTED)
        .map(provider ->
            new Pin(need.module().org(), need.node(), need.provision(), consumer, provider)
                    .command()
                + (affinity.left(need.node(), provider).isPresent() ? " " + LEAVE_DATA : ""))
        .toList();
  }

  /** Whether a pin for the whole node would reach this need and no other. */
  private boolean isAloneOnItsNode(AssignmentRequirement need) {
    return resolver.pinOf(need).filter(pin -> pin.consumer() != null).isEmpty()
        && resolver.topology().parties().stream()
            .noneMatch(other ->
                !other.module().equals(need.module())
                    && other.module().org().equals(need.module().org())
                    && other.nodes().contains(need.node())
                    && other.declared().requires().containsKey(need.provision()));
  }

  public static String listed(List<Provider> providers, String org) {
    String first =
        providers.stream()
            .limit(MOST_LISTED)
            .map(provider -> provider.seenFrom(org))
            .collect(Collectors.joining(", "));
    return providers.size() > MOST_LISTED
        ? first + " and " + (providers.size() - MOST_LISTED) + " more"
        : first;
  }
}
