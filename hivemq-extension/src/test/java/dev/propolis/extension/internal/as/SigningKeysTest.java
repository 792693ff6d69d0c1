package dev.propolis.extension.internal.as;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.OctetKeyPair;
import dev.propolis.protocol.internal.ace.Jwks;
import dev.propolis.protocol.internal.crypto.SigningKey;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SigningKeysTest {
  @Test
  void aThousandUnknownKeysCauseOneFetch(@TempDir Path state) {
    OctetKeyPair rotated = Jwks.toJwk(SigningKey.generate().verifyingKey());
    AtomicInteger fetches = new AtomicInteger();
    CompletableFuture<String> first = new CompletableFuture<>();
    try (SigningKeys keys =
        SigningKeys.start(
            () ->
                fetches.incrementAndGet() == 1
                    ? first
                    : completedFuture(new JWKSet(rotated).toString()),
            new StateFile(state.resolve("jwks.json")))) {
      await().atMost(Duration.ofMinutes(1)).until(() -> fetches.get() == 1);
      List<CompletableFuture<Boolean>> waiting =
          Stream.generate(keys::refresh).limit(1000).toList();
      first.complete(new JWKSet().toString());

      assertThat(waiting)
          .allSatisfy(
              each -> assertThat(each).succeedsWithin(Duration.ofMinutes(1)).isEqualTo(true));
      assertThat(keys.find(rotated.getKeyID())).isPresent();
      assertThat(fetches).hasValue(2);
    }
  }
}
