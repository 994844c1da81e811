package dev.muster.engine.reconcile;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.PORT_CLOSED;
import static java.util.Objects.requireNonNullElse;

import dev.muster.engine.runtime.Firewall;
import dev.muster.engine.runtime.PortProxy;
import dev.muster.model.Problem;
import dev.muster.model.plan.DemandsOnProvider;
import dev.muster.model.plan.OfferedPort;
import dev.muster.model.plan.PortFrontingRules;
import dev.muster.model.plan.PortReachability;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.report.OfferedPortStatus;
import dev.muster.model.spec.Port;
import dev.muster.model.spec.RuntimeKind.Ability;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Builds the engine's reports on the ports that other modules use. */
final class OfferedPortReports {
  private record Key(String service, int target) {}

  private OfferedPortReports() {}

  /** Includes the ports of older replicas until those are removed. */
  static List<OfferedPortStatus> of(ReconcilePass pass) {
    Map<Key, OfferedPortStatus> offerings = new LinkedHashMap<>();
    for (ServicePlan plan : pass.layout.plans()) {
      for (OfferedPort offered : plan.offered()) {
        Integer number = pass.layout.hostPort(plan, offered);
        if (number != null) {
          offerings.putIfAbsent(
              new Key(plan.name(), offered.target()),
              withPrivateHost(
                  pass,
                  plan,
                  offered,
                  pass.layout.isFronted(plan)
                      ? fronted(pass, plan, offered, number)
                      : direct(pass, plan, offered, number)));
        }
      }
    }
    return List.copyOf(offerings.values());
  }

  /** Problems for the openings that have no address, or that a direct port cannot serve. */
  static List<Problem> unmet(ReconcilePass pass, List<OfferedPortStatus> offerings) {
    List<Problem> problems = new ArrayList<>();
    for (DemandsOnProvider.Opening opening : pass.traffic().openings()) {
      ServicePlan plan = pass.order.services().get(opening.service());
      if (plan == null || offerings.stream().noneMatch(offering -> lacks(offering, opening))) {
        continue;
      }
      String what =
          "port %d of %s cannot be opened to %s"
              .formatted(
                  opening.target(),
                  plan.name(),
                  switch (opening.reach()) {
                    case MESH -> "other nodes";
                    case PRIVATE -> "the private network";
                    case CONTAINERS, LOOPBACK -> "containers";
                  });
      if (opening.reach() == PortReachability.CONTAINERS
          && pass.traffic().containersHost() == null) {
        problems.add(
            Problem.of(PORT_CLOSED, what + ": the address of Docker's default bridge is not known")
                .withHint("Start Docker on the node, with its default bridge."));
      } else if (!pass.layout.isFronted(plan)) {
        problems.add(
            Problem.of(PORT_CLOSED, what + ": it is published directly, on other addresses")
                .withHint("Install the package haproxy on the node, and restart the service.")
                .withFixes(pass.order.owner().module().command("restart", plan.name())));
      }
    }
    return problems;
  }

  private static OfferedPortStatus withPrivateHost(
      ReconcilePass pass, ServicePlan plan, OfferedPort offered, OfferedPortStatus status) {
    String host = pass.traffic().network().host();
    // A process that HAProxy does not front has to listen on more than loopback itself.
    if (host == null
        || (pass.layout.answersOnHost(plan, offered)
            && !(pass.layout.isFronted(plan)
                ? pass.traffic().open().stream()
                    .anyMatch(listener -> listener.overlaps(host, status.port()))
                : status.hosts().size() > 1))) {
      return status;
    }
    SortedMap<PortReachability, String> hosts = new TreeMap<>(status.hosts());
    hosts.put(PortReachability.PRIVATE, host);
    return status.withHosts(hosts);
  }

  private static boolean lacks(OfferedPortStatus offering, DemandsOnProvider.Opening opening) {
    return offering.service().equals(opening.service())
        && offering.target() == opening.target()
        && !offering.hosts().containsKey(opening.reach());
  }

  private static OfferedPortStatus fronted(
      ReconcilePass pass, ServicePlan plan, OfferedPort offered, int number) {
    String meshAddress =
        pass.traffic().openings().stream()
            .filter(opening -> opening.reach() == PortReachability.MESH)
            .flatMap(opening -> Stream.ofNullable(opening.address()))
            .findFirst()
            .orElse(null);
    SortedMap<PortReachability, String> hosts = pass.layout.hosts(meshAddress);
    hosts
        .values()
        .removeIf(host ->
            pass.traffic().open().stream().noneMatch(listener -> listener.overlaps(host, number)));
    return new OfferedPortStatus(
        plan.name(),
        offered.target(),
        number,
        hosts,
        blocked(pass, hosts, number),
        peers(pass, number),
        false);
  }

  static OfferedPortStatus direct(
      ReconcilePass pass, ServicePlan plan, OfferedPort offered, int number) {
    SortedMap<PortReachability, String> hosts =
        pass.layout.hosts(pass.layout.directMeshAddress(plan, offered));
    int port = PortFrontingRules.hasOwnPorts(plan.shape()) ? number : offered.target();
    Optional<Port> written =
        plan.shape().ports().stream()
            .filter(each ->
                !plan.shape().has(Ability.PUBLISHES_PORTS)
                    && each.isTcp(offered.target())
                    && each.fixed().isPresent())
            .findFirst();
    if (written.isPresent()) {
      port = written.get().fixed().orElseThrow();
      hosts
          .values()
          .removeIf(host -> !Port.overlap(requireNonNullElse(written.get().hostIp(), ""), host));
    }
    boolean filtered = pass.traffic().firewalled() && !isPublishedByDocker(plan);
    return new OfferedPortStatus(
        plan.name(),
        offered.target(),
        port,
        hosts,
        blocked(pass, hosts, port),
        filtered ? peers(pass, port) : null,
        !filtered
            && hosts.containsKey(PortReachability.MESH)
            && pass.layout.isWantedByOtherNodes(plan, offered));
  }

  /** For a service that is not fronted. Docker then forwards past the firewall. */
  static boolean isPublishedByDocker(ServicePlan plan) {
    return plan.shape().has(Ability.PUBLISHES_PORTS) && PortFrontingRules.hasOwnPorts(plan.shape());
  }

  private static List<String> peers(ReconcilePass pass, int port) {
    return pass.traffic().admitted().stream()
        .filter(each -> each.port() == port)
        .flatMap(each -> Stream.ofNullable(each.peer()))
        .toList();
  }

  private static SortedMap<PortReachability, Problem> blocked(
      ReconcilePass pass, SortedMap<PortReachability, String> hosts, int port) {
    SortedMap<PortReachability, Problem> blocked = new TreeMap<>();
    hosts.forEach((reach, host) ->
        pass.traffic().troubles().stream()
            .filter(it -> it.listener().host().equals(host) && it.listener().port() == port)
            .map(PortProxy.Trouble::problem)
            .filter(Firewall::awaitsAdministrator)
            .findFirst()
            .ifPresent(problem -> blocked.put(reach, problem)));
    return blocked;
  }
}
