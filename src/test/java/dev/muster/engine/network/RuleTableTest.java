package dev.muster.engine.network;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RuleTableTest {
  @TempDir Path folder;

  /** The table is a file, and each change to it adds a byte to another. */
  private static final String NFT =
      """
      #!/bin/sh
      cd "${0%/*}"
      if [ "$1" = -f ]; then
        /bin/cat >table; echo >>changes
        if [ -e flush-next ]; then /bin/rm flush-next; : >table; echo >>changes; fi
      else
        /bin/cat table
      fi
      """;

  @Test
  void rulesThatAreFlushedJustAfterTheyWereWrittenArePutBack() throws IOException {
    Files.setAttribute(Files.writeString(folder.resolve("nft"), NFT), "unix:mode", 0755);
    Path changes = Files.createFile(folder.resolve("changes"));
    Files.createFile(folder.resolve("flush-next"));
    RuleTable table =
        new RuleTable(
            new NetworkTools(Map.of("PATH", folder.toString())),
            "t",
            () -> (int) Files.size(changes));

    table.apply("chain c {}\n", true);
    assertThat(folder.resolve("table")).isEmptyFile();
    table.apply("chain c {}\n", true);
    assertThat(folder.resolve("table")).content().contains("chain c");
    table.apply("chain c {}\n", true);
    assertThat(changes).as("rules that are in place are left alone").hasSize(3);
  }
}
