package dev.muster.controller.access.members;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.muster.api.ApiPaths;
import dev.muster.api.client.ApiClient;
import dev.muster.api.server.ApiServer;
import dev.muster.api.server.Outside;
import dev.muster.controller.ControllerServices;
import dev.muster.controller.access.MeshAdminServices;
import dev.muster.controller.access.callers.ControllerAddresses;
import dev.muster.controller.data.RepositoryClient;
import dev.muster.daemon.server.ControllerAssembly;
import dev.muster.link.Downlink;
import dev.muster.link.Message;
import dev.muster.model.ClockReading;
import dev.muster.model.ProblemException;
import dev.muster.model.access.AccessChangeResult;
import dev.muster.model.access.CheckIn;
import dev.muster.model.access.CheckInResponse;
import dev.muster.model.access.HostPort;
import dev.muster.model.access.JoinRequest;
import dev.muster.model.access.MeshAdminRequest;
import dev.muster.model.access.PortableToken;
import dev.muster.model.access.Token;
import dev.muster.model.access.TokenRole;
import dev.muster.model.report.DoctorFinding;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.state.Condition;
import dev.muster.model.view.Listings;
import dev.muster.store.Store;
import dev.muster.support.AgeKey;
import dev.muster.trust.KeysAndSignatures;
import dev.muster.trust.MeshCa;
import dev.muster.trust.Pem;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Who gets in, through the real API and store, on a manual clock and with no bus. */
class AccessTest {
  private static final String HOME_TOKEN = "home";

  @TempDir Path folder;

  private final MeshCa authority = new MeshCa(MeshCa.create("mesh", Instant.now()));
  private final KeyPair keys = KeysAndSignatures.generate();
  private final String recipient = AgeKey.generate().recipient();
  private volatile Instant now = Instant.now();
  private long millis;
  private boolean busUp = true;
  private HostPort door;
  private Store store;
  private ControllerServices controller;
  private MeshAdminServices access;
  private ApiServer server;

  private final class Bus implements Downlink {

    @Override
    public void listen(BiConsumer<String, Message> receiver) {}

    @Override
    public void send(String node, Message message) {}

    @Override
    public boolean isUp() {
      return busUp;
    }
  }

  @BeforeEach
  void start() throws IOException {
    Outside outside = new Outside(authority);
    door = outside.api();
    store = Store.open(folder);
    controller =
        ControllerAssembly.services(
            store,
            new Bus(),
            ControllerAddresses.NONE,
            () -> new ClockReading(millis, now),
            () -> {},
            RepositoryClient.RESTIC,
            Thread::startVirtualThread);
    access = ControllerAssembly.access(store, controller, outside, "core", () -> now);
    server = outside.serve(controller, access, "elsewhere.example");
  }

  @AfterEach
  void stop() {
    server.close();
    store.close();
  }

  @Test
  void aTokenAdmitsOneMachineWhichMayRepeatItselfEvenLater() {
    PortableToken ticket = invite("edge");
    assertThat(Pem.certificate(join(ticket, keys).certificate()).getPublicKey())
        .isEqualTo(keys.getPublic());
    assertRefused("token-used", () -> join(ticket, KeysAndSignatures.generate()));

    now = now.plus(Duration.ofHours(2));
    assertThat(join(ticket, keys).mesh()).isEqualTo(store.mesh().id());
    assertThat(controller.registry().fleet().node("edge").node().recipient()).isEqualTo(recipient);
    assertRefused("node-exists", () -> invite("edge"));
  }

  @Test
  void aTokenEndsWithItsTimeOrWithTheNext() {
    PortableToken first = invite("edge");
    now = now.plus(Duration.ofHours(1));
    assertRefused("token-expired", () -> join(first, keys));

    PortableToken second = invite("edge");
    assertRefused("token-unknown", () -> join(first, keys));
    assertThat(join(second, keys).bus().own()).isTrue();
  }

