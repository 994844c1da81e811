package dev.muster.api.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.muster.api.ApiHeaders;
import dev.muster.api.ApiPaths;
import dev.muster.api.client.ApiClient;
import dev.muster.controller.access.MeshAdminServices;
import dev.muster.controller.access.callers.ControllerAddresses;
import dev.muster.controller.access.callers.IdempotencyRecords;
import dev.muster.daemon.server.ControllerAssembly;
import dev.muster.model.Bytes;
import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.ProblemCode;
import dev.muster.model.access.MeshAdminRequest;
import dev.muster.model.access.Token;
import dev.muster.model.access.TokenRole;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.result.DryRunAndOverrides;
import dev.muster.model.view.ChangeResult;
import dev.muster.model.view.ModuleOperation;
import dev.muster.model.view.OperationRequest;
import dev.muster.support.Json;
import dev.muster.testbed.TestPorts;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

/** A request that is sent again repeats no change. */
class RetryTest extends GuardedApi {
  private static final ModuleId SHOP = new ModuleId("acme", "shop");
  private static final String OPERATIONS = ApiPaths.module(SHOP) + "/operations";
  private static final OperationRequest RESTART =
      new OperationRequest(new ModuleOperation.Restart(List.of()), DryRunAndOverrides.PLAIN);

  @Test
  void aKeyGetsItsFirstAnswerAlsoFromTheNextController() throws IOException {
    int before = deployments();
    int audited = audit(home, "acme").size();
    RawHttp.Answer first = post(server, OPERATIONS, RESTART, "one");
    world.verdict(Json.read(first.body(), ChangeResult.class));

    try (ApiServer next = nextServer()) {
      RawHttp.Answer again = post(next, OPERATIONS, RESTART, "one");
      assertThat(again.body()).isEqualTo(first.body());
      assertThat(again.headers()).containsEntry("idempotent-replayed", "true");
      assertThat(
              post(
                      next,
                      OPERATIONS,
                      new OperationRequest(
                          new ModuleOperation.Down(true), DryRunAndOverrides.PLAIN),
                      "one")
                  .status())
          .isEqualTo(422);
    }
    assertThat(deployments()).isEqualTo(before + 1);
    assertThat(audit(home, "acme")).hasSize(audited + 1);
    world.verdict(Json.read(post(server, OPERATIONS, RESTART, "two").body(), ChangeResult.class));
    assertThat(deployments()).isEqualTo(before + 2);
  }

