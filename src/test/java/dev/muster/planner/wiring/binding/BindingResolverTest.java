package dev.muster.planner.wiring.binding;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.muster.model.ProblemException;
import dev.muster.model.result.DryRunAndOverrides;
import dev.muster.model.state.LastReport;
import dev.muster.model.state.Node;
import dev.muster.model.state.NodeState;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.model.wiring.Binding;
import dev.muster.model.wiring.BindingInputs;
import dev.muster.model.wiring.DeclaredWiringAndSettings;
import dev.muster.model.wiring.Pin;
import dev.muster.model.wiring.Provider;
import dev.muster.model.wiring.Seat;
import dev.muster.model.wiring.WiredModule;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Properties of the resolver over seeded random meshes. A failure names its seed. */
class BindingResolverTest {
  private static final int SEEDS = 600;

  private static Map<AssignmentRequirement, BindingOutcome> answers(BindingInputs topology) {
    Map<AssignmentRequirement, BindingOutcome> all = new LinkedHashMap<>();
    new BindingResolver(topology).forEach(all::put);
    return all;
  }

  private static void forEachMesh(BiConsumer<BindingInputs, String> check) {
    LongStream.range(0, SEEDS)
        .forEach(seed -> check.accept(Meshes.random(new Random(seed * 7919)), "seed " + seed));
  }

  @Test
  void theMeshesReachEveryRuleAndEveryRefusal() {
    Set<Object> seen = new HashSet<>();
    forEachMesh((mesh, _) ->
        answers(mesh)
            .values()
            .forEach(answer ->
                seen.add(
                    answer instanceof BindingOutcome.Bound bound
                        ? bound.binding().rule()
                        : answer.getClass())));

    assertThat(seen)
        .contains((Object[]) Binding.Rule.values())
        .contains((Object[]) BindingOutcome.Refused.class.getPermittedSubclasses());
  }

  @Test
  void theOrderOfTheInputChangesNothing() {
    Random random = new Random(1);
    forEachMesh((mesh, seed) -> {
      BindingInputs shuffled =
          new BindingInputs(
              shuffled(mesh.parties(), random),
              shuffled(mesh.pins(), random),
              shuffled(mesh.seats(), random),
              shuffled(mesh.grants(), random));
      assertThat(answers(shuffled)).as(seed).containsExactlyEntriesOf(answers(mesh));
    });
  }

  @Test
  void aBindingExistsOnlyWhereItsRuleHadOneCandidateAndNoEarlierRuleHadAny() {
    forEachMesh((mesh, seed) ->
        answers(mesh)
            .forEach((need, answer) -> {
              if (answer instanceof BindingOutcome.Bound(Binding binding)) {
                for (Binding.Rule rule : EnumSet.range(Binding.Rule.PIN, binding.rule())) {
                  assertThat(candidates(mesh, need, rule))
                      .as("%s: %s by %s", seed, need, rule)
                      .isEqualTo(rule == binding.rule() ? Set.of(binding.provider()) : Set.of());
                }
                assertThat(visible(mesh, need)).as(seed).contains(binding.provider());
              }
            }));
  }

  @Test
  void everyPrintedFixIsAcceptedAndResolvesItsRefusal() {
    SortedMap<String, NodeState> nodes = new TreeMap<>();
    Meshes.NODES.forEach(name ->
        nodes.put(
            name,
            new NodeState(
                new Node(name, null, null, new TreeMap<>()),
                NodeState.Reach.READY,
                LastReport.NOTHING)));
    AtomicInteger tried = new AtomicInteger();
    forEachMesh((mesh, seed) ->
        answers(mesh)
            .forEach((need, answer) -> {
              for (String fix :
                  answer instanceof BindingOutcome.Refused refusal
                      ? new BindingRefusals(new BindingResolver(mesh)).of(need, refusal).fixes()
                      : List.<String>of()) {
                Typed typed = Typed.of(fix);
                List<BindingInputs> after = new ArrayList<>();
                assertThat(
                        catchThrowableOfType(
                            ProblemException.class,
                            () ->
                                after.add(
                                    new PinAndSeatPlanner(
                                            Typed.org(fix),
                                            mesh,
                                            new NodeStatesSnapshot(nodes),
                                            typed.consent())
                                        .apply(typed.choice()))))
                    .as("%s: %s", seed, fix)
                    .isNull();
                assertThat(answers(after.getFirst()).get(need))
                    .as("%s: %s", seed, fix)
                    .isNotInstanceOf(BindingOutcome.Refused.class);
                tried.incrementAndGet();
              }
            }));
    assertThat(tried).hasValueGreaterThan(SEEDS);
  }

