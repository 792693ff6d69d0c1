package dev.propolis.client.internal.bootstrap;

import dev.propolis.client.PeerAuthorizer;
import dev.propolis.client.internal.credentials.Credentials;
import dev.propolis.client.internal.credentials.PeerSetup;
import dev.propolis.client.internal.credentials.Sealing;
import dev.propolis.client.internal.credentials.ServerTime;
import dev.propolis.client.internal.credentials.TokenSource;
import dev.propolis.client.internal.support.Failures;
import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.e2e.Certificates;
import dev.propolis.protocol.internal.e2e.Judge;
import dev.propolis.protocol.internal.e2e.Peer;
import dev.propolis.protocol.internal.grant.Grant;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.policy.Protection;
import dev.propolis.protocol.internal.policy.Rule;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.wire.Causes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.tls.internal.pem.PemTrust;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for the authorization server where there is none. The client gives itself a grant for
 * every topic, with its own list of protected ones, and judges its peers by their certificates.
 */
public final class OwnAuthority implements TokenSource {
  private static final Duration LIFETIME = Duration.ofHours(1);
  private static final List<String> ALL_TOPICS = List.of("#", "$SYS/#");

  private final PemIdentity identity;
  private final Policy policy;
  private final Judge judge;
  private final Duration sessionExpiry;

  public OwnAuthority(
      PemIdentity identity,
      Path peersCaFile,
      PeerAuthorizer authorizer,
      List<Protection> protections,
      Duration sessionExpiry) {
    this.identity = identity;
    this.sessionExpiry = sessionExpiry;
    List<Rule> everything = new ArrayList<>();
    for (String text : ALL_TOPICS) {
      TopicFilter filter = Failures.checked("a filter", () -> TopicFilter.of(text));
      everything.addAll(
          List.of(new Rule(Action.PUBLISH, filter), new Rule(Action.SUBSCRIBE, filter)));
    }
    policy = new Policy(everything, List.of(), protections);
    X509TrustManager trust =
        (X509TrustManager) Failures.checked("trust", () -> PemTrust.trustManagers(peersCaFile))[0];
    judge = credential -> judge(Certificates.chainOf(credential), trust, authorizer);
  }

  @Override
  public Credentials fetch(@Nullable String cnonce) {
    Instant now = Instant.now();
    // The grant never leaves the client.
    SigningKey unused = SigningKey.generate();
    return new Credentials(
        null,
        new Grant(
            Certificates.nameOf(identity.chain.get(0)),
            "none",
            unused.verifyingKey(),
            now,
            now.plus(LIFETIME),
            null,
            policy),
        ServerTime.ofOwnClock(now),
        Sealing.PRODUCTION_TEE,
        null,
        // Publishers must go on serving a subscriber for as long as the broker queues for it.
        new PeerSetup(identity.signer, judge, now.plus(LIFETIME).plus(sessionExpiry)));
  }

  private static Peer judge(
      List<X509Certificate> chain, X509TrustManager trust, PeerAuthorizer authorizer)
      throws FormatException, NotAuthenticException {
    X509Certificate peer = chain.get(0);
    try {
      // The JDK passes a certificate that is itself trusted without a look at its dates.
      peer.checkValidity();
      trust.checkClientTrusted(
          chain.stream().map(QuickCertificate::new).toArray(X509Certificate[]::new), "UNKNOWN");
    } catch (CertificateException | RuntimeException e) {
      throw new NotAuthenticException(
          "the peer's certificate is not trusted: " + Printable.of(Causes.describe(e)));
    }
    return Certificates.peerOf(
        chain,
        (action, topic) -> {
          try {
            return authorizer.allows(
                peer,
                action == Action.PUBLISH
                    ? PeerAuthorizer.Role.PUBLISHER
                    : PeerAuthorizer.Role.SUBSCRIBER,
                topic);
          } catch (RuntimeException e) {
            return false;
          }
        });
  }
}
