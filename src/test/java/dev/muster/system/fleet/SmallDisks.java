package dev.muster.system.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.testbed.Commands;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A file system for each machine's home. Make it before the fleet, so that Docker sees it. */
final class SmallDisks implements AutoCloseable {
  private final Path folder = Files.createTempDirectory("disks");
  private final List<String> nodes;

  SmallDisks(List<String> nodes) throws IOException {
    this.nodes = nodes;
    for (String node : nodes) {
      Path disk = Files.createDirectory(folder.resolve(node));
      Commands.output("mount", "-t", "tmpfs", "-o", "size=1g,mode=700", "tmpfs", disk.toString());
    }
  }

  void holdHomeOf(Machine machine) {
    try {
      Files.createSymbolicLink(machine.muster().home(), folder.resolve(machine.name()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void fill(String node) {
    assertThat(Commands.run(List.of("cp", "/dev/zero", filler(node).toString())).err())
        .contains("No space left");
  }

  void free(String node) throws IOException {
    Files.delete(filler(node));
  }

  private Path filler(String node) {
    return folder.resolve(node).resolve("filler");
  }

  @Override
  public void close() {
    nodes.forEach(node -> Commands.output("umount", "--lazy", folder.resolve(node).toString()));
  }
}
