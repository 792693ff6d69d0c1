package dev.propolis.tls.internal;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLEngineResult.HandshakeStatus;
import javax.net.ssl.SSLSession;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedTrustManager;

/**
 * Checks that a certificate names the peer's host or address, by the JDK's RFC 2818 rules.
 *
 * <p>The JDK offers its matcher only inside a trust manager. One whose sole anchor is the leaf has
 * no path to judge, only the name.
 */
final class HostNameCheck {
  private HostNameCheck() {}

  static void verify(X509Certificate leaf, String authType, SSLEngine engine)
      throws GeneralSecurityException, IOException {
    KeyStore onlyLeaf = KeyStore.getInstance("PKCS12");
    onlyLeaf.load(null, null);
    onlyLeaf.setCertificateEntry("leaf", leaf);
    TrustManagerFactory factory = TrustManagerFactory.getInstance("SunX509", "SunJSSE");
    factory.init(onlyLeaf);
    var matcher = (X509ExtendedTrustManager) factory.getTrustManagers()[0];
    X509Certificate[] chain = {leaf};
    if (engine.getUseClientMode()) {
      matcher.checkServerTrusted(chain, authType, new HostOnly(engine));
    } else {
      matcher.checkClientTrusted(chain, authType, new HostOnly(engine));
    }
  }

  /**
   * Shows the matcher the peer's host and nothing else. Given the real engine, it would accept a
   * certificate for the SNI name in place of one for the host.
   */
  private static final class HostOnly extends ConfigurableEngine {
    private final Session session;

    HostOnly(SSLEngine engine) {
      super(identifying(), engine.getPeerHost(), engine.getPeerPort());
      session = new Session(new Negotiated(), engine.getPeerHost(), engine.getPeerPort());
    }

    private static Settings identifying() {
      Settings settings = Settings.defaults(Version.ALL);
      settings.client = true;
      return settings;
    }

    @Override
    public SSLSession getHandshakeSession() {
      return session;
    }

    @Override
    public SSLSession getSession() {
      return session;
    }

    @Override
    public SSLEngineResult wrap(ByteBuffer[] from, int offset, int length, ByteBuffer to) {
      throw notAConnection();
    }

    @Override
    public SSLEngineResult unwrap(ByteBuffer from, ByteBuffer[] to, int offset, int length) {
      throw notAConnection();
    }

    @Override
    public void beginHandshake() {
      throw notAConnection();
    }

    @Override
    public HandshakeStatus getHandshakeStatus() {
      throw notAConnection();
    }

    @Override
    public Runnable getDelegatedTask() {
      throw notAConnection();
    }

    @Override
    public void closeInbound() {
      throw notAConnection();
    }

    @Override
    public void closeOutbound() {
      throw notAConnection();
    }

    @Override
    public boolean isInboundDone() {
      throw notAConnection();
    }

    @Override
    public boolean isOutboundDone() {
      throw notAConnection();
    }

    private static UnsupportedOperationException notAConnection() {
      return new UnsupportedOperationException("This engine only names a host");
    }
  }
}
