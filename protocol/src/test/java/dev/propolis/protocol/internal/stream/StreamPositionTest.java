package dev.propolis.protocol.internal.stream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.propolis.protocol.internal.sealed.Content;
import dev.propolis.protocol.internal.sealed.MessageProperties;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class StreamPositionTest {
  private static final Bytes RUN = Bytes.copyOf(HexFormat.of().parseHex("11".repeat(16)));
  private static final StreamPosition FIRST =
      new StreamPosition(
          "a/+",
          RUN,
          1,
          2,
          3,
          false,
          true,
          Optional.of(new StreamPosition.Previous(Bytes.copyOf(new byte[16]), 9)));
  private static final StreamPosition LAST =
      new StreamPosition("#", RUN, 7, 0, 8, true, false, Optional.empty());

  @Test
  void hasTheDocumentedLayout() {
    byte[] encoded = StreamPosition.encode(List.of(FIRST));

    assertThat(HexFormat.of().formatHex(encoded))
        .isEqualTo(
            "0003612f2b"
                + "11".repeat(16)
                + "0000000000000001"
                + "0000000000000002"
                + "0000000000000003"
                + "06"
                + "00".repeat(16)
                + "0000000000000009");
    assertThat(encoded).hasSize(StreamPosition.greatestSize("a/+"));
  }

  @Test
  void travelsBehindThePayload() throws FormatException {
    Content read = Content.parse(2, positioned("{}", 0));

    assertThat(read.payload()).asString(UTF_8).isEqualTo("{}");
    assertThat(StreamPosition.parse(read.positions())).containsExactly(FIRST, LAST);
    assertThat(Content.parse(2, Content.EMPTY.encode()).positions()).isEmpty();
  }

  @Test
  void payloadsThatFitTheRoomLookAlike() throws FormatException {
    assertThat(positioned("", 256)).hasSameSizeAs(positioned("x".repeat(256), 256));
  }

  @Test
  void positionsDoNotEnlargeTheLargestContentThatAQueryReads() throws FormatException {
    Content largest =
        Content.of(
            MessageProperties.NONE,
            new byte[Content.MAX_QUERIED_PAYLOAD_SIZE + Content.MAX_PROPERTIES_SIZE]);

    assertThat(largest.withPositions(new byte[Content.MAX_POSITIONS_SIZE], 0).encode())
        .hasSameSizeAs(largest.encode());
  }

  @Test
  void refusesAnUnknownFlagAndACutPosition() {
    byte[] encoded = StreamPosition.encode(List.of(LAST));
    assertThatThrownBy(() -> StreamPosition.parse(Arrays.copyOf(encoded, encoded.length - 1)))
        .hasMessageContaining("cut short");
    encoded[encoded.length - 1] = 8;
    assertThatThrownBy(() -> StreamPosition.parse(encoded)).hasMessageContaining("unknown flag");
  }

  private static byte[] positioned(String payload, int room) throws FormatException {
    return Content.of(MessageProperties.NONE, payload.getBytes(UTF_8))
        .withPositions(StreamPosition.encode(List.of(FIRST, LAST)), room)
        .encode();
  }
}
