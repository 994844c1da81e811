package dev.muster.daemon.shared;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;

import dev.muster.api.ApiPaths;
import dev.muster.api.client.ApiClient;
import dev.muster.api.server.ApiServer;
import dev.muster.api.server.Outside;
import dev.muster.controller.access.MeshAdminServices;
import dev.muster.controller.access.callers.AuthRateLimiter;
import dev.muster.daemon.server.ControllerAssembly;
import dev.muster.model.ProblemException;
import dev.muster.model.access.MeshAdminRequest;
import dev.muster.model.access.Token;
import dev.muster.model.access.TokenRole;
import dev.muster.testbed.Spawner;
import dev.muster.testbed.TestPorts;
import dev.muster.trust.MeshCa;
import dev.muster.trust.Tls;
import dev.muster.trust.TlsIdentity;
import dev.muster.world.World;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;

/** A standby's port, in front of a leader's real API. */
@Isolated("its programs inherit the files of other tests")
class LeaderForwarderTest {
  private final MeshCa authority = new MeshCa(MeshCa.create("mesh", Instant.now()));
  private volatile Instant now = Instant.now();

  @Test
  void badTokensAreSlowedBehindAStandbyWhileAcceptedOnesGoOn(@TempDir Path root)
      throws IOException {
    Outside outside = new Outside(authority);
    try (World world = new World(root);
        LeaderForwarder standby = LeaderForwarder.onLoopback()) {
      MeshAdminServices access =
          ControllerAssembly.access(world.store(), world.controller(), outside, null, () -> now);
      MeshAdminRequest.AddToken admin =
          new MeshAdminRequest.AddToken(TokenRole.MESH_ADMIN, 3_600, false, List.of());
      String known = access.tokens().add(Token.HOME, null, "known", admin).token();
      String fresh = access.tokens().add(Token.HOME, null, "fresh", admin).token();
      try (ApiServer _ = outside.serve(world.controller(), access, "mesh.example")) {
        standby.forwardTo(outside.api(), authority.fingerprint());
        assertThat(ask(standby, known)).isEqualTo("known");

        assertThat(IntStream.range(0, 10).mapToObj(each -> ask(standby, "wrong" + each)))
            .containsOnly("unauthorized");
        assertThat(ask(standby, "wrong")).isEqualTo("too-many-requests");
        assertThat(ask(standby, known)).isEqualTo("known");
        assertThat(ask(standby, fresh)).isEqualTo("too-many-requests");

        now = now.plus(AuthRateLimiter.PACE);
        assertThat(ask(standby, fresh)).isEqualTo("fresh");
      }
    }
  }

  @Test
  void itsPortIsFreeForTheLeadersApiAsSoonAsItHasClosedWhileProgramsStart() throws Exception {
    TlsIdentity identity = authority.server("mesh.example", now);
    ApiServer.ExternalListener door =
        new ApiServer.ExternalListener(TestPorts.onLoopback(), Tls.server(() -> identity));
    try (Spawner _ = new Spawner()) {
      assertThatNoException()
          .isThrownBy(
              () -> IntStream.range(0, 1_000).forEach(_ -> LeaderForwarder.at(door).close()));
    }
  }

  /** The token's name, or the code of the refusal. */
  private static String ask(LeaderForwarder standby, String token) {
    try {
      return new ApiClient(standby.url(), token).get(ApiPaths.WHO_AM_I, Token.class).name();
    } catch (ProblemException e) {
      return e.problems().getFirst().code();
    }
  }
}
