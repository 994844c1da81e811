package dev.muster.planner.placement;

import static java.util.Objects.requireNonNull;

import dev.muster.model.spec.ServiceSpec;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.Layout;
import dev.muster.model.wiring.Provision;
import dev.muster.planner.workload.ModulePlanningContext;
import dev.muster.planner.workload.SpreadNetworks;
import java.util.Collection;
import java.util.List;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Works out what follows from a layout's replicas. Each part stays as it was while it can. */
record LayoutCompleter(ModulePlanningContext context, DeploymentInputs inputs, NodeRanker nodes) {
  Layout with(SortedMap<String, SortedMap<String, Integer>> replicas) {
    Layout last = requireNonNull(inputs.layout());
    Layout next = last.withReplicas(replicas).withParked(false);
    SortedSet<String> inherited = new TreeSet<>(last.inherited());
    inherited.removeIf(service -> next.of(service).size() != 1);
    SortedMap<String, String> completed = new TreeMap<>(last.completed());
    completed.keySet().retainAll(replicas.keySet());
    SortedMap<String, List<String>> arrivals = new TreeMap<>();
    replicas.forEach((service, counts) ->
        arrivals.put(
            service,
            Stream.of(
                    last.arrivals().getOrDefault(service, List.of()),
                    last.of(service).keySet(),
                    counts.keySet())
                .flatMap(Collection::stream)
                .distinct()
                .filter(counts::containsKey)
                .toList()));
    return next.with()
        .arrivals(arrivals)
        .answering(answering(last, next))
        .providers(providers(last, next))
        .inherited(inherited)
        .completed(completed)
        .build();
  }

  private SortedMap<String, SortedSet<String>> answering(Layout last, Layout next) {
    SortedMap<String, SortedSet<String>> answering = new TreeMap<>();
    for (ServiceSpec service : context.renderer().spec(inputs).services().values()) {
      if (!SpreadNetworks.forwardedPorts(service).isEmpty()) {
        Stream<String> earlier =
            last.answeringFor(service.name()).stream()
                .filter(node ->
                    nodes.allowed().nodes().containsKey(node) && nodes.ofChoice(node).isEmpty());
        answering.put(
            service.name(),
            Stream.concat(earlier, next.sitesOf(service.name()).stream())
                .filter(context.meshView().network()::isMember)
                .collect(Collectors.toCollection(TreeSet::new)));
      }
    }
    return answering;
  }

  /** Consumers are bound to one node, so that several replicas are not several providers. */
  private SortedMap<String, SortedSet<String>> providers(Layout last, Layout next) {
    SortedMap<String, SortedSet<String>> providers = new TreeMap<>();
    SortedSet<String> all = next.nodes();
    if (all.isEmpty()) {
      return providers;
    }
    context
        .renderer()
        .declared(inputs)
        .provides()
        .forEach((name, offer) -> {
          Provision provision = context.renderer().terms(inputs, all.first()).provides().get(name);
          String service = provision == null ? null : provision.service();
          SortedSet<String> sites =
              service == null ? all : new TreeSet<>(next.of(service).keySet());
          providers.put(
              name,
              offer.nodeOnly()
                  ? sites
                  : Stream.concat(
                          last.providers().getOrDefault(name, inputs.placement().nodes()).stream()
                              .filter(sites::contains),
                          sites.stream())
                      .limit(1)
                      .collect(Collectors.toCollection(TreeSet::new)));
        });
    return providers;
  }
}
