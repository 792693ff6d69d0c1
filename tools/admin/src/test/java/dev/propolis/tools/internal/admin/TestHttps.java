package dev.propolis.tools.internal.admin;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.propolis.tools.internal.common.PrivateCa;
import java.io.ByteArrayInputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.KeyStore;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/** Stands in for an authorization server. */
public final class TestHttps {
  private TestHttps() {}

  /** Returns a running server on loopback, with no routes yet. */
  public static HttpsServer serve(PrivateCa.Server identity) throws Exception {
    KeyStore store = KeyStore.getInstance("JKS");
    store.load(new ByteArrayInputStream(identity.identity().keyStore("test")), null);
    KeyManagerFactory keys = KeyManagerFactory.getInstance("SunX509");
    keys.init(store, "test".toCharArray());
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(keys.getKeyManagers(), null, null);
    HttpsServer server =
        HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setHttpsConfigurator(new HttpsConfigurator(tls));
    server.start();
    return server;
  }
}
