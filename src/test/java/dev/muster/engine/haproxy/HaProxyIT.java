package dev.muster.engine.haproxy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpServer;
import dev.muster.engine.host.HostPortOwnerFinder;
import dev.muster.engine.runtime.FrontedPort;
import dev.muster.engine.runtime.NodeContext;
import dev.muster.engine.runtime.PortProxy;
import dev.muster.engine.runtime.ProxyCounters;
import dev.muster.engine.runtime.ProxyListener;
import dev.muster.engine.runtime.ReplicaInstance;
import dev.muster.model.ModuleId;
import dev.muster.model.ResourceOwner;
import dev.muster.model.plan.PortFrontingRules;
import dev.muster.model.spec.RuntimeKind;
import dev.muster.system.Haproxies;
import dev.muster.testbed.Commands;
import dev.muster.testbed.TestPorts;
import java.io.IOException;
import java.io.OutputStream;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The front against a real HAProxy, on loopback. */
class HaProxyIT {
  private static final ResourceOwner OWNER =
      new ResourceOwner("mesh", "node", new ModuleId("default", "shop"), "one");

  private static final Map<String, String> USUAL = Map.of("PATH", System.getenv("PATH"));

  private final List<HttpServer> servers = new ArrayList<>();
  private final Set<InetSocketAddress> callers = ConcurrentHashMap.newKeySet();
  private final int port = TestPorts.take();
  private @TempDir Path files;
  private @TempDir Path sockets;
  private HaProxy front;

  @BeforeEach
  void start() throws IOException {
    front = engine(USUAL);
  }

  @AfterEach
  void stop() throws IOException {
    apply(engine(USUAL));
    servers.forEach(server -> server.stop(0));
    assertThat(Haproxies.under(files, port)).isEmpty();
    assertThat(files).isEmptyDirectory();
  }

  @Test
  void anAddressOpensAndClosesWithoutDisturbingTheOthers() throws IOException {
    FrontedPort.Backend one = backend("one", FrontedPort.Role.SERVE);
    apply(front, door("127.0.0.1", one), door("127.0.0.2", one));
    try (Socket kept = new Socket("127.0.0.1", port)) {
      assertThat(ask(kept, "/")).endsWith("one");
      assertThatThrownBy(() -> get("127.0.0.3", "/")).isInstanceOf(ConnectException.class);

      apply(front, door("127.0.0.1", one), door("127.0.0.3", one));
      assertThat(get("127.0.0.3", "/")).endsWith("one");
      assertThatThrownBy(() -> get("127.0.0.2", "/")).isInstanceOf(ConnectException.class);

      apply(front, door("127.0.0.1", backend("two", FrontedPort.Role.SERVE)));
      assertThat(ask(kept, "/")).as("the kept-alive connection has moved").endsWith("two");
      callers.clear();
      for (int request = 0; request < 10; request++) {
        ask(kept, "/");
      }
      assertThat(callers).as("the connections that ten requests took").hasSizeLessThan(5);
      assertThat(Haproxies.under(files, port)).hasSize(1);
    }
  }

  @Test
  void noFrontendHasTheNameOfABackend() throws IOException {
    apply(front, door("127.0.0.1", backend("one", FrontedPort.Role.SERVE)));

    try (DirectoryStream<Path> configurations = Files.newDirectoryStream(files, "*.cfg")) {
      assertThat(
              Files.readAllLines(configurations.iterator().next()).stream()
                  .filter(line -> line.matches("(frontend|backend) .*"))
                  .map(line -> line.substring(line.indexOf(' '))))
          .hasSize(4)
          .doesNotHaveDuplicates();
    }
  }

