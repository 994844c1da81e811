package dev.muster.controller.network;

import static dev.muster.model.ProblemCode.BAD_REQUEST;
import static dev.muster.model.ProblemCode.CONSUMERS_REDEPLOY;
import static dev.muster.model.ProblemCode.INVALID_ADDRESS;
import static dev.muster.model.ProblemCode.NETWORK_IN_USE;
import static dev.muster.model.ProblemCode.NODE_UNREACHABLE;
import static java.util.Objects.requireNonNullElse;

import dev.muster.controller.core.ChangeSignal;
import dev.muster.controller.core.GeneralEventFactory;
import dev.muster.controller.nodes.NodeRegistry;
import dev.muster.model.ClockReading;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.Words;
import dev.muster.model.access.AccessChangeResult;
import dev.muster.model.network.Flow;
import dev.muster.model.network.MeshNetwork;
import dev.muster.model.network.NetworkChange;
import dev.muster.model.network.NetworkReport;
import dev.muster.model.network.Subnet;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.state.NodeState;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.planner.network.AddressPool;
import dev.muster.planner.network.NetworkMembers;
import dev.muster.planner.network.WiredTraffic;
import dev.muster.store.Store;
import dev.muster.store.Tx;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Changes the private network's settings. */
public final class NetworkAdmin {
  private static final String NAME = "the private network";

  private final Store store;
  private final NodeRegistry registry;
  private final ChangeSignal signal;
  private final NetworkLoop loop;
  private final Supplier<ClockReading> clock;

  public NetworkAdmin(
      Store store,
      NodeRegistry registry,
      ChangeSignal signal,
      NetworkLoop loop,
      Supplier<ClockReading> clock) {
    this.store = store;
    this.registry = registry;
    this.signal = signal;
    this.loop = loop;
    this.clock = clock;
  }

  public AccessChangeResult change(NetworkChange change) {
    NodeStatesSnapshot fleet = registry.fleet();
    Function<Tx, AccessChangeResult> work =
        tx -> {
          MeshNetwork before = tx.network().settings();
          MeshNetwork after = changed(before, change, fleet);
          if (after.equals(before)) {
            return AccessChangeResult.of(ChangeOutcome.UNCHANGED, NAME);
          }
          tx.network().save(after);
          tx.wiring().touch();
          tx.events()
              .add(
                  GeneralEventFactory.info(
                      null, "network.changed", "muster " + change.command(), clock.get().wall()));
          return AccessChangeResult.of(
                  change.dryRun() ? ChangeOutcome.PLANNED : ChangeOutcome.DONE, NAME)
              .withWarnings(warnings(before, after, fleet));
        };
    AccessChangeResult result = change.dryRun() ? store.read(work) : store.write(work);
    signal.changedAndWake();
    return result;
  }

  private MeshNetwork changed(MeshNetwork before, NetworkChange change, NodeStatesSnapshot fleet) {
    MeshNetwork after = before.withMode(requireNonNullElse(change.mode(), before.mode()));
    NetworkMembers members = new NetworkMembers(after, fleet);
    if (change.mode() == MeshNetwork.Mode.UPGRADED) {
      throw Problem.of(BAD_REQUEST, "the mode is private or plain").exception();
    }
    if (change.mode() == MeshNetwork.Mode.PRIVATE) {
      ProblemException.throwIfAny(
          loop.traffic().inClear(members, fleet).stream()
              .flatMap(flow -> Stream.of(flow.from(), flow.to()))
              .distinct()
              .flatMap(node -> members.obstacle(node).stream())
              .toList());
    }
    if (change.range() != null) {
      after = after.withRange(checkedRange(change.range(), before, change.force(), fleet));
    }
    if (change.rotate()) {
      int newest =
          fleet.nodes().keySet().stream()
              .flatMap(node -> members.reportOf(node).stream())
              .mapToInt(NetworkReport::keyGeneration)
              .max()
              .orElse(0);
      after = after.withKeyGeneration(Math.max(newest, before.keyGeneration()) + 1);
    }
    return change.retry() ? after.withRetries(before.retries() + 1) : after;
  }

  private String checkedRange(
      String text, MeshNetwork before, boolean force, NodeStatesSnapshot fleet) {
    String range =
        Subnet.parse(text)
            .filter(it ->
                it.prefix() >= AddressPool.WIDEST_RANGE
                    && it.prefix() <= AddressPool.NARROWEST_RANGE)
            .filter(it ->
                Stream.of(
                        "0.0.0.0/8", "127.0.0.0/8", "169.254.0.0/16", "224.0.0.0/4", "255.0.0.0/8")
                    .map(Subnet::of)
                    .noneMatch(it::overlaps))
            .orElseThrow(() ->
                Problem.of(INVALID_ADDRESS, Words.quoted(text) + " is no usable range")
                    .withHint(
                        "Give an IPv4 range from /%d to /%d, such as 10.64.0.0/10."
                            .formatted(AddressPool.WIDEST_RANGE, AddressPool.NARROWEST_RANGE))
                    .exception())
            .toString();
    boolean inUse =
        fleet.nodes().keySet().stream()
            .flatMap(node -> loop.planOf(node).stream())
            .anyMatch(plan -> !plan.flows().isEmpty());
    if (inUse && !force && !range.equals(before.range())) {
      throw Problem.of(
              NETWORK_IN_USE,
              "every provider would get a new address, and its consumers would be cut off until they have restarted")
          .withFixes("muster network range " + range + " --force")
          .exception();
    }
    return range;
  }

  private List<Problem> warnings(MeshNetwork before, MeshNetwork after, NodeStatesSnapshot fleet) {
    NetworkMembers members = new NetworkMembers(after, fleet);
    Stream<Flow> moved =
        after.mode() == before.mode()
            ? Stream.empty()
            : after.mode() == MeshNetwork.Mode.PRIVATE
                ? loop.traffic().inClear(members, fleet).stream()
                : loop.traffic().flows().stream().map(WiredTraffic.Wanted::flow);
    List<String> consumers =
        moved
            .filter(flow -> !flow.routed())
            .map(flow -> flow.caller().toString())
            .distinct()
            .toList();
    List<String> away =
        fleet.nodes().values().stream()
            .filter(node -> !node.isReady() && members.isMember(node.name()))
            .map(NodeState::name)
            .toList();
    List<Problem> warnings = new ArrayList<>();
    if (!consumers.isEmpty()) {
      warnings.add(
          Problem.of(
                  CONSUMERS_REDEPLOY,
                  "these modules get new addresses for their providers, each by a deployment: "
                      + Words.some(consumers))
              .withFixes("muster status"));
    }
    if (after.keyGeneration() != before.keyGeneration() && !away.isEmpty()) {
      warnings.add(
          Problem.of(
              NODE_UNREACHABLE,
              "these nodes and their peers change keys only once they are back: "
                  + Words.some(away)));
    }
    return warnings;
  }
}
