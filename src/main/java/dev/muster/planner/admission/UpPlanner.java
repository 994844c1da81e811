package dev.muster.planner.admission;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.CANARY_NOT_POSSIBLE;
import static dev.muster.model.ProblemCode.OTHER_ENVIRONMENT;
import static dev.muster.model.ProblemCode.OTHER_SOURCE;
import static dev.muster.model.ProblemCode.PROFILE_GONE;
import static dev.muster.model.ProblemCode.VARIABLE_GONE;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.muster.compose.render.TemplateRenderer;
import dev.muster.model.Digests;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.Words;
import dev.muster.model.access.Org;
import dev.muster.model.plan.ResolvedImage;
import dev.muster.model.report.StaleBind;
import dev.muster.model.secrets.SecretVersionRef;
import dev.muster.model.source.CapturedModuleSource;
import dev.muster.model.spec.CanaryPolicy;
import dev.muster.model.spec.ModuleSpec;
import dev.muster.model.spec.SecretSpec;
import dev.muster.model.state.BindFingerprints;
import dev.muster.model.state.Deployment;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.NodeOccupancy;
import dev.muster.model.state.RequestedChange;
import dev.muster.model.state.ResolvedImages;
import dev.muster.model.state.ServiceOverrides;
import dev.muster.model.view.UpRequest;
import dev.muster.model.wiring.ResolvedWiring;
import dev.muster.planner.placement.NodeChooser;
import dev.muster.planner.placement.NodeSelectorResolver;
import dev.muster.planner.placement.SpreadUpPlacer;
import dev.muster.planner.secrets.RequiredSecrets;
import dev.muster.planner.settings.SettingOperationPlanner;
import dev.muster.planner.wiring.links.BindingLinkBuilder;
import dev.muster.planner.workload.InputsUpdater;
import dev.muster.planner.workload.ModulePlanningContext;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes the change for an {@code up}, and refuses a folder that is probably not what was meant. */
public final class UpPlanner {
  private final ModuleState state;
  private final ModulePlanningContext context;
  private final UpRequest request;
  private final DeploymentInputs before;
  private final Supplier<NodeOccupancy> occupancy;

  public UpPlanner(
      ModuleState state,
      ModulePlanningContext context,
      UpRequest request,
      Supplier<NodeOccupancy> occupancy) {
    this.occupancy = occupancy;
    this.state = state;
    this.context = context;
    this.request = request;
    this.before = InputsUpdater.projected(state);
  }

  /**
   * The change that runs {@code version}, which holds the request's template.
   *
   * @param found by node, the images that the resolving nodes have; none before they have been
   *     asked
   * @param stale the binds that have changed under running replicas; null before any node has been
   *     asked
   */
  public RequestedChange.Up change(
      int version,
      Function<SortedMap<String, SecretSpec>, SortedMap<String, SecretVersionRef>> intake,
      Map<String, ReusableImageFinder.Found> found,
      @Nullable List<StaleBind> stale) {
    if (before.version() != 0 && !context.version(before.version()).isLost()) {
      CapturedModuleSource last = context.template(before);
      ProblemException.throwIfAny(
          Stream.of(
                  otherEnvironment(last),
                  otherSource(last),
                  lostVariables(last),
                  lostProfiles(last))
              .flatMap(Optional::stream)
              .toList());
    }
    RequestedChange.Fill fill =
        SettingOperationPlanner.ofUp(
            state.installation(), request.template().declared(), request.converge());
    DeploymentInputs unlinked =
        placed(
            new DeploymentInputs(
                version,
                before.placement().nodes(),
                ServiceOverrides.NONE,
                new TreeMap<>(),
                ResolvedImages.NONE,
                InputsUpdater.filled(before.settings(), fill),
                ResolvedWiring.NONE,
                null,
                before.any(),
                BindFingerprints.NONE,
                before.layout(),
                before.carried()));
    SortedSet<String> nodes = unlinked.placement().nodes();
    if (fill.afresh() || fill.converges()) {
      ProblemException.throwIfAny(
          context
              .renderer()
              .located(
                  unlinked,
                  SettingOperationPlanner.unmet(state.id(), request.template(), unlinked)));
    }
    DeploymentInputs bare = linkedIfPossible(unlinked);
    ModuleSpec spec = context.renderer().spec(bare);
    SortedMap<String, SecretVersionRef> secrets = RequiredSecrets.versions(context, bare, intake);
    return new RequestedChange.Up(
        version,
        nodes,
        secrets,
        new TreeSet<>(spec.services().keySet()),
        counted(spec),
        new ReusableImageFinder(before, nodes, request.pull(), context.fleet()).choose(spec, found),
        request.pull(),
        request.noStart(),
        fill,
        null,
        unlinked.any(),
        new BindFingerprinter(context, before).after(request.template(), spec, stale),
        unlinked.layout(),
        canary(),
        request.noCanary());
  }

