package dev.muster.bus;

import static dev.muster.system.Muster.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.muster.link.Message;
import dev.muster.link.Wire;
import dev.muster.link.nats.BusConnectOptions;
import dev.muster.link.nats.NatsDownlink;
import dev.muster.link.nats.NatsUplink;
import dev.muster.link.nats.Reports;
import dev.muster.link.nats.Subjects;
import dev.muster.model.Bytes;
import dev.muster.model.StreamPart;
import dev.muster.model.access.HostPort;
import dev.muster.model.report.HealthStatement;
import dev.muster.model.report.MessageSequenceStamp;
import dev.muster.support.Json;
import dev.muster.support.ProcessId;
import dev.muster.testbed.Commands;
import dev.muster.testbed.TestPorts;
import dev.muster.trust.KeysAndSignatures;
import dev.muster.trust.MeshCa;
import dev.muster.trust.Pem;
import dev.muster.trust.Tls;
import dev.muster.trust.TlsIdentity;
import io.nats.client.Connection;
import io.nats.client.ErrorListener;
import io.nats.client.Nats;
import io.nats.client.Options;
import io.nats.client.Subscription;
import io.nats.client.impl.Headers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Both ends of the link, on a real {@code nats-server} as Muster configures it. */
class NatsServerIT {
  private static final Message BEAT =
      new Message.Heartbeat(MessageSequenceStamp.NONE, new MessageSequenceStamp(1, 1));
  private static final Message STATED =
      new Message.Stated(new HealthStatement(1, new MessageSequenceStamp(1, 2), List.of()));

  private record Heard(String node, Message message) {}

  @TempDir Path folder;

  private final Path program = NatsLocator.find(System.getenv()).orElseThrow();
  private final MeshCa authority = new MeshCa(MeshCa.create("mesh", Instant.now()));
  private final Map<String, String> members = new ConcurrentHashMap<>();
  private final List<Heard> heard = new CopyOnWriteArrayList<>();
  private final Deque<AutoCloseable> opened = new ArrayDeque<>();
  private volatile TlsIdentity identity = authority.server("127.0.0.1", Instant.now());
  private HostPort listen;
  private NatsServer server;
  private NatsDownlink controller;

  /** An engine's end, with what it has received. */
  private final class Member {
    final List<Message> received = new CopyOnWriteArrayList<>();
    final BusConnectOptions access;
    final NatsUplink link;

    Member(String name) {
      KeyPair keys = KeysAndSignatures.generate();
      members.put(name, KeysAndSignatures.principal(name, keys.getPublic()));
      server.refresh();
      access =
          access(
              new TlsIdentity(
                  keys.getPrivate(),
                  authority.certifyNode(name, keys.getPublic(), Instant.now()),
                  authority.certificate()));
      link = closing(new NatsUplink(name, () -> access));
      link.listen(received::add);
      eventually().until(() -> polls() == 1);
    }

    long polls() {
      return received.stream().filter(Message.Poll.class::isInstance).count();
    }
  }

  @BeforeEach
  void start() throws IOException {
    listen = TestPorts.onLoopback();
    server = closing(newServer());
    server.start();
    BusConnectOptions access = access(authority.controller(Instant.now()));
    controller = closing(new NatsDownlink(() -> access, List::of));
    controller.listen((node, message) -> heard.add(new Heard(node, message)));
    eventually().until(controller::isUp);
  }

  @AfterEach
  void stop() throws Exception {
    for (AutoCloseable each : opened) {
      each.close();
    }
  }

  @Test
  void messagesOfAnySizeKeepTheirOrderBothWays() {
    Member edge = new Member("edge");
    Random random = new Random(4);
    List<Message> sent = new ArrayList<>();
    for (int size : List.of(1, 5_000_000, 64_000, 786_100, 786_300, 0, 2_000_000, 10)) {
      byte[] data = new byte[size];
      random.nextBytes(data);
      sent.add(
          new Message.Frame(
              "s", sent.size(), 0, new StreamPart(StreamPart.Lane.OUT, Bytes.of(data)), false));
    }
    sent.forEach(edge.link::send);
    sent.forEach(message -> controller.send("edge", message));

    eventually()
        .until(() -> heard.size() == sent.size() && edge.received.size() == sent.size() + 1);
    assertThat(heard).isEqualTo(sent.stream().map(message -> new Heard("edge", message)).toList());
    assertThat(edge.received.subList(1, edge.received.size())).isEqualTo(sent);
  }

