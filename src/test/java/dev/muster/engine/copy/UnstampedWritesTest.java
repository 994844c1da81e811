package dev.muster.engine.copy;

import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UnstampedWritesTest {
  @TempDir Path source;
  @TempDir Path copy;

  @Test
  void onlyWhatAWriterHoldsOrHasJustWrittenIsCopiedAgain() throws IOException {
    Instant now = Instant.now();
    for (String name : List.of("open", "mapped", "closed")) {
      write(name, now.minusSeconds(20));
    }
    write("open and old", now.minusSeconds(3_600));
    write("written meanwhile", now.plusSeconds(3_600));
    try (Arena mappings = Arena.ofConfined();
        FileChannel _ = FileChannel.open(source.resolve("open"), WRITE);
        FileChannel _ = FileChannel.open(source.resolve("open and old"), WRITE)) {
      try (FileChannel file = FileChannel.open(source.resolve("mapped"), READ, WRITE)) {
        file.map(FileChannel.MapMode.READ_WRITE, 0, 1, mappings);
      }
      UnstampedWrites.of(List.of(ProcessHandle.current().pid())).markAsChanged(source, copy);
    }

    assertThat(copy.toFile().listFiles(file -> file.lastModified() == 0))
        .extracting(File::getName)
        .containsExactlyInAnyOrder("open", "mapped", "written meanwhile");
  }

  private void write(String name, Instant stamp) throws IOException {
    for (Path folder : List.of(source, copy)) {
      Files.setLastModifiedTime(Files.writeString(folder.resolve(name), "x"), FileTime.from(stamp));
    }
  }
}
