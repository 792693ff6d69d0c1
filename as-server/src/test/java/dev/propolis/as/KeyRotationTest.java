package dev.propolis.as;

import static org.assertj.core.api.Assertions.assertThat;

import com.nimbusds.jwt.SignedJWT;
import dev.propolis.as.Api.Login;
import dev.propolis.as.Api.RegisteredBroker;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KeyRotationTest {
  private final TestClock clock = new TestClock();

  @Test
  void keysOverlapUnderOneRootAcrossRestarts(@TempDir Path folder) throws Exception {
    Installation installation = new Installation(folder);
    RegisteredBroker broker;
    Login client;
    Answer old;
    List<String> before;
    Instant oldEnd;
    try (TestServer server = new TestServer(installation, clock)) {
      Api api = server.api;
      broker = api.addBroker("edge");
      client = api.addClient("monitor");
      old = api.tokenAndGrant(client);
      oldEnd = api.verifyGrant(old).expiresAt();
      before = published(api);
      clock.advance(Duration.ofMinutes(10));

      assertThat(rotate(api)).isEqualTo(oldEnd);

      Answer fresh = api.tokenAndGrant(client);
      assertThat(before).containsExactly(keyId(old), keyId(fresh));
      assertThat(grantKey(fresh)).isNotEqualTo(grantKey(old));
      assertThat(fresh.text("propolis_root_key")).isEqualTo(old.text("propolis_root_key"));
      assertThat(api.verifyGrant(fresh).principal()).isEqualTo(api.verifyGrant(old).principal());
      assertThat(
              server
                  .database()
                  .sql("SELECT key_material IS NULL FROM signing_key WHERE key_state = 'RETIRED'")
                  .query(Boolean.class)
                  .list())
          .containsExactly(true);
    }

    try (TestServer server = new TestServer(installation, clock)) {
      Api api = server.api;
      assertThat(keyId(api.token(client))).isEqualTo(before.get(1));
      rotate(api);
      // This one retires a key that has signed nothing, which nobody needs.
      rotate(api);
      assertThat(published(api)).hasSize(4).containsAll(before);

      clock.advance(Duration.between(clock.peek(), oldEnd).minusMillis(1));
      assertThat(api.verifyToken(old, broker, clock).subject()).isEqualTo("monitor");
      assertThat(api.isActive(broker, old.text("access_token"))).isTrue();
      clock.advance(Duration.ofMillis(1));
      assertThat(published(api)).hasSize(3).doesNotContain(before.get(0));
    }
  }

  private static Instant rotate(Api api) {
    return api.admin("POST", "/keys/rotate").expect(200).instant("retired_keys_published_until");
  }

  private static List<String> published(Api api) {
    return api.send("GET", "/jwks", null).json().findValuesAsString("kid");
  }

  private static String keyId(Answer answer) throws Exception {
    return SignedJWT.parse(answer.text("access_token")).getHeader().getKeyID();
  }

  private static byte[] grantKey(Answer answer) {
    return Arrays.copyOfRange(answer.bytes("propolis_grant"), 8, 40);
  }
}
