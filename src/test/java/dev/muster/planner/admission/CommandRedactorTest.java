package dev.muster.planner.admission;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CommandRedactorTest {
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
          serve --password=p@ssw0rd        | serve --password=***
          serve redis://app:p@s/s@db/0     | serve redis://app:***@db/0
          clone https://t0k3n@forge/app    | clone https://***@forge/app
          serve http://db:5432/app         | serve http://db:5432/app
          """)
  void aCommandIsShownWithoutWhatMayBeSecret(String command, String shown) {
    assertThat(new CommandRedactor(Stream.of("from-the-shell")).of(List.of(command.split(" ", -1))))
        .isEqualTo(shown);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Authorization: Bearer hunter2",
        "Authorization: Basic hunter2",
        "--password=two hunter2",
        "serve --password 'two hunter2' --quiet",
        "API_KEY=\"two hunter2\" serve",
        "ALTER USER app IDENTIFIED BY 'hunter2'"
      })
  void aSecretInAWordWithSpacesIsNotShown(String word) {
    assertThat(new CommandRedactor(Stream.of()).of(List.of("run", word))).doesNotContain("hunter2");
  }

  @Test
  void aValueIsNotShownOnceTheCommandHasSplitIt() {
    CommandRedactor words = new CommandRedactor(Stream.of("correct horse", "ab\"cd\"ef"));

    assertThat(words.of(List.of("serve", "correct", "horse", "abcdef")))
        .isEqualTo("serve *** *** ***");
  }

  @Test
  @Timeout(10)
  void aLongWordDoesNotHoldUpThePlan() {
    String word = "0f".repeat(200_000);

    assertThat(new CommandRedactor(Stream.of()).of(List.of(word, "key=" + word)))
        .isEqualTo(word + " key=***");
  }
}
