package dev.muster.engine.network;

import dev.muster.model.Bytes;
import dev.muster.support.Json;
import dev.muster.support.SafeFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/**
 * The name servers that this machine's Docker was told to give its containers. Its API does not
 * tell, so they are read from its command line and its configuration file.
 */
final class DockerResolvers {
  private static final Path NETWORK = Path.of("ns/net");

  private record Configuration(List<String> dns) {}

  private @Nullable ProcessHandle daemon;
  private List<String> servers = List.of();

  /** Empty if it uses the machine's. While Docker is down, its last ones stay. */
  List<String> current() throws IOException {
    if (daemon == null || !daemon.isAlive()) {
      ProcessHandle found =
          ProcessHandle.allProcesses().filter(DockerResolvers::isDaemon).findFirst().orElse(null);
      try {
        servers = found == null ? servers : of(found);
      } catch (JacksonException e) {
        throw new IOException("Docker's daemon.json is not valid: " + e.getOriginalMessage(), e);
      }
      daemon = found;
    }
    return servers;
  }

  private static boolean isDaemon(ProcessHandle process) {
    try {
      return Files.readString(folderOf(process).resolve("comm")).equals("dockerd\n")
          && Files.isSameFile(
              folderOf(process).resolve(NETWORK), Path.of("/proc/self").resolve(NETWORK));
    } catch (IOException ended) {
      return false;
    }
  }

  private static List<String> of(ProcessHandle daemon) {
    List<String> words = List.of(daemon.info().arguments().orElse(new String[0]));
    String file =
        valuesOf("--config-file", words).reduce("/etc/docker/daemon.json", (_, last) -> last);
    Stream<String> configured =
        SafeFiles.readIfPossible(
                folderOf(daemon).resolve(file.startsWith("/") ? "root" + file : "cwd/" + file))
            .map(Bytes::text)
            // Docker skips a byte order mark, and takes an empty file.
            .filter(text -> text.contains("{"))
            .map(text -> Json.read(text.substring(text.indexOf('{')), Configuration.class))
            .stream()
            .flatMap(configuration -> configuration.dns().stream());
    return Stream.concat(valuesOf("--dns", words), configured)
        .flatMap(value -> Stream.of(value.split(",", -1)))
        .filter(server -> server.matches("[\\p{XDigit}.:]+"))
        .toList();
  }

  private static Stream<String> valuesOf(String flag, List<String> words) {
    return IntStream.range(0, words.size())
        .mapToObj(at ->
            at > 0 && words.get(at - 1).equals(flag) ? flag + "=" + words.get(at) : words.get(at))
        .filter(word -> word.startsWith(flag + "="))
        .map(word -> word.substring(flag.length() + 1));
  }

  private static Path folderOf(ProcessHandle process) {
    return Path.of("/proc", Long.toString(process.pid()));
  }
}
