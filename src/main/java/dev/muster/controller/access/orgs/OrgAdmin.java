package dev.muster.controller.access.orgs;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.INVALID_ADDRESS;
import static dev.muster.model.ProblemCode.NO_NODE;
import static dev.muster.model.ProblemCode.ORG_EXISTS;
import static dev.muster.model.ProblemCode.ORG_IN_USE;
import static java.util.Objects.requireNonNullElse;

import dev.muster.controller.access.members.NodeLabelValidator;
import dev.muster.controller.core.BetweenPassesRunner;
import dev.muster.controller.core.ChangeSignal;
import dev.muster.controller.core.GeneralEventFactory;
import dev.muster.controller.nodes.NodeRegistry;
import dev.muster.controller.state.ModuleContextFactory;
import dev.muster.controller.state.StoredModuleFinder;
import dev.muster.model.ModuleId;
import dev.muster.model.NameValidator;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.Words;
import dev.muster.model.access.AccessChangeResult;
import dev.muster.model.access.MeshAdminRequest;
import dev.muster.model.access.Org;
import dev.muster.model.network.Subnet;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.Installation;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.planner.limits.OrgRestrictions;
import dev.muster.planner.workload.InputsUpdater;
import dev.muster.planner.workload.ModulePlanningContext;
import dev.muster.store.Store;
import dev.muster.store.Tx;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Adds, limits, lists and removes orgs. */
public final class OrgAdmin {
  private final Store store;
  private final NodeRegistry registry;
  private final ChangeSignal signal;
  private final BetweenPassesRunner lock;
  private final Function<Org, OrgScopedQueries> views;
  private final InstantSource clock;

  public OrgAdmin(
      Store store,
      NodeRegistry registry,
      ChangeSignal signal,
      BetweenPassesRunner lock,
      Function<Org, OrgScopedQueries> views,
      InstantSource clock) {
    this.views = views;
    this.store = store;
    this.registry = registry;
    this.signal = signal;
    this.lock = lock;
    this.clock = clock;
  }

  public OrgScopedQueries view(String name) {
    return views.apply(store.read(tx -> known(tx, name)));
  }

  /** Lists one org, or all orgs if {@code name} is null. */
  public Org.Listing list(@Nullable String name) {
    NodeStatesSnapshot fleet = registry.fleet();
    return new Org.Listing(
        store.read(tx -> {
          List<Org> orgs = name == null ? tx.orgs().all() : List.of(known(tx, name));
          return orgs.stream().map(org -> row(tx, org, fleet)).toList();
        }));
  }

  private static Org.Row row(Tx tx, Org org, NodeStatesSnapshot fleet) {
    List<String> nodes = List.copyOf(org.share(fleet).nodes().keySet());
    int modules = StoredModuleFinder.stored(tx, org.name()).size();
    return new Org.Row(org.name(), org.allowHost(), org.on(), nodes, modules, org.networks());
  }

  public AccessChangeResult add(String name, MeshAdminRequest.LimitOrg request) {
    Org org =
        limited(new Org(NameValidator.check("org", name), false, List.of(), List.of()), request);
    return change(
        name,
        "added",
        request.dryRun(),
        tx -> {
          Optional<Org> there = tx.orgs().find(name);
          if (there.isPresent() && !there.get().equals(org)) {
            throw Problem.of(ORG_EXISTS, "there is an org " + name + " already, with other limits")
                .withHint("Change them with `muster org set " + name + "`.")
                .exception();
          }
          tx.orgs().save(org);
          return there.isPresent() ? Optional.empty() : Optional.of(withoutNodes(org));
        });
  }

  /** Changes an org's limits. Refuses new limits that an existing module would break. */
  public AccessChangeResult set(String name, MeshAdminRequest.LimitOrg request) {
    return change(
        name,
        "changed",
        request.dryRun(),
        tx -> {
          Org before = known(tx, name);
          Org org = limited(before, request);
          if (org.equals(before)) {
            return Optional.empty();
          }
          Map<ModuleId, List<Problem>> earlier = breaches(tx, name);
          tx.orgs().save(org);
          List<Problem> problems = new ArrayList<>();
          breaches(tx, name)
              .forEach((module, found) ->
                  found.stream()
                      .filter(each ->
                          earlier.getOrDefault(module, List.of()).stream()
                              .noneMatch(old -> old.message().equals(each.message())))
                      .findFirst()
                      .ifPresent(first -> problems.add(outsideLimits(module, first))));
          ProblemException.throwIfAny(problems);
          return Optional.of(withoutNodes(org));
        });
  }

