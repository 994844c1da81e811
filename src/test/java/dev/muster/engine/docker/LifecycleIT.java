package dev.muster.engine.docker;

import static dev.muster.engine.docker.Bench.eventually;
import static dev.muster.engine.docker.Bench.problemOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.engine.runtime.ExitStatus;
import dev.muster.engine.runtime.HealthCheckResult;
import dev.muster.engine.runtime.ReplicaInstance;
import dev.muster.model.Problem;
import dev.muster.model.plan.ModuleWorkload;
import dev.muster.model.report.PublishedPortAddress;
import dev.muster.model.spec.ReplicaSpec;
import dev.muster.support.SafeFiles;
import dev.muster.testbed.Commands;
import dev.muster.testbed.DockerHost;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class LifecycleIT {
  private final DockerHost engine = DockerHost.shared();
  @AutoClose private final Bench bench = new Bench(engine);

  @Test
  void aReplicaIsStartedOnceStoppedStartedAgainAndRemoved() {
    ModuleWorkload shop = bench.up("services: {web: {IDLE, ports: ['8080']}}");
    ReplicaInstance first = bench.instance("web");
    assertThat(first.running()).isTrue();
    assertThat(first.endpoints()).extracting(PublishedPortAddress::target).containsExactly(8080);
    assertThat(bench.start(shop, "web")).isEqualTo(first);
    assertThat(bench.inspect("web", "{{.HostConfig.RestartPolicy.Name}} {{.HostConfig.LogConfig}}"))
        .startsWith("no ")
        .contains("max-size:10m");

    assertThat(bench.runtime.usage(List.of(first)).get(first))
        .satisfies(usage -> {
          assertThat(usage.cpu()).isPositive();
          assertThat(usage.memoryBytes()).isBetween(1L, 50_000_000L);
        });

    bench.runtime.stop(first, shop.services().get("web").shape());
    assertThat(bench.runtime.usage(List.of(first))).isEmpty();
    assertThat(bench.instance("web").exit())
        .isEqualTo(
            new ExitStatus(0, ExitStatus.Cause.OUTSIDE, false, ExitStatus.Interruption.STOP));

    ReplicaInstance second = bench.start(shop, "web");
    assertThat(second.id()).isEqualTo(first.id());
    assertThat(second.run()).isNotEqualTo(first.run());

    bench.restartRuntime();
    assertThat(bench.instances()).containsExactly(second);
    bench.runtime.remove(second);
    bench.runtime.remove(second);
    assertThat(bench.instances()).isEmpty();
  }

  @Test
  void anExitIsItsOwnUnlessASignalCameFromOutside() {
    bench.up(
        """
        services:
          done: {image: BUSYBOX, command: ['true']}
          crash: {image: BUSYBOX, command: [sh, -c, 'exit 3']}
          fault: {image: BUSYBOX, init: true, command: [sh, -c, 'kill -SEGV $$$$']}
          asked: {IDLE}
          shot: {IDLE}
        """);
    engine.docker("kill", "--signal=TERM", bench.instance("asked").id());
    Commands.output("kill", "-KILL", bench.inspect("shot", "{{.State.Pid}}"));

    assertThat(bench.awaitExit("done"))
        .isEqualTo(new ExitStatus(0, ExitStatus.Cause.ITSELF, false));
    assertThat(bench.awaitExit("crash"))
        .isEqualTo(new ExitStatus(3, ExitStatus.Cause.ITSELF, false));
    assertThat(bench.awaitExit("fault"))
        .isEqualTo(new ExitStatus(139, ExitStatus.Cause.ITSELF, false));
    assertThat(bench.awaitExit("asked"))
        .isEqualTo(
            new ExitStatus(0, ExitStatus.Cause.OUTSIDE, false, ExitStatus.Interruption.KILL));
    assertThat(bench.awaitExit("shot"))
        .isEqualTo(new ExitStatus(137, ExitStatus.Cause.OUTSIDE, false));

    // The engine's last events still tell a runtime that was not there.
    bench.restartRuntime();
    assertThat(bench.instance("done").exit().cause()).isEqualTo(ExitStatus.Cause.ITSELF);
    assertThat(bench.instance("asked").exit().cause()).isEqualTo(ExitStatus.Cause.OUTSIDE);
  }

  @Test
  void runningOutOfMemoryIsTheReplicasOwnDoing() {
    bench.up(
        "services: {hog: {image: BUSYBOX, mem_limit: 32m, memswap_limit: 32m, command: [awk, 'BEGIN"
            + " {s = 1; while (1) s = s s}']}}");
    assertThat(bench.awaitExit("hog"))
        .isEqualTo(new ExitStatus(137, ExitStatus.Cause.ITSELF, true));
  }

  @Test
  void aCheckReportsItsLastOutputAndFailsWhilePaused() {
    AtomicInteger changes = new AtomicInteger();
    bench.runtime.watch(changes::incrementAndGet);
    bench.up(
        "services: {web: {IDLE, healthcheck: {test: 'cat /ready', interval: 200ms, retries: 1}}}");
    eventually()
        .until(() -> bench.instance("web").check().state() == HealthCheckResult.State.FAILING);
    assertThat(bench.instance("web").check().detail()).contains("can't open '/ready'");

    int before = changes.get();
    bench.sh("web", "touch /ready");
    eventually()
        .until(
            () -> bench.instance("web").check(),
            new HealthCheckResult(HealthCheckResult.State.PASSING, "")::equals);
    eventually().until(() -> changes.get() > before);

    engine.docker("pause", bench.instance("web").id());
    eventually().until(() -> bench.instance("web").check().detail().contains("paused"));
    engine.docker("rm", "--force", bench.instance("web").id());
    eventually().until(() -> bench.instances().isEmpty());
  }

  @Test
  void hooksRunAroundTheStopSignalAndTheGracePeriodEndsInAKill() {
    Path log = bench.write("log", "");
    ModuleWorkload shop =
        bench.up(
            """
            services:
              web:
                image: BUSYBOX
                command: [sh, -c, 'trap "echo signal >>/log" USR1; touch /up; while :; do sleep 9999 & wait; done']
                volumes: [./log:/log]
                stop_signal: SIGUSR1
                stop_grace_period: 2s
                post_start: [{command: [sh, -c, 'until [ -e /up ]; do sleep 0.1; done; echo $$WORD >>/log'], environment: {WORD: started}}]
                pre_stop: [{command: [sh, -c, 'echo stopping >>/log; exit 1']}]
            """);
    bench.runtime.stop(bench.instance("web"), shop.services().get("web").shape());
    assertThat(log).hasContent("started\nstopping\nsignal\n");
    assertThat(bench.instance("web").exit().code()).isEqualTo(137);
  }

  @Test
  void aFailedPostStartHookFailsTheStartAndLeavesNothingRunning() {
    Problem problem =
        problemOf(() ->
            bench.up(
                "services: {web: {IDLE, post_start: [{command: [sh, -c, 'echo no; exit 4']}]}}"));
    assertThat(problem.message()).contains("post_start", "exited with code 4");
    assertThat(problem.logs()).containsExactly("no");
    assertThat(bench.instance("web").running()).isFalse();
  }

  @Test
  void aBindIsMadeWhateverItsPathHolds() {
    bench.up(
        "services: {web: {IDLE, volumes: ['./a b:/plain', {type: bind, source: './c:d', target:"
            + " /odd, bind: {create_host_path: true}}]}}");
    bench.sh("web", "touch /plain/file /odd/file");
    assertThat(bench.folder.resolve("shop/a b/file")).exists();
    assertThat(bench.folder.resolve("shop/c:d/file")).exists();
  }

  @Test
  void aProgramThatIsMissingFailsTheStartByName() {
    Problem problem =
        problemOf(() -> bench.up("services: {web: {image: BUSYBOX, command: [nope]}}"));
    assertThat(problem.message()).contains("cannot start web", "nope");
    assertThat(bench.instance("web").run()).isEmpty();
  }

  @Test
  void anExplicitNamePassesFromOneRevisionToTheNextAndBack() {
    String compose = "services: {web: {IDLE, container_name: passed-on, environment: {V: '%d'}}}";
    ModuleWorkload old = bench.up(compose.formatted(1));
    ReplicaInstance first = bench.instance("web");
    ReplicaSpec shape = old.services().get("web").shape();
    ModuleWorkload next = bench.prepare(bench.draft(compose.formatted(2)));
    assertThat(problemOf(() -> bench.start(next, "web")).code()).isEqualTo("name-in-use");

    bench.runtime.stop(first, shape);
    ReplicaInstance second = bench.start(next, "web");
    assertThat(engine.docker("exec", "passed-on", "sh", "-c", "echo $V")).isEqualTo("2");

    bench.runtime.stop(second, shape);
    assertThat(bench.start(old, "web").id()).isEqualTo(first.id());
    assertThat(engine.docker("exec", "passed-on", "sh", "-c", "echo $V")).isEqualTo("1");
  }

  @Test
  void aStoppedContainerIsMadeAnewWhenItsPeerHasBeenReplaced() {
    ModuleWorkload shop =
        bench.up(
            """
            services:
              main: {IDLE, volumes: [/shared]}
              side: {IDLE, network_mode: 'service:main', volumes_from: ['main:ro']}
            """);
    bench.sh("main", "echo kept >/shared/file");
    ReplicaInstance before = bench.instance("side");
    bench.runtime.stop(before, shop.services().get("side").shape());
    bench.runtime.remove(bench.instance("main"));
    bench.start(shop, "main");

    assertThat(bench.start(shop, "side").id()).isNotEqualTo(before.id());
    assertThat(bench.sh("side", "cat /shared/file")).isEqualTo("kept");
    assertThat(bench.sh("side", "readlink /proc/1/ns/net"))
        .isEqualTo(bench.sh("main", "readlink /proc/1/ns/net"));
  }

  @Test
  void secretsAreDeliveredAtEachStartAndGoWithTheContainer() throws IOException {
    bench.write("key", "first-value");
    String compose =
        """
        services:
          web: {IDLE, user: '1000', configs: [{source: motd, target: /run/secrets/motd}],
                secrets: [key, {source: key, target: /etc/key, uid: '1000', mode: 0400}]}
        secrets: {key: {file: key}}
        configs: {motd: {content: hello}}
        """;
    ModuleWorkload shop = bench.up(compose);
    assertThat(
            bench.sh(
                "web",
                "cat /run/secrets/key /etc/key /run/secrets/motd; stat -c ' %u %a' /etc/key"))
        .isEqualTo("first-valuefirst-valuehello 1000 400");
    assertThat(bench.inspect("web", "{{json .}}")).doesNotContain("first-value");
    assertThat(
            Commands.run(List.of("grep", "-r", "first-value", bench.node.stateDir().toString()))
                .exit())
        .isEqualTo(1);

    ReplicaInstance before = bench.instance("web");
    bench.runtime.stop(before, shop.services().get("web").shape());
    SafeFiles.deleteTree(bench.node.memoryDir());
    bench.write("key", "second-value");
    bench.up(compose);
    assertThat(bench.instance("web").id()).isEqualTo(before.id());
    assertThat(bench.sh("web", "cat /run/secrets/key")).isEqualTo("second-value");

    bench.runtime.remove(before);
    bench.runtime.tidy(shop.owner(), List.of());
    assertThat(bench.node.memoryDir()).isEmptyDirectory();
  }

  @Test
  void aNewValueOfASecretInAVariableMakesTheContainerAnew() {
    String compose =
        "services: {web: {IDLE, secrets: [{source: key, x-muster: {env: KEY}}]}}\n"
            + "secrets: {key: {file: key}}";
    bench.write("key", "one");
    ModuleWorkload shop = bench.up(compose);
    bench.runtime.stop(bench.instance("web"), shop.services().get("web").shape());
    bench.write("key", "two");
    bench.up(compose);
    assertThat(bench.sh("web", "echo $KEY")).isEqualTo("two");

    bench.write("key", "a\0b");
    assertThat(bench.check(compose)).extracting(Problem::code).containsExactly("invalid-variable");
  }
}
