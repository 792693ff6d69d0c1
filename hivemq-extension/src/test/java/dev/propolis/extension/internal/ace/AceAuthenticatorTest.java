package dev.propolis.extension.internal.ace;

import static org.assertj.core.api.Assertions.assertThat;

import com.hivemq.extension.sdk.api.auth.parameter.EnhancedAuthConnectInput;
import com.hivemq.extension.sdk.api.auth.parameter.EnhancedAuthInput;
import com.hivemq.extension.sdk.api.auth.parameter.EnhancedAuthOutput;
import com.hivemq.extension.sdk.api.client.parameter.ClientInformation;
import com.hivemq.extension.sdk.api.client.parameter.ConnectionAttributeStore;
import com.hivemq.extension.sdk.api.client.parameter.ConnectionInformation;
import com.hivemq.extension.sdk.api.packets.auth.AuthPacket;
import com.hivemq.extension.sdk.api.packets.auth.ModifiableDefaultPermissions;
import com.hivemq.extension.sdk.api.packets.connect.ConnectPacket;
import com.hivemq.extension.sdk.api.packets.general.ModifiableUserProperties;
import com.hivemq.extension.sdk.api.packets.general.MqttVersion;
import com.hivemq.extension.sdk.api.packets.general.UserProperties;
import dev.propolis.extension.internal.broker.FakeMessage;
import dev.propolis.protocol.internal.ace.AuthenticationData;
import dev.propolis.protocol.internal.ace.TokenClaims;
import dev.propolis.protocol.internal.ace.TokenSigner;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.wire.FormatException;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import javax.net.ssl.SSLSession;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The exchange of RFC 9431 section 2.2.4.2.2, and re-authentication. */
class AceAuthenticatorTest extends InProcessBroker {
  private final ConnectionInformation information =
      stub(
          ConnectionInformation.class,
          Map.of("getConnectionAttributeStore", stub(ConnectionAttributeStore.class, Map.of())));
  private final ClientInformation client =
      stub(ClientInformation.class, Map.of("getClientId", "desk"));
  private AceAuthenticator authenticator;
  private byte[] nonce;

  @BeforeEach
  void listen() {
    connection.tls = stub(SSLSession.class, Map.of("getProtocol", "TLSv1.3"));
    authenticator =
        new AceAuthenticator(
            resourceServer,
            new TlsKeys(resourceServer.tokens(), resourceServer.heldTokens()),
            (unused, clientId) -> connection);
  }

