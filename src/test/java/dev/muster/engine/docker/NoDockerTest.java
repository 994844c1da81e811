package dev.muster.engine.docker;

import static dev.muster.engine.docker.Bench.problemOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.engine.runtime.NodeContext;
import dev.muster.engine.runtime.RuntimeObservation;
import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.ResourceOwner;
import dev.muster.model.plan.ModuleWorkload;
import dev.muster.model.report.DoctorFinding;
import dev.muster.world.fake.FakeNetwork;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NoDockerTest {
  private final ResourceOwner owner =
      new ResourceOwner("mesh", "node", new ModuleId("default", "shop"), "first");
  @TempDir Path folder;
  @AutoClose private DockerRuntime runtime;

  @BeforeEach
  void pointAtASocketThatIsNotThere() {
    Map<String, String> environment =
        Map.of("DOCKER_HOST", "unix://" + folder.resolve("none.sock"));
    runtime =
        new DockerRuntime(
            new NodeContext(
                "mesh", "node", folder.resolve("state"), folder.resolve("memory"), environment),
            FakeNetwork.NO_MEMBER);
  }

  @Test
  void itIsUnreachableAndNotEmpty() throws InterruptedException {
    CountDownLatch told = new CountDownLatch(1);
    runtime.watch(told::countDown);
    assertThat(told.await(1, TimeUnit.MINUTES)).isTrue();

    Problem problem = problemOf(() -> runtime.data(owner));
    assertThat(problem.message()).contains("none.sock", "no such socket");
    assertThat(runtime.observe()).isEqualTo(new RuntimeObservation.Unreachable(problem));
    assertThat(runtime.diagnose())
        .extracting(DoctorFinding::level)
        .containsExactly(DoctorFinding.Level.WARNING);
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void aWorkloadWithoutContainersNeedsNoDocker() {
    assertThat(runtime.check(new ModuleWorkload(owner, new TreeMap<>()))).isEmpty();
  }

  @Test
  void aCallAfterClosingFailsInsteadOfWaiting() {
    runtime.close();
    assertThat(problemOf(() -> runtime.data(owner)).code()).isEqualTo("docker-unreachable");
  }
}