  private @Nullable Integer canary() {
    Integer percent = request.canary();
    if (percent != null
        && (percent < 0 || percent > CanaryPolicy.MOST_PERCENT || request.noCanary())) {
      throw Problem.of(
              CANARY_NOT_POSSIBLE,
              "--canary takes a percentage from 0 to "
                  + CanaryPolicy.MOST_PERCENT
                  + ", and cannot go with --no-canary")
          .exception();
    }
    return percent;
  }

  private static SortedSet<String> counted(ModuleSpec spec) {
    SortedSet<String> counted = new TreeSet<>(spec.services().keySet());
    counted.removeIf(name -> requireNonNull(spec.services().get(name)).replicas() == null);
    return counted;
  }

  private DeploymentInputs placed(DeploymentInputs inputs) {
    if (request.storeOnly() && (inputs.layout() == null || inputs.placement().isNowhere())) {
      return inputs;
    }
    SpreadUpPlacer spread = new SpreadUpPlacer(state, context, request, occupancy);
    if (spread.applies(inputs)) {
      return inputs.placedAs(spread.place(scaled(inputs)));
    }
    DeploymentInputs whole = inputs.withLayout(null);
    if (request.any() == null && (inputs.any() == null || !request.on().isEmpty())) {
      Org org = context.meshView().org(state.id().org());
      SortedSet<String> nodes =
          NodeSelectorResolver.resolve(
              request.on(), state, org, context.fleet(), request.consent());
      return whole.withAny(null).withNodes(nodes);
    }
    return whole.placedAs(
        new NodeChooser(state, context, request, occupancy.get()).place(scaled(whole)));
  }

  /**
   * What {@code scale} has set counts towards the room that is needed, unless the file now has a
   * count.
   */
  private DeploymentInputs scaled(DeploymentInputs inputs) {
    SortedMap<String, Integer> scale = new TreeMap<>(before.controls().scale());
    scale.keySet().removeAll(counted(context.renderer().spec(inputs)));
    return inputs.withControls(ServiceOverrides.NONE.withScale(scale));
  }

  /** Link failures are ignored here: admission refuses them later, with their fixes. */
  private DeploymentInputs linkedIfPossible(DeploymentInputs unlinked) {
    try {
      DeploymentInputs linked =
          BindingLinkBuilder.link(context, unlinked, BindingLinkBuilder.NO_DEPLOYMENT).inputs();
      linked.placement().nodes().forEach(node -> context.renderer().spec(linked, node));
      return linked;
    } catch (ProblemException e) {
      return unlinked;
    }
  }

  /** Whether a deployment that is under way already does just what this change asks for. */
  public static boolean isUnderWay(RequestedChange.Up up, Deployment deployment) {
    return deployment.changes().getLast() instanceof RequestedChange.Up other
        && (deployment.stage().compareTo(DeploymentStage.DEFERRED) <= 0)
        && other.version() == up.version()
        && other.nodes().equals(up.nodes())
        && Objects.equals(other.any(), up.any())
        && Objects.equals(other.layout(), up.layout())
        && other.secrets().equals(up.secrets())
        && other.binds().equals(up.binds())
        && other.noStart() == up.noStart()
        && Objects.equals(other.canary(), up.canary())
        && other.noCanary() == up.noCanary()
        && other.fill().equals(up.fill())
        && (other.pull() || !up.pull())
        && up.images().byService().entrySet().stream()
            .allMatch(entry -> {
              DeploymentInputs inputs =
                  deployment.attempt() == null ? null : deployment.started().inputs();
              ResolvedImage used =
                  (inputs == null ? other.images() : inputs.images())
                      .byService()
                      .get(entry.getKey());
              return used == null || used.isSameAs(entry.getValue());
            });
  }

