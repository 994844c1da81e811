package dev.muster.controller.access.members;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.INVALID_EXPIRY;
import static dev.muster.model.ProblemCode.NODE_EXISTS;
import static dev.muster.model.ProblemCode.NOT_A_NODE;
import static dev.muster.model.ProblemCode.TOKEN_EXPIRED;
import static dev.muster.model.ProblemCode.TOKEN_UNKNOWN;
import static dev.muster.model.ProblemCode.TOKEN_USED;
import static java.util.Objects.requireNonNull;

import dev.muster.controller.access.callers.ControllerAddresses;
import dev.muster.controller.core.BetweenPassesRunner;
import dev.muster.controller.nodes.NodeRegistry;
import dev.muster.model.NameValidator;
import dev.muster.model.Problem;
import dev.muster.model.Words;
import dev.muster.model.access.AccessChangeResult;
import dev.muster.model.access.CheckIn;
import dev.muster.model.access.CheckInResponse;
import dev.muster.model.access.HostPort;
import dev.muster.model.access.JoinRequest;
import dev.muster.model.access.MeshAdminRequest;
import dev.muster.model.access.NodeEnrolmentRecord;
import dev.muster.model.access.NodeJoinTarget;
import dev.muster.model.access.PortableToken;
import dev.muster.model.report.DoctorFinding;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.state.Event;
import dev.muster.model.state.Node;
import dev.muster.store.Store;
import dev.muster.support.AgeKey;
import dev.muster.support.ThisBuild;
import dev.muster.trust.KeysAndSignatures;
import dev.muster.trust.MeshCa;
import dev.muster.trust.Pem;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Issues single-use join tokens, and certificates for the nodes that have joined. */
public final class NodeEnrolment {

  private static final Duration LONGEST_TOKEN = Duration.ofDays(30);
  private static final Duration CERTIFICATE_WARNING = MeshCa.LIFETIME.dividedBy(2);

  /** Staggers check-ins, or after a restart a thousand nodes would block each other. */
  private static final long STAGGER_MILLIS = 100;

  private final Store store;
  private final BetweenPassesRunner lock;
  private final NodeRegistry registry;
  private final ControllerAddresses endpoints;
  private final InstantSource clock;

  public NodeEnrolment(
      Store store,
      NodeRegistry registry,
      BetweenPassesRunner lock,
      ControllerAddresses endpoints,
      InstantSource clock) {
    this.store = store;
    this.lock = lock;
    this.registry = registry;
    this.endpoints = endpoints;
    this.clock = clock;
  }

  /** For a node that has not joined yet, a new token replaces the previous one. */
  public AccessChangeResult add(String name, MeshAdminRequest.AddNode request) {
    NameValidator.check("node", name);
    endpoints.bus();
    Duration life = Duration.ofSeconds(request.expiresSeconds());
    if (!life.isPositive() || life.compareTo(LONGEST_TOKEN) > 0) {
      throw Problem.of(
              INVALID_EXPIRY, "a join token can last from 1s to " + Words.duration(LONGEST_TOKEN))
          .exception();
    }
    return lock.betweenPasses(() -> invite(name, request, life))
        .withWarnings(endpoints.adviceOnAdding(name));
  }

  public NodeJoinTarget target(String name) {
    NameValidator.check("node", name);
    return new NodeJoinTarget(
        ThisBuild.version(),
        endpoints.authority().fingerprint(),
        endpoints.api(),
        endpoints.bus(),
        store
            .read(tx -> tx.access().enrolment(name))
            .filter(enrolment -> enrolment.publicKey() != null)
            .map(NodeEnrolmentRecord::tokenHash)
            .orElse(null),
        endpoints.adviceOnAdding(name));
  }

  /** The same machine may use its token again, in case the first answer was lost. */
  public CheckInResponse join(JoinRequest request) {
    CheckInResponse issued = lock.betweenPasses(() -> admit(request));
    endpoints.membersChanged();
    return issued;
  }

  /**
   * Renews a node's certificate. The old one is not required, so it may have expired.
   *
   * @param onRefusal may throw, to keep a caller that is refused too often from loading the store
   */
  public CheckInResponse checkIn(CheckIn request, Runnable onRefusal) {
    Optional<CheckInResponse> issued =
        signer(request)
            .flatMap(
                _ -> lock.betweenPasses(() -> signer(request).map(own -> renew(request, own))));
    if (issued.isPresent()) {
      return issued.get();
    }
    onRefusal.run();
    boolean late =
        store.write(
            tx -> PostBackupNodeDetector.note(tx, request, endpoints.authority(), clock.instant()));
    String why = late ? "it joined after the backup that was restored" : "it has been removed";
    throw Problem.of(NOT_A_NODE, request.node() + " is not a node of this mesh: " + why)
        .withHint("To bring it back, add it again on the controller and run it with the new token.")
        .exception();
  }

  private CheckInResponse renew(CheckIn request, NodeEnrolmentRecord enrolment) {
    Node node = registry.fleet().node(request.node()).node();
    Node reached = node.reachedBy(requireNonNull(node.recipient()), request.address());
    return certify(reached, enrolment, requireNonNull(enrolment.publicKey()));
  }

