package dev.muster.engine.docker;

import static dev.muster.engine.docker.Bench.problemOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.engine.runtime.NodeContext;
import dev.muster.model.ModuleId;
import dev.muster.model.ResourceOwner;
import dev.muster.testbed.Commands;
import dev.muster.world.fake.FakeNetwork;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TlsIT {
  private static final String CERTIFICATES =
      """
      set -e; cd "$1"
      openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=ca -keyout ca-key.pem -out ca.pem
      sign() { openssl req -x509 -key "$1key.pem" -subj "/CN=$2" -CA ca.pem -CAkey ca-key.pem -addext "$3" -out "$1cert.pem"; }
      openssl ecparam -name prime256v1 -genkey -noout -out server-key.pem
      sign server- server subjectAltName=IP:127.0.0.1
      openssl $2 >key.pem
      sign '' client extendedKeyUsage=clientAuth
      """;

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"genrsa -traditional 2048", "ecparam -name prime256v1 -genkey -noout"})
  void anEngineBehindTlsRunsReplicasAndCommands(String keyCommand) throws IOException {
    Commands.output("sh", "-c", CERTIFICATES, "sh", folder.toString(), keyCommand);
    try (TlsEngine engine = new TlsEngine(folder)) {
      try (Bench bench = new Bench(engine.docker, engine.variables("127.0.0.1"))) {
        bench.up("services: {web: {IDLE}}");
        Console console = new Console("through TLS");
        assertThat(
                bench.runtime.exec(
                    bench.instance("web"),
                    CommandsIT.script("cat; echo ' and back'", null),
                    console))
            .isZero();
        assertThat(console.out()).hasToString("through TLS and back\n");
      }
      NodeContext misnamed =
          new NodeContext("mesh", "node", folder, folder, engine.variables("localhost"));
      try (DockerRuntime runtime = new DockerRuntime(misnamed, FakeNetwork.NO_MEMBER)) {
        ResourceOwner owner =
            new ResourceOwner("mesh", "node", new ModuleId("default", "shop"), "first");
        assertThat(problemOf(() -> runtime.data(owner)).message())
            .contains("cannot reach Docker", "localhost");
      }
    }
  }
}