  private Optional<Problem> otherEnvironment(CapturedModuleSource last) {
    String asked = request.template().environment();
    String own = last.environment();
    boolean unused = own == null && before.placement().isNowhere() && state.assignments().isEmpty();
    if (unused || Objects.equals(own, asked) || request.consent().allows(OTHER_ENVIRONMENT)) {
      return Optional.empty();
    }
    // One from before the file had environments is as likely as any to be production.
    String message =
        "module %s %s, and this `up` is for %s"
            .formatted(
                state.id(),
                own == null ? "runs as no named environment" : "is the environment " + own,
                requireNonNullElse(asked, "none"));
    return Optional.of(
        request
            .consent()
            .offer(
                Problem.of(OTHER_ENVIRONMENT, message)
                    .withHint(
                        "Give each environment a name or an org of its own. Or make the module this one's from now on:")));
  }

  private Optional<Problem> otherSource(CapturedModuleSource last) {
    CapturedModuleSource template = request.template();
    boolean occupied =
        !state.assignments().isEmpty() || !state.isIdle() || !before.placement().isNowhere();
    if (!template.namedAfterFolder() || template.source().equals(last.source()) || !occupied) {
      return Optional.empty();
    }
    String name = template.name();
    String other =
        name.substring(0, Math.min(name.length(), 56))
            + "-"
            + Digests.ofParts(template.source()).substring(0, 6);
    return Optional.of(
        Problem.of(
                OTHER_SOURCE,
                "module %s came from %s, and this folder of the same name is %s"
                    .formatted(name, last.source(), template.source()))
            .withHint(
                "Name it, with --name or `name:` in the file: a new name runs it beside the other,"
                    + " and the same name replaces that.")
            .withFixes(request.consent().retry("--name " + other, "--name " + name)));
  }

  /** Refuses to remove services just because a profile of the last {@code up} is not given. */
  private Optional<Problem> lostProfiles(CapturedModuleSource last) {
    CapturedModuleSource template = request.template();
    List<String> lost =
        last.profiles().stream().filter(name -> !template.profiles().contains(name)).toList();
    if (lost.isEmpty()
        || before.placement().isNowhere()
        || request.consent().forces(PROFILE_GONE)) {
      return Optional.empty();
    }
    List<String> inactive = TemplateRenderer.render(template, new TreeMap<>()).inactive();
    List<String> removed =
        context.renderer().spec(before).services().keySet().stream()
            .filter(inactive::contains)
            .toList();
    if (removed.isEmpty()) {
      return Optional.empty();
    }
    // The flag replaces COMPOSE_PROFILES, so the fix has to name those of the variable too.
    String flags =
        Stream.concat(
                template.profiles().stream()
                    .filter(
                        name -> !String.valueOf(request.consent().command()).contains("--profile")),
                lost.stream())
            .map(name -> "--profile " + Words.quoted(name))
            .collect(Collectors.joining(" "));
    boolean one = lost.size() == 1;
    String message =
        "the last `up` had the %s %s, and without %s this would remove %s"
            .formatted(
                one ? "profile" : "profiles",
                Words.some(lost),
                one ? "it" : "them",
                Words.some(removed));
    Problem problem =
        Problem.of(PROFILE_GONE, message)
            .withHint(
                "Give the profile again, or set COMPOSE_PROFILES in .env. Or go on without it:")
            .withFixes(request.consent().retry(flags));
    return Optional.of(request.consent().offer(problem));
  }

  private Optional<Problem> lostVariables(CapturedModuleSource last) {
    CapturedModuleSource template = request.template();
    List<String> lost =
        last.variables().keySet().stream()
            .filter(name ->
                template.referenced().contains(name) && !template.variables().containsKey(name))
            .filter(name -> !before.settings().isChosen(name, before.placement().nodes()))
            .toList();
    if (lost.isEmpty() || request.consent().forces(VARIABLE_GONE)) {
      return Optional.empty();
    }
    boolean one = lost.size() == 1;
    String message =
        "%s %s set at the last `up`, and neither the shell nor .env has %s now"
            .formatted(Words.some(lost), one ? "was" : "were", one ? "it" : "them");
    Problem problem =
        Problem.of(VARIABLE_GONE, message).withHint("Set what is missing, or go on without it:");
    return Optional.of(request.consent().offer(problem));
  }
}
