package dev.muster.planner.wiring.links;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.FACT_UNREAD;
import static dev.muster.model.ProblemCode.GRANTING;
import static dev.muster.model.ProblemCode.PROVIDED_PORT_CLOSED;
import static dev.muster.model.ProblemCode.VARIABLE_CLAIMED;
import static java.util.Objects.requireNonNull;

import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.network.Flow;
import dev.muster.model.network.NetworkReport;
import dev.muster.model.plan.PortReachability;
import dev.muster.model.report.OfferedPortStatus;
import dev.muster.model.source.CapturedModuleSource;
import dev.muster.model.state.ChangePlanningRule;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.Installation;
import dev.muster.model.state.RequestedChange;
import dev.muster.model.wiring.DeclaredWiringAndSettings;
import dev.muster.model.wiring.Grant;
import dev.muster.model.wiring.PerConsumerPlaceholder;
import dev.muster.model.wiring.Provider;
import dev.muster.model.wiring.ProviderLink;
import dev.muster.model.wiring.Provision;
import dev.muster.model.wiring.ResolvedWiring;
import dev.muster.model.wiring.WiredModule;
import dev.muster.planner.settings.SettingOperationPlanner;
import dev.muster.planner.wiring.binding.AssignmentRequirement;
import dev.muster.planner.wiring.binding.BindingOutcome;
import dev.muster.planner.wiring.binding.BindingRefusals;
import dev.muster.planner.wiring.binding.BindingResolver;
import dev.muster.planner.workload.ModulePlanningContext;
import dev.muster.planner.workload.OtherModulesLookup;
import dev.muster.planner.workload.VariableScopes;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedSet;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Turns one module's bindings into links: facts, an address that works, and a grant. */
public final class BindingLinkBuilder {
  /**
   * Inputs with current links, and what blocks their rollout.
   *
   * @param waits obstacles that will clear by themselves
   * @param fingerprint changes whenever another try could end differently
   */
  public record Linked(
      DeploymentInputs inputs, List<Problem> failures, List<Problem> waits, String fingerprint) {}

  /** For a plan or a check that belongs to no deployment. */
  public static final int NO_DEPLOYMENT = -1;

  private final ModulePlanningContext context;
  private final OtherModulesLookup meshView;
  private final ModuleId module;
  private final DeploymentInputs inputs;

  /** The links that the nodes will have before these. A refused need keeps its link from here. */
  private final ResolvedWiring inForce;

  private final CapturedModuleSource template;
  private final SortedSet<String> read;
  private final int deployment;
  private final Map<List<Object>, LastDeployedProvision> providers = new HashMap<>();
  private final SequencedSet<Problem> failures = new LinkedHashSet<>();
  private final SequencedSet<Problem> waits = new LinkedHashSet<>();
  private final SortedSet<String> marks = new TreeSet<>();

  private BindingLinkBuilder(
      ModulePlanningContext context,
      ResolvedWiring inForce,
      DeploymentInputs inputs,
      int deployment) {
    this.inForce = inForce;
    this.context = context;
    this.meshView = context.meshView();
    this.module = context.module();
    this.inputs = inputs;
    this.template = context.template(inputs);
    this.read = VariableScopes.read(template, inputs.settings());
    this.deployment = deployment;
  }

  /** Only grant failures from {@code deployment} count as failures. */
  public static Linked link(
      ModulePlanningContext context, DeploymentInputs inputs, int deployment) {
    return link(context, context.installation().inputs().wired(), inputs, deployment);
  }

  /** For inputs that follow {@code inForce}, which may not be the installation's links. */
  static Linked link(
      ModulePlanningContext context,
      ResolvedWiring inForce,
      DeploymentInputs inputs,
      int deployment) {
    if (inputs.placement().isNowhere()
        || !VariableScopes.isWired(context.template(inputs), inputs.settings())) {
      return new Linked(inputs.withWired(ResolvedWiring.NONE), List.of(), List.of(), "");
    }
    return new BindingLinkBuilder(context, inForce, inputs, deployment).link();
  }

