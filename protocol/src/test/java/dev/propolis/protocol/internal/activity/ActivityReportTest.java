package dev.propolis.protocol.internal.activity;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ActivityReportTest {
  private static final String WIDEST = "€".repeat(300);

  @Test
  void textIsCutOnceAndNeverWithinACharacter() {
    for (String text :
        List.of("\0".repeat(300), "😀".repeat(300), "a" + "😀".repeat(300), WIDEST)) {
      String cut = ReportedText.of(text);
      assertThat(cut)
          .hasSizeLessThanOrEqualTo(ReportedText.MAX_LENGTH)
          .endsWith("...")
          .isEqualTo(ReportedText.of(cut));
    }
  }

  @Test
  void theFullestReportFitsARequest() {
    String rest =
        new ActivityReport(
                Long.MIN_VALUE,
                Long.MAX_VALUE,
                Integer.MAX_VALUE,
                List.of(),
                Collections.nCopies(ActivityReport.MAX_CLOSED, Long.MAX_VALUE),
                List.of(),
                Collections.nCopies(
                    ActivityReport.MAX_CERTIFICATES,
                    new ReportedCertificate(WIDEST, Instant.now())))
            .write();

    assertThat(
            rest.getBytes(UTF_8).length
                + ActivityReport.ROOM_FOR_CONNECTIONS
                + ActivityReport.ROOM_FOR_REFUSALS)
        .isLessThan(128 * 1024);
  }

  @Test
  void aTallyGivesNoMoreThanFitsAndKeepsTheRest() {
    RefusalTally tally = new RefusalTally(100, 100);
    IntStream.range(0, 50)
        .forEach(i -> tally.note("e", "", i + WIDEST, WIDEST, "r", WIDEST, Instant.EPOCH));

    int taken = 0;
    while (!tally.isEmpty()) {
      List<ReportedRefusal> batch = tally.take(100);
      assertThat(batch.stream().mapToInt(ReportedRefusal::size).sum())
          .isBetween(1, ActivityReport.ROOM_FOR_REFUSALS);
      taken += batch.size();
    }
    assertThat(taken).isEqualTo(50);
  }

  @Test
  void aFloodOfTopicsAndIdentifiersHidesNoOtherClient() {
    RefusalTally tally = new RefusalTally(2, 5);
    IntStream.range(0, 1000)
        .forEach(
            i ->
                tally.note(
                    "e", i % 2 == 0 ? "noisy" : "", "id" + i, "t" + i, "r", "", Instant.EPOCH));
    tally.note("e", "quiet", "quiet", "t", "r", "", Instant.EPOCH);
    tally.note("e", "beyond", "beyond", "t", "r", "", Instant.EPOCH);

    assertThat(tally.take(100))
        .extracting(ReportedRefusal::client, ReportedRefusal::topic, ReportedRefusal::count)
        .containsExactly(
            tuple("noisy", "t0", 1),
            tuple("", "t1", 1),
            tuple("noisy", "", 499),
            tuple("", "", 499),
            tuple("quiet", "", 1));
  }
}
