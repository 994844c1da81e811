package dev.muster.planner.placement;

import static dev.muster.model.ProblemCode.INVALID_PLACEMENT;
import static dev.muster.model.ProblemCode.NO_ROOM;

import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.Words;
import dev.muster.model.data.TransferPart;
import dev.muster.model.spec.ModuleSpec;
import dev.muster.model.spec.Mount;
import dev.muster.model.spec.ServiceSpec;
import dev.muster.model.state.AutoPlacement;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.Layout;
import dev.muster.model.state.ModuleState;
import dev.muster.planner.workload.ModulePlanningContext;
import dev.muster.planner.workload.NameSetMath;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Places services on the node that gets their data, in a move or a restore. */
public record TransferPlacer(
    ModuleState state, ModulePlanningContext context, DeploymentInputs inputs) {
  /** The services that go together with these: all, unless the module is spread. */
  public SortedSet<String> togetherWith(Collection<String> services) {
    ModuleSpec spec = context.renderer().spec(inputs);
    return inputs.layout() == null
        ? new TreeSet<>(spec.services().keySet())
        : groups(services).stream()
            .flatMap(group -> group.names().stream())
            .collect(Collectors.toCollection(TreeSet::new));
  }

  /** The emptiest node that can take the services. */
  public String choose(SortedSet<String> services) {
    NodeRanker ranker = ranker(inputs);
    UnfitNodeSummary unfit = ranker.newUnfitNodes();
    for (String node : ranker.ranked()) {
      Optional<UnfitReason> why = unfitness(services, node);
      if (why.isEmpty()) {
        return node;
      }
      unfit.add(node, why.get());
    }
    throw Problem.of(NO_ROOM, "no other node fits " + Words.some(services))
        .withHint(String.join("\n", unfit.lines()))
        .exception();
  }

  /** The inputs once each part's services are on its node. */
  public DeploymentInputs place(List<TransferPart> parts) {
    DeploymentInputs next = inputs;
    List<TransferPart> moving =
        parts.stream().filter(part -> !part.to().equals(part.from())).toList();
    for (TransferPart part : moving) {
      ranker(inputs).allowed().known(part.to());
      unfitness(part.services(), part.to())
          .ifPresent(why -> {
            throw refusal(
                part,
                why.reason() + (why.detail().isEmpty() ? "" : " " + why.detail()),
                why.cause());
          });
      next = moved(carrying(next, part.to()), part);
    }
    if (next.layout() == null || moving.isEmpty()) {
      return next;
    }
    DeploymentInputs scheduled =
        SpreadScheduler.place(
                state,
                context,
                next,
                context.meshView().occupancy(state.id()),
                SpreadScheduler.Request.PLAIN)
            .inputs();
    for (TransferPart part : moving) {
      for (String service : part.services()) {
        if (!scheduled.placement().has(service, part.to())
            || (part.from() != null && scheduled.placement().has(service, part.from()))) {
          throw refusal(part, "it has no room, or " + service + " is tied to its node", null);
        }
      }
    }
    return scheduled;
  }

  private ProblemException refusal(TransferPart part, String reason, @Nullable Problem cause) {
    Problem problem =
        Problem.of(
            NO_ROOM, part.to() + " cannot take " + Words.some(part.services()) + ": " + reason);
    return (cause == null
            ? problem.withHint("Choose another node.")
            : problem.withHint(cause.hint()).withFixes(cause.fixes()))
        .exception();
  }

  private Optional<UnfitReason> unfitness(SortedSet<String> services, String node) {
    if (services.stream().anyMatch(service -> inputs.placement().has(service, node))) {
      return Optional.of(UnfitReason.of("running it already"));
    }
    if (context.fleet().node(node).isReady()
        && context.fleet().node(node).lastReport().dataWork().isEmpty()) {
      return Optional.of(UnfitReason.of("its Muster is too old"));
    }
    DeploymentInputs there = carrying(inputs, node);
    if (inputs.layout() == null) {
      return ranker(there).ofNewNode(node);
    }
    SpreadNodeFilter filter =
        new SpreadNodeFilter(
            context, there, context.meshView().occupancy(state.id()), inputs.placement().nodes());
    return groups(services).stream()
        .flatMap(group ->
            filter
                .ofRules(group, node)
                .or(() -> filter.ofNewReplica(group, node))
                .or(() -> filter.ofAnyReplica(group, node))
                .stream())
        .findFirst();
  }

  /** A folder that the module writes to is otherwise only on the machine that ran {@code up}. */
  private DeploymentInputs carrying(DeploymentInputs before, String node) {
    boolean writesToFolder =
        context.renderer().spec(before).services().values().stream()
            .flatMap(service -> service.shape().binds().stream())
            .anyMatch(bind ->
                bind.relative() != null && !bind.readOnly() && bind.ship() != Mount.Ship.ALWAYS);
    return writesToFolder && !node.equals(context.version(before.version()).origin())
        ? before.withCarried(NameSetMath.plus(before.carried(), List.of(node)))
        : before;
  }

  private DeploymentInputs moved(DeploymentInputs before, TransferPart part) {
    List<String> from = Optional.ofNullable(part.from()).stream().toList();
    Layout layout = before.layout();
    if (layout == null) {
      AutoPlacement any = before.any();
      if (any != null) {
        any =
            from.stream().anyMatch(any.named()::contains)
                ? any.withNamed(NameSetMath.minus(any.named(), from)).naming(part.to())
                : from.isEmpty() && !any.parked()
                    ? any.withCount(any.count() + 1)
                    : any.withParked(false);
      }
      return before
          .withNodes(
              NameSetMath.plus(
                  NameSetMath.minus(before.placement().nodes(), from), List.of(part.to())))
          .withAny(any);
    }
    SortedMap<String, SortedMap<String, Integer>> replicas = new TreeMap<>(layout.replicas());
    for (ServiceGroup group : groups(part.services())) {
      if (group.isGlobal()) {
        throw Problem.of(
                INVALID_PLACEMENT,
                Words.some(group.names()) + " is global, so each node keeps its own data")
            .exception();
      }
      for (ServiceSpec service : group.services()) {
        SortedMap<String, Integer> counts = new TreeMap<>(layout.of(service.name()));
        int others = layout.total(service.name());
        Integer had = from.isEmpty() ? null : counts.remove(from.getFirst());
        if (layout.parked()) {
          counts.clear();
        }
        counts.put(
            part.to(),
            had != null
                ? had
                : Math.max(
                    1, before.controls().replicasOf(service) - (layout.parked() ? 0 : others)));
        replicas.put(service.name(), counts);
      }
    }
    return before.spreadAs(
        layout
            .withReplicas(replicas)
            .withParked(false)
            .withLostData(NameSetMath.minus(layout.lostData(), part.services())));
  }

  private List<ServiceGroup> groups(Collection<String> services) {
    return ServiceGroup.of(context.renderer().spec(inputs)).stream()
        .filter(group -> !Collections.disjoint(group.names(), services))
        .toList();
  }

  private NodeRanker ranker(DeploymentInputs of) {
    List<String> among =
        of.layout() != null ? of.layout().among() : of.any() != null ? of.any().among() : List.of();
    return new NodeRanker(context, of, among, context.meshView().occupancy(state.id()));
  }
}
