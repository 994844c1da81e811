package dev.muster.controller.nodes;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.IMAGE_GONE;
import static dev.muster.model.ProblemCode.VERSION_MISMATCH;

import dev.muster.controller.state.BundleStore;
import dev.muster.controller.state.StoredModuleFinder;
import dev.muster.link.RequestReplyCalls;
import dev.muster.link.stream.StreamEnd;
import dev.muster.link.stream.StreamTickets;
import dev.muster.model.Bytes;
import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.StreamPart;
import dev.muster.model.plan.ImageName;
import dev.muster.model.plan.ImageRequest;
import dev.muster.model.plan.NodeCallRequest;
import dev.muster.model.plan.ResolvedImage;
import dev.muster.model.source.BundleManifest;
import dev.muster.model.spec.RegistryLogin;
import dev.muster.model.state.Assignment;
import dev.muster.model.state.Deployment;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.NodeState;
import dev.muster.model.state.ResolvedImages;
import dev.muster.model.view.ReportedEngine;
import dev.muster.planner.workload.InputsUpdater;
import dev.muster.store.Store;
import dev.muster.store.Tx;
import dev.muster.store.table.NodePlanTable;
import dev.muster.support.Json;
import dev.muster.support.StreamParts;
import java.io.IOException;
import java.io.InputStream;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Serves each node the bundles, images and registry logins of only its own modules. */
public final class ArtifactServer implements RequestReplyCalls.Server {
  private final Store store;
  private final BundleStore bundles;
  private final NodeCalls calls;
  private final NodeRegistry registry;
  private final BuildServer build = new BuildServer();

  public ArtifactServer(Store store, BundleStore bundles, NodeRegistry registry, NodeCalls calls) {
    this.registry = registry;
    this.store = store;
    this.bundles = bundles;
    this.calls = calls;
  }

  @Override
  public Object answer(String node, Bytes request) throws IOException {
    return switch (Json.readWhole(request.toArray(), NodeCallRequest.class)) {
      case NodeCallRequest.Open(_, NodeCallRequest.Fetch(String hash, String org)) ->
          serve(node, stream -> sendBundle(node, org, hash, stream));
      case NodeCallRequest.Open(_, NodeCallRequest.FetchImage wanted) ->
          serve(node, stream -> relayImage(node, wanted, stream));
      case NodeCallRequest.Open(_, NodeCallRequest.SendData wanted) ->
          serve(node, stream -> new DataRelay(store, calls).pass(node, wanted, stream));
      case NodeCallRequest.Open(_, NodeCallRequest.RepositoryFile wanted) ->
          serve(node, stream -> new DataRelay(store, calls).serve(node, wanted, stream));
      case NodeCallRequest.Open(_, NodeCallRequest.CreateRepository(String location)) ->
          serve(node, _ -> new DataRelay(store, calls).create(node, location));
      case NodeCallRequest.Open(_, NodeCallRequest.FetchBuild _) -> serve(node, build::send);
      case NodeCallRequest.FetchOwnReport _ ->
          calls.seal(node, ReportedEngine.of(registry.fleet().node(node)));
      case NodeCallRequest.FetchLogin wanted ->
          calls.seal(node, store.query(tx -> logins(tx, node, wanted)));
      case NodeCallRequest.Fetch _, NodeCallRequest.FetchImage _ ->
          throw NodeState.tooOld(node, "new files and built images").exception();
      default ->
          throw new IOException("the controller serves only bundles, images, logins and data");
    };
  }

  /** Returns the sealed ticket. */
  private Bytes serve(String node, StreamEnd.Handler handler) {
    StreamTickets.Issued issued = calls.tickets().issue(node);
    issued.stream().serve(handler);
    return calls.seal(node, issued.ticket());
  }

  /**
   * Sends the manifest, reads the numbers of the groups that the node wants, and sends each of
   * their segments with an empty part after it.
   */
  private boolean sendBundle(String node, @Nullable String org, String hash, StreamEnd stream)
      throws IOException {
    if (org == null
        || !store.query(tx ->
            tx.bundles().usersOf(hash).stream()
                .anyMatch(module -> module.org().equals(org) && isFor(tx, module, node)))) {
      throw new IOException(
          "the controller no longer has these files for " + node + "; run `muster up` on them");
    }
    BundleManifest manifest = bundles.manifest(org, hash);
    stream.send(StreamParts.json(StreamPart.Lane.OUT, manifest));
    for (int group : Json.read(stream.receive().data().toArray(), int[].class)) {
      for (String segment : manifest.groups().get(group)) {
        try (InputStream content = bundles.open(org, segment)) {
          content.transferTo(StreamParts.output(StreamPart.Lane.OUT, stream::send));
        }
        stream.send(new StreamPart(StreamPart.Lane.OUT, Bytes.EMPTY));
      }
    }
    return true;
  }

