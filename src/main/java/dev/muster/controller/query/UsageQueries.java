package dev.muster.controller.query;

import dev.muster.controller.nodes.NodeCalls;
import dev.muster.controller.nodes.NodeRegistry;
import dev.muster.controller.state.StoredModuleFinder;
import dev.muster.model.ModuleId;
import dev.muster.model.plan.NodeCallRequest;
import dev.muster.model.report.ReplicaUsage;
import dev.muster.model.state.Installation;
import dev.muster.model.state.NodeState;
import dev.muster.planner.workload.InputsUpdater;
import dev.muster.store.Store;
import dev.muster.store.Tx;
import dev.muster.support.Failures;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Asks the nodes for their replicas' resource usage. A node that times out is left out. */
public final class UsageQueries {
  private static final Duration TIMEOUT = Duration.ofSeconds(3);

  private final Store store;
  private final NodeRegistry registry;
  private final NodeCalls calls;

  public UsageQueries(Store store, NodeRegistry registry, NodeCalls calls) {
    this.store = store;
    this.registry = registry;
    this.calls = calls;
  }

  /** Every running replica of the mesh. During an update, a slot may have two revisions. */
  public List<ReplicaUsage> all() {
    return ask(registry.fleet().nodes().keySet(), null);
  }

  /** An empty {@code nodes} means all of the module's nodes. */
  public ReplicaUsage.Listing of(ModuleId module, Collection<String> nodes) {
    List<String> placed =
        store.query(tx -> placedOn(tx, module)).stream()
            .filter(node -> nodes.isEmpty() || nodes.contains(node))
            .toList();
    return new ReplicaUsage.Listing(
        ask(placed, module).stream()
            .filter(each -> module.org().equals(each.org()) && module.name().equals(each.module()))
            .toList());
  }

  static Collection<String> placedOn(Tx tx, ModuleId module) {
    Installation installation =
        tx.modules().installation(module).orElseThrow(() -> StoredModuleFinder.unknown(tx, module));
    return InputsUpdater.projected(tx.modules().outline(installation)).placement().nodes();
  }

  List<ReplicaUsage> ask(Collection<String> nodes, @Nullable ModuleId module) {
    return askEach(nodes, node -> ask(node, module)).values().stream()
        .flatMap(List::stream)
        .toList();
  }

  /** The answers of those that are ready, and answer in time. */
  <T> SortedMap<String, T> askEach(Collection<String> nodes, Function<String, T> question) {
    List<Callable<Map.Entry<String, T>>> questions =
        nodes.stream()
            .filter(node -> registry.find(node).filter(NodeState::isReady).isPresent())
            .<Callable<Map.Entry<String, T>>>map(
                node -> () -> Map.entry(node, question.apply(node)))
            .toList();
    try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
      SortedMap<String, T> answers = new TreeMap<>();
      threads.invokeAll(questions, TIMEOUT.toMillis(), TimeUnit.MILLISECONDS).stream()
          .filter(answer -> answer.state() == Future.State.SUCCESS)
          .map(Future::resultNow)
          .forEach(answer -> answers.put(answer.getKey(), answer.getValue()));
      return answers;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw Failures.cannot("ask the nodes", e);
    }
  }

  /** Drops whatever a node reports about other nodes. */
  private List<ReplicaUsage> ask(String node, @Nullable ModuleId module) {
    return Stream.of(calls.ask(node, new NodeCallRequest.Measure(module), ReplicaUsage[].class))
        .filter(each -> node.equals(each.node()))
        .toList();
  }
}
