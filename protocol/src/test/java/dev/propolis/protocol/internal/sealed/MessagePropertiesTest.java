package dev.propolis.protocol.internal.sealed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.propolis.protocol.internal.wire.FormatException;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MessagePropertiesTest {
  private static final HexFormat HEX = HexFormat.of();

  @Test
  void payloadFormatIndicatorIsWrittenAsInMqttAndOnlyIfSet() throws Exception {
    MessageProperties text = new MessageProperties(true, "a", null, null, List.of());

    assertThat(HEX.formatHex(text.encode())).isEqualTo("0101" + "03000161");
    assertThat(MessageProperties.parse(text.encode())).isEqualTo(text);
    assertThat(MessageProperties.NONE.encode()).isEmpty();
    assertThat(MessageProperties.parse(new byte[0]).utf8Payload()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"01", "0100", "0102", "01010101"})
  void indicatorThatIsCutShortNotOneOrRepeatedIsRefused(String encoded) {
    assertThatThrownBy(() -> MessageProperties.parse(HEX.parseHex(encoded)))
        .isInstanceOf(FormatException.class);
  }
}
