package dev.propolis.as.internal.accounts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PasswordsTest {
  private final Passwords passwords = new Passwords();

  @Test
  void eighteenChecksAreAdmittedAndAnOverlongPasswordNeedsNone() {
    CompletableFuture<Boolean> release = new CompletableFuture<>();
    List<Thread> checks =
        Stream.generate(() -> new Thread(() -> passwords.inTurn(release::join))).limit(18).toList();
    try {
      checks.forEach(Thread::start);
      await()
          .pollInterval(Duration.ofMillis(10))
          .until(() -> checks.stream().allMatch(each -> each.getState() == Thread.State.WAITING));

      assertThatThrownBy(() -> passwords.matches(Optional.empty(), "a guess"))
          .hasMessageContaining("too many passwords");
      assertThat(passwords.matches(Optional.empty(), "a" + "\u0301\u0316".repeat(30_000)))
          .isFalse();
    } finally {
      release.complete(true);
    }
  }
}
