package dev.muster.planner.workload;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.RECORD_DAMAGED;
import static java.util.Objects.requireNonNull;

import dev.muster.compose.render.RenderedModule;
import dev.muster.model.Digests;
import dev.muster.model.FilePosition;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.ResourceOwner;
import dev.muster.model.network.ServiceNames;
import dev.muster.model.plan.ModuleWorkload;
import dev.muster.model.plan.OfferedPort;
import dev.muster.model.plan.PortFrontingRules;
import dev.muster.model.plan.ResolvedImage;
import dev.muster.model.plan.ServiceNaming;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.source.CapturedModuleSource;
import dev.muster.model.source.VariableScope;
import dev.muster.model.spec.ModuleSpec;
import dev.muster.model.spec.RuntimeKind.Ability;
import dev.muster.model.spec.ServiceSpec;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.Installation;
import dev.muster.model.state.Layout;
import dev.muster.model.state.Mesh;
import dev.muster.model.state.ModuleVersion;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.model.state.ResolvedImages;
import dev.muster.model.wiring.AssignmentWiring;
import dev.muster.model.wiring.DeclaredWiringAndSettings;
import dev.muster.model.wiring.ResolvedWiring;
import dev.muster.model.wiring.RoutedPort;
import dev.muster.planner.naming.DerivedResourceNames;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Turns one module's inputs into workloads. It remembers what it has rendered. */
public final class WorkloadRenderer {
  private record Rendering(int version, VariableScope scope) {}

  /**
   * All that the services' plans depend on.
   *
   * @param counts by service, its replicas on a node of a spread module
   */
  record Basis(
      DeploymentInputs inputs,
      SortedMap<String, ResolvedImage> images,
      ModuleSpec spec,
      SortedMap<String, List<OfferedPort>> offered,
      @Nullable SortedMap<String, Integer> counts) {}

  private record Planned(Basis basis, SortedMap<String, ServicePlan> services) {}

  private record OnNode(
      DeploymentInputs inputs, String node, String address, RenderedModule module) {}

  private final Mesh mesh;
  private final Installation installation;
  private final NodeStatesSnapshot fleet;
  private final VersionAndSecretLookup storedInputs;
  private final DerivedResourceNames names;

  private final Map<Rendering, RenderedModule> rendered = new HashMap<>();
  private final Map<Integer, Boolean> containers = new HashMap<>();
  private @Nullable OnNode lastRendered;
  private @Nullable Planned lastPlanned;
  private @Nullable SpreadWorkload lastSpread;

  WorkloadRenderer(
      Mesh mesh,
      Installation installation,
      NodeStatesSnapshot fleet,
      VersionAndSecretLookup storedInputs,
      DerivedResourceNames names) {
    this.mesh = mesh;
    this.installation = installation;
    this.fleet = fleet;
    this.storedInputs = storedInputs;
    this.names = names;
  }

  public DeclaredWiringAndSettings declared(DeploymentInputs inputs) {
    return inputs.version() == 0
        ? DeclaredWiringAndSettings.NONE
        : version(inputs.version()).template().declared();
  }

  public AssignmentWiring terms(DeploymentInputs inputs, String node) {
    return render(inputs, node).terms();
  }

  /** All that the module is rendered with on a node, beside its template. */
  public VariableScope scope(DeploymentInputs inputs, String node) {
    return scope(inputs, node, fleet.node(node).node().addressOrLoopback());
  }

  /** The entries of a requirement's {@code with}, without the routes to other nodes' services. */
  public List<SortedMap<String, String>> with(
      DeploymentInputs inputs, String node, String provision) {
    return terms(inputs, node).with().getOrDefault(provision, List.of()).stream()
        .filter(entry ->
            RoutedPort.of(entry)
                .filter(routed -> isElsewhere(inputs, routed.service(), node))
                .isEmpty())
        .toList();
  }

  private static boolean isElsewhere(DeploymentInputs inputs, String service, String node) {
    Layout layout = inputs.layout();
    return layout != null
        && layout.replicas().containsKey(service)
        && !layout.of(service).containsKey(node);
  }

  public SortedMap<String, String> settings(DeploymentInputs inputs, String node) {
    return render(inputs, node).settings();
  }

  public List<Problem> warnings(DeploymentInputs inputs, String node) {
    return render(inputs, node).warnings();
  }

  public boolean hasContainers(int version) {
    return containers.computeIfAbsent(
        version,
        _ ->
            draft(version(version).template()).spec().services().values().stream()
                .anyMatch(service -> service.shape().has(Ability.RUNS_IMAGES)));
  }

