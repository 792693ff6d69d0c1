package dev.propolis.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.engine.internal.ta.Answer;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.query.internal.manifest.Membership;
import dev.propolis.query.internal.manifest.Windowing;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Windows are one second long here, and a source may be left out after one more. */
class RosterTest {
  private Membership membership =
      new Membership(
          Bytes.copyOf(new byte[32]), Instant.EPOCH, 0, 0, 0, List.of(), Bytes.copyOf(new byte[0]));
  private Roster roster;

  private void start(int minSources, String... principals) throws Exception {
    roster =
        new Roster(
            new Windows(Windowing.of(1000, 1000), minSources, 1000),
            List.of(TopicFilter.of("in/+")),
            2);
    change(0, 0, principals);
  }

  private void change(long fromTime, long nextWindow, String... principals) {
    membership = membership.next(fromTime, List.of(List.of(principals)), Instant.EPOCH);
    roster.apply(membership, nextWindow);
  }

  private Source source(String principal) {
    return roster.sourcesOf(principal).get(0);
  }

  private static void advance(Source source, long watermark) {
    source.onIngested(
        new Answer.Ingested(
            0,
            0,
            0,
            watermark,
            0,
            false,
            false,
            watermark == Windows.END,
            false,
            false,
            false,
            false));
  }

  @Test
  void sourcesAreDealtToTheWorkersInTurn() throws Exception {
    start(0, "a", "b", "c");

    assertThat(List.of(source("a").worker, source("b").worker, source("c").worker))
        .containsExactly(0, 1, 0);
    assertThat(roster.withId(1)).isSameAs(source("b"));
    assertThat(roster.sourcesOf("stranger")).isEmpty();
  }

  @Test
  void slowestSourceDecidesWhenNoneMayBeLeftOut() throws Exception {
    start(0, "a", "b");
    advance(source("a"), 9000);
    assertThat(roster.closable(0, false, true)).isNegative();

    advance(source("b"), 2000);
    assertThat(roster.closable(0, false, true)).isEqualTo(1);
  }

  @Test
  void silentSourceIsLeftOutOnceTheMinimumIsPastTheSilence() throws Exception {
    start(2, "a", "b", "silent");
    advance(source("a"), 9000);
    advance(source("b"), 1999);
    assertThat(roster.closable(0, false, true)).isNegative();

    advance(source("b"), 3000);
    assertThat(roster.closable(0, false, true)).isEqualTo(1);
  }

  @Test
  void sourceWhoseBatchesWaitIsLeftOutOnlyWithoutPatience() throws Exception {
    start(1, "a", "queued");
    advance(source("a"), 2000);
    source("queued")
        .queue
        .add(new Source.Sealed("in/q", new byte[0], 0, 0, new CompletableFuture<>()));

    assertThat(roster.closable(0, true, true)).isNegative();
    assertThat(roster.closable(0, false, true)).isZero();
  }

  @Test
  void sourceThatHasEndedShutsOthersOutOnlyAsFarAsItsEventsGo() throws Exception {
    start(1, "ended", "silent");
    source("ended").onSegment(2);
    advance(source("ended"), Windows.END);

    assertThat(roster.closable(0, false, true)).isEqualTo(2);
    assertThat(roster.closable(3, false, true)).isLessThan(3);
  }

  @Test
  void newcomerHoldsUpOnlyTheWindowsFromItsStart() throws Exception {
    start(0, "a");
    change(3000, 0, "a", "new");
    advance(source("a"), 9000);

    assertThat(roster.closable(0, false, true)).isEqualTo(2);
    assertThat(roster.closable(3, false, true)).isLessThan(3);
  }

  @Test
  void membershipThatComesLateAppliesFromTheFirstOpenWindow() throws Exception {
    start(0, "a");
    change(3000, 5, "a", "new");

    assertThat(source("new").from).isEqualTo(5);
  }

  @Test
  void leaverIsNotAwaitedAndIsForgottenAfterTheLastWindowWithItsEvents() throws Exception {
    start(0, "a", "leaver");
    source("leaver").onSegment(4);
    change(2000, 0, "a");
    advance(source("a"), 9000);
    assertThat(roster.closable(0, false, true)).isEqualTo(4);

    roster.forgetBefore(4);
    assertThat(roster.size()).isEqualTo(2);

    roster.forgetBefore(5);
    assertThat(roster.sourcesOf("leaver")).isEmpty();
    assertThat(roster.closable(5, false, true)).isEqualTo(8);
  }

  @Test
  void principalThatReturnsIsANewSourceBesideItsOldOne() throws Exception {
    start(0, "a", "back");
    change(2000, 0, "a");
    change(4000, 0, "a", "back");

    assertThat(roster.sourcesOf("back"))
        .extracting(source -> List.of(source.from, source.until))
        .containsExactlyInAnyOrder(List.of(0L, 2L), List.of(4L, Windows.END));
  }
}
