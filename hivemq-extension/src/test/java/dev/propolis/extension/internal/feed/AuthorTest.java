package dev.propolis.extension.internal.feed;

import static dev.propolis.protocol.internal.ace.RefusalReason.AUTHOR_LOST_RIGHT;
import static dev.propolis.protocol.internal.ace.RefusalReason.AUTHOR_REVOKED;
import static dev.propolis.protocol.internal.ace.RefusalReason.CLIENT_REVOKED;
import static dev.propolis.protocol.internal.ace.RefusalReason.RETAINED_EXPIRED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.extension.internal.as.StateFile;
import dev.propolis.extension.internal.broker.Refusal;
import dev.propolis.protocol.internal.ace.ConfirmationKey;
import dev.propolis.protocol.internal.ace.RefusalReason;
import dev.propolis.protocol.internal.ace.TokenClaims;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.feed.FeedJson;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.wire.FormatException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What ends a stored message. Its token has the revision 50, and expires at the time 1000. */
class AuthorTest {
  private static final long EXPIRY = 1000;
  private static final long LATER = 1_000_000;
  private static final TokenClaims TOKEN =
      new TokenClaims(
          "as",
          "broker",
          "a",
          "t",
          Instant.EPOCH,
          Instant.ofEpochMilli(EXPIRY),
          new ConfirmationKey.Symmetric(Secret.generate()),
          new Policy(List.of(), List.of(), List.of()),
          50,
          Optional.empty());
  private static final String AUTHOR = Author.of(TOKEN, false, FeedState.EMPTY).encode();
  private static final String ALLOWED = "'allow': [{'action': 'pub', 'filter': '#'}], 'deny': []";
  private static final String ACTIVE = "'revoked': false, 'tokens_from': 0, ";
  private static final String RETIRED = "'revoked': true, 'retired': true, 'tokens_from': 0, ";
  private static final String REVOKED = "'revoked': true, 'tokens_from': 0, ";
  private static final String TOKEN_REVOKED =
      page("", "{'jti': 't', 'until': 1000, 'client': 'a', 'issued': 50}", "");
  private static final String FEED_BEFORE_UPGRADE = topics("'keep_retained': ['kept/#']");

  @TempDir Path folder;

  private static String page(String clients, String tokens, String rest) {
    return "{'version': 1, 'revision': 99, 'more': false, 'clients': [%s], 'tokens': [%s]%s}"
        .formatted(clients, tokens, rest)
        .replace('\'', '"');
  }

  private static String authorization(long revision, String members) {
    return page("{'client': 'a', 'revision': " + revision + ", " + members + "}", "", "");
  }

  private static String topics(String members) {
    return page("", "", ", 'topics': {'protect': [], " + members + "}");
  }

  private static FeedState after(String... pages) throws FormatException {
    FeedState state = FeedState.EMPTY;
    for (String page : pages) {
      state = state.with(FeedJson.parse(page), Instant.ofEpochMilli(LATER));
    }
    // As after a restart.
    return FeedState.EMPTY.with(
        FeedJson.parse(FeedJson.write(state.asPage())), Instant.ofEpochMilli(LATER));
  }

  private static Clock at(long millis) {
    return Clock.fixed(Instant.ofEpochMilli(millis), ZoneOffset.UTC);
  }

  private static Optional<RefusalReason> end(
      String encodedAuthor, String topic, FeedState feed, long millis) {
    return Optional.ofNullable(Author.refuseRetained(encodedAuthor, topic, feed, at(millis)))
        .map(Refusal::reason);
  }

  private static Optional<RefusalReason> end(FeedState feed) {
    return end(AUTHOR, "x", feed, LATER);
  }

  private static Optional<RefusalReason> withholdsWill(FeedState feed) {
    return Optional.ofNullable(
            Author.of(TOKEN, true, FeedState.EMPTY).refuseWill("x", feed, at(LATER)))
        .map(Refusal::reason);
  }

  @Test
  void retainedMessageAndWillOutliveTheirToken() throws Exception {
    for (long revision : List.of(10L, 60L)) {
      FeedState feed = after(authorization(revision, ACTIVE + ALLOWED));
      assertThat(end(feed)).isEmpty();
      assertThat(end(Author.of(TOKEN, true, FeedState.EMPTY).encode(), "x", feed, LATER)).isEmpty();
    }
  }

