package dev.propolis.extension.internal.tokens;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.protocol.internal.ace.ConfirmationKey;
import dev.propolis.protocol.internal.ace.TokenClaims;
import dev.propolis.protocol.internal.ace.Unchecked;
import dev.propolis.protocol.internal.ace.VerifiedToken;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.policy.Policy;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class HeldTokensTest {
  private final HeldTokens held = new HeldTokens(Clock.systemUTC());

  private VerifiedToken upload(String subject, Secret key, String id) {
    Instant now = Instant.now();
    VerifiedToken token =
        Unchecked.token(
            new TokenClaims(
                "as",
                "broker",
                subject,
                id,
                now,
                now.plusSeconds(3600),
                new ConfirmationKey.Symmetric(key),
                new Policy(List.of(), List.of(), List.of()),
                0,
                Optional.empty()));
    held.upload(token);
    return token;
  }

  @Test
  void newestUploadForAKeyWins() {
    Secret key = Secret.generate();
    String keyId = upload("a", key, "old").claims().confirmation().id();
    VerifiedToken newer = upload("a", key, "new");

    assertThat(held.byKeyId(keyId)).contains(newer);
    assertThat(held.byClientId("a:suffix")).contains(newer);
    assertThat(held.byClientId("ab")).isEmpty();
  }

  @Test
  void principalPushesOutOnlyItsOwnTokens() {
    VerifiedToken others = upload("other", Secret.generate(), "t");
    List<VerifiedToken> many =
        Stream.generate(() -> upload("greedy", Secret.generate(), "t")).limit(100).toList();

    assertThat(many)
        .filteredOn(token -> held.byKeyId(token.claims().confirmation().id()).isPresent())
        .isEqualTo(many.subList(36, 100));
    assertThat(held.byKeyId(others.claims().confirmation().id())).isPresent();
  }
}
