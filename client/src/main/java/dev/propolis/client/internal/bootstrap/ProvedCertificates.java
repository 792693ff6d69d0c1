package dev.propolis.client.internal.bootstrap;

import dev.propolis.client.PropolisException;
import dev.propolis.client.internal.server.ServerTrust;
import dev.propolis.protocol.internal.discovery.KeyHash;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Lets a TLS handshake end only under a certificate that the server's identity key vouches for.
 * Checking after the handshake would not do: the JDK repeats a request on a new connection by
 * itself.
 */
final class ProvedCertificates implements ServerTrust.Condition {
  /** Each request may reach another replica, which vouches for a certificate of its own. */
  private static final int MAX_REQUESTS = 8;

  private final ProofRequests requests;
  private final KeyHash key;
  private final Set<X509Certificate> proved = ConcurrentHashMap.newKeySet();

  ProvedCertificates(ProofRequests requests, KeyHash key) {
    this.requests = requests;
    this.key = key;
  }

  @Override
  public void check(X509Certificate server) throws CertificateException {
    for (int asked = 0; proved.stream().noneMatch(each -> covers(each, server)); asked++) {
      if (asked == MAX_REQUESTS) {
        throw new CertificateException(
            "the authorization server does not vouch for this certificate: either someone stands between, or it is a load balancer's that propolis.load-balancer-certificates lacks");
      }
      try {
        proved.addAll(requests.signedBy(key).certificates());
      } catch (PropolisException e) {
        throw new CertificateException(e.getMessage());
      }
    }
  }

  private static boolean covers(X509Certificate proved, X509Certificate server) {
    return Arrays.equals(proved.getPublicKey().getEncoded(), server.getPublicKey().getEncoded())
        || isSignedBy(proved, server);
  }

  private static boolean isSignedBy(X509Certificate ca, X509Certificate server) {
    try {
      server.verify(ca.getPublicKey());
      return true;
    } catch (GeneralSecurityException e) {
      return false;
    }
  }
}