  /** Whether some service is in its node's own network. */
  public boolean runsOnHost(int version) {
    return draft(version(version).template()).spec().services().values().stream()
        .map(ServiceSpec::shape)
        .anyMatch(shape ->
            !shape.has(Ability.PUBLISHES_PORTS)
                || PortFrontingRules.networkMode(shape).equals("host"));
  }

  /** A salted hash, so that users' values cannot be guessed from it. */
  public String hash(Object... parts) {
    return Digests.ofParts(mesh.salt(), CanonicalForm.of(List.of(parts)));
  }

  /** Whether two inputs differ in something that must be stored, even if no order changes. */
  public boolean differ(DeploymentInputs one, DeploymentInputs other) {
    return !one.settings().equals(other.settings())
        || !Objects.equals(one.any(), other.any())
        || !Objects.equals(one.layout(), other.layout())
        || !one.wired().isLike(other.wired())
        || !declared(one).provides().equals(declared(other).provides())
        || !declared(one).seats().equals(declared(other).seats())
        || one.wired().links().keySet().stream()
            .anyMatch(node -> !terms(one, node).equals(terms(other, node)));
  }

  /** The inputs without images whose source has changed, and with their nodes' platforms. */
  public DeploymentInputs withCurrentImages(DeploymentInputs inputs) {
    if (inputs.placement().isNowhere()) {
      return inputs;
    }
    ResolvedImages placed =
        ResolvedImagesUpdater.placed(
            inputs.images(),
            inputs.placement().nodes(),
            installation.inputs().placement().nodes(),
            fleet);
    return inputs.withImages(ResolvedImagesUpdater.current(placed, spec(inputs).services()));
  }

  ModuleVersion version(int number) {
    return storedInputs.version(number);
  }

  public ResourceOwner owner(String node) {
    return new ResourceOwner(mesh.id(), node, installation.module(), installation.id());
  }

  public ModuleSpec spec(DeploymentInputs inputs, String node) {
    return render(inputs, node).spec();
  }

  /** The spec on any one node, for what is the same on all: services, dependencies, images. */
  public ModuleSpec spec(DeploymentInputs inputs) {
    return spec(inputs, anyNode(inputs));
  }

  /** The spec with its binds as the node gets them. */
  public ModuleSpec shipped(DeploymentInputs inputs, String node) {
    ModuleVersion version = version(inputs.version());
    ModuleSpec spec = render(inputs, node, fleet.node(node).node().addressOrLoopback()).spec();
    ModuleSpec placed =
        node.equals(version.origin()) && !isCarried(inputs, node)
            ? spec
            : BindShipping.to(
                node,
                spec,
                version.template(),
                names,
                isCarried(inputs, node),
                service ->
                    inputs.layout() == null || inputs.layout().of(service).containsKey(node));
    return InPlaceBindHashes.on(node, placed, version.template(), inputs.binds(), names);
  }

  private boolean isCarried(DeploymentInputs inputs, String node) {
    return inputs.carried().contains(node) || version(inputs.version()).template().copyOf() != null;
  }

  /** Why the node cannot get the relative binds of these services. */
  public Optional<Problem> unshippable(
      DeploymentInputs inputs, String node, List<String> services) {
    ModuleVersion version = version(inputs.version());
    ModuleSpec spec = spec(inputs, node);
    try {
      if (!node.equals(version.origin())
          && services.stream()
              .anyMatch(
                  name -> !requireNonNull(spec.services().get(name)).shape().binds().isEmpty())) {
        BindShipping.to(
            node, spec, version.template(), names, isCarried(inputs, node), services::contains);
      }
      return Optional.empty();
    } catch (ProblemException e) {
      return Optional.of(e.problems().getFirst());
    }
  }

  /** The names that a service has on every node of a spread module. */
  public ServiceNames names(DeploymentInputs inputs, ServiceSpec service) {
    return ServiceNaming.of(
        service,
        ServicePlanFactory.networks(service.shape(), spec(inputs), inputs.layout(), names),
        true);
  }

  /** What the node is to run. */
  public ModuleWorkload workload(DeploymentInputs inputs, String node) {
    ModuleWorkload whole = everyService(inputs, node);
    Layout layout = inputs.layout();
    if (layout == null) {
      return whole;
    }
    if (lastSpread == null || !lastSpread.isOf(layout, spec(inputs))) {
      lastSpread = new SpreadWorkload(layout, spec(inputs));
    }
    return lastSpread.cut(whole);
  }

