package dev.propolis.protocol.internal.policy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.propolis.protocol.internal.wire.FormatException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NamesTest {
  @ParameterizedTest
  @CsvSource({
    "bed1, bed1, bed1",
    "aa:bb:cc:00:11:22, aa%3Abb%3Acc%3A00%3A11%3A22, aa:bb:cc:00:11:22",
    "ann+pump@example.org, ann%2Bpump@example.org, ann%2Bpump@example.org",
    "Küche 1, K%C3%BCche%201, Küche 1",
    "病房 1, %E7%97%85%E6%88%BF%201, 病房 1"
  })
  void nameHasOneFormInAClientIdentifierAndOneInATopic(String name, String clientId, String level)
      throws Exception {
    assertThat(Names.check(name)).isEqualTo(name);
    assertThat(Names.inClientId(name)).isEqualTo(clientId);
    assertThat(Names.inTopic(name)).isEqualTo(level);
    assertThat(Names.principalOf(clientId)).isEqualTo(name);
    assertThat(Names.principalOf(clientId + ":a:b")).isEqualTo(name);
    assertThat(Names.ownsClientId(name, clientId + ":a")).isTrue();
  }

  @Test
  void colonInANameIsNotTheOneBeforeASuffix() {
    assertThat(Names.ownsClientId("aa:bb", "aa:bb")).isFalse();
    assertThat(Names.ownsClientId("aa", Names.inClientId("aa:bb"))).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"%61a", "a%3ab", "a%", "a%FF", "a+%3Ab"})
  void anotherSpellingIsNobodysClientIdentifier(String clientId) {
    assertThat(Names.principalOf(clientId)).isEqualTo(clientId);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        " a",
        "a ",
        "a  b",
        "a\tb",
        "a\u00a0b",
        "a\u3000b",
        "a/b",
        "a#",
        "+",
        "a+",
        "a:",
        ":a",
        "$a",
        "=a",
        "-a",
        "a%2Bb",
        "a\\b",
        "a,b",
        "a\"b",
        "a\u200bb",
        "a\u202eb",
        "a\u00adb",
        "a\ufffd",
        "a\ud800",
        "a\ue000",
        "\u0308a",
        "Ku\u0308che",
        "\uff41",
        "\ufb01t",
        "\u212a1",
        "üüüüüüüüüüüüüüüüüüüüüüüüüüüüüüüüa"
      })
  void nameThatCouldDeceiveOrBreakOutIsRefused(String name) {
    assertThatThrownBy(() -> Names.check(name)).isInstanceOf(FormatException.class);
  }
}
