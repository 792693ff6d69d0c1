package dev.propolis.extension.internal.ace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.extension.internal.as.StateFile;
import dev.propolis.extension.internal.feed.Feed;
import dev.propolis.protocol.internal.ace.ConfirmationKey;
import dev.propolis.protocol.internal.ace.TokenClaims;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.policy.Policy;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClientIdsTest {
  @Test
  void tokenReservesItsSubjectsIdentifiersBeforeTheFeedTellsOfIt(@TempDir Path state)
      throws Exception {
    TokenClaims token =
        new TokenClaims(
            "as",
            "broker",
            "new",
            "id",
            Instant.EPOCH,
            Instant.MAX,
            new ConfirmationKey.Symmetric(Secret.generate()),
            new Policy(List.of(), List.of(), List.of()),
            0,
            Optional.empty());
    try (Feed silent =
        Feed.start(
            (after, wait) -> new CompletableFuture<>(),
            new StateFile(state.resolve("feed.json")),
            Clock.systemUTC())) {
      ClientIds ids = new ClientIds(true, silent, seen -> {});
      assertThat(ids.refuseTokenless("new:2")).isNull();

      ids.requireOwner(token, "new:1");

      assertThat(ids.refuseTokenless("new:2")).isNotNull();
      assertThat(ids.refuseTokenless("newer")).isNull();
      assertThat(ids.refuseTokenless(ClientIds.assign(token))).isNotNull();
    }
  }
}