  private Optional<NodeEnrolmentRecord> signer(CheckIn request) {
    return store
        .read(tx -> tx.access().enrolment(request.node()))
        .filter(enrolment ->
            enrolment.publicKey() != null
                && KeysAndSignatures.hasSigned(
                    Pem.publicKey(enrolment.publicKey()),
                    CheckIn.statement(request.node(), request.address()),
                    request.signature()));
  }

  /** Reports the nodes whose certificates are not being renewed. */
  public List<DoctorFinding> diagnose() {
    Instant soon = clock.instant().plus(CERTIFICATE_WARNING);
    List<DoctorFinding> findings = new ArrayList<>();
    for (NodeEnrolmentRecord each : store.read(tx -> tx.access().enrolments())) {
      Instant until = each.certifiedUntil();
      if (until != null && until.isBefore(soon)) {
        findings.add(
            new DoctorFinding(
                each.node() + ": certificate",
                DoctorFinding.Level.WARNING,
                "it is not being renewed, and ends at " + until,
                "The node renews it daily, when it can reach " + endpoints.api() + "."));
      }
    }
    return findings;
  }

  private AccessChangeResult invite(String name, MeshAdminRequest.AddNode request, Duration life) {
    Node known = registry.fleet().node(name).node();
    if (known.recipient() != null) {
      throw Problem.of(NODE_EXISTS, name + " is a node of this mesh already")
          .withHint("Choose another name, or remove that node first:")
          .withFixes("muster node rm " + name)
          .exception();
    }
    Node node = known.withLabels(NodeLabelValidator.merged(known.labels(), request.labels()));
    if (request.dryRun()) {
      return AccessChangeResult.of(ChangeOutcome.PLANNED, name);
    }
    Instant now = clock.instant();
    PortableToken encoded = endpoints.newToken(PortableToken.Kind.JOIN, name);
    NodeEnrolmentRecord enrolment =
        new NodeEnrolmentRecord(
            name, PortableToken.hash(encoded.secret()), now.plus(life), null, null);
    String message = "node " + name + " was given a join token";
    registry.enrol(
        node,
        tx -> {
          tx.access().save(enrolment);
          tx.events().add(Event.aboutNode(name, "node.added", message, now));
        });
    return AccessChangeResult.of(ChangeOutcome.DONE, name).withToken(encoded, now.plus(life));
  }

  private CheckInResponse admit(JoinRequest request) {
    String name = NameValidator.check("node", request.node());
    String again = "Make a new one on the controller with `muster node add " + name + "`.";
    NodeEnrolmentRecord enrolment =
        store
            .read(tx -> tx.access().enrolment(name))
            .filter(each -> each.tokenHash().equals(PortableToken.hash(request.secret())))
            .orElseThrow(() ->
                Problem.of(
                        TOKEN_UNKNOWN,
                        "the mesh does not know this token: it has been replaced, or its node"
                            + " removed")
                    .withHint(again)
                    .exception());
    Node known = registry.fleet().node(name).node();
    if (enrolment.publicKey() == null && !clock.instant().isBefore(enrolment.tokenExpires())) {
      throw Problem.of(TOKEN_EXPIRED, "this token has expired").withHint(again).exception();
    }
    if (enrolment.publicKey() != null
        && !(request.publicKey().equals(enrolment.publicKey())
            && request.recipient().equals(known.recipient()))) {
      throw Problem.of(TOKEN_USED, "this token has been used already, by another machine or home")
          .withHint(
              "Each needs a token of its own, from `muster node add NAME`. If none of yours"
                  + " used it, run `muster node rm "
                  + name
                  + "`.")
          .exception();
    }
    // Refuses a recipient key that orders could not be encrypted to.
    AgeKey.seal(request.recipient(), new byte[1]);
    return certify(
        known.reachedBy(request.recipient(), request.address()), enrolment, request.publicKey());
  }

  private CheckInResponse certify(Node node, NodeEnrolmentRecord enrolment, String key) {
    HostPort.checkAddress(node.addressOrLoopback());
    Instant now = clock.instant();
    MeshCa authority = endpoints.authority();
    X509Certificate certificate = authority.certifyNode(node.name(), Pem.publicKey(key), now);
    CheckInResponse issued =
        new CheckInResponse(
            store.mesh().id(),
            Pem.of(certificate),
            Pem.of(authority.certificate()),
            endpoints.bus(),
            endpoints.controllers(),
            STAGGER_MILLIS * registry.fleet().nodes().headMap(node.name()).size());
    registry.enrol(
        node,
        tx -> {
          tx.access().save(enrolment.certified(key, certificate.getNotAfter().toInstant()));
          if (enrolment.publicKey() == null) {
            String message = "node " + node.name() + " has joined, at " + node.address();
            tx.events().add(Event.aboutNode(node.name(), "node.joined", message, now));
          }
        });
    return issued;
  }
}
