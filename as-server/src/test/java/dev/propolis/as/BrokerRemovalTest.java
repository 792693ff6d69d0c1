package dev.propolis.as;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.as.Api.Login;
import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.wire.Base64Url;
import java.util.Map;
import org.junit.jupiter.api.Test;

class BrokerRemovalTest extends PolicyFixture {
  @Test
  void removedBrokerGetsNothingAndNoOtherTakesItsPlace() throws Exception {
    Login older = api.addClient("older");
    String revoked = api.accessToken(older, "edge", "jwt");
    api.revokeToken(older, revoked).expect(200);
    api.admin(
            "PUT",
            "/brokers/edge/tee",
            Map.of("back_end", "simulator", "public_key", Base64Url.encode(Entropy.bytes(32))))
        .expect(200);
    api.addBroker("second");

    assertThat(api.admin("DELETE", "/brokers/edge").expect(200).instant("older_grants_expire_at"))
        .isEqualTo(in(3600));

    api.send("GET", "/feed", broker.login().header()).expect(401);
    api.token(older, Map.of("audience", "edge")).expect(400);
    // It would show the token to the removed broker, which could pass its proofs on.
    api.token(older).expect(400);
    assertThat(api.admin("GET", "/brokers").body()).contains("second").doesNotContain("edge");
    api.admin("DELETE", "/brokers/edge").expect(404);

    Api.RegisteredBroker again = api.addBroker("edge");
    assertThat(new Follower(api, again).catchUp().clients.get("older").tokensFrom()).isPositive();
    assertThat(api.verifyToken(api.token(older), again, server.clock).audience()).isEqualTo("edge");
  }
}
