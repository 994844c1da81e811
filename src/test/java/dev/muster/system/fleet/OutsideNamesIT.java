package dev.muster.system.fleet;

import static dev.muster.system.Muster.eventually;
import static dev.muster.system.fleet.Fleet.CORE;
import static dev.muster.system.fleet.NetworkModules.server;
import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.system.Muster;
import dev.muster.testbed.Commands;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Names that are not a module's are answered by the machine's resolver, with or without Muster. */
class OutsideNamesIT {
  @TempDir Path folder;

  @Test
  void aResolverOnTheLoopbackServesEveryOrgAndNoInternalNetwork() throws IOException {
    Path resolvConf = Files.writeString(folder.resolve("resolv.conf"), "nameserver 127.0.0.53\n");
    try (Fleet fleet = new Fleet(Fleet.Kind.CONTAINERS)) {
      Machine core = fleet.core();
      Muster muster = fleet.muster();
      serveNames(
          core,
          "127.0.0.53",
          "--host-record=outside.test,192.0.2.7",
          "--host-record=api.web,192.0.2.8");
      String bind = "mount --bind \"$0\" /etc/resolv.conf && exec \"$@\"";
      muster.behind("unshare", "--mount", "sh", "-c", bind, resolvConf.toString());
      fleet.serve(core, "--node", CORE);
      fleet.awaitReady(CORE);
      muster.ok("org", "add", "acme");
      String file =
          "networks: {front: , back: {internal: true}}\nservices:\n"
              + server("web", "networks: [front, back]")
              + server("db", "networks: [back]");
      muster.up("shop", file, "--on", CORE).expect(0);
      muster.up("blog", file, "--on", CORE, "--org", "acme").expect(0);

      assertNames(core);
      core.daemon().kill();
      assertNames(core);
    }
  }

  @Test
  void dockersOwnNameServersAreAskedInTheirOrder() throws IOException {
    try (Fleet fleet = new Fleet(Fleet.Kind.CONTAINERS)) {
      Machine core = fleet.core();
      List<String> servers = List.of("192.0.2.53", "192.0.2.54");
      for (String server : servers) {
        core.host().run("ip", "address", "add", server + "/32", "dev", "lo").orFail();
        serveNames(core, server, "--host-record=outside.test," + server);
      }
      core.docker().restartWith("dns", servers);
      fleet.serve(core, "--node", CORE);
      fleet.awaitReady(CORE);
      fleet
          .muster()
          .up("shop", "services:\n" + server("web", "") + server("db", ""), "--on", CORE)
          .expect(0);

      assertThat(lookUp(core, containers(core, "web").getFirst(), "outside.test"))
          .contains("192.0.2.53");

      core.docker().restartWith("dns", servers.reversed());
      eventually()
          .ignoreExceptions()
          .until(() ->
              lookUp(core, containers(core, "web").getFirst(), "outside.test")
                  .contains("192.0.2.54"));
    }
  }

  private void serveNames(Machine machine, String address, String... records) throws IOException {
    List<String> dnsmasq =
        Commands.join(
            machine.host().prefix(),
            "dnsmasq",
            "--no-daemon",
            "--conf-file=/dev/null",
            "--no-resolv",
            "--bind-interfaces",
            "--listen-address=" + address);
    Commands.start(Commands.join(dnsmasq, records), folder.resolve(address));
  }

  private static void assertNames(Machine machine) {
    assertThat(containers(machine, "web"))
        .hasSize(2)
        .allSatisfy(web -> {
          eventually().until(() -> lookUp(machine, web, "outside.test").contains("192.0.2.7"));
          assertThat(lookUp(machine, web, "api.web"))
              .as("a name that ends in a service's")
              .contains("192.0.2.8");
        });
    assertThat(containers(machine, "db"))
        .hasSize(2)
        .allSatisfy(db -> {
          assertThat(lookUp(machine, db, "web")).contains("Name:");
          assertThat(lookUp(machine, db, "outside.test")).doesNotContain("Name:");
        });
  }

  private static List<String> containers(Machine machine, String service) {
    return machine
        .docker()
        .docker("ps", "--quiet", "--filter", "label=dev.muster.key=" + service)
        .lines()
        .toList();
  }

  private static String lookUp(Machine machine, String container, String name) {
    return machine
        .docker()
        .docker("exec", container, "sh", "-c", "nslookup -type=A " + name + " || true");
  }
}
