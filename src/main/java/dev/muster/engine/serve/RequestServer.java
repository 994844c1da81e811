package dev.muster.engine.serve;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.NO_REPLICA;
import static dev.muster.model.ProblemCode.VERSION_MISMATCH;
import static java.util.Objects.requireNonNull;

import dev.muster.engine.data.DataLossGuard;
import dev.muster.engine.data.DataRequestHandler;
import dev.muster.engine.front.FrontedPortManager;
import dev.muster.engine.reconcile.OrderWithEarlierPlans;
import dev.muster.engine.reconcile.StartRequestFactory;
import dev.muster.engine.runtime.ImageProvider;
import dev.muster.engine.runtime.NodeRuntimes;
import dev.muster.engine.runtime.ReplicaInstance;
import dev.muster.engine.runtime.ReplicaRuntime;
import dev.muster.engine.runtime.RuntimeObservation;
import dev.muster.engine.runtime.Stdio;
import dev.muster.engine.usage.UsageMeter;
import dev.muster.engine.usage.UsageRecorder;
import dev.muster.link.RequestReplyCalls;
import dev.muster.link.stream.StreamConnector;
import dev.muster.link.stream.StreamEnd;
import dev.muster.model.Bytes;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.ResourceOwner;
import dev.muster.model.StreamPart;
import dev.muster.model.network.ConnectionCheck;
import dev.muster.model.plan.EngineUpgrade;
import dev.muster.model.plan.ExecOrRunCommand;
import dev.muster.model.plan.ExecRunOrCopyCommand;
import dev.muster.model.plan.ModuleWorkload;
import dev.muster.model.plan.NodeCallRequest;
import dev.muster.model.plan.PortFrontingRules;
import dev.muster.model.plan.ResolvedImage;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.report.NodePreflightResult;
import dev.muster.model.report.StaleBind;
import dev.muster.support.EnvelopeOpener;
import dev.muster.support.Json;
import dev.muster.support.StreamParts;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Answers the controller's calls, and serves its streams. Each has a thread of its own. */
public record RequestServer(
    EnvelopeOpener opener,
    StreamConnector connector,
    NodeRuntimes runtimes,
    FrontedPortManager ports,
    Function<ResourceOwner, Optional<OrderWithEarlierPlans>> orders,
    DataLossGuard data,
    DataRequestHandler dataRequests,
    UsageRecorder usage,
    Function<NodeCallRequest.RunOnce, ServicePlan> preparer)
    implements RequestReplyCalls.Server {
  @Override
  public Object answer(String peer, Bytes sealed) throws IOException {
    return switch (opener.open(sealed, NodeCallRequest.class)) {
      case NodeCallRequest.Survey survey ->
          withStaleBinds(new NodePreflight(runtimes, ports).survey(survey), survey.draft());
      case NodeCallRequest.Open open -> {
        connector
            .connect(requireNonNull(open.ticket()))
            .serve(stream -> serve(open.request(), stream));
        yield true;
      }
      case NodeCallRequest.Diagnose _ ->
          Stream.of(
                  runtimes.all().stream().flatMap(runtime -> runtime.diagnose().stream()),
                  runtimes.front().diagnose().stream(),
                  runtimes.firewall().diagnose().stream(),
                  runtimes.network().diagnose().stream())
              .flatMap(findings -> findings)
              .toList();
      case NodeCallRequest.Measure measure -> UsageMeter.read(runtimes, measure.module());
      case NodeCallRequest.MeasureNode _ -> runtimes.upkeep().usage();
      case NodeCallRequest.RecallUsage recall -> usage.lastHour(recall.org(), recall.module());
      case NodeCallRequest.Prune prune -> runtimes.upkeep().prune(prune.dryRun());
      case NodeCallRequest.Upgrade(EngineUpgrade upgrade) -> {
        runtimes.upgrader().begin(upgrade);
        yield true;
      }
      case NodeCallRequest.ListTunnels _ -> runtimes.network().tunnels();
      case NodeCallRequest.CheckConnection check -> checkConnection(check.owner(), check.request());
      case NodeCallRequest.CheckData check -> data.check(check.draft());
      case NodeCallRequest.MeasureData measure -> dataRequests.measure(measure.owners());
      case NodeCallRequest.LeaveData leave -> dataRequests.leave(leave.owner(), leave.items());
      case NodeCallRequest.RemoveData remove -> dataRequests.remove(remove.owner(), remove.item());
      case NodeCallRequest.Logs _,
          NodeCallRequest.Visit _,
          NodeCallRequest.RunOnce _,
          NodeCallRequest.FetchImage _,
          NodeCallRequest.SendData _ ->
          throw Problem.of(
                  VERSION_MISMATCH, "the controller is too old to open a stream to this node")
              .withHint("Upgrade Muster on the controller.")
              .exception();
      case NodeCallRequest.Fetch _,
          NodeCallRequest.FetchLogin _,
          NodeCallRequest.FetchBuild _,
          NodeCallRequest.FetchOwnReport _,
          NodeCallRequest.CreateRepository _,
          NodeCallRequest.RepositoryFile _ ->
          throw new IOException("an engine serves no bundles or logins");
    };
  }

  private Object serve(NodeCallRequest request, StreamEnd stream) throws IOException {
    return switch (request) {
      case NodeCallRequest.Logs logs -> new LogSender(runtimes, logs, stream::send).send();
      case NodeCallRequest.Visit visit -> visit(visit, stream);
      case NodeCallRequest.RunOnce once ->
          run(once.owner(), preparer.apply(once), 1, once.invocation(), new RemoteStdio(stream));
      case NodeCallRequest.FetchImage wanted -> export(wanted.image(), stream);
      case NodeCallRequest.SendData wanted -> dataRequests.send(wanted, stream);
      default -> throw new IOException("that request takes no stream");
    };
  }

  private NodePreflightResult withStaleBinds(NodePreflightResult result, ModuleWorkload draft) {
    List<StaleBind> stale = new ArrayList<>();
    for (ReplicaInstance instance : runtimes.instancesOf(draft.owner())) {
      ServicePlan service = draft.services().get(instance.service());
      if (result.problems().isEmpty() && service != null && !service.shape().binds().isEmpty()) {
        stale.addAll(runtimes.of(instance.runtime()).staleBinds(instance, service.shape().binds()));
      }
    }
    return result.withStale(stale);
  }

  /** Lists the layers, reads which of them the other node has, and sends the rest. */
  private boolean export(ResolvedImage image, StreamEnd stream) throws IOException {
    if (!runtimes.images().has(image)) {
      return false;
    }
    try (ImageProvider.Archive archive = runtimes.images().save(image)) {
      stream.send(StreamParts.json(StreamPart.Lane.OUT, archive.layers()));
      archive.writeTo(
          StreamParts.output(StreamPart.Lane.OUT, stream::send),
          Set.copyOf(List.of(Json.read(stream.receive().data().toArray(), String[].class))));
    }
    return true;
  }

  private ConnectionCheck checkConnection(ResourceOwner owner, ConnectionCheck.Request request)
      throws IOException {
    ReplicaInstance replica =
        runtimes.instancesOf(owner).stream()
            .filter(each -> each.running() && each.service().equals(request.service()))
            .findFirst()
            .orElseThrow(() ->
                Problem.of(
                        NO_REPLICA,
                        "no replica of " + request.service() + " runs on " + owner.node())
                    .withFixes(owner.module().command("status"))
                    .exception());
    return runtimes
        .network()
        .check(owner, request, runtimes.of(replica.runtime()).processInNetworkOf(replica));
  }

  private int visit(NodeCallRequest.Visit visit, StreamEnd stream) {
    ServicePlan service =
        orders
            .apply(visit.owner())
            .map(held -> held.current().services().get(visit.service()))
            .filter(plan -> visit.slot() >= 1 && visit.slot() <= plan.slots().size())
            .orElseThrow(() -> noReplica(visit, "does not exist"));
    ReplicaRuntime runtime = runtimes.of(service.shape().runtime());
    if (runtime.observe() instanceof RuntimeObservation.Unreachable(Problem problem)) {
      throw ProblemException.of(problem);
    }
    List<ReplicaInstance> present = runtimes.instancesOf(visit.owner());
    Optional<ReplicaInstance> replica =
        present.stream()
            .filter(each -> each.runtime() == runtime.kind())
            .filter(each -> each.service().equals(visit.service()) && each.slot() == visit.slot())
            .min(
                Comparator.comparing((ReplicaInstance each) -> !each.running())
                    .thenComparing(each -> !each.revision().equals(service.revision())));
    Supplier<ProblemException> absent = () -> noReplica(visit, "is not running");
    Stdio stdio = new RemoteStdio(stream);
    switch (visit.errand()) {
      case ExecRunOrCopyCommand.Exec(ExecOrRunCommand invocation) -> {
        return runtime.exec(
            replica.filter(ReplicaInstance::running).orElseThrow(absent), invocation, stdio);
      }
      case ExecRunOrCopyCommand.Run(ExecOrRunCommand invocation) -> {
        return run(visit.owner(), service, visit.slot(), invocation, stdio);
      }
      case ExecRunOrCopyCommand.CopyIn(String path) ->
          runtime.copyIn(replica.orElseThrow(absent), path, stdio.in());
      case ExecRunOrCopyCommand.CopyOut(String path) ->
          runtime.copyOut(replica.orElseThrow(absent), path, stdio.out());
    }
    return 0;
  }

  private int run(
      ResourceOwner owner,
      ServicePlan service,
      int slot,
      ExecOrRunCommand invocation,
      Stdio stdio) {
    data.requireSoleUse(owner, service);
    runtimes.network().awaitRules(owner, service, false);
    ServicePlan placed =
        runtimes.shipments().placed(owner, service.with(PortFrontingRules.behindFront(service)));
    return runtimes
        .of(service.shape().runtime())
        .run(
            StartRequestFactory.of(owner, placed, slot, runtimes.instancesOf(owner)),
            invocation,
            stdio);
  }

  private static ProblemException noReplica(NodeCallRequest.Visit visit, String why) {
    return Problem.of(
            NO_REPLICA,
            "%s.%d %s on %s".formatted(visit.service(), visit.slot(), why, visit.owner().node()))
        .withFixes(visit.owner().module().command("status"))
        .exception();
  }
}