  /** Relays an image from another node. Images are large, so the controller stores none. */
  private boolean relayImage(String node, NodeCallRequest.FetchImage wanted, StreamEnd stream) {
    ProblemException failure = null;
    for (String holder : store.query(tx -> holders(tx, node, wanted))) {
      boolean begun = false;
      try (StreamEnd from = calls.open(holder, wanted)) {
        StreamPart part = from.receive();
        for (; !StreamParts.isLast(part); part = from.receive()) {
          stream.send(part);
          // The first part lists the layers, and the node answers with those that it has.
          if (!begun) {
            begun = true;
            from.send(stream.receive());
          }
        }
        if (StreamParts.result(part, Boolean.class)) {
          return true;
        }
      } catch (ProblemException e) {
        if (begun) {
          throw e;
        }
        failure =
            e.is(VERSION_MISMATCH)
                ? NodeState.tooOld(holder, "passing an image on").exception()
                : Problem.of(
                        IMAGE_GONE,
                        "%s lacks an image, and %s cannot pass it on: %s"
                            .formatted(node, holder, e.problems().getFirst().message()))
                    .withHint("Correct that, and run `muster up` again.")
                    .exception();
      }
    }
    if (failure != null) {
      throw failure;
    }
    return false;
  }

  /** The nodes that may have an image, likeliest first; none unless {@code node} must run it. */
  private static List<String> holders(Tx tx, String node, NodeCallRequest.FetchImage wanted) {
    ModuleState state = StoredModuleFinder.load(tx, wanted.owner().module());
    if (imageOn(state, node, wanted.image()).isEmpty()) {
      return List.of();
    }
    Stream<String> resolver =
        Stream.of(
                InputsUpdater.projected(state).images(),
                state
                    .active()
                    .map(Deployment::attempt)
                    .map(it -> it.goal().images())
                    .orElse(ResolvedImages.NONE))
            .flatMap(images -> Stream.ofNullable(images.variant(images.platformOf(node)).node()));
    Stream<String> others =
        state.assignments().values().stream()
            .sorted(Comparator.comparing(each -> !each.passed()))
            .map(Assignment::node);
    return Stream.concat(resolver, others).distinct().filter(other -> !other.equals(node)).toList();
  }

  /**
   * The login that the last {@code up} gave for the image's registry. It is not part of the order,
   * because a credential helper may return a new token at each {@code up}.
   */
  private static List<RegistryLogin> logins(Tx tx, String node, NodeCallRequest.FetchLogin wanted) {
    ModuleState state = StoredModuleFinder.load(tx, wanted.owner().module());
    return imageOn(state, node, wanted.image())
        .map(ResolvedImage::pullable)
        .map(name -> ImageName.parse(name).registry())
        .stream()
        .flatMap(registry ->
            Stream.of(
                    InputsUpdater.projected(state),
                    state.installation().inputs(),
                    state.installation().passed())
                .filter(inputs -> inputs.version() != 0)
                .flatMap(
                    inputs -> tx.versions().get(state.id(), inputs.version()).logins().stream())
                .filter(login -> login.registry().equals(registry)))
        .limit(1)
        .toList();
  }

  /** The image, if the node's order names it or is about to. */
  private static Optional<ResolvedImage> imageOn(
      ModuleState state, String node, ResolvedImage wanted) {
    return Stream.concat(
            Optional.ofNullable(state.assignments().get(node)).stream()
                .flatMap(own -> own.order().workload().images()),
            onItsWay(state, node).stream()
                .flatMap(inputs -> inputs.images().on(node).values().stream()))
        .filter(image ->
            image.id().equals(wanted.id()) && Objects.equals(image.pullable(), wanted.pullable()))
        .findFirst();
  }

  private static boolean isFor(Tx tx, ModuleId module, String node) {
    return Stream.concat(
                tx.assignments().on(node).stream().map(NodePlanTable.Listed::owner),
                tx.assignments().jobsOn(node).stream()
                    .flatMap(job -> job.requests().stream())
                    .map(ImageRequest::owner))
            .anyMatch(owner -> owner.module().equals(module))
        || onItsWay(StoredModuleFinder.load(tx, module), node).isPresent();
  }

  /** The inputs of the active deployment, if they include the node. */
  private static Optional<DeploymentInputs> onItsWay(ModuleState state, String node) {
    return state
        .active()
        .map(active -> active.started().goal())
        .filter(inputs -> inputs.placement().includes(node));
  }
}
