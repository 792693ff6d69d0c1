package dev.propolis.client.internal.session;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.client.PropolisException;
import dev.propolis.client.internal.credentials.Credentials;
import dev.propolis.client.internal.credentials.Keyring;
import dev.propolis.client.internal.credentials.Renewal;
import dev.propolis.client.internal.credentials.TestCredentials;
import dev.propolis.client.internal.support.Backoff;
import dev.propolis.client.internal.support.Events;
import dev.propolis.client.internal.support.Failures;
import dev.propolis.protocol.internal.rate.TokenBucket;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RenewalTest {
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  private final Credentials first = new TestCredentials().credentials;
  private final AtomicInteger requests = new AtomicInteger();
  private final AtomicLong nanos = new AtomicLong();
  private volatile Supplier<Credentials> answer = () -> new TestCredentials().credentials;
  private final Renewal renewal = newRenewal();
  private final Keyring keyring = renewal.keyring();
  private volatile Runnable onRenewed = () -> {};
  private final Reconnector reconnector =
      new Reconnector(
          renewal,
          (credentials, resume) -> {},
          new Events(event -> {}),
          new ReconnectSettings(true, false, Backoff.Delays.USUAL),
          nanos::get);

  @BeforeEach
  void connect() {
    renewal.fetchFirst();
    renewal.start(
        new Renewal.Listener() {
          @Override
          public void onRenewed() {
            onRenewed.run();
          }

          @Override
          public void onRenewalFailed(PropolisException cause, boolean stillLive) {}
        });
  }

  @AfterEach
  void stop() {
    reconnector.stop(Failures.notConnected("the test is over"));
    renewal.stop();
  }

  @Test
  void tokensIssuedTogetherAreRenewedAtSpreadOutTimes() {
    Map<Long, Long> byMinute =
        Stream.generate(this::newRenewal)
            .limit(500)
            .map(each -> Duration.between(TestCredentials.NOW, each.dueAt(first)).toMinutes())
            .collect(Collectors.groupingBy(minute -> minute, Collectors.counting()));
    assertThat(byMinute).containsOnlyKeys(24L, 25L, 26L, 27L, 28L, 29L);
    assertThat(byMinute.values()).allMatch(count -> count < 170);
  }

  @Test
  void refusedCallersShareOneRequest() {
    CompletableFuture<Credentials> slow = new CompletableFuture<>();
    answer = slow::join;
    List<CompletableFuture<Void>> callers =
        Stream.generate(() -> renewal.afterRefusal(first)).limit(100).toList();
    slow.complete(new TestCredentials().credentials);
    assertThat(callers).allSatisfy(caller -> assertThat(caller).succeedsWithin(PATIENCE));
    assertThat(renewal.afterRefusal(first)).as("a late refusal of the old token").isCompleted();
    assertThat(requests).hasValue(1);
  }

  @Test
  void lateRefusalWaitsUntilTheConnectionHasHeardOfTheNewToken() {
    CompletableFuture<CompletableFuture<Void>> late = new CompletableFuture<>();
    CompletableFuture<Void> heard = new CompletableFuture<>();
    onRenewed =
        () -> {
          late.complete(renewal.afterRefusal(first));
          heard.join();
        };
    var unused = renewal.request();

    assertThat(late.join()).isNotDone();
    heard.complete(null);
    assertThat(late.join()).succeedsWithin(PATIENCE);
  }

  @Test
  void refusalsInALoopDoNotBecomeAStorm() {
    for (int refusal = 0; refusal < 1000; refusal++) {
      renewal.afterRefusal(keyring.latest()).exceptionally(rationed -> null).join();
    }
    assertThat(requests.get()).isBetween(3, 20);
  }

  @Test
  void fourthRenewalInARowWaitsForItsTurn() {

    long start = System.nanoTime();
    for (int request = 0; request < 4; request++) {
      assertThat(renewal.request()).succeedsWithin(PATIENCE);
    }
    assertThat(Duration.ofNanos(System.nanoTime() - start).toSeconds()).isPositive();
  }

  @Test
  void rationAllowsABurstAndThenOneInEachInterval() {
    TokenBucket bucket = new TokenBucket(3, Duration.ofSeconds(10), nanos::get);
    assertThat(Stream.generate(bucket::take).limit(4)).containsExactly(true, true, true, false);
    nanos.addAndGet(Duration.ofSeconds(10).toNanos());
    assertThat(Stream.generate(bucket::take).limit(2)).containsExactly(true, false);
    nanos.addAndGet(Duration.ofDays(1).toNanos());
    assertThat(Stream.generate(bucket::take).limit(4)).containsExactly(true, true, true, false);
  }

  @Test
  void refusalsAskNothingOfAServerThatIsFailing() {
    failWith(PropolisException.Kind.SERVER_UNAVAILABLE);
    assertThat(renewal.afterRefusal(first)).failsWithin(PATIENCE);
    assertThat(renewal.afterRefusal(first)).isCompletedExceptionally();
  }

  @Test
  void delaysKeepGrowingWhileConnectionsSucceedAndAreClosed() {
    List<Duration> delays = new ArrayList<>();
    for (int round = 0; round < 12; round++) {
      reconnector.onConnected();
      // As long as a rival for the Client Identifier can stay away.
      nanos.addAndGet(Backoff.Delays.USUAL.longest().plusSeconds(5).toNanos());
      delays.add(reconnector.nextDelay());
    }
    assertThat(delays.subList(0, 7)).isSorted();
    assertThat(delays.subList(7, 12))
        .allMatch(delay -> delay.toMillis() >= 15_000 && delay.toMillis() <= 30_000);
    assertThat(Set.copyOf(delays.subList(7, 12))).as("jitter").hasSizeGreaterThan(1);

    reconnector.onConnected();
    nanos.addAndGet(Duration.ofMinutes(2).toNanos());
    assertThat(reconnector.nextDelay()).isLessThanOrEqualTo(Duration.ofMillis(250));
  }

  @Test
  void networkFaultCostsNoNewTokenAndARefusalDoes() {
    assertThat(credentialsAfter(Failures.translate(new IOException("reset")))).isSameAs(first);
    assertThat(requests).hasValue(0);
    assertThat(credentialsAfter(refusal("policy_changed"))).isNotSameAs(first);
  }

  @Test
  void withoutTheServerANarrowedTokenIsUsedAgain() {
    failWith(PropolisException.Kind.SERVER_UNAVAILABLE);
    assertThat(credentialsAfter(refusal("policy_changed"))).isSameAs(first);
  }

  @ParameterizedTest
  @ValueSource(strings = {"token_revoked", "client_revoked", "token_expired", "cnonce_stale"})
  void deadTokenIsNeverPresentedAgain(String reason) {
    Credentials second = new TestCredentials().credentials;
    answer =
        () -> {
          if (requests.get() == 1) {
            throw new PropolisException(PropolisException.Kind.SERVER_UNAVAILABLE, "down", null);
          }
          return second;
        };

    assertThat(credentialsAfter(refusal(reason))).isSameAs(second);
  }

  private Credentials credentialsAfter(PropolisException loss) {
    return reconnector
        .afterLoss(loss, first, false, false)
        .orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS)
        .join()
        .credentials();
  }

  private static PropolisException refusal(String reason) {
    return new PropolisException(PropolisException.Kind.CONNECTION, "ended", 0x87, reason);
  }

  private void failWith(PropolisException.Kind kind) {
    answer =
        () -> {
          throw new PropolisException(kind, "no token", null);
        };
  }

  private Renewal newRenewal() {
    return new Renewal(
        cnonce -> {
          if (keyring.latestIfAny().isEmpty()) {
            return first;
          }
          requests.incrementAndGet();
          return answer.get();
        });
  }
}
