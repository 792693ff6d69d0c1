package dev.propolis.tls.internal;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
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

  static void verify(X509Certificate leaf, String authType, Engine engine)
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
  private static final class HostOnly extends Engine {
    HostOnly(Engine engine) {
      super(engine.shared, identifying(), engine.getPeerHost(), engine.getPeerPort());
    }

    private static Settings identifying() {
      Settings settings = Settings.defaults(Version.ALL);
      settings.client = true;
      return settings;
    }

    @Override
    public synchronized SSLSession getHandshakeSession() {
      return getSession();
    }
  }
}
