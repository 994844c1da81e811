package dev.muster.planner.jobs;

import dev.muster.model.ResourceOwner;
import dev.muster.model.jobs.Job;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.spec.Schedule;
import dev.muster.model.state.Assignment;
import dev.muster.model.state.ModuleState;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * A scheduled job in a node's order.
 *
 * @param passed whether the node has passed the gate for that order
 * @param frozen whether the node keeps to the plan that it had
 * @param needs the services that it depends on
 * @param secrets by name, the id of the version that the order has
 */
public record JobSite(
    ResourceOwner owner,
    String service,
    Schedule schedule,
    boolean passed,
    boolean frozen,
    boolean stopped,
    List<String> needs,
    SortedMap<String, String> secrets) {
  public static List<JobSite> of(ModuleState state) {
    List<JobSite> sites = new ArrayList<>();
    for (Assignment each : state.running()) {
      for (ServicePlan plan : each.order().services().values()) {
        if (plan.isScheduled()) {
          SortedMap<String, String> secrets = new TreeMap<>();
          plan.secrets().forEach((name, version) -> secrets.put(name, version.id()));
          sites.add(
              new JobSite(
                  each.order().owner(),
                  plan.name(),
                  plan.schedule(),
                  each.passed(),
                  each.order().isFrozen(),
                  plan.stopped(),
                  plan.spec().dependsOn().entrySet().stream()
                      .filter(it -> it.getValue().required())
                      .map(Map.Entry::getKey)
                      .toList(),
                  secrets));
        }
      }
    }
    return sites;
  }

  public String node() {
    return owner.node();
  }

  public boolean isOf(Job job) {
    return service.equals(job.service()) && job.site().equals(schedule.eachNode() ? node() : "");
  }
}