  /** Links the inputs only if the changes need it, so no provider can block a stop or a scale. */
  public static Linked link(
      ModulePlanningContext context,
      ResolvedWiring inForce,
      DeploymentInputs inputs,
      List<RequestedChange> changes,
      int deployment) {
    List<RequestedChange> relinking =
        changes.stream().filter(ChangePlanningRule.RELINKS::isOn).toList();
    // A node without links would get stand-ins for facts. Under --spread `scale` can add one, and a
    // repaired module can lack them all.
    if (relinking.isEmpty()
        && inputs.wired().links().keySet().containsAll(inputs.placement().nodes())) {
      return new Linked(inputs, List.of(), List.of(), "");
    }
    Linked linked = link(context, inForce, inputs, deployment);
    if (inForce.links().isEmpty()
        || !relinking.stream().allMatch(RequestedChange.Move.class::isInstance)) {
      return linked;
    }
    // A move leaves the other nodes alone: their new facts get a separate deployment.
    SortedMap<String, SortedMap<String, ProviderLink>> links =
        new TreeMap<>(linked.inputs().wired().links());
    links.replaceAll(inForce.links()::getOrDefault);
    return new Linked(
        inputs.withWired(new ResolvedWiring(links, inForce.mesh())),
        linked.failures(),
        linked.waits(),
        linked.fingerprint());
  }

  /** A module as the resolver sees it. */
  public static WiredModule wiredModule(
      Installation installation, DeploymentInputs inputs, CapturedModuleSource template) {
    SortedSet<String> unsupplied = new TreeSet<>(SettingOperationPlanner.unsupplied(template));
    return new WiredModule(
        installation.module(),
        installation.id(),
        inputs.placement().nodes(),
        template.declared(),
        unsupplied,
        inputs.layout() == null ? null : inputs.layout().providers());
  }

  private Linked link() {
    SortedMap<String, SortedMap<String, ProviderLink>> links = new TreeMap<>();
    inputs.placement().nodes().forEach(node -> links.put(node, new TreeMap<>()));
    if (!template.declared().requires().isEmpty()) {
      BindingResolver resolver =
          new BindingResolver(
              meshView.topology().with(wiredModule(context.installation(), inputs, template)));
      SortedSet<String> unlinked = new TreeSet<>();
      resolver
          .of(module)
          .forEach((need, answer) -> {
            ProviderLink last = inForce.on(need.node()).get(need.provision());
            ProviderLink link =
                answer instanceof BindingOutcome.Refused
                    ? last
                    : answer.provider().map(provider -> link(need, provider, last)).orElse(null);
            if (link != null) {
              requireNonNull(links.get(need.node())).put(need.provision(), link);
            } else if (answer instanceof BindingOutcome.Refused refusal
                && !requirement(need.provision()).optional()
                && unlinked.add(need.node())) {
              failures.add(new BindingRefusals(resolver).of(need, refusal));
            }
          });
      links.keySet().removeAll(unlinked);
      links.forEach(this::checkClaims);
    }
    SortedMap<String, String> mesh = new TreeMap<>(meshView.meshValues());
    mesh.keySet().retainAll(read);
    return new Linked(
        inputs.withWired(new ResolvedWiring(links, mesh)),
        List.copyOf(failures),
        List.copyOf(waits),
        context.renderer().hash(mesh, List.copyOf(marks)));
  }

