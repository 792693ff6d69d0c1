package dev.propolis.it.ace;

import static dev.propolis.it.support.Collector.text;
import static dev.propolis.it.support.Collector.utf8;
import static dev.propolis.it.support.Packets.CONNACK;
import static dev.propolis.it.support.Packets.PUBACK;
import static org.assertj.core.api.Assertions.assertThat;

import com.nimbusds.jwt.SignedJWT;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.it.support.Collector;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.RawClient;
import dev.propolis.it.support.SharedStack;
import dev.propolis.it.support.TestStack;
import dev.propolis.protocol.internal.ace.OpaqueToken;
import dev.propolis.protocol.internal.ace.RefusalReason;
import dev.propolis.protocol.internal.crypto.Secret;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** What the broker asks the authorization server about a token. */
@ExtendWith(SharedStack.class)
class ServerKeysIT {
  private static final byte[] NONE = new byte[0];

  @Test
  void tokensUnderOldAndNewSigningKeysAllWork(TestStack stack) throws Exception {
    Principal user = stack.add("rotating", "sealed/rotating");
    List<Principal.Token> tokens = new ArrayList<>(List.of(user.token()));
    // The broker already has the first new key. It has to fetch the second.
    for (int rotation = 0; rotation < 2; rotation++) {
      stack.api("POST", "/keys/rotate");
      tokens.add(user.token());
    }

    assertThat(tokens)
        .extracting(token -> SignedJWT.parse(token.jwt()).getHeader().getKeyID())
        .doesNotHaveDuplicates();
    for (Principal.Token token : tokens) {
      new RawClient(stack).admitted("rotating", token).disconnect();
    }
    try (PropolisClient client = user.connect()) {
      Collector<ReceivedMessage> messages = Collector.subscribe(client, "sealed/rotating");
      client.publish("sealed/rotating", utf8("under the new grant key"));
      assertThat(text(messages.next())).isEqualTo("under the new grant key");
    }
  }

  @Test
  void opaqueTokenHasItsScopeAndNeedsItsKey(TestStack stack) throws Exception {
    Principal.Token token = stack.add("opaque", "opaque/#").token("propolis_token_format=opaque");
    try (RawClient raw = new RawClient(stack).admitted("opaque", token);
        RawClient thief = new RawClient(stack);
        RawClient guesser = new RawClient(stack)) {
      raw.publishes("opaque/a", "fine", false);
      raw.publish("other", NONE).refuses(PUBACK, RefusalReason.OUT_OF_SCOPE);
      thief
          .connect(
              "opaque", new Principal.Token(token.jwt(), Secret.generate()::hmacSha256), NONE, null)
          .refuses(CONNACK, RefusalReason.BAD_PROOF);
      guesser
          .connect(
              "opaque", new Principal.Token(OpaqueToken.generate(), token.prover()), NONE, null)
          .refuses(CONNACK, RefusalReason.TOKEN_INACTIVE);
    }
  }
}
