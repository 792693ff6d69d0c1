package dev.propolis.client.internal.transport;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.client.ProofMethod;
import dev.propolis.client.internal.TestCa;
import dev.propolis.client.internal.credentials.AccessToken;
import dev.propolis.client.internal.credentials.TokenKey;
import dev.propolis.client.internal.credentials.TokenLimits;
import dev.propolis.client.internal.server.ServerTrust;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.stream.ClientQueries;
import dev.propolis.tls.ExportingSession;
import dev.propolis.tls.ExportingTls;
import dev.propolis.tls.ServerOptions;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.ssl.SslHandler;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLEngine;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The suites that RFC 9431 section 2.2.3.2 demands of a client in TLS 1.2. */
class HandshakesTest {
  private TestCa ca;

  @BeforeEach
  void makeCa() throws Exception {
    ca = new TestCa();
  }

  @Test
  void preSharedKeyWorksInTls12() throws Exception {
    Secret key = Secret.generate();
    ExportingSession session =
        handshake(
            ProofMethod.PSK,
            new TokenKey.Symmetric(key),
            ServerOptions.NONE.withPreSharedKeys(identity -> Optional.of(key.reveal())),
            "TLS_ECDHE_PSK_WITH_AES_128_GCM_SHA256");
    assertThat(session.pskIdentity().orElseThrow()).asString(UTF_8).isEqualTo("a.b.c");
  }

  @Test
  void rawPublicKeyWorksInTls12() throws Exception {
    SigningKey key = SigningKey.generate();
    ExportingSession session =
        handshake(
            ProofMethod.RAW_PUBLIC_KEY,
            new TokenKey.Asymmetric(key),
            ServerOptions.NONE.withRawClientKeys(shown -> true),
            "TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256");
    assertThat(session.peerRawKey().orElseThrow().getEncoded())
        .endsWith(key.verifyingKey().toByteArray());
  }

  /** Returns the session of a broker that has only TLS 1.2, having checked its suite. */
  private ExportingSession handshake(
      ProofMethod method, TokenKey key, ServerOptions options, String suite) throws Exception {
    KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
    keys.init(ca.issue("localhost").keyStore(), TestCa.PASSWORD.toCharArray());
    SSLEngine engine =
        ExportingTls.builder()
            .keyManagers(keys.getKeyManagers())
            .serverOptions(options)
            .build()
            .createSSLEngine();
    engine.setUseClientMode(false);
    engine.setEnabledProtocols(new String[] {"TLSv1.2"});
    Route route =
        new Route(
            InetSocketAddress.createUnresolved("localhost", 1),
            ServerTrust.of(ca.trust()),
            List.of(),
            List.of(),
            method,
            false);
    AccessToken token =
        new AccessToken(
            "a.b.c",
            key,
            Duration.ofHours(1),
            null,
            new TokenLimits(List.of()),
            ClientQueries.NONE,
            0);
    SslHandler tls =
        Handshakes.proving(route, token, null).newHandler(ByteBufAllocator.DEFAULT, "localhost", 1);

    EmbeddedChannel broker = new EmbeddedChannel(new SslHandler(engine));
    EmbeddedChannel client = new EmbeddedChannel(tls);
    for (int roundTrip = 0; roundTrip < 2; roundTrip++) {
      carry(client, broker);
      carry(broker, client);
    }
    assertThat(tls.handshakeFuture().isSuccess()).isTrue();
    assertThat(engine.getSession().getCipherSuite()).isEqualTo(suite);
    return (ExportingSession) engine.getSession();
  }

  private static void carry(EmbeddedChannel from, EmbeddedChannel to) {
    for (Object bytes = from.readOutbound(); bytes != null; bytes = from.readOutbound()) {
      to.writeInbound(bytes);
    }
  }
}
