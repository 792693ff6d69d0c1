package dev.propolis.proxy.internal.login;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.client.internal.support.Failures;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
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
}
