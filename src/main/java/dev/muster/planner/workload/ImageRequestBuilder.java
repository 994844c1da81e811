package dev.muster.planner.workload;

import static java.util.Objects.requireNonNull;

import dev.muster.compose.render.TemplateEntryKeys;
import dev.muster.model.Bytes;
import dev.muster.model.ResourceOwner;
import dev.muster.model.access.Org;
import dev.muster.model.plan.ImageRequest;
import dev.muster.model.spec.Build;
import dev.muster.model.spec.ImageSource;
import dev.muster.model.spec.ModuleSpec;
import dev.muster.model.spec.ServiceSpec;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.ModuleVersion;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/** Builds the requests by which a node resolves a module's images. */
public final class ImageRequestBuilder {
  private ImageRequestBuilder() {}

  /** The requests are in build order. */
  public static List<ImageRequest> of(
      ModulePlanningContext context, DeploymentInputs inputs, String node, boolean forcePull) {
    ModuleVersion version = context.version(inputs.version());
    ResourceOwner owner = context.owner(node);
    Org org = context.meshView().org(owner.module().org());
    List<ImageRequest> requests = new ArrayList<>();
    for (ServiceSpec service : SharedImageReferences.toResolve(context.renderer().spec(inputs))) {
      ImageSource source = requireNonNull(service.image());
      SortedMap<String, Bytes> secrets = new TreeMap<>();
      SortedMap<String, String> agents = new TreeMap<>();
      if (source.build() != null) {
        for (String name : source.build().secretNames()) {
          secrets.put(name, context.stored().secret(requireNonNull(inputs.secrets().get(name))));
        }
        for (String id : source.build().sshAgents()) {
          String socket =
              version
                  .template()
                  .notes()
                  .getOrDefault(TemplateEntryKeys.sshAgent(service.name(), id), "");
          if (node.equals(version.origin()) && !socket.isEmpty()) {
            agents.put(id, socket);
          }
        }
      }
      requests.add(
          new ImageRequest(
              owner,
              service.name(),
              source,
              context.names().image(service.name()),
              forcePull,
              version.logins(),
              secrets,
              agents,
              !org.allowHost(),
              org.networks(),
              inputs.images().any(service.name()).orElse(null)));
    }
    return requests;
  }

  /**
   * A spread module needs an image only for the platforms on which it runs, or others are built on
   * it.
   */
  public static boolean isNeededOn(
      String platform, String supplier, ModulePlanningContext context, DeploymentInputs inputs) {
    if (inputs.layout() == null || inputs.images().otherNodes().isEmpty()) {
      return true;
    }
    ModuleSpec spec = context.renderer().spec(inputs);
    return spec.services().values().stream()
        .anyMatch(service -> {
          Build build = service.image() == null ? null : service.image().build();
          return (SharedImageReferences.supplierOf(service, spec).equals(supplier)
                  || (build != null && !build.contexts("service:").isEmpty()))
              && inputs.placement().nodesOf(service.name()).stream()
                  .anyMatch(node -> inputs.images().platformOf(node).equals(platform));
        });
  }
}
