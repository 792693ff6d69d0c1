package dev.propolis.client.internal.server;

import dev.propolis.client.internal.support.Failures;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateException;
import java.security.cert.PKIXBuilderParameters;
import java.security.cert.TrustAnchor;
import java.security.cert.X509CertSelector;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Date;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.net.ssl.CertPathTrustManagerParameters;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedTrustManager;
import org.jspecify.annotations.Nullable;

/** Judges a server's certificates by the JDK's rules: chain, dates and host name. Immutable. */
public final class ServerTrust extends X509ExtendedTrustManager {
  /** One more condition on a certificate that is otherwise trusted. */
  public interface Condition {
    void check(X509Certificate certificate) throws CertificateException;
  }

  private final X509ExtendedTrustManager anchors;
  private final @Nullable ServerClock clock;
  private final Condition condition;

  private ServerTrust(
      X509ExtendedTrustManager anchors, @Nullable ServerClock clock, Condition condition) {
    this.anchors = anchors;
    this.clock = clock;
    this.condition = condition;
  }

  public static ServerTrust of(TrustManager[] managers) {
    return new ServerTrust(first(managers), null, certificate -> {});
  }

  /** Returns trust that holds dates against this clock, and not the device's. */
  public ServerTrust datedBy(ServerClock serverClock) {
    return new ServerTrust(anchors, serverClock, condition);
  }

  public ServerTrust onlyIf(Condition holds) {
    return new ServerTrust(anchors, clock, holds);
  }

  boolean needsServerTime() {
    return clock != null;
  }

  /**
   * Checks a chain, whose name has been checked, against the time that its holder has just told.
   */
  void checkAt(Instant time, X509Certificate[] chain) throws CertificateException {
    at(time).checkServerTrusted(chain, "UNKNOWN");
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String authType, Socket socket)
      throws CertificateException {
    judgeOf(chain).checkServerTrusted(chain, authType, socket);
    condition.check(chain[0]);
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String authType, SSLEngine engine)
      throws CertificateException {
    judgeOf(chain).checkServerTrusted(chain, authType, engine);
    condition.check(chain[0]);
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String authType)
      throws CertificateException {
    throw new CertificateException("there is no connection whose host name could be checked");
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String authType, Socket socket)
      throws CertificateException {
    checkClientTrusted(chain, authType);
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String authType, SSLEngine engine)
      throws CertificateException {
    checkClientTrusted(chain, authType);
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String authType)
      throws CertificateException {
    throw new CertificateException("a client accepts no connections");
  }

  @Override
  public X509Certificate[] getAcceptedIssuers() {
    return anchors.getAcceptedIssuers();
  }

  private X509ExtendedTrustManager judgeOf(X509Certificate[] chain) throws CertificateException {
    ServerClock serverClock = clock;
    if (serverClock == null) {
      return anchors;
    }
    // Until the time is told, it is taken to be the first at which the whole chain could be valid.
    return at(
        serverClock
            .now()
            .orElseGet(
                () ->
                    Stream.of(chain)
                        .map(certificate -> certificate.getNotBefore().toInstant())
                        .reduce(
                            serverClock.floor(),
                            (one, other) -> one.isAfter(other) ? one : other)));
  }

  private X509ExtendedTrustManager at(Instant time) throws CertificateException {
    try {
      PKIXBuilderParameters parameters =
          new PKIXBuilderParameters(
              Stream.of(getAcceptedIssuers())
                  .map(ca -> new TrustAnchor(ca, null))
                  .collect(Collectors.toSet()),
              new X509CertSelector());
      parameters.setDate(Date.from(time));
      // As in the JDK's default trust manager.
      parameters.setRevocationEnabled(Boolean.getBoolean("com.sun.net.ssl.checkRevocation"));
      TrustManagerFactory factory = TrustManagerFactory.getInstance("PKIX");
      factory.init(new CertPathTrustManagerParameters(parameters));
      return first(factory.getTrustManagers());
    } catch (GeneralSecurityException e) {
      throw new CertificateException("this JVM cannot validate certificates at a given time", e);
    }
  }

  private static X509ExtendedTrustManager first(TrustManager[] managers) {
    return Stream.of(managers)
        .filter(X509ExtendedTrustManager.class::isInstance)
        .map(X509ExtendedTrustManager.class::cast)
        .findFirst()
        .orElseThrow(
            () -> Failures.invalid("this JVM has no trust manager that checks host names"));
  }
}