  private ProviderLink link(
      AssignmentRequirement need, Provider provider, @Nullable ProviderLink last) {
    LastDeployedProvision provided =
        providers.computeIfAbsent(
            List.of(provider, need.provision()),
            _ -> new LastDeployedProvision(provider, need.provision(), meshView));
    Provision provision = provided.expected();
    provided.unpassed(module.org()).ifPresent(this::note);
    SortedMap<String, String> facts = new TreeMap<>(provision.facts());
    facts.keySet().removeIf(fact -> !read.contains(requirement(need.provision()).variable(fact)));
    ProviderLink before = last != null && last.provider().equals(provider) ? last : null;
    facts.replaceAll((fact, text) ->
        text.equals(Provision.UNREAD) ? printedFact(fact, provider, provided, before) : text);
    boolean dials =
        facts.values().stream()
            .anyMatch(text ->
                PerConsumerPlaceholder.HOST.isIn(text) || PerConsumerPlaceholder.PORT.isIn(text));

    ProviderLink.Credentials credentials =
        provision.grant().isEmpty() ? null : credentials(need, provider, provided);
    marks.add(
        String.join(
            "/",
            need.provision(),
            provider.seenFrom(""),
            meshView.network().settings().mode().name(),
            Integer.toString(provided.deployments()),
            credentials == null ? "" : credentials.user(),
            facts.toString()));
    return new ProviderLink(
        provider,
        facts,
        new TreeSet<>(provision.facts().keySet()),
        dials ? dial(need, provider, provided, last) : null,
        credentials);
  }

  /** While the provider has not reported the fact, the consumer keeps its last value. */
  private String printedFact(
      String fact,
      Provider provider,
      LastDeployedProvision provided,
      @Nullable ProviderLink before) {
    Optional<String> value =
        FactAndCheckCommands.fact(provided, fact)
            .or(() -> Optional.ofNullable(before).map(link -> link.facts().get(fact)))
            .filter(text -> !text.equals(Provision.UNREAD));
    if (value.isEmpty()) {
      String name = provider.seenFrom(module.org());
      FactAndCheckCommands.failure(provided, fact, name, module.org())
          .ifPresentOrElse(
              failures::add,
              () ->
                  waitFor(
                      provided,
                      Problem.of(FACT_UNREAD, name + " has not reported the fact " + fact)
                          .withHint(
                              "A node that runs Muster 0.1 reports none. Upgrade Muster on "
                                  + provider.node()
                                  + ".")));
    }
    return value.orElse(Provision.UNREAD);
  }

  private ProviderLink.Dial dial(
      AssignmentRequirement need,
      Provider provider,
      LastDeployedProvision provided,
      @Nullable ProviderLink last) {
    ProviderLink.Dial known = last != null && last.provider().equals(provider) ? last.dial() : null;
    String service = requireNonNull(provided.expected().service());
    int target = requireNonNull(provided.expected().port());
    boolean containers = context.renderer().hasContainers(inputs.version());
    PortReachability reach =
        meshView.network().byHostPort(need.node(), containers, provider.node());
    // A link within one machine stays as it is, so that joining the private network restarts
    // nothing.
    boolean stays = known != null && known.reach() == reach && reach != PortReachability.MESH;
    if (!stays
        && meshView.network().reach(need.node(), containers, provider.node())
            == PortReachability.PRIVATE) {
      return privateDial(need, provider, provided, last);
    }
    OfferedPortStatus offering = provided.offering(service, target).orElse(null);
    String peer = context.fleet().node(need.node()).node().meshAddress();
    if (offering != null && offering.expects(reach, peer)) {
      ProviderLink.Dial open =
          new ProviderLink.Dial(
              service, target, reach, offering.hosts().get(reach), offering.port());
      Problem blocked = offering.blocked().get(reach);
      if (blocked != null && !open.equals(known)) {
        failures.add(blocked.withMessage("on " + provider.node() + ", " + blocked.message()));
      }
      return open;
    }
    if (known != null
        && known.host() != null
        && known.equals(
            new ProviderLink.Dial(service, target, reach, known.host(), known.port()))) {
      return known;
    }
    waitFor(
        provided,
        Problem.of(
            PROVIDED_PORT_CLOSED,
            provider.seenFrom(module.org())
                + " has not opened its port to "
                + (reach == PortReachability.MESH ? "other nodes" : "this node's workloads")));
    return new ProviderLink.Dial(service, target, reach, null, 0);
  }

