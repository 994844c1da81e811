package dev.muster.testbed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A real MinIO on a test host. Its objects stay in {@code folder} from one start to the next. */
public final class TestS3 implements AutoCloseable {
  /** What {@code repo add} reads from standard input. */
  public static final String LOGIN =
      "AWS_ACCESS_KEY_ID=tester\nAWS_SECRET_ACCESS_KEY=hush-hush-hush\n";

  private final TestHost host;
  private final Path folder;
  private final Process server;

  public TestS3(TestHost host, Path folder) throws IOException {
    this.host = host;
    this.folder = Files.createDirectories(folder);
    server =
        Commands.start(
            Commands.join(
                host.prefix(),
                "env",
                "MINIO_ROOT_USER=tester",
                "MINIO_ROOT_PASSWORD=hush-hush-hush",
                "MINIO_UPDATE=off",
                "MINIO_BROWSER=off",
                "HOME=" + folder,
                "minio",
                "server",
                "--address",
                host.address() + ":9000",
                folder.resolve("objects").toString()),
            folder.resolve("log"));
    await()
        .atMost(Commands.LIMIT)
        .untilAsserted(() ->
            assertThat(host.get(url() + "/minio/health/cluster"))
                .as(Commands.read(this.folder.resolve("log")))
                .isPresent());
  }

  /** A bucket, as restic writes its address. */
  public String repository() {
    return "s3:" + url() + "/backups";
  }

  private String url() {
    return "http://" + host.address() + ":9000";
  }

  @Override
  public void close() {
    server.destroyForcibly().onExit().join();
  }
}
