package dev.propolis.it.feed;

import static dev.propolis.it.support.Collector.utf8;
import static dev.propolis.it.support.Packets.CONNACK;
import static dev.propolis.it.support.Packets.DISCONNECT;
import static dev.propolis.it.support.Packets.PUBACK;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.it.support.BrokerCopy;
import dev.propolis.it.support.Packets;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.RawClient;
import dev.propolis.it.support.SharedStack;
import dev.propolis.it.support.TestStack;
import dev.propolis.protocol.internal.ace.AuthenticationData;
import dev.propolis.protocol.internal.ace.RefusalReason;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(SharedStack.class)
class OutageIT {
  private static final byte[] NONE = new byte[0];

  @Test
  void revocationOutlastsAKillAndWhatWasMissedIsCaughtUp(TestStack stack, @TempDir Path home)
      throws Exception {
    Principal early = stack.add("out-early", "out/#");
    Principal late = stack.add("out-late", "out/#");
    Principal.Token earlyToken = early.token();
    Principal.Token lateToken = late.token();
    Principal.Token opaque = late.token("propolis_token_format=opaque");
    try (BrokerCopy broker = new BrokerCopy(stack, home).secondListener("authz-info").start()) {
      try (RawClient raw = broker.raw().admitted("out-early", earlyToken)) {
        raw.publishes("out/command", "open the valve", true);
        early.revoke();
        raw.read().refuses(DISCONNECT, RefusalReason.CLIENT_REVOKED);
      }
      broker.awaitFeed();
      broker.kill();
      late.revoke();

      broker.cutOff().start();
      try (RawClient revoked = broker.raw();
          RawClient unknown = broker.raw();
          RawClient reader = broker.raw().admitted("out-late", lateToken).subscribed("out/#");
          RawClient publisher = broker.raw().admitted("out-late:pub", lateToken)) {
        revoked
            .connect("out-early", earlyToken, NONE, null)
            .refuses(CONNACK, RefusalReason.CLIENT_REVOKED);
        assertEveryOtherWayInIsClosed(broker, earlyToken);
        unknown.connect("out-late:opaque", opaque, NONE, null).is(CONNACK, 0x89, "does not answer");
        broker
            .process()
            .awaitOutput("\"retained_removed\",\"client_id\":\"\",\"topic\":\"out/command\"");
        publisher.publishes("out/sentinel", "sentinel", false);
        assertThat(reader.receive()).isEqualTo("sentinel");
      }
      broker.kill();

      broker.reconnect().start().awaitFeed();
      try (RawClient raw = broker.raw();
          RawClient introspected = broker.raw()) {
        raw.connect("out-late", lateToken, NONE, null)
            .refuses(CONNACK, RefusalReason.CLIENT_REVOKED);
        introspected
            .connect("out-late", opaque, NONE, null)
            .refuses(CONNACK, RefusalReason.TOKEN_INACTIVE);
      }
    }
  }

  /**
   * The exporter, the User Name, a certificate, and the upload that a pre-shared or raw key needs.
   */
  private static void assertEveryOtherWayInIsClosed(BrokerCopy broker, Principal.Token token)
      throws IOException {
    for (byte[] connect :
        List.of(
            Packets.connect(
                "out-early",
                Packets.authentication(
                    "ace", AuthenticationData.withProof(token.jwt(), new byte[32])),
                null),
            Packets.connect(
                "out-early", false, NONE, null, AuthenticationData.userName(token.jwt()), "proof"),
            Packets.connect("out-early", false, NONE, null, "ace", token.jwt()))) {
      try (RawClient raw = broker.raw()) {
        raw.exchange(connect).refuses(CONNACK, RefusalReason.CLIENT_REVOKED);
      }
    }
    try (RawClient uploader = broker.rawOnSecond()) {
      uploader.exchange(Packets.connect("", NONE, null)).is(CONNACK, 0);
      uploader
          .publish("authz-info", utf8(token.jwt()))
          .refuses(PUBACK, RefusalReason.CLIENT_REVOKED);
    }
  }

  @Test
  void brokerThatHasLostWhatItKnewOfRevocationsAdmitsNoOne(TestStack stack, @TempDir Path home)
      throws Exception {
    Principal.Token token = stack.add("out-blind", "out/#").token();
    try (BrokerCopy broker =
        new BrokerCopy(stack, home).cutOff().secondListener("next-extension")) {
      Files.writeString(broker.extension.resolve("state/feed.json"), "{\"version\":1,");
      broker.start();
      try (RawClient raw = broker.raw();
          RawClient tokenless = broker.rawOnSecond()) {
        raw.connect("out-blind", token, NONE, null).is(CONNACK, 0x88, "feed");
        tokenless.exchange(Packets.connect("anyone", NONE, null)).is(CONNACK, 0x88, "feed");
        assertThat(broker.process().output()).contains("ignores", "feed.json");
      }
    }
  }
}
