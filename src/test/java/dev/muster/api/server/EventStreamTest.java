package dev.muster.api.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.api.ApiHeaders;
import dev.muster.model.access.AccessChangeResult;
import dev.muster.model.access.MeshAdminRequest;
import dev.muster.model.access.TokenRole;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.state.Event;
import dev.muster.support.Json;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The server-sent events: resuming, who sees what, and a client that stops reading. */
class EventStreamTest extends GuardedApi {
  private static final String STREAM = ACME + "/events/stream";

  @Test
  void theStreamResumesWhereItBrokeOffAndSaysWhatWasPruned() throws IOException {
    String seen;
    try (RawHttp stream = follow(HOME)) {
      happen("acme", "first");
      List<String> lines = stream.linesTo("first");
      seen = lines.get(lines.size() - 2).replace("id", ApiHeaders.LAST_EVENT_ID);
      assertThat(lines).filteredOn(line -> line.startsWith("data:")).hasSize(1);
    }
    happen("acme", "second\nid: 0");
    happen("acme", "third");
    try (RawHttp stream = follow(HOME, seen)) {
      assertThat(stream.linesTo("third"))
          .filteredOn(line -> line.startsWith("data:"))
          .map(line -> Json.read(line.substring("data:".length()), Event.class).message())
          .containsExactly("second\nid: 0", "third");
    }
    world.store().update(tx -> tx.events().keepLast(1));
    try (RawHttp stream = follow(HOME, seen)) {
      assertThat(stream.linesTo("third")).contains("event: gap");
    }
    try (RawHttp stream = follow(HOME, ApiHeaders.LAST_EVENT_ID + ": 999999")) {
      assertThat(stream.linesTo("events-missed")).contains("event: gap");
    }
  }

  @Test
  void anOrgsStreamHasOnlyItsOwnEventsAndEndsWithItsToken() throws IOException {
    String token =
        home.post(
                ACME + "/tokens/brief/add",
                new MeshAdminRequest.AddToken(TokenRole.VIEWER, 3_600, false, List.of()),
                AccessChangeResult.class)
            .token();
    try (RawHttp stream =
        new RawHttp(secureSocket()).send("GET", STREAM, "", "Authorization: Bearer " + token)) {
      stream.answer();
      happen("rival", "canary");
      happen(null, "canary of the mesh");
      happen("acme", "ours");
      assertThat(stream.linesTo("ours")).noneMatch(line -> line.contains("canary"));
      home.post(
          ACME + "/tokens/brief/remove", new MeshAdminRequest.RemoveToken(false), Object.class);
      assertThat(stream.linesTo("unauthorized")).contains("event: end");
    }
  }

  @Test
  void removingAnOrgGivesNoSequenceOutAgain() throws IOException {
    addOrg("passing");
    happen("passing", "its last");
    try (RawHttp stream = follow(HOME)) {
      removeOrg("passing");
      assertThat(stream.linesTo("org passing was removed")).doesNotContain("event: gap");
    }
  }

  @Test
  void aClientThatStopsReadingHoldsUpNobody() throws IOException {
    Socket narrow = new Socket();
    narrow.setReceiveBufferSize(1024);
    narrow.connect(new InetSocketAddress("127.0.0.1", server.url().getPort()));
    try (RawHttp stalled = new RawHttp(narrow).send("GET", STREAM, "", HOME);
        RawHttp reading = follow(HOME)) {
      stalled.answer();
      // Twice what the kernel's buffers hold at most, so the server's write to it has to block.
      for (int i = 0; i < 32; i++) {
        happen("acme", "x".repeat(256 * 1024) + "-" + i);
        reading.linesTo("-" + i + "\"");
      }
      assertThat(world.verdict(up(home, "acme", "shop", APP.formatted(8080, "2"))).outcome())
          .isEqualTo(ChangeOutcome.DONE);
      reading.linesTo("deployment.done");
    } finally {
      happen("acme", "small");
      world.store().update(tx -> tx.events().keepLast(1));
    }
  }

  private RawHttp follow(String... headers) throws IOException {
    RawHttp stream =
        new RawHttp(new Socket("127.0.0.1", server.url().getPort()))
            .send("GET", STREAM, "", headers);
    assertThat(stream.answer().status()).isEqualTo(200);
    return stream;
  }
}
