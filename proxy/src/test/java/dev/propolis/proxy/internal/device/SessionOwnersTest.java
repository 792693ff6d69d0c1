package dev.propolis.proxy.internal.device;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class SessionOwnersTest {
  @Test
  void fullProxyTakesNoNewSessionButLetsADeviceReconnect() {
    SessionOwners owners = new SessionOwners(1);
    List<Integer> evictions = new ArrayList<>();
    SessionOwners.Owner first =
        cause -> {
          evictions.add(cause.code);
          return CompletableFuture.completedFuture(null);
        };
    SessionOwners.Owner second = cause -> CompletableFuture.completedFuture(null);
    owners.takeOver("a", first);

    assertThatThrownBy(() -> owners.takeOver("b", second))
        .isInstanceOfSatisfying(
            Refusal.class, e -> assertThat(e.code).isEqualTo(Refusal.QUOTA_EXCEEDED));
    owners.takeOver("a", second);
    assertThat(evictions).containsExactly(Refusal.TAKEN_OVER);

    owners.onEnded("a", second);
    owners.takeOver("b", first);
    assertThat(owners.all()).containsExactly(first);
  }
}
