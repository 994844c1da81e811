package dev.muster.link;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.muster.model.Bytes;
import dev.muster.model.ModuleId;
import dev.muster.model.PersistentDataItem;
import dev.muster.model.Problem;
import dev.muster.model.ProblemCode;
import dev.muster.model.ResourceOwner;
import dev.muster.model.StreamPart;
import dev.muster.model.plan.CredentialWrittenByHook;
import dev.muster.model.plan.DemandsOnProvider;
import dev.muster.model.plan.HaProxyAvailability;
import dev.muster.model.plan.PlanPosition;
import dev.muster.model.plan.PortReachability;
import dev.muster.model.plan.ResolvedImage;
import dev.muster.model.plan.SecretValue;
import dev.muster.model.report.AssignmentHealth;
import dev.muster.model.report.Health;
import dev.muster.model.report.HealthStatement;
import dev.muster.model.report.ImageJobProgress;
import dev.muster.model.report.MessageSequenceStamp;
import dev.muster.model.report.NodeReport;
import dev.muster.model.report.OfferedPortStatus;
import dev.muster.model.report.OrderProgress;
import dev.muster.model.report.PortFrontingStatus;
import dev.muster.model.report.PublishedPortAddress;
import dev.muster.model.report.ReplicaDataImpact;
import dev.muster.model.report.ReplicaHealth;
import dev.muster.model.report.TaskResult;
import dev.muster.model.restore.NodeInventory;
import dev.muster.model.secrets.SecretId;
import dev.muster.model.spec.ErrorLimits;
import dev.muster.model.traffic.AssignmentTraffic;
import dev.muster.model.traffic.RequestCounts;
import dev.muster.model.traffic.RevisionTraffic;
import dev.muster.model.traffic.ServiceTraffic;
import dev.muster.model.traffic.TrafficWindow;
import dev.muster.support.Golden;
import dev.muster.support.Json;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The golden files are the contract: a later build reads each one, and writes all that it holds.
 */
class WireTest {
  private static final ResourceOwner OWNER =
      new ResourceOwner("mesh", "edge", new ModuleId("default", "shop"), "install");
  private static final MessageSequenceStamp STAMP = new MessageSequenceStamp(2, 17);
  private static final Problem FAULT =
      Problem.of(ProblemCode.REPLICA_CRASHED, "web.1 exited with code 1 after 3s")
          .withLogs(List.of("boom"));
  private static final HealthStatement STATEMENT =
      new HealthStatement(
          HealthStatement.CONTRACT,
          STAMP,
          List.of(
              new AssignmentHealth(
                  OWNER,
                  4,
                  null,
                  List.of(
                      new ReplicaHealth(
                          "web",
                          1,
                          "9f2c1ab4",
                          "token",
                          Health.UNHEALTHY,
                          1,
                          Duration.ofSeconds(2),
                          false,
                          FAULT.message(),
                          FAULT,
                          new ReplicaDataImpact("code", true, false, false),
                          List.of(new PublishedPortAddress(80, "tcp", "0.0.0.0", 8080)),
                          new TreeMap<>(Map.of("key", 3)),
                          null,
                          null,
                          false,
                          0)))));

  static Stream<Message> messages() {
    ResolvedImage image =
        new ResolvedImage(
            "sha256:aa",
            "app@sha256:bb",
            List.of("/data"),
            true,
            Duration.ofSeconds(5),
            null,
            null);
    return Stream.of(
        new Message.Plan(
            "mesh",
            new PlanPosition(3, 9),
            List.of(new Message.Plan.Entry(OWNER, 4, "hash", Bytes.of("sealed"))),
            List.of(new Message.Plan.SealedJob("job", Bytes.of("sealed"))),
            List.of(new Message.Plan.SealedJob("task", Bytes.of("sealed"))),
            List.of(Bytes.of("sealed")),
            null,
            null,
            null,
            null),
        new Message.Poll(null),
        new Message.Report(
            new NodeReport(
                STAMP,
                new PlanPosition(3, 9),
                null,
                List.of(
                    new OrderProgress(
                        OWNER,
                        4,
                        false,
                        OrderProgress.Phase.APPLIED,
                        List.of(),
                        List.of(
                            new PersistentDataItem(
                                PersistentDataItem.Kind.VOLUME, "data", "shop-data")),
                        List.of(
                            new OfferedPortStatus(
                                "db",
                                5432,
                                20001,
                                new TreeMap<>(Map.of(PortReachability.LOOPBACK, "127.0.0.1")),
                                new TreeMap<>(),
                                null,
                                false)),
                        new PortFrontingStatus(
                            new HaProxyAvailability("HAProxy is not installed", 1024, false),
                            List.of("db"),
                            List.of()),
                        null)),
                List.of(
                    new ImageJobProgress(
                        "job",
                        false,
                        new TreeMap<>(Map.of("web", image)),
                        new TreeMap<>(Map.of("db", "pulling")),
                        List.of())),
                List.of(new TaskResult("task", TaskResult.State.FAILED, 1, 3, List.of("boom"))),
                null,
                STATEMENT,
                null,
                List.of(),
                List.of(),
                null,
                null,
                null)),
        new Message.Stated(STATEMENT),
        new Message.Heartbeat(STAMP, STAMP),
        new Message.Delta(STAMP, Duration.ofMillis(1500), new Message.Stated(STATEMENT)),
        new Message.Prefetch(Bytes.of("sealed")),
        new Message.RunsStored(List.of("receipt"), List.of("missing")),
        new Message.Traffic(
            new AssignmentTraffic(
                OWNER,
                2,
                1_000,
                List.of(
                    new ServiceTraffic(
                        "web",
                        ServiceTraffic.Change.REVISED,
                        ErrorLimits.DEFAULT,
                        true,
                        Collections.nCopies(
                            3, new TrafficWindow(new RequestCounts(10, 1, 70), RequestCounts.NONE)),
                        RequestCounts.NONE,
                        5,
                        TrafficWindow.NONE,
                        List.of(new RevisionTraffic("web", "abc", 10, 1, Duration.ofMillis(7))))))),
        new Message.Frame(
            "stream", 5, 2, new StreamPart(StreamPart.Lane.OUT, Bytes.of("hi")), false));
  }

