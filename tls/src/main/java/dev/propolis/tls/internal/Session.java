package dev.propolis.tls.internal;

import java.security.Principal;
import java.security.cert.Certificate;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.ssl.ExtendedSSLSession;
import javax.net.ssl.SNIServerName;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSessionBindingEvent;
import javax.net.ssl.SSLSessionBindingListener;
import javax.net.ssl.SSLSessionContext;
import org.jspecify.annotations.Nullable;

/** A view of a handshake that has not completed, and the base of the established session. */
public class Session extends ExtendedSSLSession {
  /** RFC 8446 section 5.1. */
  private static final int MAX_PLAINTEXT = 1 << 14;

  /** RFC 8446 section 5.2: a header, and at most 256 bytes of expansion. */
  private static final int MAX_RECORD = 5 + MAX_PLAINTEXT + 256;

  private final Negotiated negotiated;
  private final @Nullable String peerHost;
  private final int peerPort;
  private final long creationTime;
  private final Map<String, Object> values;

  Session(Negotiated negotiated, @Nullable String peerHost, int peerPort) {
    this.negotiated = negotiated;
    this.peerHost = peerHost;
    this.peerPort = peerPort;
    creationTime = System.currentTimeMillis();
    values = new ConcurrentHashMap<>();
  }

  /** Continues a handshake's session, with the values that key and trust managers bound to it. */
  protected Session(Session handshake) {
    negotiated = handshake.negotiated;
    peerHost = handshake.peerHost;
    peerPort = handshake.peerPort;
    creationTime = handshake.creationTime;
    values = handshake.values;
  }

  @Override
  public String getProtocol() {
    Version version = negotiated.version;
    return version == null ? "NONE" : version.standardName;
  }

  @Override
  public String getCipherSuite() {
    Suite suite = negotiated.suite;
    return suite == null ? "SSL_NULL_WITH_NULL_NULL" : suite.name();
  }

  @Override
  public Certificate[] getPeerCertificates() throws SSLPeerUnverifiedException {
    return peerChain().toArray(X509Certificate[]::new);
  }

  @Override
  public Principal getPeerPrincipal() throws SSLPeerUnverifiedException {
    return peerChain().get(0).getSubjectX500Principal();
  }

  private List<X509Certificate> peerChain() throws SSLPeerUnverifiedException {
    List<X509Certificate> chain = negotiated.peerChain;
    if (chain.isEmpty()) {
      // HiveMQ compares this text to tell a client without a certificate from a fault.
      throw new SSLPeerUnverifiedException("peer not authenticated");
    }
    return chain;
  }

  @Override
  public Certificate @Nullable [] getLocalCertificates() {
    List<X509Certificate> chain = negotiated.localChain;
    return chain.isEmpty() ? null : chain.toArray(X509Certificate[]::new);
  }

  @Override
  public @Nullable Principal getLocalPrincipal() {
    List<X509Certificate> chain = negotiated.localChain;
    return chain.isEmpty() ? null : chain.get(0).getSubjectX500Principal();
  }

  @Override
  public String[] getLocalSupportedSignatureAlgorithms() {
    return Scheme.jcaNames(Scheme.ALL);
  }

  @Override
  public String[] getPeerSupportedSignatureAlgorithms() {
    return Scheme.jcaNames(negotiated.peerSchemes);
  }

  @Override
  public List<SNIServerName> getRequestedServerNames() {
    return negotiated.serverNames;
  }

  @Override
  public List<byte[]> getStatusResponses() {
    return List.of();
  }

  @Override
  public @Nullable String getPeerHost() {
    return peerHost;
  }

  @Override
  public int getPeerPort() {
    return peerPort;
  }

  @Override
  public int getPacketBufferSize() {
    return MAX_RECORD;
  }

  @Override
  public int getApplicationBufferSize() {
    return MAX_PLAINTEXT;
  }

  /** Empty, as for any session that cannot be resumed. */
  @Override
  public byte[] getId() {
    return new byte[0];
  }

  @Override
  public @Nullable SSLSessionContext getSessionContext() {
    return null;
  }

  @Override
  public long getCreationTime() {
    return creationTime;
  }

  @Override
  public long getLastAccessedTime() {
    return creationTime;
  }

  @Override
  public boolean isValid() {
    return false;
  }

  @Override
  public void invalidate() {}

  @Override
  public void putValue(String name, Object value) {
    notifyUnbound(name, values.put(requireArgument(name), requireArgument(value)));
    if (value instanceof SSLSessionBindingListener listener) {
      listener.valueBound(new SSLSessionBindingEvent(this, name));
    }
  }

  @Override
  public @Nullable Object getValue(String name) {
    return values.get(requireArgument(name));
  }

  @Override
  public void removeValue(String name) {
    notifyUnbound(name, values.remove(requireArgument(name)));
  }

  @Override
  public String[] getValueNames() {
    return values.keySet().toArray(String[]::new);
  }

  private void notifyUnbound(String name, @Nullable Object value) {
    if (value instanceof SSLSessionBindingListener listener) {
      listener.valueUnbound(new SSLSessionBindingEvent(this, name));
    }
  }

  private static <T> T requireArgument(@Nullable T argument) {
    if (argument == null) {
      throw new IllegalArgumentException("A session value and its name cannot be null");
    }
    return argument;
  }

  @Override
  public String toString() {
    return "Session[" + getProtocol() + ", " + getCipherSuite() + "]";
  }
}
