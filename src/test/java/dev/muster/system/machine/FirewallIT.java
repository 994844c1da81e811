package dev.muster.system.machine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.support.Json;
import dev.muster.system.Muster;
import dev.muster.system.UnprivilegedMuster;
import dev.muster.system.fleet.Running;
import dev.muster.testbed.Commands;
import dev.muster.testbed.DockerHost;
import dev.muster.testbed.TestFirewall;
import dev.muster.testbed.TestHost;
import dev.muster.testbed.TestImages;
import dev.muster.testbed.TestNetwork;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.JsonNode;

/** Docker's own ports bypass ufw and firewalld. Those that HAProxy takes over must answer too. */
class FirewallIT {
  private static final String WEB =
      """
      services:
        web:
          image: %s
          command: [sh, -c, 'mkdir www; echo page >www/index.html; exec httpd -f -p 80 -h www']
          ports: [%s]
          stop_grace_period: 0s
          deploy: {update_config: {monitor: 0s}}
      """;
  private static final String CONSUMER =
      """
      x-muster: {requires: {pages: }}
      services:
        fetch:
          %s
          command: [sh, -c, 'busybox wget -qO- http://${PAGES_HOST}:${PAGES_PORT} && echo port=${PAGES_PORT}']
      """;

  private final TestNetwork network = TestNetwork.create();
  private final TestHost host = network.addHost();
  private final TestHost peer = network.addHost();
  private final TestHost stranger = network.addHost();

  @AfterEach
  void removeTheHosts() {
    network.close();
  }

  @ParameterizedTest
  @EnumSource
  void rootOpensJustWhatIsNeededAndClosesItAgain(TestFirewall.Kind kind) throws IOException {
    TestFirewall firewall = new TestFirewall(host, kind);
    firewall.enable();
    firewall.allow(9090);
    try (DockerHost docker = DockerHost.startOn(host);
        Muster core = new Muster(firewall.prefix(), docker.environment());
        Muster east = new Muster(peer.prefix(), Map.of())) {
      String image = TestImages.busybox(docker);
      Running serve = serve(core);
      List<String> ownPorts = fixesOfDoctor(core);
      assertThat(ownPorts).hasSize(2);
      assertThat(serve.text()).contains(ownPorts);
      ownPorts.forEach(firewall::run);
      String administrators = firewall.rules();

      core.up("shop", WEB.formatted(image, "'8080:80', '9090:80'")).expect(0);
      assertThat(answers(stranger, 8080)).isTrue();
      core.ok("scale", "shop", "web=2");
      assertThat(answers(stranger, 8080)).isTrue();

      String provider = "x-muster: {provides: {pages: {service: web, port: 80}}}\n";
      core.up("pages", provider + WEB.formatted(image, "")).expect(0);
      try (Running node = new Running(east, "node", "run", "--join", token(core))) {
        node.awaitText("is running");
        core.up("near", CONSUMER.formatted("image: " + image), "--on", "core").expect(0);
        String far = CONSUMER.formatted("x-muster: {runtime: process}");
        core.up("far", far, "--on", "east").expect(0);
        assertThat(firewall.rules()).as("for a tunnel").doesNotContain(peer.address());
        core.ok("down", "far", "--purge");

        core.ok("network", "plain");
        core.up("far", far, "--on", "east").expect(0);
        int port =
            Integer.parseInt(core.ok("logs", "far").out().replaceAll("(?s).*port=", "").strip());
        assertThat(answers(peer, port)).isTrue();
        assertThat(answers(stranger, port)).isFalse();
        core.ok("down", "far", "--purge");
        Muster.eventually().until(firewall::rules, rules -> !rules.contains(peer.address()));
      }

      serve.kill();
      firewall.reload();
      assertThat(answers(stranger, 8080)).isTrue();
      serve(core);
      List.of("near", "pages", "shop").forEach(module -> core.ok("down", module, "--purge"));
      assertThat(firewall.rules()).isEqualTo(administrators);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aFirewallThatIsEnabledLaterIsOpenedUnlessItDeniesThePort(TestFirewall.Kind kind)
      throws IOException {
    TestFirewall firewall = new TestFirewall(host, kind);
    try (DockerHost docker = DockerHost.startOn(host);
        Muster muster = new Muster(firewall.prefix(), docker.environment())) {
      String fronted = "{target: 80, published: '8080', app_protocol: http}";
      muster.up("shop", WEB.formatted(TestImages.busybox(docker), fronted)).expect(0);

      firewall.enable();
      Muster.eventually().until(firewall::rules, rules -> rules.contains("8080"));
      Muster.eventually().until(() -> answers(stranger, 8080));

      firewall.deny(8080);
      List<String> fixes = fixesOfDoctor(muster);
      assertThat(answers(stranger, 8080)).isFalse();
      Muster.eventually()
          .untilAsserted(
              () -> assertThat(muster.run("status").text()).contains("denies port 8080"));
      fixes.forEach(firewall::run);
      assertThat(answers(stranger, 8080)).isTrue();
      assertThat(muster.ok("doctor").out()).contains(" is on");
    }
  }

  @ParameterizedTest
  @EnumSource
  void aUserWithoutTheRightIsRefusedWithTheCommandThatOpensIt(TestFirewall.Kind kind)
      throws IOException {
    TestFirewall firewall = new TestFirewall(host, kind);
    firewall.enable();
    try (DockerHost docker = DockerHost.startOn(host);
        UnprivilegedMuster muster =
            new UnprivilegedMuster(
                firewall.prefix(),
                Map.of("DOCKER_HOST", docker.dockerHost()),
                WEB.formatted(TestImages.busybox(docker), "'8080:80'"))) {
      Path socket = Path.of(docker.dockerHost().substring("unix://".length()));
      Commands.output("chown", "nobody", socket.toString(), socket.getParent().toString());
      muster.run("up", "app").orFail();
      String before = docker.docker("ps", "--quiet");

      Commands.Result refused = muster.run("scale", "app", "web=2", "--json");
      assertThat(refused.exit()).isEqualTo(1);
      assertThat(docker.docker("ps", "--quiet")).isEqualTo(before);

      firewall.run(Json.MAPPER.readTree(refused.out()).at("/problems/0/fixes/0").asString());
      muster.run("scale", "app", "web=2").orFail();
      assertThat(answers(stranger, 8080)).isTrue();
    }
  }

  /** It ends with its host. */
  private Running serve(Muster core) {
    Running serve =
        new Running(core, "serve", "--node", "core", "--listen", host.address() + ":7420");
    serve.awaitText("other machines reach it");
    return serve;
  }

  private static String token(Muster core) {
    return core.ok("node", "add", "east").out().strip();
  }

  private static List<String> fixesOfDoctor(Muster muster) {
    JsonNode findings = muster.run("doctor", "--json").expect(1).json().path("findings");
    return findings
        .valueStream()
        .filter(finding -> finding.path("level").asString().equals("error"))
        .map(finding -> finding.path("hint").asString())
        .toList();
  }

  private boolean answers(TestHost from, int port) {
    String url = "http://" + host.address() + ":" + port;
    return from.run("curl", "-sS", "--noproxy", "*", "--connect-timeout", "3", url)
        .out()
        .equals("page\n");
  }
}