  /** On the machine's own HAProxy, since one on the path may be too new to start so. */
  @Test
  void aProcessWhoseFrontendsHaveTheirBackendsNamesIsSteeredAndClosed() throws IOException {
    Path released = sockets.resolve("haproxy");
    Commands.writeProgram(
        released,
        """
        #!/bin/sh
        [ "$1" = -v ] || sed -i '/^frontend /s/-in$//' "$3"
        exec %s "$@"
        """
            .formatted(new HaProxyLocator(Map.of()).program()));
    FrontedPort.Backend one = backend("one", FrontedPort.Role.SERVE);
    apply(
        engine(Map.of("MUSTER_HAPROXY", released.toString())),
        door("127.0.0.1", one),
        door("127.0.0.2", one));
    List<ProcessHandle> before = Haproxies.under(files, port);

    apply(engine(USUAL), door("127.0.0.1", backend("two", FrontedPort.Role.SERVE)));

    assertThat(get("127.0.0.1", "/")).endsWith("two");
    assertThatThrownBy(() -> get("127.0.0.2", "/")).isInstanceOf(ConnectException.class);
    assertThat(Haproxies.under(files, port)).hasSize(1).isEqualTo(before);
  }

  @Test
  void aTakenPortIsNamedAndKeepsNoOtherClosed() throws IOException {
    FrontedPort.Backend one = backend("one", FrontedPort.Role.SERVE);
    try (ServerSocket _ = new ServerSocket(port, 1, InetAddress.ofLiteral("127.0.0.2"))) {
      assertThat(apply(front, door("127.0.0.1", one), door("127.0.0.2", one)).troubles())
          .singleElement()
          .extracting(trouble -> trouble.problem().message())
          .asString()
          .isEqualTo(
              "port %d on 127.0.0.2 is taken by process java (pid %d)",
              port, ProcessHandle.current().pid());
      assertThat(get("127.0.0.1", "/")).endsWith("one");
    }
    await().until(() -> HostPortOwnerFinder.holder("tcp", "127.0.0.2", port).isEmpty());
    assertThat(apply(front, door("127.0.0.1", one), door("127.0.0.2", one)).troubles()).isEmpty();
  }

  @Test
  void anEngineThatCannotSeeTheReplicasBringsAKilledHaproxyBackWithThem() throws IOException {
    apply(front, door("127.0.0.1", backend("one", FrontedPort.Role.SERVE)));
    apply(front, door("127.0.0.1", backend("two", FrontedPort.Role.SERVE)));
    Haproxies.under(files, port).getFirst().destroyForcibly();
    await().until(() -> Haproxies.under(files, port).isEmpty() && front.isFree(port));
    engine(USUAL).restore(OWNER);
    assertThat(get("127.0.0.1", "/")).endsWith("two");
  }

  @Test
  void aRoutedPortTellsAProxyWhetherItHasAReplica() throws IOException {
    apply(front, door("127.0.0.1", backend("one", FrontedPort.Role.KEEP)));
    assertThat(get("127.0.0.1", PortFrontingRules.CHECK_PATH)).startsWith("HTTP/1.1 503");
    apply(front, door("127.0.0.1", backend("one", FrontedPort.Role.SERVE)));
    assertThat(get("127.0.0.1", PortFrontingRules.CHECK_PATH)).startsWith("HTTP/1.1 200");
  }

  @Test
  void aProgramThatIsMissingOrTooOldIsNotUsed() throws IOException {
    Path program = sockets.resolve("haproxy");
    HaProxy other = engine(Map.of("MUSTER_HAPROXY", program.toString()));
    assertThat(other.frontage().lack()).isEqualTo("HAProxy is not installed");
    Commands.writeProgram(program, "#!/bin/sh\necho HAProxy version 2.4.24-0ubuntu0 2023/10/31\n");
    assertThat(other.diagnose())
        .singleElement()
        .satisfies(finding -> {
          assertThat(finding.message()).startsWith("HAProxy 2.4.24-0ubuntu0 is too old");
          assertThat(finding.hint()).contains("package haproxy");
        });
  }

