package dev.muster.system.machine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.system.Muster;
import dev.muster.testbed.Commands;
import dev.muster.testbed.DockerHost;
import dev.muster.testbed.TestImages;
import dev.muster.testbed.TestPorts;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/**
 * A project that the real Compose has started moves to Muster with its rows, or goes on as it was.
 */
class EmptyTwinIT {
  private static final String PROJECT = "ledger";

  /**
   * It has each thing that only one of the two can hold: a name, a subnet, and a port, which moves
   * to HAProxy.
   */
  private static final String FILE =
      """
      services:
        db:
          image: %s
          container_name: ledger-db
          restart: always
          environment: {POSTGRES_PASSWORD: pw}
          volumes: ["data:/var/lib/postgresql/data"]
          healthcheck: {test: [CMD, pg_isready, -h, 127.0.0.1, -U, postgres], interval: 2s, start_period: 90s}
          stop_signal: SIGINT
          deploy: {update_config: {monitor: 0s}}
        web:
          image: %s
          command: [sh, -c, "echo start >>/www/index.html; exec httpd -f -p 80 -h /www"]
          healthcheck: {test: [CMD, "%s"], interval: 1s, retries: 3}
          volumes: [/www]
          ports: [{target: 80, published: "%d", host_ip: 127.0.0.1, app_protocol: http}]
          stop_grace_period: 0s
          depends_on: {db: {condition: service_healthy}}
          deploy: {update_config: {monitor: 0s}}
      volumes:
        data:
      networks:
        default: {ipam: {config: [{subnet: 10.213.7.0/24}]}}
      """;

  private final DockerHost engine = DockerHost.shared();
  private final int port = TestPorts.take();

  @Test
  void aProjectIsSeenThenHandedBackThenAdoptedWithItsRows() throws IOException {
    String good = file("true");
    try (Muster muster = Muster.on(engine)) {
      Path folder = muster.write(PROJECT + "/compose.yaml", good);
      compose(folder, "up", "--detach", "--wait");
      sql("CREATE TABLE orders AS SELECT 'tea' AS item");
      String original = containers();

      JsonNode twin = muster.up(PROJECT, good, "--json").expect(1).json().at("/problems/0");
      assertThat(twin.path("code").asString()).isEqualTo("compose-project-found");
      assertThat(twin.at("/fixes/0").asString()).endsWith("--adopt ledger");
      assertThat(muster.up(PROJECT, good, "--adopt", PROJECT).expect(1).err())
          .contains("nothing would restart the module", "muster install");
      assertThat(containers()).isEqualTo(original);
      muster.ok("shutdown");
      muster.with("MUSTER_STARTED_AT_BOOT", "1");
      assertThat(muster.up(PROJECT, good, "--adopt", PROJECT, "--dry-run").expect(0).out())
          .containsPattern("adopt +data +the volume ledger_data, in place")
          .containsPattern("adopt +web.1:/www")
          .containsPattern("restart +db +replaces ledger-db");
      assertThat(muster.ok("module", "ls", "--json").json().path("modules")).isEmpty();

      muster.up(PROJECT, file("false"), "--adopt", PROJECT, "--detach").expect(0);
      Muster.eventually()
          .until(this::containers, held -> held.matches("(?s).*ledger-db-\\w+ exited no.*"));
      muster.killController();
      Muster.Result failed = muster.run("wait", PROJECT).expect(1);
      assertThat(failed.text()).contains("web.1", "the Compose project was handed back");
      assertThat(containers()).isEqualTo(original);
      assertThat(sql("TABLE orders")).isEqualTo("tea");
      Muster.eventually().until(this::starts, count -> count == 3);

      muster.up(PROJECT, good, "--adopt", PROJECT).expect(0);
      assertThat(containers()).isEmpty();
      assertThat(
              muster
                  .ok("exec", PROJECT, "db", "psql", "-XAtU", "postgres", "-c", "TABLE orders")
                  .out())
          .isEqualTo("tea\n");
      Muster.eventually().until(this::starts, count -> count == 4);
      List<String> volumes =
          muster.ok("data", "ls", "--json").json().findValuesAsString("location");
      assertThat(volumes).hasSize(2).contains("ledger_data");

      muster.ok("down", PROJECT);
      muster.up(PROJECT, good).expect(0);
      assertThat(sql("TABLE orders")).isEqualTo("tea");

      muster.ok("down", PROJECT);
      compose(folder, "up", "--detach", "db");
      assertThat(muster.up(PROJECT, good).expect(1).err())
          .contains("Compose has started ledger-db again");
      compose(folder, "down", "--timeout", "0");

      // A stranger under an adopted volume's name is neither mounted nor purged.
      engine.docker("volume", "rm", "ledger_data");
      assertThat(muster.up(PROJECT, good).expect(1).err())
          .contains("the adopted volume ledger_data is gone");
      engine.docker("volume", "create", "ledger_data");
      assertThat(muster.up(PROJECT, good).expect(1).err()).contains("has been replaced");
      muster.ok("down", PROJECT, "--purge");
      assertThat(engine.docker("volume", "ls", "--quiet").lines().filter(volumes::contains))
          .containsExactly("ledger_data");
      assertThat(engine.docker("network", "ls")).doesNotContain("ledger_default");
    }
  }

  private String file(String check) {
    return FILE.formatted(TestImages.postgres(engine), TestImages.busybox(engine), check, port);
  }

  /** How often the web service has started on its anonymous volume; 0 while it does not answer. */
  private long starts() {
    return engine.get("http://127.0.0.1:" + port + "/").orElse("").lines().count();
  }

  /** Compose's own containers, with all that a hand-back has to restore. */
  private String containers() {
    return engine
        .docker("ps", "--all", "--quiet", "--filter", "label=com.docker.compose.project=" + PROJECT)
        .lines()
        .map(id ->
            engine.docker(
                "inspect",
                "--format",
                "{{.Id}} {{.Name}} {{.State.Status}} {{.HostConfig.RestartPolicy.Name}}",
                id))
        .collect(Collectors.joining("\n"));
  }

  private String sql(String statement) {
    return engine.docker("exec", "ledger-db", "psql", "-XAtU", "postgres", "-c", statement);
  }

  private void compose(Path folder, String... arguments) {
    engine
        .run(
            Commands.join(
                    List.of("docker-compose", "--project-directory", folder.toString()), arguments)
                .toArray(String[]::new))
        .orFail();
  }
}
