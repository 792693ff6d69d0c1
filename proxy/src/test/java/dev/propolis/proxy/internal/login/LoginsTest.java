package dev.propolis.proxy.internal.login;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.client.PropolisException;
import dev.propolis.client.internal.credentials.Credentials;
import dev.propolis.client.internal.credentials.Sealing;
import dev.propolis.client.internal.credentials.ServerTime;
import dev.propolis.client.internal.server.Suspension;
import dev.propolis.client.internal.support.Failures;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.grant.Grant;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.wire.FormatException;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LoginsTest {
  @Test
  void onlySoManyLoginsWaitForAServerThatHangs() {
    CompletableFuture<Void> answer = new CompletableFuture<>();
    Login login = new Login(InetAddress.getLoopbackAddress(), "pump", "guessed", "", Duration.ZERO);
    Logins.Authority hanging =
        asked -> {
          answer.join();
          throw Failures.notConnected("it is down");
        };
    try (Logins logins = new Logins(hanging, true, System::nanoTime)) {
      List<CompletableFuture<Logins.Accepted>> checks =
          Stream.generate(() -> logins.check(login, () -> true)).limit(3_000).toList();
      assertThat(checks.get(1_999)).isNotDone();
      assertThat(checks.get(2_999)).isCompletedExceptionally();
    } finally {
      answer.complete(null);
    }
  }

  @Test
  void guessesAgainstAKnownLoginAreLimitedWhetherOrNotTheServerAnswers() throws Exception {
    for (PropolisException.Kind answer :
        List.of(PropolisException.Kind.TOKEN_REFUSED, PropolisException.Kind.SERVER_UNAVAILABLE)) {
      AtomicLong nanos = new AtomicLong();
      AtomicBoolean down = new AtomicBoolean();
      Credentials token = token();
      Logins.Authority server =
          asked ->
              cnonce -> {
                if (down.get() || !asked.secret().equals("right")) {
                  throw new PropolisException(answer, "no", null);
                }
                return token;
              };
      try (Logins logins = new Logins(server, true, nanos::get, never -> {})) {
        assertThat(passes(logins, "right", ":owner")).isTrue();
        down.set(answer == PropolisException.Kind.SERVER_UNAVAILABLE);

        IntStream.range(0, 100).forEach(i -> passes(logins, "old", ":stale"));
        assertThat(passes(logins, "right", ":stale")).isFalse();
        assertThat(passes(logins, "right", ":owner")).isTrue();

        IntStream.range(0, 15).forEach(i -> passes(logins, "guess" + i, ":" + i));
        assertThat(passes(logins, "right", ":next")).isFalse();
        nanos.addAndGet(TimeUnit.SECONDS.toNanos(10));
        assertThat(passes(logins, "right", ":next")).isTrue();
      }
    }
  }

  @Test
  void knownLoginDoesNotWaitForAServerThatHangs() throws Exception {
    Credentials token = token();
    AtomicReference<CompletableFuture<Credentials>> answer =
        new AtomicReference<>(CompletableFuture.completedFuture(token));
    List<Runnable> timers = new ArrayList<>();
    try (Logins logins =
        new Logins(asked -> cnonce -> answer.get().join(), true, System::nanoTime, timers::add)) {
      assertThat(passes(logins, "right", ":owner")).isTrue();
      answer.set(new CompletableFuture<>());
      CompletableFuture<Logins.Accepted> owner = logins.check(login("right", ":owner"), () -> true);
      CompletableFuture<Logins.Accepted> other =
          logins.check(login("guessed", ":other"), () -> true);
      assertThat(owner).isNotDone();

      timers.forEach(Runnable::run);

      assertThat(owner.getNow(null).fetch(null)).isSameAs(token);
      assertThat(other).isNotDone();
    } finally {
      answer.get().complete(token);
    }
  }

  @Test
  void suspendedLoginDoesNotGetItsLastTokenEvenInALaterOutage() throws Exception {
    Credentials token = token();
    AtomicReference<Optional<Exception>> failure = new AtomicReference<>(Optional.empty());
    Logins.Authority server =
        asked ->
            cnonce -> {
              failure
                  .get()
                  .ifPresent(
                      cause -> {
                        throw new PropolisException(
                            PropolisException.Kind.SERVER_UNAVAILABLE, "no", cause);
                      });
              return token;
            };
    try (Logins logins = new Logins(server, true, System::nanoTime, never -> {})) {
      assertThat(passes(logins, "right", ":owner")).isTrue();

      failure.set(Optional.of(new Suspension()));
      assertThat(passes(logins, "right", ":owner")).isFalse();
      failure.set(Optional.of(new IOException()));
      assertThat(passes(logins, "right", ":owner")).isFalse();

      failure.set(Optional.empty());
      assertThat(passes(logins, "right", ":owner")).isTrue();
    }
  }

  private static boolean passes(Logins logins, String secret, String suffix) {
    return logins
        .check(login(secret, suffix), () -> true)
        .handle((accepted, failure) -> failure == null)
        .join();
  }

  private static Login login(String secret, String suffix) {
    return new Login(InetAddress.getLoopbackAddress(), "pump", secret, suffix, Duration.ZERO);
  }

  private static Credentials token() throws FormatException {
    Instant now = Instant.parse("2030-01-01T00:00:00Z");
    Grant grant =
        new Grant(
            "pump",
            "broker",
            SigningKey.generate().verifyingKey(),
            now,
            now.plusSeconds(3600),
            null,
            new Policy(List.of(), List.of(), List.of()));
    return new Credentials(
        null, grant, ServerTime.ofOwnClock(now), Sealing.PRODUCTION_TEE, null, null);
  }
}