  @Test
  void countsAnswersRetriesAndThePagesThatFail() throws IOException {
    apply(front, door("127.0.0.1", backend("one", FrontedPort.Role.SERVE)));
    for (String path : List.of("/", "/", "/bad", "/bad", "/drop")) {
      get("127.0.0.1", path);
    }

    ProxyCounters counters = front.counters(OWNER);

    assertThat(counters.servers().values())
        .singleElement()
        .extracting(
            ProxyCounters.Server::backend, ProxyCounters.Server::good, ProxyCounters.Server::errors)
        .containsExactly("one", 2L, 2L + 4);
    assertThat(counters.pages().values())
        .singleElement()
        .extracting(ProxyCounters.Page::errors, ProxyCounters.Page::good)
        .containsExactly(2L, 0L);
  }

  @Test
  void aRequestThatHangsOrIsCutOffIsAnError() throws IOException {
    apply(front, door("127.0.0.1", backend("one", FrontedPort.Role.SERVE)));
    try (Socket waiting = new Socket("127.0.0.1", port)) {
      waiting.getOutputStream().write("GET /hang HTTP/1.1\r\nHost: shop\r\n\r\n".getBytes(UTF_8));
      await().until(() -> counted().open() == 1);
      assertThat(counted().errors()).as("while its client waits").isZero();
    }
    await().until(() -> counted().errors() == 1);

    try (Socket socket = new Socket("127.0.0.1", port)) {
      socket.getOutputStream().write("POST /cut HTTP/1.1\r\nHost: shop\r\n\r\n".getBytes(UTF_8));
      await()
          .untilAsserted(() ->
              assertThat(counted())
                  .extracting(ProxyCounters.Server::good, ProxyCounters.Server::errors)
                  .containsExactly(0L, 2L));
    }
  }

