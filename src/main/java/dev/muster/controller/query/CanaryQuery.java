package dev.muster.controller.query;

import dev.muster.controller.nodes.NodeRegistry;
import dev.muster.controller.state.StoredModuleFinder;
import dev.muster.model.ModuleId;
import dev.muster.model.state.CanaryProgress;
import dev.muster.model.state.ModuleState;
import dev.muster.model.traffic.ServiceTraffic;
import dev.muster.model.traffic.TrafficWindow;
import dev.muster.model.view.Canaries;
import dev.muster.planner.traffic.ReceivedTraffic;
import dev.muster.store.Store;
import java.util.List;
import java.util.Objects;

/** Puts the requests of a module's canaries beside those of the old revision. */
public record CanaryQuery(Store store, NodeRegistry registry) {
  public Canaries of(ModuleId module) {
    ModuleState state = store.query(tx -> StoredModuleFinder.load(tx, module));
    return new Canaries(state.canary().map(canary -> rows(state, canary)).orElse(List.of()));
  }

  private List<Canaries.Canary> rows(ModuleState state, CanaryProgress canary) {
    int deployment = state.active().orElseThrow().number();
    List<ServiceTraffic> reported =
        registry.traffic().of(state.installation()).stream()
            .map(ReceivedTraffic::traffic)
            .filter(each -> each.release() == deployment)
            .flatMap(each -> each.services().stream())
            .toList();
    return canary.steps().entrySet().stream()
        .map(entry -> {
          CanaryProgress.Step step = entry.getValue();
          TrafficWindow counts =
              reported.stream()
                  .filter(each -> each.service().equals(entry.getKey()))
                  .filter(each -> Objects.equals(each.percent(), step.percent()))
                  .map(ServiceTraffic::step)
                  .reduce(TrafficWindow.NONE, TrafficWindow::plus);
          return new Canaries.Canary(
              deployment,
              entry.getKey(),
              step.percent(),
              step.index() + 1,
              step.policy().steps().size(),
              canary.stage(),
              step.outcome(),
              counts.current(),
              counts.previous());
        })
        .toList();
  }
}
