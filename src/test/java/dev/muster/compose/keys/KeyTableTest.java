package dev.muster.compose.keys;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.compose.Generator;
import dev.muster.compose.keys.KeyTable.Row;
import dev.muster.compose.schema.ComposeFileSchema;
import dev.muster.compose.schema.ServiceForm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class KeyTableTest {
  private static final Path PAGE = Path.of("docs/reference/compose-keys.md");

  @Test
  void everyRuleIsForAKeyOfTheSpecification() {
    assertThat(KeyTable.all()).extracting(Row::key).containsAll(KeyTable.ruledKeys());
  }

  @Test
  void everyTopLevelAndServiceKeyHasARuleOfItsOwn() {
    assertThat(KeyTable.ruledKeys())
        .containsAll(ComposeFileSchema.PROJECT.fields().keySet())
        .containsAll(
            ServiceForm.SERVICE.fields().keySet().stream().map(key -> "services." + key).toList());
  }

  @Test
  void theGeneratorHasValuesForEveryServiceKey() {
    Set<String> generated = new TreeSet<>(List.of("image", "extends", "profiles", "network_mode"));
    Generator.keys().forEach(key -> generated.add(key.replace("!", "")));
    assertThat(generated).containsAll(ServiceForm.SERVICE.fields().keySet());
  }

  /** Run with -Dupdate=true to write the table anew. */
  @Test
  void thePageHasTheTableOfTheCode() throws IOException {
    String page = Files.readString(PAGE);
    String expected =
        page.substring(0, page.indexOf("| Keys |"))
            + "| Keys | Docker | Process |\n|---|---|---|\n"
            + table();
    if (Boolean.getBoolean("update")) {
      Files.writeString(PAGE, expected);
    }
    assertThat(Files.readString(PAGE)).isEqualTo(expected);
  }

  /** Keys with the same verdicts share a row. Those that containers honour come first. */
  private static String table() {
    Map<String, List<String>> keys = new LinkedHashMap<>();
    KeyTable.all().stream()
        .filter(row -> KeyTable.ruledKeys().contains(row.key()))
        .toList()
        .stream()
        .sorted(
            Comparator.comparing((Row row) -> row.docker().effect())
                .thenComparing(row -> row.process().effect()))
        .forEach(row ->
            keys.computeIfAbsent(verdicts(row), _ -> new ArrayList<>())
                .add("`" + row.key().replaceFirst("^services\\.", ".") + "`"));
    return keys.entrySet().stream()
        .map(row -> "| " + String.join(", ", row.getValue()) + " | " + row.getKey() + " |\n")
        .collect(Collectors.joining());
  }

  private static String verdicts(Row row) {
    boolean same = row.process().equals(row.docker()) && !row.docker().isHonoured();
    return cell(row.docker()) + " | " + (same ? "the same" : cell(row.process()));
  }

  private static String cell(KeySupport support) {
    return switch (support.effect()) {
      case HONOURED -> "honoured";
      case NO_EFFECT -> "no effect: " + support.reason();
      case REFUSED -> "refused: " + support.reason();
    };
  }
}
