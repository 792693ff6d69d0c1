package dev.propolis.it.ace;

import static dev.propolis.it.support.Collector.text;
import static dev.propolis.it.support.Collector.utf8;
import static dev.propolis.it.support.Packets.AUTH;
import static dev.propolis.it.support.Packets.CONNACK;
import static dev.propolis.it.support.Packets.DISCONNECT;
import static dev.propolis.it.support.Packets.NOT_AUTHORIZED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.propolis.client.ProofKey;
import dev.propolis.client.ProofMethod;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.PropolisClientBuilder;
import dev.propolis.client.PropolisException;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.it.support.Collector;
import dev.propolis.it.support.Packets;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.Program;
import dev.propolis.it.support.RawClient;
import dev.propolis.it.support.SharedStack;
import dev.propolis.it.support.TestStack;
import dev.propolis.protocol.internal.ace.AuthenticationData;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.WireWriter;
import dev.propolis.tls.Exporter;
import java.io.IOException;
import java.util.HexFormat;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@ExtendWith(SharedStack.class)
class AuthenticationIT {
  private static final byte[] NONE = new byte[0];

  private static TestStack stack;
  private static Principal ann;
  private static Principal bob;

  @BeforeAll
  static void addClients(TestStack shared) throws Exception {
    stack = shared;
    ann = stack.add("ann", "ann/#");
    bob = stack.add("bob", "bob/#");
  }

  private static Packets.Packet connect(String clientId, byte[] properties) throws IOException {
    try (RawClient raw = new RawClient(stack)) {
      return raw.exchange(Packets.connect(clientId, properties, null));
    }
  }

  private static Packets.Packet connect(String clientId, Principal.Token token) throws Exception {
    try (RawClient raw = new RawClient(stack)) {
      return raw.connect(clientId, token, NONE, null);
    }
  }

  @ParameterizedTest
  @CsvSource({"EXPORTER,HS256", "EXPORTER,ED25519", "CHALLENGE,HS256", "CHALLENGE,ED25519"})
  void everyProofAdmitsItsOwner(ProofMethod method, ProofKey key) throws Exception {
    try (PropolisClient client =
        Principal.connect(ann.builder().proofMethod(method).proofKey(key))) {
      Collector<ReceivedMessage> messages = Collector.subscribe(client, "ann/proof");
      client.publish("ann/proof", utf8(method));
      assertThat(text(messages.next())).isEqualTo(method.name());
    }
  }

  @Test
  void callersGetExporterValuesUnderTheirOwnLabels() {
    Exporter first = Exporter.of("EXPORTER-test-1", NONE, 48);
    Exporter second = Exporter.of("EXPORTER-test-2", NONE, 48);
    try (PropolisClient one = Principal.connect(ann.builder().export(first).export(second));
        PropolisClient other = Principal.connect(ann.builder().export(first))) {
      assertThat(one.export(first))
          .hasSize(48)
          .isEqualTo(one.export(first))
          .isNotEqualTo(one.export(second))
          .isNotEqualTo(other.export(first));
    }
  }

  @Test
  void proofOverOpensslsExporterAdmitsOnThatConnectionOnly() throws Exception {
    Principal.Token token = ann.token();
    byte[] properties;
    try (Program openssl =
        new Program(
            new ProcessBuilder(
                "openssl",
                "s_client",
                "-connect",
                "127.0.0.1:" + stack.port(),
                "-tls1_3",
                "-CAfile",
                stack.get("ca_file"),
                "-verify_return_error",
                "-nocommands",
                "-keymatexport",
                AuthenticationData.EXPORTER_LABEL,
                "-keymatexportlen",
                "32"))) {
      Matcher exported =
          Pattern.compile("Keying material: (\\p{XDigit}{64})")
              .matcher(openssl.awaitOutput("Keying material:").stdout());
      assertThat(exported.find()).isTrue();
      properties =
          Packets.authentication(
              "ace",
              AuthenticationData.withProof(
                  token.jwt(), token.prover().apply(HexFormat.of().parseHex(exported.group(1)))));
      openssl.stdin().write(Packets.connect("ann", properties, null));
      openssl.stdin().flush();
      // Only a CONNACK that admits names the method.
      openssl.awaitOutput("\u0015\0\3ace");
    }
    connect("ann", properties).is(CONNACK, NOT_AUTHORIZED, "proof of possession");
  }