  @Test
  void aMalformedJoinDoesNotUseTheTokenUp() {
    PortableToken ticket = invite("edge");
    String key = Pem.of(keys.getPublic());
    assertRefused(
        "invalid-key",
        () ->
            post(
                ApiPaths.JOIN,
                new JoinRequest("edge", ticket.secret(), "junk", recipient, "10.0.0.2")));
    assertRefused(
        "invalid-key",
        () ->
            post(ApiPaths.JOIN, new JoinRequest("edge", ticket.secret(), key, "junk", "10.0.0.2")));
    assertRefused(
        "invalid-address",
        () -> post(ApiPaths.JOIN, new JoinRequest("edge", ticket.secret(), key, recipient, "a b")));
    assertRefused("bad-request", () -> post(ApiPaths.JOIN, Map.of("node", "edge")));
    assertThat(join(ticket, KeysAndSignatures.generate()).mesh()).isEqualTo(store.mesh().id());
  }

  @Test
  void aNodeThatWasAwayLongerThanItsCertificateLastsGetsANewOne() {
    join(invite("edge"), keys);
    assertThat(access.joining().diagnose()).isEmpty();
    now = now.plus(MeshCa.LIFETIME.multipliedBy(2));
    assertThat(access.joining().diagnose())
        .extracting(DoctorFinding::subject)
        .containsExactly("edge: certificate");

    assertRefused("not-a-node", () -> checkIn(KeysAndSignatures.generate()));
    assertThat(Pem.certificate(checkIn(keys).certificate()).getNotAfter())
        .isAfter(now.plus(Duration.ofDays(89)));
    assertThat(controller.registry().fleet().node("edge").node().address()).isEqualTo("10.0.0.3");
    assertThat(access.joining().diagnose()).isEmpty();
  }

  @Test
  void aRemovedNodeLeavesNoConditionAndIsNotLetBackByItsKeyOrItsToken() {
    PortableToken ticket = invite("edge");
    join(ticket, keys);
    assertThat(conditionsAfter(20)).containsExactly("node.edge.unreachable");

    access.nodes().remove("edge", new MeshAdminRequest.RemoveNode(false, false));
    assertThat(conditionsAfter(20)).isEmpty();
    assertRefused("not-a-node", () -> checkIn(keys));
    assertRefused("token-unknown", () -> join(ticket, keys));
    join(invite("edge"), KeysAndSignatures.generate());
    assertRefused("not-a-node", () -> checkIn(keys));
  }

  @Test
  void aNodesSilenceCountsFromItsJoinAndOnlyWhileTheBusIsUp() {
    PortableToken ticket = invite("edge");
    assertThat(conditionsAfter(60)).isEmpty();
    join(ticket, keys);
    assertThat(conditionsAfter(10)).isEmpty();

    busUp = false;
    assertThat(conditionsAfter(60)).containsExactly("bus.down");
    busUp = true;
    assertThat(conditionsAfter(10)).isEmpty();
    assertThat(conditionsAfter(10)).containsExactly("node.edge.unreachable");
  }

  @Test
  void anAdminTokenWorksOverTlsUntilItIsRemovedAndNoOtherDoes() {
    PortableToken admin =
        PortableToken.parse(addToken("laptop", false).token(), PortableToken.Kind.LOGIN);
    assertThat(remote(admin.secret()).get(ApiPaths.ROOT + "/tokens", Token.Listing.class).tokens())
        .extracting(Token::name)
        .containsExactly("laptop");
    assertRefused(
        "not-here", () -> remote(admin.secret()).post(ApiPaths.SHUTDOWN, Map.of(), Object.class));
    assertRefused(
        "other-mesh",
        () ->
            ApiClient.pinned(door, "0".repeat(64), admin.secret())
                .get(ApiPaths.NODES, Object.class));
    assertRefused(
        "unauthorized",
        () -> new ApiClient(server.url(), admin.secret()).get(ApiPaths.NODES, Object.class));

    access.tokens().remove(null, "laptop", false);
    for (String secret : List.of(admin.secret(), HOME_TOKEN, invite("edge").secret(), "")) {
      assertRefused("unauthorized", () -> remote(secret).get(ApiPaths.NODES, Object.class));
      assertRefused(
          "unauthorized",
          () -> remote(secret).post(ApiPaths.ROOT + "/tokens/mine/add", Map.of(), Object.class));
      assertRefused(
          "unauthorized",
          () -> remote(secret).stream(ApiPaths.module("default", "shop") + "/logs", Map.of()));
    }
  }