  @Test
  void tokenSettingEndsItWithItsTokenUnlessAnotherKeepsIt() throws Exception {
    FeedState feed = after(topics("'keep_retained': ['s/kept'], 'end_retained': ['s/#']"));

    assertThat(end(AUTHOR, "s/x", feed, EXPIRY - 1)).isEmpty();
    assertThat(end(AUTHOR, "s/x", feed, EXPIRY)).contains(RETAINED_EXPIRED);
    assertThat(end(AUTHOR, "s/kept", feed, LATER)).isEmpty();
    assertThat(end(AUTHOR, "other", feed, LATER)).isEmpty();
  }

  @Test
  void messageThatWasNotPublishedAsRetainedIsNotKept() throws Exception {
    assertThat(end(Author.ofQueued(TOKEN).encode(), "x", after(), LATER))
        .contains(RETAINED_EXPIRED);
  }

  @Test
  void revokedTokenEndsItBeyondItsExpiryEvenWhereItIsKept() throws Exception {
    FeedState feed =
        after(TOKEN_REVOKED, topics("'keep_retained': ['#']"), authorization(60, ACTIVE + ALLOWED));

    assertThat(end(feed)).contains(RETAINED_EXPIRED);
    assertThat(withholdsWill(feed)).isEmpty();
  }

  @Test
  void recordIsDroppedOnlyOnceTheAuthorizationCoversItAndNoRestoreUndoesThat() throws Exception {
    String upTo = authorization(60, "'revoked': false, 'tokens_from': 50, " + ALLOWED);
    String past = authorization(61, "'revoked': false, 'tokens_from': 51, " + ALLOWED);
    FeedState restored = after(TOKEN_REVOKED, past, authorization(10, ACTIVE + ALLOWED));

    assertThat(end(after(TOKEN_REVOKED, upTo))).contains(RETAINED_EXPIRED);
    assertThat(restored.asPage().tokens()).isEmpty();
    assertThat(end(restored)).contains(RETAINED_EXPIRED);
  }

  @ParameterizedTest
  @ValueSource(longs = {10, 60})
  void allowRuleThatExpiresEndsItWhicheverIsNewer(long revision) throws Exception {
    FeedState feed =
        after(
            authorization(
                revision,
                ACTIVE + "'allow': [{'action': 'pub', 'filter': 'x', 'until': 5000}], 'deny': []"));

    assertThat(end(AUTHOR, "x", feed, 4999)).isEmpty();
    assertThat(end(AUTHOR, "x", feed, 5000)).contains(AUTHOR_LOST_RIGHT);
    assertThat(withholdsWill(feed)).contains(AUTHOR_LOST_RIGHT);
  }

  @Test
  void denyRuleFromBeforeTheTokenNeitherEndsItNorHidesAnExpiry() throws Exception {
    FeedState feed =
        after(
            authorization(
                10,
                ACTIVE
                    + "'allow': [{'action': 'pub', 'filter': 'x', 'until': 1000}], "
                    + "'deny': [{'action': 'pub', 'filter': 'x'}]"));

    assertThat(end(AUTHOR, "x", feed, 999)).isEmpty();
    assertThat(end(AUTHOR, "x", feed, 1000)).contains(AUTHOR_LOST_RIGHT);
  }

  @Test
  void authorizationThatLacksTheTokensRuleEndsItOnlyIfItIsNewer() throws Exception {
    String outdated =
        ACTIVE + "'allow': [{'action': 'pub', 'filter': 'x', 'until': 500}], 'deny': []";

    assertThat(end(after(authorization(10, outdated)))).isEmpty();
    assertThat(end(after(authorization(60, outdated)))).contains(AUTHOR_LOST_RIGHT);
  }

