package dev.propolis.query.internal.audit;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.propolis.protocol.internal.wire.FormatException;

/** Replays the corpus. With JAZZER_FUZZ=1, it looks for new inputs instead. */
class LogFuzzTest {
  @FuzzTest(maxDuration = "10m")
  void aSegmentIsRefusedOrSurvivesEncodingAgain(byte[] input) throws FormatException {
    LogSegment segment;
    try {
      segment = LogSegment.decode(input);
    } catch (FormatException e) {
      assertThat(e).hasMessageStartingWith("malformed log segment");
      return;
    }
    if (segment.records().size() < 1000) {
      assertThat(LogSegment.decode(LogEncoder.encode(segment))).hasToString(segment.toString());
    }
  }
}