  @Test
  void requestsThatRaceWithOneKeyAllGetTheOneToken() throws Exception {
    Callable<String> add =
        () ->
            post(
                    server,
                    ApiPaths.org("acme") + "/tokens/raced/add",
                    new MeshAdminRequest.AddToken(TokenRole.VIEWER, 60, false, List.of()),
                    "race")
                .json()
                .path("token")
                .asString();
    try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
      assertThat(
              threads.invokeAll(Collections.nCopies(8, add)).stream()
                  .map(Future::resultNow)
                  .distinct())
          .singleElement()
          .asString()
          .startsWith("muster-login.");
    }
  }

  @Test
  void aControllerThatDiesRightAfterTheCommitHasKeptTheReceipt() {
    dieAfter("restart", () -> world.controller().changes().operate(SHOP, RESTART));
    dieAfter(
        "org",
        () ->
            access
                .orgs()
                .add("late", new MeshAdminRequest.LimitOrg(false, List.of(), null, false)));
    dieAfter("nothing", () -> {});

    world.verdict(
        Json.read(earlierAnswer(Token.HOME, "restart").orElseThrow().text(), ChangeResult.class));
    assertThat(answer(() -> earlierAnswer(Token.HOME, "org"))).isEqualTo("answer-lost");
    assertThat(earlierAnswer(Token.HOME, "nothing")).isEmpty();
    assertThat(earlierAnswer(new Token("other", TokenRole.OPERATOR, "acme", now, now), "restart"))
        .isEmpty();
  }

  @Test
  void receiptsOutlastAChangeOfKeysAndNotADay() throws IOException {
    MeshAdminRequest.LimitOrg limits = new MeshAdminRequest.LimitOrg(false, List.of(), null, false);
    String add = ApiPaths.org("daily") + "/add";
    post(server, add, limits, "daily");
    assertThat(
            post(server, ApiPaths.REENCRYPT, Map.of("consent", DryRunAndOverrides.PLAIN), "rekey")
                .status())
        .isEqualTo(200);
    assertThat(post(server, add, limits, "daily").headers()).containsKey("idempotent-replayed");

    now = now.plus(Duration.ofHours(25));
    post(server, ApiPaths.org("another") + "/add", limits, "another");
    assertThat(post(server, add, limits, "daily").headers())
        .doesNotContainKey("idempotent-replayed");
  }

  @Test
  void theClientSendsAChangeAgainWhoseAnswerWasLost() throws Exception {
    int before = deployments();
    try (ServerSocket lossy = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        ApiServer next = nextServer()) {
      Thread relay = Thread.startVirtualThread(() -> passOnAndDropTheAnswer(lossy));
      ApiClient client =
          new ApiClient(URI.create("http://127.0.0.1:" + lossy.getLocalPort()), "home")
              .retrying(() -> Optional.of(new ApiClient(next.url(), "home")));

      ChangeResult result = client.post(OPERATIONS, RESTART, ChangeResult.class);

      relay.join();
      assertThat(world.verdict(result).outcome()).isEqualTo(ChangeOutcome.DONE);
      assertThat(deployments()).isEqualTo(before + 1);
    }
  }

  @Test
  void aControllerThatHasJustDiedIsLookedForAgainOnlyWhereThatStartsIt() {
    int before = deployments();
    ApiClient dead = new ApiClient(URI.create("http://127.0.0.1:" + TestPorts.take()), "home");
    ApiClient.Finder finds = () -> Optional.of(new ApiClient(server.url(), "home"));
    ApiClient.Finder starts =
        new ApiClient.Finder() {
          @Override
          public Optional<ApiClient> find() {
            return finds.find();
          }

          @Override
          public boolean startsController() {
            return true;
          }
        };

    assertThat(answer(() -> dead.retrying(finds).post(OPERATIONS, RESTART, ChangeResult.class)))
        .isEqualTo("controller-unreachable");
    ChangeResult result = dead.retrying(starts).post(OPERATIONS, RESTART, ChangeResult.class);

    assertThat(world.verdict(result).outcome()).isEqualTo(ChangeOutcome.DONE);
    assertThat(deployments()).isEqualTo(before + 1);
  }

  @Test
  void aClientThatGivesUpSaysThatTheChangeMayHaveBeenMade() throws Exception {
    try (ServerSocket lossy = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      Thread.startVirtualThread(() -> passOnAndDropTheAnswer(lossy));
      ApiClient client =
          new ApiClient(URI.create("http://127.0.0.1:" + lossy.getLocalPort()), "home")
              .retrying(() -> {
                throw Problem.of(ProblemCode.CONTROLLER_UNREACHABLE, "the controller was shut down")
                    .exception();
              });

      assertThat(
              problems(() -> client.post(ApiPaths.org("doubtful") + "/add", Map.of(), Object.class))
                  .getFirst()
                  .hint())
          .contains("may or may not");
    }
  }

  /** It hangs up when the server begins to answer, by which time the change is made. */
  private void passOnAndDropTheAnswer(ServerSocket lossy) {
    try (Socket client = lossy.accept();
        Socket onward = new Socket("127.0.0.1", server.url().getPort())) {
      new Thread(
              new FutureTask<>(() -> client.getInputStream().transferTo(onward.getOutputStream())))
          .start();
      assertThat(onward.getInputStream().read()).isEqualTo('H');
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void dieAfter(String key, Runnable change) {
    try (IdempotencyRecords.KeyLock slip = access.receipts().take(Token.HOME, key, "request")) {
      assertThatThrownBy(() ->
              slip.perform(() -> {
                change.run();
                throw new IllegalStateException("killed");
              }))
          .hasMessage("killed");
    }
  }

  private Optional<Bytes> earlierAnswer(Token caller, String key) {
    try (IdempotencyRecords.KeyLock slip = nextAccess().receipts().take(caller, key, "request")) {
      return slip.earlierAnswer();
    }
  }

  /** It shares nothing with the first but the store and the loop. */
  private MeshAdminServices nextAccess() {
    return ControllerAssembly.access(
        world.store(), world.controller(), ControllerAddresses.NONE, null, () -> now);
  }

  private ApiServer nextServer() {
    return new ApiServer(world.controller(), nextAccess(), new QuietHost(), "home", null);
  }

  private int deployments() {
    return world.controller().deployments().history(SHOP).deployments().size();
  }

  private static RawHttp.Answer post(ApiServer to, String path, Object request, String key)
      throws IOException {
    try (RawHttp http = new RawHttp(new Socket("127.0.0.1", to.url().getPort()))) {
      return http.send(
              "POST",
              path,
              Json.text(request),
              "Authorization: Bearer home",
              ApiHeaders.IDEMPOTENCY_KEY + ": " + key)
          .answer();
    }
  }
}
