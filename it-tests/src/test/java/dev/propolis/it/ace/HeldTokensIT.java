package dev.propolis.it.ace;

import static dev.propolis.it.support.Collector.utf8;
import static dev.propolis.it.support.Packets.CONNACK;
import static dev.propolis.it.support.Packets.DISCONNECT;
import static dev.propolis.it.support.Packets.NOT_AUTHORIZED;
import static dev.propolis.it.support.Packets.PUBACK;
import static dev.propolis.it.support.Packets.SUBACK;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.it.support.Packets;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.RawClient;
import dev.propolis.it.support.SharedStack;
import dev.propolis.it.support.TestStack;
import dev.propolis.protocol.internal.ace.RefusalReason;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.WireWriter;
import dev.propolis.tls.internal.pem.PemTrust;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Tokens that the broker keeps: uploaded to {@code authz-info}, or proved by a lasting session. */
@ExtendWith(SharedStack.class)
class HeldTokensIT {
  private static final byte[] NONE = new byte[0];
  private static final byte[] METHOD_ALONE = new WireWriter().u8(0x15).text16("ace").toByteArray();

  private static RawClient stock(TestStack stack) throws IOException {
    return new RawClient(
        Integer.parseInt(stack.get("stock_port")), PemTrust.context(stack.trust()));
  }

  @Test
  void uploaderCanDoNothingElseAndTouchesNoSession(TestStack stack) throws Exception {
    Principal victim = stack.add("held-victim", "held/#", "authz-info");
    try (RawClient connected = victim.connectRaw().subscribed("held/#");
        RawClient uploader = stock(stack);
        RawClient withWill = stock(stack)) {
      uploader.exchange(Packets.connect("held-victim:raw", true, NONE, null)).is(CONNACK, 0);
      uploader.publishes("authz-info", "\uFEFF" + victim.token().jwt() + "\r\n", true);
      uploader.publish("held/a", NONE).refuses(PUBACK, RefusalReason.NO_TOKEN);
      uploader.exchange(Packets.subscribe("#")).refuses(SUBACK, RefusalReason.NO_TOKEN);
      withWill
          .exchange(Packets.connect("x", NONE, new Packets.Will("held/a", NONE, NONE)))
          .refuses(CONNACK, RefusalReason.NO_TOKEN);

      connected
          .exchange(Packets.subscribe("authz-info"))
          .refuses(SUBACK, RefusalReason.OUT_OF_SCOPE);
    }
  }

  @Test
  void uploadsAreAnsweredByCauseAndBoundedInRate(TestStack stack) throws Exception {
    Principal revoked = stack.add("held-revoked");
    String dead = revoked.token().jwt();
    revoked.revoke();
    stack.awaitFeed();
    try (RawClient uploader = stock(stack)) {
      uploader.exchange(Packets.connect("", NONE, null)).is(CONNACK, 0);
      uploader.publish("authz-info", utf8(dead)).refuses(PUBACK, RefusalReason.CLIENT_REVOKED);
      uploader.publish("authz-info", new byte[60_001]).is(PUBACK, 0x99, "longer than");

      Packets.Packet answer = uploader.publish("authz-info", NONE);
      for (int sent = 0; sent < 40 && answer.type() == PUBACK; sent++) {
        answer.is(PUBACK, 0x99);
        answer = uploader.publish("authz-info", NONE);
      }
      answer.is(DISCONNECT, 0x96);
    }
  }

  @Test
  void lastingSessionIsChallengedForItsTokenUntilThatIsRevoked(TestStack stack) throws Exception {
    Principal user = stack.add("held-session", "held/session");
    Principal.Token token = user.token();
    byte[] tokenless = Packets.connect("held-session", true, METHOD_ALONE, null);
    new RawClient(stack).resuming().admitted("held-session", token).disconnect();
    try (RawClient thief = new RawClient(stack);
        RawClient owner = new RawClient(stack);
        RawClient late = new RawClient(stack)) {
      thief
          .answer(thief.exchange(tokenless), user.token())
          .refuses(CONNACK, RefusalReason.BAD_PROOF);
      Packets.Packet connack = owner.answer(owner.exchange(tokenless), token);
      connack.is(CONNACK, 0);
      assertThat(connack.body()).as("Session Present").startsWith("\1");
      owner.publishes("held/session", "back", false);

      user.revoke();
      owner.read().refuses(DISCONNECT, RefusalReason.CLIENT_REVOKED);
      late.exchange(tokenless).is(CONNACK, NOT_AUTHORIZED, "ace_as_hint");
    }
  }

  @Test
  void tokenInThePasswordIsNoBearerToken(TestStack stack) throws Exception {
    String token = stack.add("held-bearer", "held/#").token().jwt();
    try (RawClient raw = stock(stack)) {
      raw.exchange(Packets.connect("held-bearer", false, NONE, null, "ace", token))
          .refuses(CONNACK, RefusalReason.WRONG_PROOF_METHOD);
    }
  }

  @Test
  void payloadTooLongForATokenDoesNotWaitInMemory(TestStack stack) throws Exception {
    // The second of these waits five seconds for the signing keys.
    String header = Base64Url.encode(utf8("{\"alg\":\"EdDSA\",\"kid\":\"unknown\"}"));
    byte[] slow = Packets.publish(2, "authz-info", NONE, utf8(header + ".e30.AAAA"));
    try (RawClient uploader = stock(stack)) {
      uploader.exchange(Packets.connect("", NONE, null)).is(CONNACK, 0);

      Packets.Packet answer =
          uploader.exchange(
              Packets.concat(slow, slow, Packets.publish(2, "authz-info", NONE, new byte[60_001])));

      (answer.type() == PUBACK ? uploader.read() : answer).is(DISCONNECT, 0x99, "longer than");
    }
  }

  @Test
  void willCannotPutAMessageOnTheUploadTopic(TestStack stack) throws Exception {
    Principal.Token token = stack.add("held-will", "authz-info").token();
    try (RawClient raw = new RawClient(stack)) {
      raw.connect("held-will", token, NONE, new Packets.Will("authz-info", NONE, NONE))
          .refuses(CONNACK, RefusalReason.OUT_OF_SCOPE);
    }
  }
}
