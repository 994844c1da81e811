package dev.muster.planner.admission;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ShownWordsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          serve --workers 4                | serve --workers 4
          serve from-the-shell             | serve ***
          serve --password=hunter2 --quiet | serve --password=*** --quiet
          serve --requirepass hunter2      | serve --requirepass ***
          serve redis://app:hunter2@db/0   | serve redis://app:***@db/0
          mysql -phunter2                  | mysql -p***
          """)
  void aCommandIsShownWithoutWhatMayBeSecret(String command, String shown) {
    assertThat(new ShownWords(Stream.of("from-the-shell")).of(List.of(command.split(" ", -1))))
        .isEqualTo(shown);
  }
}