  @Test
  void stolenTokenIsRefusedWithoutItsKey() throws Exception {
    connect("ann", new Principal.Token(ann.token().jwt(), bob.token().prover()))
        .is(CONNACK, NOT_AUTHORIZED, "proof of possession");
  }

  @Test
  void malformedAndForgedTokensAreRefusedWithTheirCause() throws Exception {
    Principal.Token real = ann.token();
    String[] parts = real.jwt().split("\\.", -1);
    String bobsClaims = bob.token().jwt().split("\\.", -1)[1];
    Map<String, String> causes =
        Map.of(
            "a.b.c",
            "malformed token",
            Base64Url.encode(utf8("{\"alg\":\"none\"}")) + "." + parts[1] + ".",
            "not signed",
            parts[0] + "." + bobsClaims + "." + parts[2],
            "signature does not verify");
    for (Map.Entry<String, String> forged : causes.entrySet()) {
      connect("ann", new Principal.Token(forged.getKey(), real.prover()))
          .is(CONNACK, NOT_AUTHORIZED, forged.getValue());
    }
    connect("ann", Packets.authentication("ace", new byte[] {0, 9, 1}))
        .is(CONNACK, NOT_AUTHORIZED, "malformed authentication data");
    assertThat(stack.brokerLog())
        .contains("\"client_id\":\"ann\",\"reason\":\"token_malformed\"")
        .doesNotContain(parts[1], parts[2]);
  }

  @Test
  void clientsWithoutAceAreRefused() throws Exception {
    connect("ann", NONE)
        .is(CONNACK, NOT_AUTHORIZED, "no token", "ace_as_hint", stack.get("as_url") + "/token");
    connect("ann", Packets.authentication("other", NONE)).is(CONNACK, 0x8C);
    try (RawClient raw = new RawClient(stack)) {
      raw.exchange(
              Packets.packet(
                  0x10, new WireWriter().text16("MQTT").u8(4).u8(2).u16(0).text16("ann")))
          .is(CONNACK, 5);
    }
    try (RawClient raw = new RawClient(stack)) {
      raw.exchange(
              Packets.packet(
                  0x10, new WireWriter().text16("MQIsdp").u8(3).u8(2).u16(0).text16("ann")))
          .is(CONNACK, 1);
    }
  }

  @Test
  void clientCannotTakeAnothersSession() throws Exception {
    try (RawClient victim = ann.connectRaw()) {
      connect("ann:raw", bob.token()).is(CONNACK, NOT_AUTHORIZED, "Client Identifier");
      victim.ping().is(Packets.PINGRESP, 0);
    }
  }

  @Test
  void nothingPassesBeforeTheChallengeIsAnswered() throws Exception {
    try (RawClient raw = new RawClient(stack)) {
      raw.exchange(
              Packets.connect(
                  "ann",
                  Packets.authentication(
                      "ace", AuthenticationData.askingForChallenge(ann.token().jwt())),
                  null))
          .is(AUTH, 0x18);
      raw.publish("ann/early", NONE).is(CONNACK, 0x82);
    }
  }

  @Test
  void reauthenticationNeedsAChallengeAndTheKey() throws Exception {
    Principal.Token token = ann.token();
    try (RawClient raw = ann.connectRaw()) {
      raw.reauthenticate(token).is(AUTH, 0);
      raw.reauthenticate(new Principal.Token(token.jwt(), bob.token().prover()))
          .is(DISCONNECT, NOT_AUTHORIZED, "proof of possession");
    }
    try (RawClient raw = ann.connectRaw()) {
      raw.exchange(Packets.auth(0x19, AuthenticationData.withProof(token.jwt(), new byte[32])))
          .is(DISCONNECT, NOT_AUTHORIZED, "must use the challenge");
    }
    try (RawClient raw = ann.connectRaw()) {
      raw.reauthenticate(bob.token()).is(DISCONNECT, NOT_AUTHORIZED);
    }
  }

  @Test
  void clientRefusesServersThatItsCaDoesNotVouchFor() throws Exception {
    PropolisClientBuilder jvmTrust =
        PropolisClient.builder()
            .authorizationServer(stack.get("as_url"))
            .credentials("ann", ann.secret())
            .broker("127.0.0.1", stack.port());
    assertThatThrownBy(() -> Principal.connect(jvmTrust))
        .isInstanceOf(PropolisException.class)
        .hasMessageContainingAll("cannot get a token", "not from a trusted CA");
  }
}
