package dev.propolis.it.ace;

import static dev.propolis.it.support.Collector.text;
import static dev.propolis.it.support.Collector.utf8;
import static dev.propolis.it.support.Packets.AUTH;
import static dev.propolis.it.support.Packets.CONNACK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.propolis.client.ProofMethod;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.PropolisClientBuilder;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.it.support.BrokerCopy;
import dev.propolis.it.support.Collector;
import dev.propolis.it.support.Packets;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.Program;
import dev.propolis.it.support.RawClient;
import dev.propolis.it.support.SharedStack;
import dev.propolis.it.support.TestStack;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.ace.AuthenticationData;
import dev.propolis.protocol.internal.ace.RefusalReason;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(SharedStack.class)
class BrokerSettingsIT {
  private static final byte[] NONE = new byte[0];
  private static final String JDK_TLS = "<broker><tls-engine>jdk</tls-engine>";

  @TempDir Path home;

  private static String cnonceIn(Packets.Packet packet) {
    Matcher cnonce = Pattern.compile("\"cnonce\":\"([^\"]+)\"").matcher(packet.body());
    assertThat(cnonce.find()).as(packet.body()).isTrue();
    return cnonce.group(1);
  }

  private static void roundTrip(PropolisClientBuilder builder, BrokerCopy broker)
      throws InterruptedException {
    try (PropolisClient client = Principal.connect(builder.broker("127.0.0.1", broker.port))) {
      Collector<ReceivedMessage> messages = Collector.subscribe(client, "sealed/settings");
      client.publish("sealed/settings", utf8("through"));
      assertThat(text(messages.next())).isEqualTo("through");
    }
  }

  @Test
  void brokerThatIssuesCnoncesTakesNoTokenWithoutOne(TestStack stack) throws Exception {
    Principal user = stack.add("set-cnonce", "sealed/settings");
    try (BrokerCopy broker =
            new BrokerCopy(stack, home)
                .inMemory()
                .configure("<broker>", "<broker><cnonce-lifetime>600</cnonce-lifetime>")
                .start();
        RawClient without = broker.raw();
        RawClient madeUp = broker.raw();
        RawClient with = broker.raw()) {
      Packets.Packet refusal = without.connect("set-cnonce", user.token(), NONE, null);
      refusal.refuses(CONNACK, RefusalReason.CNONCE_STALE);
      madeUp
          .connect("set-cnonce", user.token("cnonce=" + "A".repeat(32)), NONE, null)
          .refuses(CONNACK, RefusalReason.CNONCE_STALE);

      Packets.Packet admission =
          with.connect("set-cnonce", user.token("cnonce=" + cnonceIn(refusal)), NONE, null);
      admission.is(CONNACK, 0);
      with.reauthenticate(user.token("cnonce=" + cnonceIn(admission))).is(AUTH, 0);
      roundTrip(user.builder(), broker);
    }
  }

  @Test
  void theReleaseOfHiveMqBeforeOursCarriesEveryLevel(TestStack stack) throws Exception {
    stack.api("PUT", "/protections", "filter", "e2e/older", "level", "e2e");
    Principal user = stack.add("set-older", "+/older");
    Path jar = Program.ROOT.resolve("it-tests/target/hivemq-2025.4.jar");
    try (BrokerCopy broker = new BrokerCopy(stack, home).release(jar).start()) {
      broker.awaitFeed();
      try (PropolisClient reader =
              Principal.connect(user.builder().broker("127.0.0.1", broker.port));
          PropolisClient writer =
              Principal.connect(user.builder().broker("127.0.0.1", broker.port))) {
        Collector<ReceivedMessage> messages = Collector.subscribe(reader, "+/older");
        for (ProtectionLevel level : ProtectionLevel.values()) {
          writer.publish(level.label() + "/older", utf8(level));
          ReceivedMessage message = messages.next();
          assertThat(List.of(text(message), message.protection()))
              .containsExactly(level.toString(), level);
        }
      }
    }
  }

  @Test
  void jdkTlsBelowJava25TakesOnlyTheChallenge(TestStack stack) throws Exception {
    assumeTrue(Runtime.version().feature() < 25, "this JDK exports");
    Principal user = stack.add("set-jdk17", "sealed/settings");
    try (BrokerCopy broker =
        new BrokerCopy(stack, home).inMemory().configure("<broker>", JDK_TLS).start()) {
      assertThatThrownBy(() -> roundTrip(user.builder(), broker))
          .hasMessageContaining("use the challenge");
      roundTrip(user.builder().proofMethod(ProofMethod.CHALLENGE), broker);
    }
  }

  @Test
  void jdkTlsOnJava25ExportsOnTls13Alone(TestStack stack) throws Exception {
    String java = Program.jdk25().resolve("bin/java").toString();
    Principal user = stack.add("set-jdk25", "sealed/settings");
    SSLContext tls12 = SSLContext.getInstance("TLSv1.2");
    tls12.init(null, stack.trust(), null);
    byte[] proof =
        Packets.authentication(
            "ace", AuthenticationData.withProof(user.token().jwt(), new byte[32]));
    try (BrokerCopy broker =
            new BrokerCopy(stack, home).inMemory().configure("<broker>", JDK_TLS).start(java);
        RawClient older = new RawClient(broker.port, tls12);
        RawClient wrong = broker.raw()) {
      roundTrip(user.builder().clientIdSuffix("1"), broker);

      assertThat(broker.audit("set-jdk25:1")).containsExactly("authenticated exporter");
      older
          .exchange(Packets.connect("set-jdk25", proof, null))
          .refuses(CONNACK, RefusalReason.WRONG_PROOF_METHOD);
      wrong
          .exchange(Packets.connect("set-jdk25", proof, null))
          .refuses(CONNACK, RefusalReason.BAD_PROOF);
    }
  }
}
