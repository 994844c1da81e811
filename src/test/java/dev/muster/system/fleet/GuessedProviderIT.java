package dev.muster.system.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.system.Muster;
import dev.muster.testbed.Commands;
import dev.muster.testbed.ProgramImages;
import dev.muster.testbed.TestImages;
import java.util.List;
import org.junit.jupiter.api.parallel.ResourceLock;
import tools.jackson.databind.JsonNode;

/** With two CAs on one node, Muster refuses, and what it prints works. */
@ResourceLock("acme-ca")
class GuessedProviderIT {
  private static final String CLIENT =
      Modules.idle(TestImages.BUSYBOX, "acme-ca: ", "DIRECTORY: '${ACME_CA_DIRECTORY}'");

  @OnEachFleet(of = Fleet.Kind.CONTAINERS)
  void eachPrintedFixGivesThatProvidersFacts(Fleet fleet) {
    Muster muster = fleet.muster();
    try (Modules modules = new Modules(fleet)) {
      modules.catalog("public-acme", Fleet.CORE);
      modules.catalog(
          "internal-ca", Fleet.CORE, "CADDY_IMAGE=" + ProgramImages.caddy(fleet.core().docker()));
      assertThat(muster.run("pin", "east", "acme-ca", "core").expect(2).err())
          .contains("core/internal-ca, core/public-acme");
      assertThat(modules.up("ca-client", Fleet.CORE, CLIENT).expect(1).outcome())
          .isEqualTo("refused");

      JsonNode problem =
          modules.up("ca-client", Fleet.EAST, CLIENT).expect(1).json().at("/problems/0");
      assertThat(problem.path("message").asString())
          .isEqualTo(
              "2 providers offer acme-ca, wanted by ca-client on east: core/internal-ca, core/public-acme");

      modules.type(problem.at("/fixes/1").asString()).expect(0);
      modules.up("ca-client", Fleet.EAST, CLIENT).expect(0);
      assertThat(modules.in("ca-client", "echo $DIRECTORY").out()).contains("letsencrypt");

      modules.type(problem.at("/fixes/0").asString()).expect(0);
      assertServesAcme(
          fleet.machine(Fleet.EAST),
          "ca-client",
          modules.in("ca-client", "echo $DIRECTORY").out().strip());
      assertThat(muster.assignment("ca-client").at("/bindings/0"))
          .hasToString(
              "{\"provision\":\"acme-ca\",\"node\":\"core\",\"module\":\"internal-ca\",\"rule\":\"pin\"}");

      modules
          .up(
              "ca-neighbour",
              Fleet.CORE,
              CLIENT.replace("acme-ca: ", "internal-acme-ca: {as: ACME_CA}"))
          .expect(0);
      assertServesAcme(
          fleet.core(),
          "ca-neighbour",
          modules.in("ca-neighbour", "echo $DIRECTORY").out().strip());
      assertThat(muster.ok("explain", "east", "ca-client").out())
          .contains(
              "core/internal-ca, core/public-acme", "it is pinned for east", "ACME_CA_DIRECTORY");
      assertThat(muster.ok("graph").out()).contains("-> core/internal-ca");
      assertThat(muster.ok("graph", "--format", "dot").out())
          .contains("\"east/ca-client\" -> \"core/internal-ca\" [label=\"acme-ca (pin)\"];");
      assertThat(muster.ok("graph", "--format", "mermaid").out())
          .startsWith("flowchart LR")
          .contains("-->|\"internal-acme-ca (co-location)\"|");
    } finally {
      muster.ok("unpin", "east", "acme-ca");
    }
  }

  /** With a certificate for that very address, from the root that it offers. */
  private static void assertServesAcme(Machine from, String module, String directory) {
    String root =
        from.muster()
                .write(
                    "ca/root.crt",
                    inContainer(
                            from,
                            module,
                            "curl",
                            "-fsSk",
                            "--noproxy",
                            "*",
                            directory.replace("/acme/local/directory", "/root.crt"))
                        .orFail())
            + "/root.crt";
    assertThat(
            inContainer(from, module, "curl", "-fsS", "--noproxy", "*", "--cacert", root, directory)
                .orFail())
        .contains("newOrder");
  }

  /** Runs a program of this machine in the network of the module's container. */
  private static Commands.Result inContainer(Machine machine, String module, String... command) {
    String id =
        machine.docker().docker("ps", "--quiet", "--filter", "label=dev.muster.module=" + module);
    String pid = machine.docker().docker("inspect", "--format", "{{.State.Pid}}", id);
    return Commands.run(Commands.join(List.of("nsenter", "--net", "--target", pid), command));
  }
}
