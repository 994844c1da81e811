package dev.muster.testbed;

import static org.awaitility.Awaitility.await;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A network namespace that stands for a machine. It shares this one's files.
 *
 * @param address where the other hosts of its {@link TestNetwork} reach it
 */
public record TestHost(String namespace, String address) {
  /** The words that, put before a command, run it on this host. */
  public List<String> prefix() {
    return List.of("nsenter", "--net=/run/netns/" + namespace);
  }

  public Commands.Result run(String... command) {
    return Commands.run(Commands.join(prefix(), command));
  }

  /** The body of a successful answer to a GET from this host; else empty. */
  public Optional<String> get(String url) {
    Commands.Result result = run("curl", "-fsS", "--noproxy", "*", "--max-time", "10", url);
    return result.exit() == 0 ? Optional.of(result.out()) : Optional.empty();
  }

  /** Kills what was started on this host, with its children in other namespaces. */
  void killProcesses() {
    // A wireguard-go that is killed leaves its socket, in a folder that all hosts share.
    run(
        "sh",
        "-c",
        "for device in $(ip -oneline link | grep -o 'mw[0-9a-f]*'); do rm -f /run/wireguard/$device.sock; done");
    await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .atMost(Commands.LIMIT)
        .until(() -> {
          List<ProcessHandle> left = processes();
          left.forEach(ProcessHandle::destroyForcibly);
          return left.isEmpty();
        });
  }

  private List<ProcessHandle> processes() {
    return Commands.output("ip", "netns", "pids", namespace)
        .lines()
        .flatMap(pid -> ProcessHandle.of(Long.parseLong(pid)).stream())
        .flatMap(process -> Stream.concat(process.descendants(), Stream.of(process)))
        .toList();
  }

  /** Fetches the first page of a site at {@code address}, trusting only {@code root}. */
  public Commands.Result getSite(String site, String address, Path root) {
    return run(
        "curl",
        "-fsS",
        "--noproxy",
        "*",
        "--max-time",
        "20",
        "--cacert",
        root.toString(),
        "--resolve",
        site + ":443:" + address,
        "https://" + site + "/");
  }
}