  /** The service has one address on all nodes, so a provider that moves changes no fact. */
  private ProviderLink.Dial privateDial(
      AssignmentRequirement need,
      Provider provider,
      LastDeployedProvision provided,
      @Nullable ProviderLink last) {
    String service = requireNonNull(provided.expected().service());
    int target = requireNonNull(provided.expected().port());
    ProviderLink.Dial unknown =
        new ProviderLink.Dial(service, target, PortReachability.PRIVATE, null, 0);
    Flow flow = unknown.flow(module, need.node(), provider);
    Function<String, ProviderLink.Dial> at =
        host -> new ProviderLink.Dial(service, target, PortReachability.PRIVATE, host, target);
    Optional<ProviderLink.Dial> open =
        meshView
            .network()
            .reportOf(provider.node())
            .flatMap(report -> report.addressOf(flow))
            .filter(_ ->
                provided
                    .offering(service, target)
                    .filter(each -> each.hosts().containsKey(PortReachability.PRIVATE))
                    .isPresent())
            .map(at);
    Optional<ProviderLink> same =
        Optional.ofNullable(last)
            .filter(link -> link.provider().module().equals(provider.module()))
            .filter(link ->
                link.dial() != null
                    && link.dial().host() != null
                    && link.dial().equals(at.apply(link.dial().host())));
    if (open.isEmpty() && same.filter(link -> link.provider().equals(provider)).isEmpty()) {
      meshView
          .network()
          .reportOf(provider.node())
          .map(NetworkReport::trouble)
          .ifPresentOrElse(
              failures::add,
              () ->
                  waitFor(
                      provided,
                      Problem.of(
                          PROVIDED_PORT_CLOSED,
                          provider.seenFrom(module.org())
                              + " has not opened its port to the private network")));
    }
    return open.or(() -> same.map(ProviderLink::dial)).orElse(unknown);
  }

  private ProviderLink.Credentials credentials(
      AssignmentRequirement need, Provider provider, LastDeployedProvision provided) {
    Grant grant = context.grants().of(need.provision(), provider);
    Grant.Login login = grant.current();
    if (login.state() != Grant.State.OPEN
        || !provided.owner().installation().equals(grant.madeIn())) {
      Grant.Work work = grant.work();
      if (work != null
          && work.failure() != null
          && work.action() == Grant.Action.GRANT
          && work.deployment() == deployment) {
        failures.add(work.failure());
      } else {
        waitFor(
            provided,
            Problem.of(
                GRANTING,
                provider.seenFrom(module.org()) + " is making a grant of " + need.provision()));
      }
    }
    return new ProviderLink.Credentials(grant.name(), login.user(), login.password());
  }

  private void checkClaims(String node, SortedMap<String, ProviderLink> links) {
    Map<String, String> holders = new HashMap<>();
    inputs
        .settings()
        .chosenOn(node)
        .keySet()
        .forEach(name -> holders.put(name, "a value from `muster set`"));
    template.declared().settings().keySet().forEach(name -> holders.put(name, "a setting"));
    links.forEach((provision, link) ->
        link.offered()
            .forEach(fact -> {
              String variable = requirement(provision).variable(fact);
              String claimant = "the fact " + fact + " of " + provision;
              String holder = holders.putIfAbsent(variable, claimant);
              if (holder != null) {
                failures.add(
                    Problem.of(
                            VARIABLE_CLAIMED,
                            "both %s and %s claim the variable %s"
                                .formatted(holder, claimant, variable))
                        .withHint(
                            "Give the requirement another prefix with \"as\", or drop the other.")
                        .withKey("x-muster.requires." + provision));
              }
            }));
  }

  /** If the provider is unavailable altogether, that is reported instead of {@code why}. */
  private void waitFor(LastDeployedProvision provided, Problem why) {
    note(provided.unavailable(module.org()).orElse(new LastDeployedProvision.Obstacle(why, true)));
  }

  private void note(LastDeployedProvision.Obstacle obstacle) {
    (obstacle.passing() ? waits : failures).add(obstacle.problem());
  }

  private DeclaredWiringAndSettings.Requirement requirement(String provision) {
    return requireNonNull(template.declared().requires().get(provision));
  }
}