  @Test
  void oneAssignmentsRefusalHidesNoOffer() {
    forEachMesh((mesh, seed) -> {
      BindingInputs refused = mesh;
      for (WiredModule party : mesh.parties()) {
        SortedMap<String, DeclaredWiringAndSettings.Requirement> requires =
            new TreeMap<>(party.declared().requires());
        requires.put("nowhere", new DeclaredWiringAndSettings.Requirement("N", false));
        refused =
            refused.with(
                new WiredModule(
                    party.module(),
                    "i",
                    party.nodes(),
                    new DeclaredWiringAndSettings(
                        requires,
                        party.declared().provides(),
                        party.declared().seats(),
                        new TreeMap<>()),
                    new TreeSet<>(),
                    null));
      }
      assertThat(answers(refused).entrySet()).as(seed).containsAll(answers(mesh).entrySet());
    });
  }

  @Test
  void anAdmittedChangeMovesAndBreaksNoOtherBinding() {
    AtomicInteger kept = new AtomicInteger();
    forEachMesh((mesh, seed) -> {
      WiredModule old = mesh.parties().getFirst();
      BindingInputs changed =
          mesh.with(
              new WiredModule(
                  old.module(),
                  "i",
                  new TreeSet<>(Meshes.NODES.subList(0, Math.floorMod(seed.hashCode(), 5))),
                  old.declared(),
                  new TreeSet<>(),
                  null));
      List<BindingInputs> after = new ArrayList<>();
      catchThrowableOfType(
          ProblemException.class,
          () ->
              after.add(
                  BindingGuard.admit(
                      mesh,
                      changed,
                      need ->
                          need.module().equals(old.module())
                              ? BindingGuard.Stake.OWN
                              : BindingGuard.Stake.OTHERS,
                      new DryRunAndOverrides(false, false, false, true, null))));
      after.forEach(admitted -> {
        kept.addAndGet(admitted.pins().size() - mesh.pins().size());
        answers(mesh)
            .forEach((need, answer) ->
                answer
                    .provider()
                    .filter(_ -> !need.module().equals(old.module()))
                    .ifPresent(provider ->
                        assertThat(answers(admitted).get(need).provider())
                            .as(seed)
                            .contains(provider)));
      });
    });
    assertThat(kept).hasPositiveValue();
  }

  /** The design's rules, stated again in the plainest way. */
  private static Set<Provider> candidates(
      BindingInputs mesh, AssignmentRequirement need, Binding.Rule rule) {
    String org = need.module().org();
    List<Pin> pins =
        mesh.pins().stream()
            .filter(pin ->
                pin.org().equals(org)
                    && pin.node().equals(need.node())
                    && pin.provision().equals(need.provision()))
            .toList();
    List<Pin> own =
        pins.stream().filter(pin -> need.module().name().equals(pin.consumer())).toList();
    Stream<Provider> found =
        switch (rule) {
          case PIN ->
              (own.isEmpty() ? pins.stream().filter(pin -> pin.consumer() == null) : own.stream())
                  .map(Pin::provider);
          case SEAT ->
              mesh.seats().stream()
                  .filter(seat ->
                      seat.org().equals(org)
                          && seat.delivers().contains(need.provision())
                          && !seat.holder().module().equals(need.module()))
                  .map(Seat::holder);
          case CO_LOCATION ->
              visible(mesh, need).stream().filter(provider -> provider.node().equals(need.node()));
          case SOLE -> visible(mesh, need).stream();
        };
    return found.collect(Collectors.toSet());
  }

  private static List<Provider> visible(BindingInputs mesh, AssignmentRequirement need) {
    return mesh.parties().stream()
        .filter(party -> !party.module().equals(need.module()))
        .flatMap(party ->
            Optional.ofNullable(party.declared().provides().get(need.provision())).stream()
                .filter(offer -> offer.shared() || party.module().org().equals(need.module().org()))
                .flatMap(offer ->
                    party.nodes().stream()
                        .filter(node -> !offer.nodeOnly() || node.equals(need.node()))
                        .map(node -> new Provider(node, party.module()))))
        .toList();
  }

  private static <T> List<T> shuffled(List<T> items, Random random) {
    List<T> copy = new ArrayList<>(items);
    Collections.shuffle(copy, random);
    return copy;
  }
}
