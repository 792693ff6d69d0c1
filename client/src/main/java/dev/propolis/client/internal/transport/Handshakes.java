package dev.propolis.client.internal.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.client.ProofMethod;
import dev.propolis.client.internal.credentials.AccessToken;
import dev.propolis.client.internal.credentials.JcaKeys;
import dev.propolis.client.internal.credentials.TokenKey;
import dev.propolis.protocol.internal.ace.AuthenticationData;
import dev.propolis.protocol.internal.ace.OpaqueToken;
import dev.propolis.protocol.internal.ace.PskIdentity;
import dev.propolis.protocol.internal.e2e.ClientHelloExtension;
import dev.propolis.tls.Exporter;
import dev.propolis.tls.ExportingTls;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.DelegatingSslContext;
import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SupportedCipherSuiteFilter;
import java.security.PublicKey;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import org.jspecify.annotations.Nullable;

/** Sets up the TLS of one connection to the broker. */
final class Handshakes {
  static final Exporter ACE_EXPORTER =
      Exporter.of(AuthenticationData.EXPORTER_LABEL, new byte[0], AuthenticationData.EXPORTER_SIZE);

  // A ClientHello with a longer token would pass what servers commonly accept.
  private static final int LONGEST_TOKEN_AS_IDENTITY = 8 * 1024;

  private Handshakes() {}

  /**
   * Returns TLS in which the broker alone authenticates, and has the token's {@code rs_cnf} key.
   */
  static SslContext anonymous(Route route, @Nullable AccessToken token) {
    return toNetty(withCertificate(route, token));
  }

  /** Returns the TLS for a connection under this token, or under a certificate alone. */
  static SslContext proving(
      Route route, @Nullable AccessToken token, @Nullable ClientHelloExtension clientHello) {
    ExportingTls.Builder tls = proving(route, token);
    return toNetty(
        clientHello == null
            ? tls
            : tls.helloExtension(ClientHelloExtension.TYPE, clientHello.toByteArray()));
  }

  private static ExportingTls.Builder proving(Route route, @Nullable AccessToken token) {
    if (token == null || !route.provesInHandshake()) {
      return withCertificate(route, token);
    } else if (token.key() instanceof TokenKey.Symmetric key) {
      String identity = needsUpload(route, token) ? PskIdentity.of(key.secret()) : token.value();
      return pinned(route, null).preSharedKey(identity.getBytes(UTF_8), key.secret().reveal());
    }
    return pinned(route, token).rawKey(JcaKeys.keyPair(((TokenKey.Asymmetric) token.key()).key()));
  }

  private static ExportingTls.Builder withCertificate(Route route, @Nullable AccessToken token) {
    ExportingTls.Builder tls = pinned(route, token);
    return route.keys().isEmpty() ? tls : tls.keyManagers(route.keys().toArray(KeyManager[]::new));
  }

  /**
   * Whether the token must be at {@code authz-info} before the handshake (RFC 9431 section 2.2.3).
   */
  static boolean needsUpload(Route route, AccessToken token) {
    return route.proofMethod() == ProofMethod.RAW_PUBLIC_KEY
        || (route.proofMethod() == ProofMethod.PSK
            && (OpaqueToken.hasShape(token.value())
                || token.value().length() > LONGEST_TOKEN_AS_IDENTITY));
  }

  private static ExportingTls.Builder pinned(Route route, @Nullable AccessToken token) {
    ExportingTls.Builder tls =
        ExportingTls.builder().trustManagers(route.trust()).export(ACE_EXPORTER);
    route.exporters().forEach(tls::export);
    PublicKey pin = token == null ? null : token.brokerKey();
    return pin == null ? tls : tls.pinnedServerKey(pin);
  }

  /** RFC 9431 section 2.2.3 asks for ALPN, and for SNI, which our engine sends by itself. */
  private static SslContext toNetty(ExportingTls.Builder tls) {
    return new DelegatingSslContext(
        new JdkSslContext(
            tls.build(),
            true,
            null,
            SupportedCipherSuiteFilter.INSTANCE,
            null,
            ClientAuth.NONE,
            null,
            false)) {
      @Override
      protected void initEngine(SSLEngine engine) {
        SSLParameters parameters = engine.getSSLParameters();
        parameters.setApplicationProtocols(new String[] {"mqtt"});
        engine.setSSLParameters(parameters);
      }
    };
  }
}
