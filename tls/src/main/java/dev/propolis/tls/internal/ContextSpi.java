package dev.propolis.tls.internal;

import java.security.KeyManagementException;
import java.security.Provider;
import java.security.SecureRandom;
import java.util.List;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLContextSpi;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLServerSocketFactory;
import javax.net.ssl.SSLSessionContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManager;
import org.jspecify.annotations.Nullable;

/** The {@link SSLContext} behind the exporting engines. */
public final class ContextSpi extends SSLContextSpi {
  /** Names the implementation in {@link SSLContext#getProvider}. It is never registered. */
  private static final Provider PROVIDER =
      new Provider("PropolisTLS", "1", "Exporting TLS engines") {
        private static final long serialVersionUID = 1L;
      };

  private final Features features;
  private final List<Version> defaultVersions;
  private final SSLSessionContext serverSessions = new EmptySessionContext();
  private final SSLSessionContext clientSessions = new EmptySessionContext();
  private final Succession.@Nullable Origin origin;
  private volatile @Nullable Shared shared;
  private volatile @Nullable Succession succession;

  ContextSpi(Features features, List<Version> defaultVersions, Succession.@Nullable Origin origin) {
    this.origin = origin;
    this.features = features;
    this.defaultVersions = defaultVersions;
  }

  /** Returns a context that is not yet initialised. */
  public static SSLContext newContext(Features features) {
    return new SSLContext(new ContextSpi(features, Version.ALL, null), PROVIDER, "TLS") {};
  }

  @Override
  protected void engineInit(
      KeyManager @Nullable [] keyManagers,
      TrustManager @Nullable [] trustManagers,
      @Nullable SecureRandom random)
      throws KeyManagementException {
    shared = null;
    succession = origin == null ? null : new Succession(origin, keyManagers, trustManagers, random);
    Crypto crypto = new Crypto(random == null ? new SecureRandom() : random);
    shared =
        new Shared(
            crypto, LocalKeys.from(keyManagers, crypto), PeerTrust.from(trustManagers), features);
  }

  @Override
  protected SSLEngine engineCreateSSLEngine() {
    return engineCreateSSLEngine(null, -1);
  }

  @Override
  protected SSLEngine engineCreateSSLEngine(@Nullable String host, int port) {
    Shared initialised = shared;
    if (initialised == null) {
      throw new IllegalStateException("The SSLContext is not initialised");
    }
    Succession following = succession;
    SSLContext successor = following == null ? null : following.successor();
    if (successor != null) {
      return successor.createSSLEngine(host, port);
    }
    return new Engine(initialised, Settings.defaults(defaultVersions), host, port);
  }

  @Override
  protected SSLParameters engineGetDefaultSSLParameters() {
    return Settings.defaults(defaultVersions).toParameters();
  }

  @Override
  protected SSLParameters engineGetSupportedSSLParameters() {
    return Settings.defaults(Version.ALL).toParameters();
  }

  @Override
  protected SSLSessionContext engineGetServerSessionContext() {
    return serverSessions;
  }

  @Override
  protected SSLSessionContext engineGetClientSessionContext() {
    return clientSessions;
  }

  @Override
  protected SSLSocketFactory engineGetSocketFactory() {
    throw noSockets();
  }

  @Override
  protected SSLServerSocketFactory engineGetServerSocketFactory() {
    throw noSockets();
  }

  private static UnsupportedOperationException noSockets() {
    return new UnsupportedOperationException("This SSLContext makes engines, not sockets");
  }
}
