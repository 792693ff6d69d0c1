package dev.propolis.engine.internal.ta;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The bytes are written out from the table of operations in docs/reference/stream-formats.md. */
class AnswerTest {
  private static Answer ok(String fields) {
    return new Answer(Status.OK, HexFormat.of().parseHex(fields.replace(" ", "")));
  }

  @ParameterizedTest
  @CsvSource({"00, false, false", "01, true, false", "02, false, true"})
  void ingestGivesItsSegmentsAndFlags(String flags, boolean gap, boolean unusable) {
    Answer answer =
        ok("0000000000000101 00000002 0000000000000003 0000000000000004 0000000000000005" + flags);

    assertThat(answer.ingested())
        .isEqualTo(
            new Answer.Ingested(257, 2, 3, 4, 5, gap, unusable, false, false, false, false, false));
    assertThat(answer.reference()).isEqualTo(257);
  }

  @Test
  void segmentGivesItsWindowAndTheNext() {
    assertThat(ok("0000000000000101 0000000000000002 0000000000000005 00").segment())
        .isEqualTo(new Answer.Segment(257, 2, 5, false));
    assertThat(ok("0000000000000000 0000000000000002 0000000000000005 01").segment())
        .isEqualTo(new Answer.Segment(0, 2, 5, true));
  }

  @Test
  void closeGivesAReferenceForEachFoldOrNone() {
    assertThat(
            ok("0000000000000001 0000000000000001 00 02 0000000000000101 0000000000000102")
                .closed())
        .isEqualTo(new Answer.Closed(1, 1, 0, List.of(257L, 258L)));
    assertThat(ok("0000000000000001 0000000000000009 03 00").closed())
        .isEqualTo(new Answer.Closed(1, 9, 3, List.of()));
  }

  @Test
  void outputSaysWhetherMoreFollows() {
    assertThat(ok("01 aabb").hasMore()).isTrue();
    assertThat(ok("00 aabb").hasMore()).isFalse();
    assertThat(ok("01 aabb").message()).containsExactly(0xAA, 0xBB);
  }

  @Test
  void helloFollowsItsKeyId() {
    assertThat(ok("11".repeat(16) + "aabb").hello()).containsExactly(0xAA, 0xBB);
  }

  @Test
  void usageHasSixNumbers() {
    assertThat(ok("00000001 00000002 00000003 00000004 00000005 00000006").usage())
        .isEqualTo(new Answer.Usage(1, 2, 3, 4, 5, 6));
  }

  @Test
  void statusesHaveTheCodesFromZeroAndNoOthers() {
    assertThat(IntStream.range(0, 256).mapToObj(Status::ofCode).flatMap(status -> status.stream()))
        .containsExactly(Status.values());
    assertThat(Status.ofCode(Status.values().length)).isEmpty();
  }
}
