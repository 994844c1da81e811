package dev.muster.planner.wiring;

import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.view.WiringViews;
import dev.muster.model.view.WiringViews.Edge;
import dev.muster.model.view.WiringViews.Explained;
import dev.muster.model.view.WiringViews.Pair;
import dev.muster.model.view.WiringViews.PinRow;
import dev.muster.model.view.WiringViews.SeatRow;
import dev.muster.model.view.WiringViews.Vertex;
import dev.muster.model.wiring.Binding;
import dev.muster.model.wiring.BindingInputs;
import dev.muster.model.wiring.DeclaredWiringAndSettings;
import dev.muster.model.wiring.Provider;
import dev.muster.model.wiring.ProviderLink;
import dev.muster.model.wiring.Seat;
import dev.muster.model.wiring.WiredModule;
import dev.muster.planner.wiring.binding.AssignmentRequirement;
import dev.muster.planner.wiring.binding.BindingOutcome;
import dev.muster.planner.wiring.binding.BindingRefusals;
import dev.muster.planner.wiring.binding.BindingResolver;
import dev.muster.planner.wiring.links.FactDisplayText;
import dev.muster.planner.wiring.links.LastDeployedProvision;
import dev.muster.planner.wiring.links.SensitiveFactCheck;
import dev.muster.planner.workload.InputsUpdater;
import dev.muster.planner.workload.NameSetMath;
import dev.muster.planner.workload.OtherModulesLookup;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What {@code explain} and {@code graph} show. */
public record WiringExplanations(String org, OtherModulesLookup meshView, boolean mayReadSettings) {

  /** For a node that does not have the module, this says what would happen there. */
  public WiringViews.Explanation explain(ModuleId module, String node) {
    DeploymentInputs inputs = InputsUpdater.projected(meshView.of(module).state());
    boolean assigned = inputs.placement().includes(node);
    WiredModule party = meshView.topology().module(module).orElse(null);
    List<Explained> all = new ArrayList<>();
    if (party != null) {
      SortedSet<String> nodes = NameSetMath.plus(party.nodes(), List.of(node));
      WiredModule assumed = party.on(nodes);
      BindingResolver resolver = new BindingResolver(meshView.topology().with(assumed));
      SortedMap<String, ProviderLink> links = inputs.wired().on(node);
      party
          .declared()
          .requires()
          .forEach((provision, requirement) ->
              all.add(
                  explain(
                      new AssignmentRequirement(module, node, provision),
                      requirement,
                      resolver,
                      links.get(provision))));
    }
    return new WiringViews.Explanation(org, module.name(), node, assigned, all);
  }

  private Explained explain(
      AssignmentRequirement need,
      DeclaredWiringAndSettings.Requirement requirement,
      BindingResolver resolver,
      @Nullable ProviderLink link) {
    BindingOutcome answer = resolver.answer(need).orElseThrow();
    Binding binding = answer instanceof BindingOutcome.Bound bound ? bound.binding() : null;
    Problem problem =
        answer instanceof BindingOutcome.Refused refusal
            ? new BindingRefusals(resolver).of(need, refusal)
            : null;
    SortedMap<String, String> facts = new TreeMap<>();
    if (binding != null) {
      ProviderLink own = link != null && link.provider().equals(binding.provider()) ? link : null;
      LastDeployedProvision provided =
          new LastDeployedProvision(binding.provider(), need.provision(), meshView);
      SensitiveFactCheck sources = provided.sources();
      provided
          .expected()
          .facts()
          .forEach((fact, text) ->
              facts.put(
                  requirement.variable(fact),
                  sources.hides(fact, text, org, mayReadSettings)
                      ? BindingInputs.HIDDEN
                      : masked(FactDisplayText.shown(fact, text, provided, own))));
    }
    String reason =
        binding == null
            ? (problem == null ? "it is optional, and nothing provides it" : "it is refused")
            : switch (binding.rule()) {
              case PIN ->
                  "it is pinned for "
                      + (resolver.pinOf(need).orElseThrow().consumer() == null
                          ? ""
                          : need.module().name() + " on ")
                      + need.node();
              case SEAT ->
                  "it holds the seat "
                      + resolver.topology().seats().stream()
                          .filter(seat ->
                              seat.org().equals(org)
                                  && seat.holder().equals(binding.provider())
                                  && seat.delivers().contains(need.provision()))
                          .map(Seat::name)
                          .collect(Collectors.joining(", "));
              case CO_LOCATION -> "it is the only provider on " + need.node();
              case SOLE -> "it is the only provider";
            };
    return new Explained(
        need.provision(),
        requirement.optional(),
        pairs(resolver.offers().inScope(need)),
        binding == null ? null : pair(binding.provider()),
        binding == null ? null : binding.rule(),
        reason,
        facts,
        problem);
  }

  public WiringViews.Graph graph() {
    BindingInputs topology = meshView.topology();
    BindingResolver resolver = new BindingResolver(topology);
    BindingRefusals refusals = new BindingRefusals(resolver);
    List<Vertex> vertices = new ArrayList<>();
    List<Edge> edges = new ArrayList<>();
    for (WiredModule party : topology.parties()) {
      boolean own = party.module().org().equals(org);
      List<String> provides =
          party.declared().provides().entrySet().stream()
              .filter(entry -> own || entry.getValue().shared())
              .map(Map.Entry::getKey)
              .toList();
      List<String> seats =
          party.declared().seats().entrySet().stream()
              .filter(seat -> provides.containsAll(seat.getValue()))
              .map(Map.Entry::getKey)
              .toList();
      if (!provides.isEmpty() || (own && !party.declared().requires().isEmpty())) {
        for (String node : party.nodes()) {
          String module = new Provider(node, party.module()).moduleFor(org);
          vertices.add(new Vertex(node, module, provides, seats));
        }
      }
      if (own) {
        resolver
            .of(party.module())
            .forEach((need, answer) -> edges.add(edge(need, answer, refusals)));
      }
    }
    return new WiringViews.Graph(
        vertices,
        edges,
        topology.pins().stream()
            .filter(pin -> pin.org().equals(org))
            .map(pin ->
                new PinRow(pin.node(), pin.provision(), pin.consumer(), pair(pin.provider())))
            .toList(),
        topology.seats().stream()
            .filter(seat -> seat.org().equals(org))
            .map(seat -> new SeatRow(seat.name(), pair(seat.holder()), seat.delivers()))
            .toList());
  }

  private Edge edge(AssignmentRequirement need, BindingOutcome answer, BindingRefusals refusals) {
    return new Edge(
        new Pair(need.node(), need.module().name()),
        need.provision(),
        answer.provider().map(this::pair).orElse(null),
        answer instanceof BindingOutcome.Bound(Binding binding) ? binding.rule() : null,
        answer instanceof BindingOutcome.Refused refusal ? refusals.of(need, refusal).code() : null,
        answer instanceof BindingOutcome.Ambiguous(List<Provider> all) ? pairs(all) : List.of());
  }

  private String masked(String fact) {
    return meshView.topology().masked(fact.replace("<password>", BindingInputs.HIDDEN));
  }

  private Pair pair(Provider provider) {
    return Pair.of(provider, org);
  }

  private List<Pair> pairs(List<Provider> providers) {
    return providers.stream().map(this::pair).toList();
  }
}