  /** Returns "challenged", "admitted", or the reason of the refusal. */
  private String outcomeOf(Consumer<EnhancedAuthOutput> step) {
    List<String> outcome = new ArrayList<>();
    List<String> properties = new ArrayList<>();
    step.accept(
        (EnhancedAuthOutput)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {EnhancedAuthOutput.class},
                (proxy, method, arguments) ->
                    switch (method.getName()) {
                      case "getOutboundUserProperties" ->
                          stub(ModifiableUserProperties.class, Map.of(), properties);
                      case "getDefaultPermissions" ->
                          stub(ModifiableDefaultPermissions.class, Map.of());
                      case "continueAuthentication" -> {
                        nonce = (byte[]) arguments[0];
                        yield outcome.add("challenged");
                      }
                      case "authenticateSuccessfully" -> outcome.add("admitted");
                      case "failAuthentication" ->
                          outcome.add(
                              properties.get(properties.size() - 1).replaceAll(".*, |]", ""));
                      default -> throw new AssertionError(method);
                    }));
    return String.join(" and ", outcome);
  }

  private byte[] asking(TokenClaims token) throws FormatException {
    return AuthenticationData.askingForChallenge(new TokenSigner(serverKey).sign(token, tokenKey));
  }

  private String connect(String method, byte[] data) {
    ConnectPacket packet =
        stub(
            ConnectPacket.class,
            Map.of(
                "getMqttVersion",
                MqttVersion.V_5,
                "getAuthenticationMethod",
                Optional.of(method),
                "getAuthenticationData",
                Optional.of(ByteBuffer.wrap(data)),
                "getUserProperties",
                stub(UserProperties.class, Map.of()),
                "getCleanStart",
                true,
                "getSessionExpiryInterval",
                0L));
    return outcomeOf(
        output ->
            authenticator.onConnect(
                stub(
                    EnhancedAuthConnectInput.class,
                    Map.of(
                        "getConnectPacket",
                        packet,
                        "getClientInformation",
                        client,
                        "getConnectionInformation",
                        information)),
                output));
  }

  private EnhancedAuthInput auth(byte[] data) {
    return stub(
        EnhancedAuthInput.class,
        Map.of(
            "getAuthPacket",
            stub(
                AuthPacket.class,
                Map.of("getAuthenticationData", Optional.of(ByteBuffer.wrap(data)))),
            "getClientInformation",
            client,
            "getConnectionInformation",
            information));
  }

  private String answerWith(Secret key) throws FormatException {
    byte[] answer = AuthenticationData.answerChallenge(nonce, new byte[8], key::hmacSha256);
    return outcomeOf(output -> authenticator.onAuth(auth(answer), output));
  }

  private String reauthenticate(byte[] data) {
    return outcomeOf(output -> authenticator.onReAuth(auth(data), output));
  }

  @Test
  void clientIsGuardedOnceItHasProvedItsKeyAndEachChallengeIsGoodOnce() throws Exception {
    assertThat(connect("ace", asking(token("desk")))).isEqualTo("challenged");
    assertThat(connection.guard).isNull();
    assertThat(answerWith(proofKey)).isEqualTo("admitted");
    assertThat(connection.guard).isNotNull();
    assertThat(answerWith(proofKey)).isEqualTo("bad_proof");
  }

  @Test
  void tokenIsOfNoUseWithoutItsKey() throws Exception {
    connect("ace", asking(token("desk")));
    assertThat(answerWith(Secret.generate())).isEqualTo("bad_proof");
    assertThat(connection.guard).isNull();
  }

  @Test
  void eachFaultOfConnectHasItsReason() throws Exception {
    byte[] own = asking(token("desk"));
    assertThat(connect("other", own)).isEqualTo("unsupported_method");
    assertThat(connect("ace", new byte[0])).isEqualTo("no_token");
    assertThat(connect("ace", new byte[1])).isEqualTo("malformed_credentials");
    assertThat(connect("ace", asking(token("other")))).isEqualTo("foreign_client_id");
    clock.advance(Duration.ofHours(1));
    assertThat(connect("ace", own)).isEqualTo("token_expired");
    connection.tls = null;
    assertThat(connect("ace", asking(token("desk")))).isEqualTo("no_tls");
  }

  @Test
  void revocationDuringTheChallengeIsNotMissed() throws Exception {
    connect("ace", asking(token("desk")));
    announce(revoked("desk"));
    assertThat(answerWith(proofKey)).isEqualTo("client_revoked");
  }

  @Test
  void connectionThatASuccessorHasOverlookedIsNotAccepted() throws Exception {
    TokenClaims old = token("desk");
    connect("ace", asking(old));
    answerWith(proofKey);
    resourceServer
        .predecessors()
        .removeBefore(
            new TokenClaims(
                "as",
                "broker",
                "desk",
                "next",
                old.issuedAt(),
                old.expiresAt(),
                old.confirmation(),
                old.policy(),
                ISSUED + 2,
                Optional.empty(),
                false,
                ISSUED + 1))
        .join();

    reauthenticate(asking(old));

    assertThat(answerWith(proofKey)).isEqualTo("token_revoked");
  }

  @Test
  void reauthenticationTakesOnlyTheChallengeForTheSamePrincipalAndRevivesTheConnection()
      throws Exception {
    connect("ace", asking(token("desk")));
    answerWith(proofKey);
    clock.advance(Duration.ofHours(1));

    assertThat(reauthenticate(asking(token("other")))).isEqualTo("other_principal");
    assertThat(
            reauthenticate(
                AuthenticationData.withProof(
                    new TokenSigner(serverKey).sign(token("desk"), tokenKey), new byte[32])))
        .isEqualTo("wrong_proof_method");
    assertThat(List.of(reauthenticate(asking(token("desk"))), answerWith(proofKey)))
        .containsExactly("challenged", "admitted");
    FakeMessage message = new FakeMessage("ward/a");
    connection.guard.onPublish(message);
    assertThat(message.outcome).isEqualTo("accepted");
  }
}