  @Test
  void aDryRunChangesNothing() {
    invite("edge");
    addToken("kept", false);
    SortedMap<String, String> labels = new TreeMap<>(Map.of("zone", "a"));
    Listings.Nodes before = controller.reports().nodes();

    assertThat(
            List.of(
                access.joining().add("new", new MeshAdminRequest.AddNode(labels, 60, true)),
                access.nodes().label("edge", new MeshAdminRequest.Label(labels, List.of(), true)),
                access.nodes().remove("edge", new MeshAdminRequest.RemoveNode(true, true)),
                addToken("new", true),
                access.tokens().remove(null, "kept", true)))
        .allMatch(result -> result.outcome() == ChangeOutcome.PLANNED && result.token() == null);
    assertThat(controller.reports().nodes()).isEqualTo(before);
    assertThat(access.tokens().list(null).tokens()).extracting(Token::name).containsExactly("kept");
  }

  @Test
  void theStoresFilesHoldNoTokenAndNoPrivateKey() throws IOException {
    String join = invite("edge").secret();
    String admin =
        PortableToken.parse(addToken("laptop", false).token(), PortableToken.Kind.LOGIN).secret();
    store.update(tx -> tx.access().authority(() -> MeshCa.create("mesh", now)));
    StringBuilder stored = new StringBuilder();
    for (File file : folder.toFile().listFiles()) {
      stored.append(Files.readString(file.toPath(), StandardCharsets.ISO_8859_1));
    }
    assertThat(stored.toString())
        .contains(PortableToken.hash(join), PortableToken.hash(admin))
        .doesNotContain(join, admin, "BEGIN CERTIFICATE", "privateKey");
  }

  private List<String> conditionsAfter(int seconds) {
    for (int second = 0; second < seconds; second++) {
      millis += 1_000;
      controller.loop().step(new ClockReading(millis, now));
    }
    return controller.reports().conditions("default").conditions().stream()
        .map(Condition::id)
        .toList();
  }

  private AccessChangeResult addToken(String name, boolean dryRun) {
    return access
        .tokens()
        .add(
            Token.HOME,
            null,
            name,
            new MeshAdminRequest.AddToken(TokenRole.MESH_ADMIN, 3_600, dryRun, List.of()));
  }

  private PortableToken invite(String node) {
    return PortableToken.parse(
        access
            .joining()
            .add(node, new MeshAdminRequest.AddNode(new TreeMap<>(), 3_600, false))
            .token(),
        PortableToken.Kind.JOIN);
  }

  private CheckInResponse join(PortableToken ticket, KeyPair pair) {
    return post(
        ApiPaths.JOIN,
        new JoinRequest(
            ticket.name(), ticket.secret(), Pem.of(pair.getPublic()), recipient, "10.0.0.2"));
  }

  private CheckInResponse checkIn(KeyPair pair) {
    return post(
        ApiPaths.CHECK_IN,
        new CheckIn(
            "edge",
            "10.0.0.3",
            KeysAndSignatures.sign(pair.getPrivate(), CheckIn.statement("edge", "10.0.0.3")),
            null));
  }

  private CheckInResponse post(String path, Object request) {
    return remote("").post(path, request, CheckInResponse.class);
  }

  private ApiClient remote(String secret) {
    return ApiClient.pinned(door, authority.fingerprint(), secret);
  }

  private static void assertRefused(String code, Runnable call) {
    assertThatThrownBy(call::run)
        .isInstanceOfSatisfying(
            ProblemException.class,
            e -> assertThat(e.problems().getFirst().code()).as(e.getMessage()).isEqualTo(code));
  }

  @Test
  void refusedCheckInsAreSlowedAndAGenuineOneIsNot() {
    join(invite("edge"), keys);
    KeyPair other = KeysAndSignatures.generate();
    for (int attempt = 0; attempt < 10; attempt++) {
      assertRefused("not-a-node", () -> checkIn(other));
    }

    assertRefused("too-many-requests", () -> checkIn(other));
    assertThat(checkIn(keys).mesh()).isEqualTo(store.mesh().id());
  }

  @Test
  void anExpiredTokenIsDeletedAfterAWeek() {
    addToken("old", false);
    now = now.plus(Duration.ofDays(6));
    conditionsAfter(1);
    assertThat(access.tokens().list(null).tokens()).hasSize(1);

    now = now.plus(Duration.ofDays(2));
    millis += Duration.ofDays(2).toMillis();
    conditionsAfter(1);

    assertThat(access.tokens().list(null).tokens()).isEmpty();
  }
}
