package dev.muster.engine.firewall;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.support.SafeFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DaemonFinderTest {
  private @TempDir Path proc;

  @Test
  void findsAProcessThatTakesTheNameLateAndForgetsOneThatHasEnded() throws IOException {
    Files.createFile(Files.createDirectories(proc.resolve("self/ns")).resolve("net"));
    DaemonFinder finder = new DaemonFinder(proc, "firewalld");
    Path old = process(7, "sh");
    finder.find(false);
    Path young = process(8, "systemd");
    assertThat(finder.find(false)).isEmpty();

    process(7, "firewalld");
    process(8, "firewalld");
    assertThat(finder.find(false)).containsExactly(young);
    assertThat(finder.find(true)).containsExactlyInAnyOrder(old, young);

    SafeFiles.deleteTree(young);
    assertThat(finder.find(false)).containsExactly(old);
  }

  private Path process(int pid, String name) throws IOException {
    Path folder = proc.resolve(Integer.toString(pid));
    if (!Files.exists(folder)) {
      Files.createSymbolicLink(
          Files.createDirectory(folder).resolve("ns"), proc.resolve("self/ns"));
    }
    Files.writeString(folder.resolve("comm"), name + "\n");
    return folder;
  }
}
