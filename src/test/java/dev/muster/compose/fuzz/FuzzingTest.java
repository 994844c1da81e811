package dev.muster.compose.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.muster.compose.Folder;
import dev.muster.compose.Generator;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FuzzingTest {
  private static final List<String> SPLINTERS =
      List.of(
          "",
          "null",
          "[]",
          "{}",
          "!reset ",
          "!override ",
          "-1",
          "1e99",
          "NaN",
          "5%",
          "\"\"",
          "${",
          "${U:?}",
          "${MUSTER_ID}",
          "*a",
          "&a ",
          "[[a]]",
          "{a: b}",
          "[null]",
          "x-muster: {a: 1}, ",
          "2001-01-01",
          "\\",
          "\n",
          "\t");

  @Test
  void damagedFilesAreReadOrRefusedWithProblems() {
    for (int seed = 0; seed < Integer.getInteger("seeds", 600); seed++) {
      Generator generator = new Generator(seed, 0.1);
      readDamaged(generator.project() + "\u0001" + generator.override(), seed);
    }
  }

  @Test
  void damagedExtensionsAreReadOrRefusedWithProblems(@TempDir Path path) {
    assertThat(new Folder(path).compose(Seeds.EXTENSIONS).spec().services()).hasSize(5);
    for (int seed = 0; seed < Integer.getInteger("seeds", 600); seed++) {
      readDamaged(Seeds.EXTENSIONS, seed);
    }
  }

  private static void readDamaged(String whole, int seed) {
    Random random = new Random(seed);
    StringBuilder text = new StringBuilder(whole);
    for (int cuts = 1 + random.nextInt(4); cuts > 0; cuts--) {
      int start = text.indexOf(": ", random.nextInt(text.length())) + 2;
      Matcher value =
          Pattern.compile("\"[^\"]*\"|\\[[^\\[\\]]*]|\\{[^{}]*}|[\\w./-]*")
              .matcher(text)
              .region(start, text.length());
      text.replace(
          start,
          value.lookingAt() ? value.end() : start,
          SPLINTERS.get(random.nextInt(SPLINTERS.size())));
    }
    assertThatCode(() -> Fuzzing.Reader.fuzzerTestOneInput(text.toString().getBytes(UTF_8)))
        .as("seed %d", seed)
        .doesNotThrowAnyException();
  }
}