  @Test
  void reportsCrossAsDeltasOnlyToAControllerThatTakesThem() throws Exception {
    Member edge = new Member("edge");
    Connection listener = connect(access(authority.controller(Instant.now())), new ArrayList<>());
    Subscription raw = listener.subscribe(Subjects.FROM_NODES);
    listener.flush(Duration.ofMinutes(1));
    List<Message> sent = new ArrayList<>();
    List<Class<?>> crossed = new ArrayList<>();

    for (int step = 1; step <= 5; step++) {
      int before = edge.received.size();
      if (step == 3 || step == 5) {
        controller.send("edge", step == 3 ? BEAT : new Message.Poll(null));
        eventually().until(() -> edge.received.size() > before);
      }
      sent.add(Reports.random(new Random(step), step, 3));
      edge.link.send(sent.getLast());
      crossed.add(Wire.decode(raw.nextMessage(Duration.ofMinutes(1)).getData()).getClass());
    }

    assertThat(crossed)
        .containsExactly(
            Message.Report.class,
            Message.Report.class,
            Message.Delta.class,
            Message.Delta.class,
            Message.Report.class);
    eventually().until(() -> heard.size() == sent.size());
    assertThat(heard).extracting(Heard::message).isEqualTo(sent);
  }

  @Test
  void aNodesCredentialsAreGoodForItsOwnSubjectsOnly() throws Exception {
    Member other = new Member("other");
    List<String> refusals = new CopyOnWriteArrayList<>();
    Connection edge = connect(new Member("edge").access, refusals);
    List<Subscription> foreign =
        Stream.of("mesh.node.other.>", "mesh.control.>", ">").map(edge::subscribe).toList();
    edge.publish("mesh.control.other.health", Wire.encode(STATED));
    edge.publish("mesh.node.other.plan", Wire.encode(STATED));
    edge.publish("mesh.control.edge.health", Wire.encode(STATED));
    eventually().until(() -> refusals.size() == 5 && !heard.isEmpty());
    controller.send("other", BEAT);
    eventually().until(() -> other.received.contains(BEAT));
    edge.flush(Duration.ofMinutes(1));

    assertThat(refusals).allMatch(refusal -> refusal.startsWith("Permissions Violation"));
    assertThat(heard).containsExactly(new Heard("edge", STATED));
    assertThat(other.received).doesNotContain(STATED);
    assertThat(foreign).allMatch(subscription -> subscription.getPendingMessageCount() == 0);
  }

  @Test
  void whatCannotBeDecodedIsDroppedAndTheNextIsKept() throws Exception {
    Connection edge = connect(new Member("edge").access, new CopyOnWriteArrayList<>());
    for (String junk : List.of("", "null", "{", "{\"wire\":99}")) {
      edge.publish("mesh.control.edge.health", junk.getBytes(UTF_8));
    }
    edge.publish(
        "mesh.control.edge.health", new Headers().put("Muster-Piece", "x"), Wire.encode(BEAT));
    edge.publish("mesh.control.edge.health", Wire.encode(STATED));

    eventually().until(() -> !heard.isEmpty());
    assertThat(heard).containsExactly(new Heard("edge", STATED));
  }

  @Test
  void aRemovedNodeIsCutOffAndStaysOutWhenItsNameIsGivenAgain() {
    Member stays = new Member("stays");
    Member removed = new Member("edge");
    members.remove("edge");
    server.refresh();
    removed.link.send(STATED);
    eventually().until(() -> !removed.link.isUp());

    Member successor = new Member("edge");
    NatsDownlink again = closing(new NatsDownlink(() -> removed.access, List::of));
    again.listen((_, _) -> {});
    eventually()
        .untilAsserted(
            () -> assertThat(again.trouble().orElseThrow()).contains("Authorization Violation"));
    successor.link.send(BEAT);
    eventually().until(() -> !heard.isEmpty());
    assertThat(heard).containsExactly(new Heard("edge", BEAT));
    assertThat(stays.polls()).as("the connections of a bystander").isEqualTo(1);
  }

