package dev.muster.testbed;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.UUID;

/** Images made from this machine's own programs, since a test host can pull no public one. */
public final class TestImages {
  public static final String BUSYBOX = "muster-test/busybox:1";
  public static final String MARIADB = "muster-test/mariadb:1";
  public static final String POSTGRES = "muster-test/postgres:1";

  private TestImages() {}

  /**
   * Makes {@link #BUSYBOX} if the engine lacks it: a shell, {@code httpd}, {@code wget} and so on.
   */
  public static String busybox(DockerHost engine) {
    // Each engine makes its own, with another id, so that fleets do carry an image between nodes.
    synchronized (engine) {
      if (engine.tryDocker("image", "inspect", BUSYBOX).exit() != 0) {
        make(engine, BUSYBOX, "busybox");
      }
    }
    return BUSYBOX;
  }

  /**
   * Makes {@link #POSTGRES} if the engine lacks it: the real server with {@code psql} and {@code
   * pg_isready}. Like the official image it reads {@code POSTGRES_PASSWORD} (or {@code
   * POSTGRES_PASSWORD_FILE}), {@code POSTGRES_USER} and {@code POSTGRES_DB}, and declares the
   * volume {@code /var/lib/postgresql/data}.
   */
  public static String postgres(DockerHost engine) {
    return ensure(engine, POSTGRES, "postgres");
  }

  /**
   * Makes {@link #MARIADB} if the engine lacks it: the real server with {@code mariadb} and {@code
   * mariadb-dump}. Like the official image it gives up root, sets new data up from {@code
   * MARIADB_ROOT_PASSWORD} and {@code /docker-entrypoint-initdb.d} on a server with no network, and
   * declares the volume {@code /var/lib/mysql}.
   */
  public static String mariadb(DockerHost engine) {
    return ensure(engine, MARIADB, "mariadb");
  }

  /**
   * Makes {@code python:3.13-slim} if the engine lacks it, from the installed Python. It has
   * psycopg2 already, and a {@code pip} that does nothing.
   */
  public static String python(DockerHost engine) {
    return ensure(engine, "python:3.13-slim", "python");
  }

  /** The id of a new image: {@link #BUSYBOX} with one more instruction, such as {@code ENV A=1}. */
  public static String variant(DockerHost engine, String instruction) {
    String container = engine.docker("create", busybox(engine));
    String id = engine.docker("commit", "--change", instruction, container);
    engine.docker("rm", container);
    return id.lines().toList().getLast();
  }

  /**
   * The name of a new BusyBox image that says it is for {@code platform}, with {@code text} in the
   * file {@code /variant}. Its programs are real for 386, and else this machine's, so it runs here
   * whatever it says.
   */
  public static String labelled(DockerHost engine, String platform, String text) {
    if (engine.release() == DockerRelease.OLD) {
      // Its import ignores the architecture.
      DockerHost maker = DockerHost.shared(DockerRelease.CURRENT);
      String made = labelled(maker, platform, text);
      maker
          .run(
              "sh",
              "-c",
              "docker save \"$0\" | docker --host \"$1\" load",
              made,
              engine.dockerHost())
          .orFail();
      return made;
    }
    String name = "muster-test/labelled:" + UUID.randomUUID();
    String script =
        """
        container=$(docker run -d -v "$5:/program" "$1" sh -c 'echo "$0" >/variant; cp /program /new; mv /new /bin/busybox' "$3") &&
          docker wait "$container" &&
          docker export "$container" | docker import --platform "$2" -c 'ENV PATH=/bin' -c "VOLUME /${2##*/}" - "$4" &&
          docker rm "$container"
        """;
    String program =
        platform.equals("linux/386")
            ? System.getenv("MUSTER_TEST_I386_DOCKER") + "/busybox"
            : "/bin/busybox";
    engine.run("sh", "-c", script, "sh", busybox(engine), platform, text, name, program).orFail();
    return name;
  }

  private static String ensure(DockerHost engine, String name, String kind) {
    return ImageShelf.ensure(engine, name, () -> make(engine, name, kind));
  }

  private static void make(DockerHost engine, String name, String kind) {
    try (InputStream script = TestImages.class.getResourceAsStream("make-image.sh")) {
      String text = new String(requireNonNull(script).readAllBytes(), UTF_8);
      Commands.run(List.of("sh", "-s", kind, name), engine.environment(), text, Commands.LIMIT)
          .orFail();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
