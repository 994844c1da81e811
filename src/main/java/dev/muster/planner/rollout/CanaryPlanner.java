package dev.muster.planner.rollout;

import static dev.muster.model.ProblemCode.CANARY_NOT_POSSIBLE;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.plan.OfferedPort;
import dev.muster.model.plan.PortFrontingRules;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.plan.SingleReplicaConstraints;
import dev.muster.model.report.OrderProgress;
import dev.muster.model.spec.CanaryPolicy;
import dev.muster.model.spec.Port;
import dev.muster.model.state.Assignment;
import dev.muster.model.state.CanaryProgress;
import dev.muster.model.state.ChangePlanningRule;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.Installation;
import dev.muster.model.state.LastReport;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.RequestedChange;
import dev.muster.planner.workload.AssignmentReportLookup;
import dev.muster.planner.workload.ModulePlanningContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Chooses the services that a change tries as canaries, and refuses what cannot be one. */
public record CanaryPlanner(
    ModuleState state,
    ModulePlanningContext context,
    DeploymentInputs inputs,
    List<RequestedChange> changes) {

  /** Empty if it has none. Throws if one is asked for that cannot be. */
  public Optional<CanaryProgress> plan() {
    Optional<RequestedChange.Up> up =
        changes.stream()
            .filter(RequestedChange.Up.class::isInstance)
            .map(RequestedChange.Up.class::cast)
            .reduce((_, last) -> last);
    Integer percent = up.map(RequestedChange.Up::canary).orElse(null);
    if (!changes.stream().allMatch(CanaryPlanner::mayHaveCanary)
        || up.filter(RequestedChange.Up::noCanary).isPresent()
        || inputs.placement().isNowhere()
        || (percent == null
            && context.renderer().spec(inputs).services().values().stream()
                .allMatch(each -> each.update().canary() == null))) {
      return Optional.empty();
    }
    SortedMap<String, CanaryProgress.Step> steps = new TreeMap<>();
    List<Problem> refusals = new ArrayList<>();
    SortedSet<String> others = new TreeSet<>();
    for (String node : inputs.placement().nodes()) {
      SortedMap<String, ServicePlan> before = passedOn(node);
      for (ServicePlan plan : context.renderer().workload(inputs, node).services().values()) {
        CanaryPolicy written = plan.spec().update().canary();
        ServicePlan old = before.get(plan.name());
        boolean replaced =
            old != null && old.runs() && plan.runs() && !old.revision().equals(plan.revision());
        if (written == null
            && !(percent != null && replaced && httpPorts(plan).findAny().isPresent())) {
          others.addAll(replaced ? List.of(plan.name()) : List.of());
          continue;
        }
        lastingObstacle(plan, node)
            .or(() -> replaced ? obstacle(requireNonNull(old), plan, node) : Optional.empty())
            .ifPresent(why -> refusals.add(refusal(plan.name(), why)));
        if (replaced) {
          CanaryPolicy policy = requireNonNullElse(written, CanaryPolicy.DEFAULT);
          steps.put(
              plan.name(),
              CanaryProgress.Step.first(
                  percent == null ? policy : policy.withSteps(List.of(percent))));
        }
      }
    }
    if (percent != null && steps.isEmpty()) {
      others.forEach(service ->
          refusals.add(
              refusal(service, "it has no port that says `app_protocol: http` or is routed")));
    }
    steps
        .keySet()
        .forEach(service ->
            obstacleInModule(service).ifPresent(why -> refusals.add(refusal(service, why))));
    ProblemException.throwIfAny(
        context.renderer().located(inputs, refusals.stream().distinct().toList()));
    String key =
        context
            .renderer()
            .hash(
                "canary",
                state.installation().id(),
                inputs.version(),
                state.installation().deployments())
            .substring(0, 12);
    return steps.isEmpty()
        ? Optional.empty()
        : Optional.of(new CanaryProgress(CanaryProgress.Stage.STARTING, key, steps));
  }

  /** The old replicas have to get a new secret or fact at once, so those take no canary. */
  private static boolean mayHaveCanary(RequestedChange change) {
    return change instanceof RequestedChange.Up
        || change instanceof RequestedChange.Resume
        || change instanceof RequestedChange.Converge
        || change instanceof RequestedChange.Scale
        || change.has(ChangePlanningRule.SETS_VALUE);
  }

  private SortedMap<String, ServicePlan> passedOn(String node) {
    Installation installation = state.installation();
    Assignment assignment = state.assignments().get(node);
    if (assignment == null || !installation.passed().placement().includes(node)) {
      return new TreeMap<>();
    }
    return installation.hold() == null && assignment.order().lastRelease().canaries().isEmpty()
        ? assignment.order().services()
        : context.renderer().workload(installation.passed(), node).services();
  }

  /** What rules a canary out whatever the change is. */
  private Optional<String> lastingObstacle(ServicePlan plan, String node) {
    if (plan.mountsData()
        || AssignmentReportLookup.data(context.fleet(), context.owner(node)).stream()
            .anyMatch(item -> item.isFolderOf(plan.name()))) {
      return Optional.of("it is stateful, and two revisions would write to its data");
    }
    List<Integer> http = httpPorts(plan).toList();
    return Stream.concat(
            plan.shape().ports().stream()
                .filter(port ->
                    !port.isHttp() || !PortFrontingRules.frontable(plan.shape()).contains(port))
                .map(Port::target),
            plan.offered().stream().filter(port -> !port.http()).map(OfferedPort::target))
        .findFirst()
        .map(port ->
            "its port "
                + port
                + " is not fronted as HTTP, so its requests cannot be split or counted")
        .or(() ->
            http.isEmpty()
                ? Optional.of("it has no port that says `app_protocol: http` or is routed")
                : Optional.empty())
        .or(() ->
            Boolean.FALSE.equals(plan.spec().update().startFirst())
                ? Optional.of("it says `order: stop-first`")
                : Optional.empty())
        .or(() ->
            SingleReplicaConstraints.ofOneSlot(PortFrontingRules.behindFront(plan))
                .map(held -> "only one replica can have " + held));
  }

  private Optional<String> obstacle(ServicePlan old, ServicePlan plan, String node) {
    LastReport report = context.fleet().node(node).lastReport();
    if (report.capacity().filter(capacity -> !capacity.canaries()).isPresent()) {
      return Optional.of("the Muster on " + node + " is too old for one");
    }
    if (report
        .progressOf(context.owner(node))
        .map(OrderProgress::ports)
        .filter(ports -> !ports.fronted().contains(plan.name()))
        .isPresent()) {
      return Optional.of("HAProxy does not hold its ports on " + node + " yet");
    }
    return old.shape().ports().equals(plan.shape().ports()) && old.offered().equals(plan.offered())
        ? Optional.empty()
        : Optional.of("its ports change too");
  }

  private Optional<String> obstacleInModule(String service) {
    DeploymentInputs passed = state.installation().passed();
    if (!passed.placement().nodes().equals(inputs.placement().nodes())
        || !List.copyOf(passed.placement().nodesOf(service))
            .equals(List.copyOf(inputs.placement().nodesOf(service)))
        || (passed.layout() == null) != (inputs.layout() == null)
        || !state.running().stream()
            .map(Assignment::node)
            .collect(Collectors.toSet())
            .containsAll(inputs.placement().nodes())) {
      return Optional.of("the nodes that it runs on change too");
    }
    return passed.secrets().entrySet().stream()
        .filter(each ->
            !inputs.secrets().getOrDefault(each.getKey(), each.getValue()).equals(each.getValue()))
        .findFirst()
        .map(each ->
            "secret " + each.getKey() + " changes too, and the old replicas would go on without it")
        .or(() ->
            context.renderer().spec(inputs).services().values().stream()
                .filter(other -> other.shape().isTiedTo(service))
                .findFirst()
                .map(other -> other.name() + " shares its container's namespaces or volumes"));
  }

  private static Stream<Integer> httpPorts(ServicePlan plan) {
    return Stream.concat(
        plan.shape().ports().stream().filter(Port::isHttp).map(Port::target),
        plan.offered().stream().filter(OfferedPort::http).map(OfferedPort::target));
  }

  private static Problem refusal(String service, String why) {
    return Problem.of(CANARY_NOT_POSSIBLE, service + " cannot have a canary: " + why)
        .withHint("Leave the canary out, or deploy without one this time: `muster up --no-canary`.")
        .withKey("services." + service);
  }
}
