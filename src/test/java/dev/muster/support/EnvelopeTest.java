package dev.muster.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.muster.model.Bytes;
import dev.muster.model.ProblemException;
import java.util.List;
import org.junit.jupiter.api.Test;

class EnvelopeTest {
  private final AgeKey key = AgeKey.generate();
  private final EnvelopeOpener opener = new EnvelopeOpener(key);

  @Test
  void valuesOfSeveralControllersAndPlainAgeFilesOpenInAnyOrder() {
    Envelope first = Envelope.to(key.recipient());
    List<Bytes> sealed =
        List.of(
            first.seal("one"),
            Envelope.to(key.recipient()).seal("two"),
            AgeKey.seal(key.recipient(), Json.bytes("three")),
            first.seal("four"));

    assertThat(sealed)
        .map(each -> opener.open(each, String.class))
        .containsExactly("one", "two", "three", "four");
    assertThat(sealed.getLast().text()).doesNotContain("four");
  }

  @Test
  void anotherKeyOrADamagedValueOpensNothing() {
    byte[] whole = Envelope.to(key.recipient()).seal("secret").toArray();

    assertThatThrownBy(
            () -> new EnvelopeOpener(AgeKey.generate()).open(Bytes.of(whole), String.class))
        .isInstanceOf(ProblemException.class);
    for (int at = 0; at < whole.length; at++) {
      Bytes cut = Bytes.of(whole, 0, at);
      byte[] flipped = whole.clone();
      flipped[at] ^= 4;
      assertThatThrownBy(() -> opener.open(cut, String.class)).isInstanceOf(ProblemException.class);
      assertThatThrownBy(() -> opener.open(Bytes.of(flipped), String.class))
          .isInstanceOf(ProblemException.class);
    }
  }
}