  @Test
  void retiredClientIsRefusedAndWhatItSentStaysUnlessItHadEnded() throws Exception {
    String retired = authorization(60, RETIRED + ALLOWED);
    FeedState feed = after(retired);

    assertThat(feed.isRevoked("a")).isTrue();
    assertThat(feed.refuse(TOKEN))
        .isEqualTo(Refusal.notAuthorized(CLIENT_REVOKED, "the client is retired"));
    assertThat(end(feed)).isEmpty();
    assertThat(withholdsWill(feed)).isEmpty();
    assertThat(end(after(TOKEN_REVOKED, retired))).contains(RETAINED_EXPIRED);
    assertThat(end(after(authorization(60, RETIRED + "'allow': [], 'deny': []"))))
        .contains(AUTHOR_LOST_RIGHT);
  }

  @Test
  void suspensionEndsTheTokenAndKeepsWhatItRetainedUnlessThatHadEnded() throws Exception {
    String suspended =
        authorization(60, "'revoked': false, 'tokens_from': 60, 'retained_from': 0, " + ALLOWED);
    String reset = authorization(55, "'revoked': false, 'tokens_from': 55, " + ALLOWED);

    assertThat(after(suspended).refuse(TOKEN)).isNotNull();
    assertThat(end(after(suspended))).isEmpty();
    assertThat(end(after(TOKEN_REVOKED, suspended))).contains(RETAINED_EXPIRED);
    assertThat(end(after(reset, suspended))).contains(RETAINED_EXPIRED);
  }

  @Test
  void retirementLeadsOnlyToRevocation() throws Exception {
    String retired = authorization(60, RETIRED + ALLOWED);
    String revoked = authorization(70, REVOKED + ALLOWED);

    assertThat(after(retired, authorization(70, ACTIVE + ALLOWED)).isRevoked("a")).isTrue();
    assertThat(end(after(retired, revoked))).contains(AUTHOR_REVOKED);
    assertThat(withholdsWill(after(revoked, authorization(80, RETIRED + ALLOWED))))
        .contains(AUTHOR_REVOKED);
  }

  private FeedState startAt(long millis) {
    try (Feed feed =
        Feed.start(
            (after, wait) -> new CompletableFuture<>(),
            new StateFile(folder.resolve("feed.json")),
            at(millis))) {
      return feed.state();
    }
  }

  @Test
  void upgradeRevivesNothingAndEndsNothingWhateverIsSetLater() throws Exception {
    Files.writeString(folder.resolve("feed.json"), FEED_BEFORE_UPGRADE);
    startAt(2000);
    Files.writeString(
        folder.resolve("feed.json"), topics("'keep_retained': ['x'], 'end_retained': []"));
    FeedState feed = startAt(9000);

    assertThat(end("1 a 50 2000 p t", "x", feed, LATER)).contains(RETAINED_EXPIRED);
    assertThat(end("1 a 50 2000 p t", "kept/x", feed, LATER)).isEmpty();
    assertThat(end("1 a 50 2001 p t", "y", feed, LATER)).isEmpty();
  }

  @Test
  void damagedRecordOfTheUpgradeEndsOnlyOlderMessages() throws Exception {
    Files.writeString(folder.resolve("retention-upgrade.json"), "{");
    Files.writeString(
        folder.resolve("feed.json"), topics("'keep_retained': ['x'], 'end_retained': []"));
    FeedState feed = startAt(9000);

    assertThat(end("1 a 50 2000 p t", "x", feed, LATER)).contains(RETAINED_EXPIRED);
    assertThat(end(AUTHOR, "y", feed, LATER)).isEmpty();
  }

  @Test
  void feedThatAnEarlierReleaseStoredIsUsedAndReadAnew() throws Exception {
    Path file = Files.writeString(folder.resolve("feed.json"), FEED_BEFORE_UPGRADE);
    CompletableFuture<Long> asked = new CompletableFuture<>();
    try (Feed feed =
        Feed.start(
            (after, wait) -> {
              asked.complete(after);
              return new CompletableFuture<>();
            },
            new StateFile(file),
            at(2000))) {
      assertThat(feed.loaded()).isDone();
      assertThat(asked.get(1, TimeUnit.MINUTES)).isZero();
      String first = page("", "", "").replace("99", "5").replace("false", "true");
      assertThat(feed.state().with(FeedJson.parse(first), Instant.EPOCH).revision()).isEqualTo(99);
    }
  }
}
