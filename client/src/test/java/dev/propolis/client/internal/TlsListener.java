package dev.propolis.client.internal;

import dev.propolis.client.internal.support.Threads;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.security.cert.Certificate;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManager;

/** The JDK's TLS on a loopback port, for peers that say what no real one of ours would. */
public abstract class TlsListener implements AutoCloseable {
  private final ServerSocket listener = new ServerSocket(0, 10, InetAddress.getLoopbackAddress());
  private final TrustManager[] clientTrust;
  private volatile SSLSocketFactory tls;

  /** The certificates of the clients that have shown one. */
  public final List<Certificate> clientCertificates = new CopyOnWriteArrayList<>();

  public TlsListener(TestCa.Identity identity, TrustManager[] clientTrust) throws Exception {
    this.clientTrust = clientTrust;
    present(identity);
    Threads.POOL.execute(this::accept);
  }

  /**
   * Changes the certificate, and forgets all TLS sessions. A new listener could not count on the
   * port, which a closed one keeps until its thread has left {@code accept}.
   */
  public final void present(TestCa.Identity identity) throws Exception {
    KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
    keys.init(identity.keyStore(), TestCa.PASSWORD.toCharArray());
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(keys.getKeyManagers(), clientTrust, null);
    tls = context.getSocketFactory();
  }

  protected abstract void serve(SSLSocket socket) throws Exception;

  public int port() {
    return listener.getLocalPort();
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }

  private void accept() {
    while (!listener.isClosed()) {
      try {
        SSLSocket socket = secure(listener.accept());
        executor().execute(() -> handle(socket));
      } catch (IOException e) {
        // The listener is closed.
      }
    }
  }

  private SSLSocket secure(Socket plain) throws IOException {
    SSLSocket socket = (SSLSocket) tls.createSocket(plain, null, true);
    SSLParameters parameters = socket.getSSLParameters();
    parameters.setApplicationProtocols(new String[] {"mqtt"});
    parameters.setWantClientAuth(clientTrust != null);
    socket.setSSLParameters(parameters);
    return socket;
  }

  /** By default each connection waits for the one before it. */
  Executor executor() {
    return Runnable::run;
  }

  private void handle(SSLSocket socket) {
    try (socket) {
      socket.startHandshake();
      noteCertificate(socket.getSession());
      serve(socket);
    } catch (Exception e) {
      // A client that refuses this peer is what many tests expect.
    }
  }

  private void noteCertificate(SSLSession session) {
    try {
      clientCertificates.add(session.getPeerCertificates()[0]);
    } catch (SSLPeerUnverifiedException e) {
      // It has none.
    }
  }
}