  public AccessChangeResult remove(String name, MeshAdminRequest.RemoveOrg request) {
    return lock.betweenPasses(() ->
        change(
            name,
            "removed",
            request.dryRun(),
            tx -> Optional.of(new OrgRemoval(tx, known(tx, name).name()).run(request))));
  }

  /** Whether a module serves other orgs, may hold their data, or has a version that shares. */
  public boolean isShared(ModuleId module) {
    return store.read(tx ->
        tx.wiring().topology().grants().stream()
                .anyMatch(grant ->
                    grant.provider().module().equals(module)
                        && !grant.consumer().org().equals(module.org()))
            || tx.versions().all(module).stream()
                .anyMatch(version -> version.template().declared().shares()));
  }

  private SortedMap<ModuleId, List<Problem>> breaches(Tx tx, String org) {
    SortedMap<ModuleId, List<Problem>> found = new TreeMap<>();
    for (Installation installation : StoredModuleFinder.stored(tx, org)) {
      ModuleState state = tx.modules().load(installation);
      ModulePlanningContext context =
          ModuleContextFactory.of(tx, state.installation(), registry.fleet());
      Stream<DeploymentInputs> underWay =
          state.active().stream().map(each -> each.started().inputs());
      found.put(
          state.id(),
          Stream.concat(
                  Stream.of(
                      installation.inputs(), installation.passed(), InputsUpdater.projected(state)),
                  underWay)
              .distinct()
              .flatMap(inputs -> OrgRestrictions.breaches(context, inputs).stream())
              .toList());
    }
    return found;
  }

  private static Problem outsideLimits(ModuleId module, Problem breach) {
    return Problem.of(ORG_IN_USE, module + " would be outside the new limits: " + breach.message())
        .withHint("Change or move it first, or take it down:")
        .withFixes(module.command("down"));
  }

  private Org limited(Org org, MeshAdminRequest.LimitOrg request) {
    for (String each : requireNonNullElse(request.on(), List.<String>of())) {
      String[] pair = each.split("=", 2);
      if (pair.length == 2) {
        NodeLabelValidator.merged(Map.of(), Map.of(pair[0], pair[1]));
      } else {
        registry.fleet().known(each);
      }
    }
    return new Org(
        org.name(),
        requireNonNullElse(request.allowHost(), org.allowHost()),
        requireNonNullElse(request.on(), org.on()).stream().distinct().sorted().toList(),
        requireNonNullElse(request.networks(), org.networks()).stream()
            .map(OrgAdmin::range)
            .distinct()
            .sorted()
            .toList());
  }

  private static String range(String text) {
    return Subnet.parse(Subnet.isAddress(text) ? text + "/32" : text)
        .orElseThrow(() ->
            Problem.of(INVALID_ADDRESS, Words.quoted(text) + " is no range of addresses")
                .withHint("Give an IPv4 address or range, such as 10.0.5.0/24.")
                .exception())
        .toString();
  }

  private List<Problem> withoutNodes(Org org) {
    String wanted = String.join(" and ", org.on());
    return org.on().isEmpty() || !org.share(registry.fleet()).nodes().isEmpty()
        ? List.of()
        : List.of(
            Problem.of(NO_NODE, "no node has " + wanted + " yet, so the org can run nothing"));
  }

  /** {@code work} returns its warnings, or empty if there was nothing to do. */
  private AccessChangeResult change(
      String name, String done, boolean dryRun, Function<Tx, Optional<List<Problem>>> work) {
    Function<Tx, AccessChangeResult> whole =
        tx -> {
          long newest = tx.events().newest();
          Optional<List<Problem>> warnings = work.apply(tx);
          if (warnings.isEmpty()) {
            return AccessChangeResult.of(ChangeOutcome.UNCHANGED, name);
          }
          String message = "org " + name + " was " + done;
          tx.events()
              .addAfter(
                  newest, GeneralEventFactory.info(null, "org." + done, message, clock.instant()));
          return AccessChangeResult.of(dryRun ? ChangeOutcome.PLANNED : ChangeOutcome.DONE, name)
              .withWarnings(warnings.get());
        };
    AccessChangeResult result = dryRun ? store.read(whole) : store.write(whole);
    signal.changedAndWake();
    return result;
  }

  private static Org known(Tx tx, String name) {
    return tx.orgs().find(StoredModuleFinder.knownOrg(tx, name)).orElseThrow();
  }
}
