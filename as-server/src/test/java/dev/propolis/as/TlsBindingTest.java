package dev.propolis.as;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jwt.SignedJWT;
import dev.propolis.as.Api.Login;
import dev.propolis.as.Api.RegisteredBroker;
import dev.propolis.protocol.internal.ace.ConfirmationKey;
import dev.propolis.protocol.internal.ace.Jwks;
import dev.propolis.protocol.internal.crypto.Sha256;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.wire.Base64Url;
import java.io.IOException;
import java.nio.file.Path;
import java.security.KeyPairGenerator;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What ties a token to the client's certificate, and a client to the broker's key. */
class TlsBindingTest {
  private static final SigningKey KEY = SigningKey.generate();

  @AutoClose private static TestServer server;
  private static Installation installation;
  private static SelfSigned device;
  private static Api api;
  private static RegisteredBroker broker;
  private static Login client;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    device = SelfSigned.ec();
    installation = new Installation(folder);
    installation.set("server.ssl.client-auth", "want");
    installation.setFile("server.ssl.trust-certificate", device.certificatePem());
    server = new TestServer(installation, new TestClock());
    api = server.api;
    broker = api.addBroker("edge");
    client = api.addClient("device");
  }

  @Test
  void aTokenIsBoundToTheCertificateUnlessTheClientNamesAKey() throws Exception {
    Api withCertificate = new Api(installation, api.port, device.keyManagers());

    Answer bound = withCertificate.token(client);

    assertThat(bound.text("token_type")).isEqualTo("PoP");
    assertThat(bound.json().propertyNames()).doesNotContain("cnf", "rs_cnf");
    assertThat(SignedJWT.parse(bound.text("access_token")).getJWTClaimsSet().getClaim("cnf"))
        .isEqualTo(
            Map.of("x5t#S256", Base64Url.encode(Sha256.of(device.certificate().getEncoded()))));
    assertThat(confirmation(withCertificate.tokenAndGrant(client)))
        .isInstanceOf(ConfirmationKey.Symmetric.class);
    assertThat(confirmation(withCertificate.token(client, forKey())))
        .isEqualTo(new ConfirmationKey.Asymmetric(KEY.verifyingKey()));
    assertThat(confirmation(api.token(client))).isInstanceOf(ConfirmationKey.Symmetric.class);
    assertThat(
            api.send("GET", "/.well-known/oauth-authorization-server", null)
                .json()
                .get("tls_client_certificate_bound_access_tokens")
                .booleanValue())
        .isTrue();
  }

  @Test
  void aCertificateDoesNotStandInForTheSecret() throws Exception {
    new Api(installation, api.port, device.keyManagers())
        .send("POST", "/token", null)
        .expectError(401, "invalid_client");
  }

  @Test
  void aCertificateOfAnotherIssuerFailsTheHandshake() throws Exception {
    // It bears the trusted one's name, so the client does present it.
    Api stranger = new Api(installation, api.port, SelfSigned.ec().keyManagers());

    assertThatThrownBy(() -> stranger.token(client)).hasCauseInstanceOf(IOException.class);
  }

  @Test
  void theBrokersKeyComesOnlyWithAnAsymmetricToken() throws Exception {
    SelfSigned ec = SelfSigned.ec();
    SelfSigned rsa =
        SelfSigned.of(KeyPairGenerator.getInstance("RSA").generateKeyPair(), "SHA256withRSA");
    SelfSigned edwards =
        SelfSigned.of(KeyPairGenerator.getInstance("Ed25519").generateKeyPair(), "Ed25519");
    assertThat(api.token(client, forKey()).expect(200).json().has("rs_cnf")).isFalse();

    assertThat(brokerKeyAfter(ec.certificatePem() + rsa.certificatePem()).toECKey().toPublicKey())
        .isEqualTo(ec.pair().getPublic());
    assertThat(brokerKeyAfter("\uFEFF" + rsa.certificatePem()).toRSAKey().toPublicKey())
        .isEqualTo(rsa.pair().getPublic());
    assertThat(edwards.pair().getPublic().getEncoded())
        .endsWith(Jwks.toVerifyingKey(brokerKeyAfter(edwards.certificatePem())).toByteArray());
    assertThat(api.token(client).expect(200).json().has("rs_cnf")).isFalse();
  }

  @Test
  void refusesWhatIsNotACertificateAlone() throws Exception {
    for (String text : List.of("", "nonsense", device.certificatePem() + device.privateKeyPem())) {
      api.admin("PUT", "/brokers/edge/tls-key", Map.of("certificate", text))
          .expectError(400, "invalid_request");
    }
    api.admin("PUT", "/brokers/absent/tls-key", Map.of("certificate", device.certificatePem()))
        .expectError(404, "not_found");
  }

  private static JWK brokerKeyAfter(String pem) throws Exception {
    api.admin("PUT", "/brokers/edge/tls-key", Map.of("certificate", pem)).expect(200);
    return JWK.parse(api.token(client, forKey()).json().at("/rs_cnf/jwk").toString());
  }

  private static Map<String, ?> forKey() {
    return Map.of(
        "req_cnf",
        Map.of("jwk", Jwks.toJwk(KEY.verifyingKey()).toJSONObject()),
        "propolis_key_claim",
        Api.keyClaim(client, KEY));
  }

  private static ConfirmationKey confirmation(Answer answer) throws Exception {
    return api.verifyToken(answer, broker, server.clock).confirmation();
  }
}
