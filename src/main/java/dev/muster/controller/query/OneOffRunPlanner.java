package dev.muster.controller.query;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.SECRET_MISSING;
import static java.util.Objects.requireNonNull;

import dev.muster.controller.state.CachingOtherModulesLookup;
import dev.muster.controller.state.ModuleContextFactory;
import dev.muster.controller.state.StoredModuleFinder;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.ResourceOwner;
import dev.muster.model.Suggestions;
import dev.muster.model.Words;
import dev.muster.model.plan.ExecOrRunCommand;
import dev.muster.model.plan.ImageRequest;
import dev.muster.model.plan.NodeCallRequest;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.spec.ModuleSpec;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.Layout;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.ModuleVersion;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.planner.limits.OrgRestrictions;
import dev.muster.planner.naming.NameScheme;
import dev.muster.planner.workload.ImageRequestBuilder;
import dev.muster.planner.workload.InputsUpdater;
import dev.muster.planner.workload.ModulePlanningContext;
import dev.muster.planner.workload.SharedImageReferences;
import dev.muster.store.Tx;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Plans a {@code run} of a service that has no replica: its count is 0, or its profile is inactive.
 * It needs no deployment, so it also works while the module is unhealthy or paused.
 */
public final class OneOffRunPlanner {
  private OneOffRunPlanner() {}

  public static NodeCallRequest.RunOnce of(
      Tx tx,
      NodeStatesSnapshot fleet,
      ResourceOwner owner,
      String service,
      ExecOrRunCommand invocation) {
    ModuleState state = StoredModuleFinder.load(tx, owner.module());
    ModulePlanningContext context =
        ModuleContextFactory.of(
            tx,
            state.installation(),
            fleet,
            new CachingOtherModulesLookup(tx, fleet),
            version ->
                new ModuleVersion(
                    version.template().including(service), version.logins(), version.origin()));
    DeploymentInputs inputs = withOneReplica(InputsUpdater.projected(state), service, owner.node());
    ModuleSpec spec = context.renderer().spec(inputs, owner.node());
    if (!spec.services().containsKey(service)) {
      throw ProblemException.of(
          Suggestions.unknown(NO_SUCH_SERVICE, service, spec.services().keySet()));
    }
    requireSecrets(spec, inputs, service);
    ProblemException.throwIfAny(OrgRestrictions.breaches(context, inputs));
    ServicePlan plan =
        requireNonNull(context.renderer().workload(inputs, owner.node()).services().get(service));
    String supplier =
        SharedImageReferences.supplierOf(requireNonNull(spec.services().get(service)), spec);
    ImageRequest image =
        ImageRequestBuilder.of(context, inputs, owner.node(), false).stream()
            .filter(request -> plan.image() == null && request.service().equals(supplier))
            .findFirst()
            .orElse(null);
    tx.names().add(owner.module(), NameScheme.VERSION, context.names().added());
    return new NodeCallRequest.RunOnce(owner, plan, image, invocation);
  }

  private static DeploymentInputs withOneReplica(
      DeploymentInputs inputs, String service, String node) {
    SortedMap<String, Integer> counts = new TreeMap<>(inputs.controls().scale());
    counts.put(service, 1);
    Layout layout = inputs.layout();
    if (layout != null) {
      SortedMap<String, SortedMap<String, Integer>> replicas = new TreeMap<>(layout.replicas());
      replicas.put(service, new TreeMap<>(Map.of(node, 1)));
      return inputs.withLayout(layout.withReplicas(replicas));
    }
    return inputs.withControls(inputs.controls().withScale(counts));
  }

  /** Only an {@code up} stores secrets, and only for the services that it deploys. */
  private static void requireSecrets(ModuleSpec spec, DeploymentInputs inputs, String service) {
    List<String> missing =
        spec.secrets().keySet().stream()
            .filter(name -> !inputs.secrets().containsKey(name))
            .toList();
    if (!missing.isEmpty()) {
      throw Problem.of(
              SECRET_MISSING,
              service
                  + " is in an inactive profile, and no active service has its secret "
                  + Words.some(missing))
          .withHint("Give it `scale: 0` in place of its profile, and run `muster up`.")
          .exception();
    }
  }
}