  @Test
  void aTcpClientThatHasClosedItsSideGetsItsAnswer() throws IOException {
    apply(front, door("127.0.0.1", ProxyListener.Mode.TCP, backend("one", FrontedPort.Role.SERVE)));
    try (Socket socket = new Socket("127.0.0.1", port)) {
      socket.getOutputStream().write("GET / HTTP/1.0\r\n\r\n".getBytes(UTF_8));
      socket.shutdownOutput();

      assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8)).endsWith("one");
    }
  }

  @Test
  void anInterimAnswerIsNoAnswer() throws IOException, InterruptedException {
    apply(front, door("127.0.0.1", backend("one", FrontedPort.Role.SERVE)));
    try (HttpClient client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build()) {
      for (String path : List.of("/", "/bad", "/bad")) {
        client.send(
            HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                .expectContinue(true)
                .POST(HttpRequest.BodyPublishers.ofString("x"))
                .build(),
            HttpResponse.BodyHandlers.discarding());
      }
    }

    assertThat(counted())
        .extracting(ProxyCounters.Server::good, ProxyCounters.Server::errors)
        .containsExactly(1L, 2L);
  }

  private ProxyCounters.Server counted() {
    return front.counters(OWNER).servers().firstEntry().getValue();
  }

  /** The first process is recorded as the released version recorded its own. */
  @Test
  void aCanaryGetsItsShareAlsoOnAPortThatAnEarlierMusterOpened() throws IOException {
    FrontedPort.Backend old = backend("old", FrontedPort.Role.SERVE);
    apply(front, door("127.0.0.1", old));
    ProcessHandle before = Haproxies.under(files, port).getFirst();
    try (DirectoryStream<Path> records = Files.newDirectoryStream(files, "*.json")) {
      Path record = records.iterator().next();
      Files.writeString(record, Files.readString(record).replace("canaries", "unknown"));
    }
    FrontedPort.Backend next = backend("new", FrontedPort.Role.SERVE);
    FrontedPort.Backend canary =
        new FrontedPort.Backend(
            next.id(), next.instance(), next.port(), next.role(), Duration.ZERO, false, true);

    HaProxy upgraded = engine(USUAL);

    apply(
        upgraded,
        new FrontedPort(
            "web",
            80,
            door("127.0.0.1", old).listener(),
            false,
            List.of(old, canary),
            List.of(),
            null,
            false,
            new FrontedPort.Split(25, "abc")));

    await().until(() -> !Haproxies.under(files, port).contains(before));
    List<String> answers = new ArrayList<>();
    for (int request = 0; request < 100; request++) {
      answers.add(get("127.0.0.1", "/"));
    }
    assertThat(answers)
        .allMatch(answer -> answer.contains("set-cookie: muster-canary="))
        .filteredOn(answer -> answer.endsWith("new"))
        .hasSizeBetween(15, 35);

    apply(upgraded, door("127.0.0.1", next));
    assertThat(get("127.0.0.1", "/")).endsWith("new").doesNotContain("set-cookie");
  }

  private HaProxy engine(Map<String, String> environment) throws IOException {
    return new HaProxy(new NodeContext("mesh", "node", files, sockets, environment));
  }

  private static PortProxy.State apply(HaProxy front, FrontedPort... doors) {
    return front.apply(
        OWNER,
        List.of(doors),
        backend -> new InetSocketAddress(InetAddress.getLoopbackAddress(), backend.port()));
  }

  private FrontedPort door(String host, FrontedPort.Backend backend) {
    return door(host, ProxyListener.Mode.RELAYED_HTTP, backend);
  }

  private FrontedPort door(String host, ProxyListener.Mode mode, FrontedPort.Backend backend) {
    return new FrontedPort(
        "web",
        80,
        new ProxyListener(host, port, mode),
        false,
        List.of(backend),
        List.of(),
        null,
        false,
        null);
  }

  /** A server that answers with its name, of three letters. */
  private FrontedPort.Backend backend(String name, FrontedPort.Role role) throws IOException {
    HttpServer server =
        HttpServer.create(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
            0,
            "/",
            exchange -> {
              callers.add(exchange.getRemoteAddress());
              if (exchange.getRequestURI().getPath().equals("/drop")) {
                throw new IOException("the connection is closed with no answer");
              }
              if (exchange.getRequestURI().getPath().equals("/hang")) {
                return;
              }
              exchange.getRequestBody().readAllBytes();
              exchange.sendResponseHeaders(
                  exchange.getRequestURI().getPath().equals("/bad") ? 500 : 200,
                  exchange.getRequestURI().getPath().equals("/cut") ? 100 : name.length());
              try (OutputStream body = exchange.getResponseBody()) {
                body.write(name.getBytes(UTF_8));
              }
            });
    server.start();
    servers.add(server);
    ReplicaInstance instance =
        new ReplicaInstance(
            RuntimeKind.PROCESS, name, OWNER, "web", 1, name, true, "", null, null, List.of());
    return new FrontedPort.Backend(
        name, instance, server.getAddress().getPort(), role, Duration.ZERO, false, false);
  }

  private String get(String host, String path) throws IOException {
    try (Socket socket = new Socket(host, port)) {
      return ask(socket, path);
    }
  }

  /** The answer's head, and three bytes of its body. */
  private static String ask(Socket socket, String path) throws IOException {
    socket.setSoTimeout(30_000);
    socket
        .getOutputStream()
        .write(("GET " + path + " HTTP/1.1\r\nHost: shop\r\n\r\n").getBytes(UTF_8));
    StringBuilder answer = new StringBuilder();
    while (answer.indexOf("\r\n\r\n") < 0) {
      int next = socket.getInputStream().read();
      assertThat(next).as("the end of %s", answer).isNotNegative();
      answer.append((char) next);
    }
    return answer + new String(socket.getInputStream().readNBytes(3), UTF_8);
  }

  @Test
  void withNoEngineADeadReplicaFailsTheReadyCheck() throws IOException {
    apply(front, door("127.0.0.1", backend("one", FrontedPort.Role.SERVE)));
    apply(front, door("127.0.0.1", backend("two", FrontedPort.Role.SERVE)));
    assertThat(get("127.0.0.1", PortFrontingRules.CHECK_PATH)).startsWith("HTTP/1.1 200");

    servers.getLast().stop(0);

    await().until(() -> get("127.0.0.1", PortFrontingRules.CHECK_PATH).startsWith("HTTP/1.1 503"));
  }
}