  /** The same with a spread module's other services too, which have no replica there. */
  public ModuleWorkload everyService(DeploymentInputs inputs, String node) {
    if (version(inputs.version()).isLost()) {
      throw Problem.of(
              RECORD_DAMAGED,
              "the files of version %d of %s were damaged in the store"
                  .formatted(inputs.version(), installation.module()))
          .withHint("Run `muster up` on the module's folder.")
          .exception();
    }
    ModuleSpec spec = spec(inputs, node);
    try {
      Basis basis =
          new Basis(
              inputs,
              inputs.images().on(node),
              shipped(inputs, node),
              OfferedPorts.of(declared(inputs), terms(inputs, node), spec, fleet.node(node).node()),
              inputs.layout() == null ? null : inputs.layout().on(node));
      return AdoptedResourceSubstitution.in(
          new ModuleWorkload(owner(node), plans(basis)),
          inputs.layout() != null && inputs.layout().newNetworks() && inputs.adoption() != null
              ? inputs.adoption().keeping(inputs.adoption().volumes(), List.of())
              : inputs.adoption(),
          this);
    } catch (ProblemException e) {
      throw ProblemException.of(located(inputs, e.problems()));
    }
  }

  /** Reuses the last result, since most nodes get the same plans. */
  private SortedMap<String, ServicePlan> plans(Basis basis) {
    // The newer of two equal bases is kept, so that the next node's inputs are the same object.
    lastPlanned =
        new Planned(
            basis,
            lastPlanned != null && lastPlanned.basis().equals(basis)
                ? lastPlanned.services()
                : new ServicePlanFactory(mesh.salt(), basis, storedInputs, names).all());
    return new TreeMap<>(lastPlanned.services());
  }

  /** The problems, each with the file position of its key if it has one. */
  public List<Problem> located(DeploymentInputs inputs, List<Problem> problems) {
    if (problems.stream().allMatch(problem -> problem.key() == null)) {
      return problems;
    }
    SortedMap<String, FilePosition> places =
        render(inputs.withWired(ResolvedWiring.NONE), anyNode(inputs)).places();
    return problems.stream().map(problem -> located(problem, places)).toList();
  }

  private static Problem located(Problem problem, SortedMap<String, FilePosition> places) {
    String key = problem.key();
    while (key != null && problem.place() == null && key.contains(".")) {
      if (places.containsKey(key)) {
        return problem.withPlace(places.get(key));
      }
      key = key.substring(0, key.lastIndexOf('.'));
    }
    return problem;
  }

  /**
   * A node's address is the only input that deployments do not freeze, and a new one may make a
   * running module fail to render. Its next workload is then refused, but other modules' wiring
   * must still be able to read it, so this falls back to loopback.
   */
  private RenderedModule render(DeploymentInputs inputs, String node) {
    try {
      return render(inputs, node, fleet.node(node).node().addressOrLoopback());
    } catch (ProblemException e) {
      return render(inputs, node, PortFrontingRules.LOOPBACK);
    }
  }

  private RenderedModule render(DeploymentInputs inputs, String node, String address) {
    OnNode last = lastRendered;
    if (last != null
        && last.node().equals(node)
        && last.address().equals(address)
        && last.inputs().equals(inputs)) {
      return last.module();
    }
    VariableScope scope = scope(inputs, node, address);
    // Most modules read the same on every node, and so are rendered once.
    RenderedModule module =
        rendered.computeIfAbsent(
            new Rendering(inputs.version(), scope),
            _ -> RenderCache.of(version(inputs.version()).template(), scope));
    lastRendered = new OnNode(inputs, node, address, module);
    return module;
  }

  private VariableScope scope(DeploymentInputs inputs, String node, String address) {
    CapturedModuleSource template = version(inputs.version()).template();
    SortedMap<String, String> variables = new TreeMap<>();
    variables.put("MUSTER_NODE", node);
    variables.put("MUSTER_NODE_ADDRESS", address);
    variables.put("MUSTER_ORG", installation.module().org());
    variables.put("MUSTER_MODULE", installation.module().name());
    variables.put("MUSTER_ID", names.musterId());
    return VariableScopes.of(installation.module(), template, inputs, node, variables);
  }

  private static RenderedModule draft(CapturedModuleSource template) {
    return RenderCache.of(template, VariableScope.draft(template.declared(), new TreeMap<>()));
  }

  private static String anyNode(DeploymentInputs inputs) {
    return inputs.placement().isNowhere() ? "unplaced" : inputs.placement().firstNode();
  }
}