  @Test
  void aRenewedCertificateIsTakenUpWithNoConnectionLost() throws Exception {
    identity = authority.server("localhost", Instant.now());
    Member edge = new Member("edge");
    Path trusted =
        Files.writeString(folder.resolve("trusted.crt"), Pem.of(authority.certificate()));
    long before = pid();
    NatsDownlink named =
        closing(
            new NatsDownlink(
                () ->
                    new BusConnectOptions(
                        List.of("tls://localhost:" + listen.port()), Tls.byName(trusted), null),
                List::of));
    identity = authority.server("elsewhere.example", Instant.now());
    server.refresh();
    named.listen((_, _) -> {});

    eventually()
        .untilAsserted(() -> assertThat(named.trouble().orElse("")).contains("matching localhost"));
    assertThat(pid()).isEqualTo(before);
    assertThat(edge.link.isUp()).isTrue();
    assertThat(edge.polls()).isEqualTo(1);
  }

  @Test
  void aKilledServerComesBackAndTheNodeSpeaksAtOnce() throws IOException {
    Member edge = new Member("edge");
    ProcessHandle.of(pid()).orElseThrow().destroyForcibly();

    eventually().until(() -> edge.polls() == 2);
    eventually()
        .until(() -> {
          edge.link.send(BEAT);
          return !heard.isEmpty();
        });
  }

  @Test
  void aSilentServerIsNoticedAndWhatIsSaidMeanwhileIsNotKept() throws IOException {
    Member edge = new Member("edge");
    String pid = String.valueOf(pid());
    Commands.output("kill", "-STOP", pid);
    try {
      eventually().until(() -> !edge.link.isUp() && !controller.isUp());
      edge.link.send(STATED);
    } finally {
      Commands.output("kill", "-CONT", pid);
    }
    eventually().until(() -> edge.link.isUp() && controller.isUp());
    edge.link.send(BEAT);

    eventually().until(() -> !heard.isEmpty());
    assertThat(heard).containsExactly(new Heard("edge", BEAT));
  }

  @Test
  void aLeftoverServerIsEndedButNoProcessThatMerelyHasItsPid(@TempDir Path other)
      throws IOException {
    Process sleeper = new ProcessBuilder("sleep", "600").start();
    opened.push(sleeper::destroyForcibly);
    ProcessId id = ProcessId.of(sleeper.pid()).orElseThrow();
    for (ProcessId recorded : List.of(new ProcessId(id.pid(), id.started() - 1), id)) {
      Files.write(
          other.resolve("process.json"),
          Json.bytes(Map.of("boot", ProcessId.bootId(), "process", recorded)));
      NatsServer.stopLeftover(other);
      assertThat(id.isAlive()).isEqualTo(!recorded.equals(id));
    }
  }

  @Test
  void aServerThatCannotListenSaysWhy(@TempDir Path other) {
    NatsServer second =
        closing(
            new NatsServer(
                program, other, () -> new NatsConfig(listen, identity, new TreeMap<>())));
    assertThatThrownBy(second::start).hasMessageContaining("address already in use");
  }

  private NatsServer newServer() {
    return new NatsServer(
        program, folder, () -> new NatsConfig(listen, identity, new TreeMap<>(members)));
  }

  private BusConnectOptions access(TlsIdentity client) {
    return new BusConnectOptions(
        List.of(listen.url("tls").toString()), Tls.pinned(authority.fingerprint(), client), null);
  }

  private Connection connect(BusConnectOptions access, List<String> refusals)
      throws IOException, InterruptedException {
    ErrorListener listener =
        new ErrorListener() {
          @Override
          public void errorOccurred(Connection connection, String error) {
            refusals.add(error);
          }
        };
    return closing(
        Nats.connect(
            Options.builder()
                .server(access.urls().getFirst())
                .sslContext(access.tls())
                .connectionTimeout(Duration.ofSeconds(30))
                .noReconnect()
                .errorListener(listener)
                .build()));
  }

  private long pid() throws IOException {
    return Json.MAPPER
        .readTree(Files.readString(folder.resolve("process.json")))
        .at("/process/pid")
        .asLong();
  }

  private <T extends AutoCloseable> T closing(T resource) {
    opened.push(resource);
    return resource;
  }
}
