package dev.muster.engine.supplies;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.IMAGE_GONE;

import dev.muster.engine.data.DataLossGuard;
import dev.muster.engine.front.FrontedPortManager;
import dev.muster.engine.runtime.NodeRuntimes;
import dev.muster.engine.runtime.ReplicaRuntime;
import dev.muster.model.ProblemException;
import dev.muster.model.ResourceOwner;
import dev.muster.model.plan.ImageRequest;
import dev.muster.model.plan.ModuleWorkload;
import dev.muster.model.plan.NodeCallRequest;
import dev.muster.model.plan.ServicePlan;
import dev.muster.support.Failures;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Fetches and creates all that a workload needs, before anything is stopped for it. */
public final class WorkloadPreparer {
  private static final Logger LOG = LoggerFactory.getLogger(WorkloadPreparer.class);

  private final NodeRuntimes runtimes;
  private final ControllerClient controller;
  private final FrontedPortManager ports;
  private final DataLossGuard data;
  private final MissingImageFetcher missingImages;

  public WorkloadPreparer(
      NodeRuntimes runtimes,
      ControllerClient controller,
      FrontedPortManager ports,
      DataLossGuard data) {
    this.runtimes = runtimes;
    this.controller = controller;
    this.ports = ports;
    this.data = data;
    missingImages = new MissingImageFetcher(runtimes.images());
  }

  /**
   * Fetches images and files ahead of their order. It never throws: the order tries again, and
   * reports.
   */
  public void prefetch(ModuleWorkload workload) {
    ArtifactDownloader downloads = new ArtifactDownloader(controller, workload.owner());
    try {
      for (ServicePlan service : workload.services().values()) {
        runtimes.shipments().prefetch(workload.owner(), service, downloads);
        runtimes.of(service.shape().runtime()).prefetch(workload.owner(), service, downloads);
      }
      missingImages.fetch(workload, downloads);
    } catch (IOException | RuntimeException | StackOverflowError e) {
      LOG.debug("cannot fetch ahead for {}: {}", workload.owner().module(), Failures.reason(e));
    }
  }

  /** Fetches a draft's images and files, and makes nothing else. */
  public void fetch(ModuleWorkload draft) {
    ArtifactDownloader downloads = new ArtifactDownloader(controller, draft.owner());
    draft
        .services()
        .values()
        .forEach(service -> runtimes.shipments().fetch(draft.owner(), service, downloads));
    missingImages.fetch(draft, downloads);
  }

  /** Waits for the controller if it is unreachable. */
  public void prepare(ModuleWorkload workload) {
    ArtifactDownloader.retrying(
        controller,
        workload.owner(),
        bundles -> {
          prepare(workload, bundles);
          return workload;
        });
    // The data record must be on disk before any replica starts.
    data.save(workload.owner());
    ports.prepare(workload);
    // Rules that cannot be changed fail the order before anything is stopped for it.
    workload.services().values().stream()
        .filter(ServicePlan::runs)
        .findFirst()
        .ifPresent(service -> runtimes.network().awaitRules(workload.owner(), service, false));
  }

  /** Prepares again after a failed start. It does not retry: the replica's back-off does. */
  public void repair(ModuleWorkload workload) {
    prepare(workload, new ArtifactDownloader(controller, workload.owner()));
  }

  /** Prepares a service that is in no order, and returns it with its image. */
  public ServicePlan prepare(NodeCallRequest.RunOnce run) {
    ArtifactDownloader bundles = new ArtifactDownloader(controller, run.owner());
    ImageRequest image = run.image();
    ServicePlan service =
        image == null
            ? run.service()
            : run.service().withImage(runtimes.images().obtain(image, Map.of(), bundles, _ -> {}));
    // A copy publishes no port, so one that is taken is no obstacle.
    ServicePlan unpublished = service.with(service.shape().withPorts(List.of()));
    prepare(
        new ModuleWorkload(run.owner(), new TreeMap<>(Map.of(service.name(), unpublished))),
        bundles);
    return service;
  }

  private void prepare(ModuleWorkload whole, ArtifactDownloader bundles) {
    ModuleWorkload workload = data.withoutDataLoss(whole);
    ResourceOwner owner = workload.owner();
    workload
        .services()
        .values()
        .forEach(service -> runtimes.shipments().fetch(owner, service, bundles));
    for (ReplicaRuntime runtime : runtimes.usedBy(workload)) {
      ModuleWorkload own =
          runtimes.asSeenBy(
              runtime, workload, service -> runtimes.shipments().placed(owner, service));
      try {
        runtime.prepare(own, bundles);
      } catch (ProblemException e) {
        if (!e.is(IMAGE_GONE)) {
          throw e;
        }
        missingImages.fetch(workload, bundles);
        runtime.prepare(own, bundles);
      }
    }
    data.update(owner, List.of());
  }
}
