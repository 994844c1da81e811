package dev.muster.world;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.result.DryRunAndOverrides;
import dev.muster.model.view.DeploymentView;
import dev.muster.store.ScratchDatabase;
import dev.muster.store.database.Database;
import dev.muster.support.SafeFiles;
import dev.muster.testbed.TestPostgres;
import dev.muster.world.fake.FakeRuntime;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.AnnotatedElementContext;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.io.TempDirFactory;

/** A test that plays out in a {@link World}. */
public abstract class Scenario {
  protected World world;
  protected FakeRuntime docker;

  /** The nodes. {@link #docker} is the runtime of the first. */
  protected String[] nodes() {
    return new String[] {"a"};
  }

  /**
   * The store and the engines sync every write, and on a disk that is most of a scenario's time.
   */
  static final class InMemory implements TempDirFactory {
    @Override
    public Path createTempDirectory(AnnotatedElementContext element, ExtensionContext extension)
        throws IOException {
      return Files.createTempDirectory(Path.of("/dev/shm"), "muster-world");
    }
  }

  /** {@code -Dtest.database=postgres} plays every scenario there. */
  protected Database database(Path folder) {
    return "postgres".equals(System.getProperty("test.database"))
        ? TestPostgres.shared().newMigratedDatabase()
        : new ScratchDatabase(folder);
  }

  @BeforeEach
  void createWorld(@TempDir(factory = InMemory.class) Path root) {
    world = new World(root, this::database, nodes());
    docker = world.node(nodes()[0]).runtime;
  }

  @AfterEach
  void closeWorld() {
    world.close();
  }

  /** A module whose one service, {@code web}, has these variables and further keys. */
  protected static String web(String variables, String... keys) {
    return "services:\n" + service("web", variables, keys);
  }

  protected static String service(String name, String variables, String... keys) {
    String image = Stream.of(keys).anyMatch(key -> key.startsWith("image:")) ? "" : "image: app\n";
    return "  "
        + name
        + ":\n"
        + (image + "environment: {" + variables + "}\n" + String.join("\n", keys)).indent(4);
  }

  protected static String stateful(String image, String variables, String... keys) {
    return web(variables, "image: " + image, "volumes: [data:/data]", String.join("\n", keys))
        + "volumes: {data: }\n";
  }

  protected static Problem refusal(ThrowingCallable change) {
    ProblemException refusal = catchThrowableOfType(ProblemException.class, change);
    assertThat(refusal).as("the refusal").isNotNull();
    return refusal.problems().getFirst();
  }

  protected static DryRunAndOverrides allowing(String... codes) {
    return new DryRunAndOverrides(false, false, false, false, List.of(codes), "muster it");
  }

  protected static void replaceWithCopy(Path from, Path to) throws IOException {
    SafeFiles.deleteTree(to);
    try (Stream<Path> files = Files.walk(from)) {
      for (Path file : files.toList()) {
        Files.copy(file, to.resolve(from.relativize(file)));
      }
    }
  }

  protected static Duration took(DeploymentView deployment) {
    return Duration.between(deployment.createdAt(), deployment.endedAt());
  }

  protected static Duration seconds(int count) {
    return Duration.ofSeconds(count);
  }
}