  @ParameterizedTest
  @MethodSource("messages")
  void eachMessageIsItsGoldenFile(Message message) throws IOException {
    String name = "wire/1/" + message.getClass().getSimpleName().toLowerCase(Locale.ROOT) + ".json";

    assertThat(Wire.decode(Golden.holds(name, Wire.encode(message)))).isEqualTo(message);
  }

  @Test
  void whatARestoredControllerAsksAndIsToldIsItsGoldenFile() throws IOException {
    Message plan =
        new Message.Plan(
            "mesh",
            new PlanPosition(3, 9),
            List.of(),
            List.of(),
            List.of(),
            List.of(),
            "age1store",
            null,
            null,
            null);
    SecretValue version = new SecretValue(2, "version", Bytes.of("value"));
    NodeInventory stock =
        new NodeInventory(
            List.of(
                new NodeInventory.Held(
                    OWNER,
                    new TreeMap<>(Map.of("key", version)),
                    new DemandsOnProvider(OWNER, List.of(), List.of()))),
            List.of(
                new CredentialWrittenByHook(
                    OWNER,
                    "db",
                    new CredentialWrittenByHook.Value(
                        new SecretId("default", "shop", "key"), version),
                    true),
                new CredentialWrittenByHook(
                    OWNER,
                    "db",
                    new CredentialWrittenByHook.Login("grant", "grant_a", Bytes.of("password")),
                    false)),
            List.of(new NodeInventory.Stray(OWNER, "web", 1, "9f2c1ab4")),
            new TreeSet<>(List.of("docker")),
            false);

    assertThat(Wire.decode(Golden.holds("wire/1/plan-for-stock.json", Wire.encode(plan))))
        .isEqualTo(plan);
    assertThat(
            Json.readWhole(
                Golden.holds("wire/1/stock.json", Json.bytes(stock)), NodeInventory.class))
        .isEqualTo(stock);
  }

  @Test
  void everyKindOfMessageHasOne() {
    assertThat(messages().<Class<?>>map(Object::getClass))
        .containsExactlyInAnyOrder(Message.class.getPermittedSubclasses());
  }

  @Test
  void aFieldOfALaterBuildIsIgnored() throws IOException {
    assertThat(decode("{'wire': 1, 'later': 1, 'message': {'type': 'poll', 'why': 'x'}}"))
        .isEqualTo(new Message.Poll(null));
  }

  @Test
  void aMessageOfALaterVersionIsTakenIfItSaysThatThisOneCanReadIt() throws IOException {
    assertThat(decode("{'wire': 2, 'readableBy': 1, 'message': {'type': 'poll', 'why': 'x'}}"))
        .isEqualTo(new Message.Poll(null));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "null",
        "[]",
        "{'wire': 1}",
        "{'wire': 2, 'message': {'type': 'poll'}}",
        "{'wire': 3, 'readableBy': 2, 'message': {'type': 'poll'}}",
        "{'wire': 1, 'message': {'type': 'other'}}",
        "{'wire': 1, 'message': {'type': 'stated'}}",
        "{'wire': 1, 'message': {'type': 'stated', 'statement': {'contract': 1}}}",
        "{'wire': 1, 'message': {'type': 'stated', 'statement': {'contract': 1, 'stamp': {},"
            + " 'assignments': [null]}}}",
        "{'wire': 1, 'message': {'type': 'stated', 'statement': {'contract': 1, 'stamp': {},"
            + " 'assignments': [{'generation': 1}]}}}"
      })
  void whatIsNotAWholeMessageIsRefused(String text) {
    assertThatThrownBy(() -> decode(text)).isInstanceOf(IOException.class);
  }

  private static Message decode(String text) throws IOException {
    return Wire.decode(text.replace('\'', '"').getBytes(UTF_8));
  }
}
