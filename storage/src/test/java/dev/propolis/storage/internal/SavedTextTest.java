package dev.propolis.storage.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SavedTextTest {
  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
  void markNamesTheEncodingAndIsDropped(String charset) throws IOException {
    assertThat(SavedText.decode("\uFEFFGröße".getBytes(charset))).isEqualTo("Größe");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "a", "Größe"})
  void textWithoutAMarkIsUtf8(String text) {
    assertThat(SavedText.decode(text.getBytes(UTF_8))).isEqualTo(text);
  }
}
