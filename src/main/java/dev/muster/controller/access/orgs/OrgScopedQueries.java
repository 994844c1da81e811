package dev.muster.controller.access.orgs;

import static dev.muster.model.ProblemCode.*;

import dev.muster.controller.nodes.NodeRegistry;
import dev.muster.controller.query.DeploymentQueries;
import dev.muster.controller.query.OverviewQuery;
import dev.muster.controller.query.StatusQueries;
import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.Words;
import dev.muster.model.access.Org;
import dev.muster.model.report.DoctorFinding;
import dev.muster.model.state.Condition;
import dev.muster.model.state.Deployment;
import dev.muster.model.view.DeploymentView;
import dev.muster.model.view.Listings;
import dev.muster.model.view.NodeView;
import dev.muster.model.view.OrgOverview;
import dev.muster.model.view.Status;
import dev.muster.store.Store;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Filters mesh-wide information down to what one org's tokens may see. */
public final class OrgScopedQueries {
  /** Replaces the controller's own problems, which may name any org's module. */
  private static final Problem TROUBLE =
      Problem.of(CONTROLLER_TROUBLE, "the controller cannot do all of its work just now")
          .withHint("`muster doctor` shows a mesh admin why.");

  /** The mesh-wide conditions that every org sees. The others may name anything. */
  private static final Set<String> VISIBLE_TO_ALL = Set.of("bus.down", "mesh.restored");

  private final Store store;
  private final NodeRegistry registry;
  private final StatusQueries reports;
  private final OverviewQuery overviews;
  private final DeploymentQueries deployments;
  private final Org org;

  public OrgScopedQueries(
      Store store,
      NodeRegistry registry,
      StatusQueries reports,
      OverviewQuery overviews,
      DeploymentQueries deployments,
      Org org) {
    this.store = store;
    this.registry = registry;
    this.reports = reports;
    this.overviews = overviews;
    this.deployments = deployments;
    this.org = org;
  }

  public Status status(@Nullable String module) {
    Status all = reports.status(org.name(), module);
    Set<String> nodes = new HashSet<>(org.share(registry.fleet()).nodes().keySet());
    all.assignments().forEach(each -> nodes.add(each.node()));
    return new Status(
        all.nodes().stream().filter(node -> nodes.contains(node.name())).toList(),
        all.assignments(),
        visible(all.conditions(), nodes::contains),
        all.notices().isEmpty() ? List.of() : List.of(TROUBLE));
  }

  public OrgOverview overview() {
    OrgOverview all = overviews.of(org.name(), org.share(registry.fleet()).nodes()::containsKey);
    return new OrgOverview(
        all.nodes(),
        all.modules(),
        visible(all.conditions(), _ -> true),
        all.notices().isEmpty() ? List.of() : List.of(TROUBLE));
  }

  public Listings.Conditions conditions() {
    return new Listings.Conditions(status(null).conditions());
  }

  public Listings.Nodes nodes() {
    return new Listings.Nodes(status(null).nodes());
  }

  /** Whether the node exists, and is one that {@link #status} lists. A mesh admin sees all. */
  public boolean maySee(String node, boolean meshAdmin) {
    return registry.find(node).isPresent()
        && (meshAdmin
            || org.share(registry.fleet()).nodes().containsKey(node)
            || store.query(tx -> tx.assignments().on(node)).stream()
                .anyMatch(each -> each.owner().module().org().equals(org.name())));
  }

  /** Warnings that are not stored with the deployment are the controller's, and are masked. */
  public DeploymentView deployment(ModuleId module, int number, @Nullable Long seen) {
    DeploymentView all = deployments.deployment(module, number, seen);
    List<Problem> own =
        store
            .query(tx -> tx.deployments().find(module, number))
            .map(Deployment::warnings)
            .orElse(List.of());
    return all.withWarnings(
        all.warnings().stream()
            .map(each -> own.contains(each) ? each : TROUBLE)
            .distinct()
            .toList());
  }

  public Listings.Findings diagnose() {
    Status status = status(null);
    Stream<DoctorFinding> troubles =
        status.notices().stream()
            .map(each ->
                new DoctorFinding(
                    "controller", DoctorFinding.Level.ERROR, each.message(), each.hint()));
    Stream<DoctorFinding> nodes =
        status.nodes().stream()
            .map(node ->
                new DoctorFinding(
                    node.name(),
                    node.state() == NodeView.State.READY
                        ? DoctorFinding.Level.OK
                        : DoctorFinding.Level.ERROR,
                    "the node is " + Words.of(node.state()),
                    null));
    return new Listings.Findings(Stream.concat(troubles, nodes).toList());
  }

  private static List<Condition> visible(List<Condition> conditions, Predicate<String> ownNode) {
    return conditions.stream()
        .filter(each ->
            each.org() != null
                || (each.node() == null
                    ? VISIBLE_TO_ALL.contains(each.id())
                    : ownNode.test(each.node())))
        .toList();
  }
}
