package dev.muster.engine.runtime;

import dev.muster.model.Problem;
import dev.muster.model.ResourceOwner;
import dev.muster.model.network.ConnectionCheck;
import dev.muster.model.network.NetworkPlan;
import dev.muster.model.network.NetworkReport;
import dev.muster.model.network.NetworkStatus;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.report.DoctorFinding;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.SortedSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** This node's part of the private network. Its tunnels, rules and names outlive the engine. */
public interface NodeNetwork {
  /**
   * The private network as one assignment sees it.
   *
   * @param host the node's address in it; null on a node that is no member
   * @param inUse the backends that get connections, or may still have some
   * @param failure why some of its names do not work
   */
  record Use(@Nullable String host, SortedSet<String> inUse, @Nullable Problem failure) {
    public static final Use NONE = new Use(null, Collections.emptySortedSet(), null);
  }

  /** Stores a plan, or that the node is no member. {@code unplanned} run with no order. */
  void take(@Nullable NetworkPlan plan, Predicate<ResourceOwner> unplanned) throws IOException;

  /** Sets where an assignment's addresses lead. It never blocks. */
  void keep(ResourceOwner owner, List<ServiceTargets> services);

  /** Never blocks. */
  Use useOf(ResourceOwner owner);

  /**
   * Returns once the rules and names for the service are in force. For the {@code restart} of a
   * replica that has passed, older ones will do.
   */
  void awaitRules(ResourceOwner owner, ServicePlan service, boolean restart);

  /** Never blocks. */
  NetworkReport report();

  List<NetworkStatus.Tunnel> tunnels() throws IOException;

  /** Tries a connection from the network of the process {@code pid}. */
  ConnectionCheck check(ResourceOwner owner, ConnectionCheck.Request request, long pid)
      throws IOException;

  List<DoctorFinding> diagnose();
}
