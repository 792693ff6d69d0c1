package dev.propolis.tools.internal.install.certificates;

import static java.util.Objects.requireNonNullElse;

import dev.propolis.protocol.internal.crypto.TlsKeyPairs;
import dev.propolis.protocol.internal.wire.Causes;
import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.tls.internal.pem.PemTrust;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.PrivateCa;
import dev.propolis.tools.internal.common.ServerIdentity;
import java.io.IOException;
import java.net.InetAddress;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.cert.CertificateException;
import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.net.ssl.X509TrustManager;
import org.bouncycastle.util.IPAddress;

/** Finds, before a server is given a certificate, what would make its clients refuse it. */
public final class ChainCheck {
  private static final int DNS_NAME = 2;
  private static final int IP_ADDRESS = 7;

  private ChainCheck() {}

  /** Returns the one among {@code cas} that vouches for the server. */
  public static X509Certificate check(
      ServerIdentity identity, List<X509Certificate> cas, String host)
      throws CommandException, IOException, GeneralSecurityException {
    List<X509Certificate> chain = identity.chain();
    checkKey(identity);
    for (int i = 0; i + 1 < chain.size(); i++) {
      if (!isIssuedBy(chain.get(i), chain.get(i + 1))) {
        throw new CommandException(
            "the chain is out of order: '%s' is followed by '%s', which has not signed it"
                .formatted(subjectOf(chain.get(i)), subjectOf(chain.get(i + 1))));
      }
    }
    X509Certificate ca =
        caOf(chain, cas)
            .orElseThrow(
                () ->
                    new CommandException(
                        "the chain does not reach the CA: it ends at a certificate from '%s', and the CA is '%s'; add the intermediate certificates, or name the right CA"
                            .formatted(
                                Printable.of(
                                    chain
                                        .get(chain.size() - 1)
                                        .getIssuerX500Principal()
                                        .toString()),
                                cas.stream()
                                    .map(ChainCheck::subjectOf)
                                    .collect(Collectors.joining("' or '")))));
    checkDates(identity.certificate());
    checkDates(ca);
    checkName(identity.certificate(), host);
    try {
      ((X509TrustManager) PemTrust.trustManagersIn("the CA", PrivateCa.pem(ca))[0])
          .checkServerTrusted(chain.toArray(X509Certificate[]::new), "UNKNOWN");
    } catch (CertificateException e) {
      throw new CommandException("clients would refuse this chain: " + Causes.describe(e));
    }
    return ca;
  }

  /** Of several that would do, returns the last, which is the newest in a file of CAs. */
  static Optional<X509Certificate> caOf(List<X509Certificate> chain, List<X509Certificate> cas) {
    return cas.stream()
        .filter(ca -> chain.stream().anyMatch(link -> link.equals(ca) || isIssuedBy(link, ca)))
        .reduce((older, newer) -> newer);
  }

  static String subjectOf(X509Certificate certificate) {
    return Printable.of(certificate.getSubjectX500Principal().toString());
  }

  private static void checkKey(ServerIdentity identity) throws CommandException {
    PrivateKey key = identity.key();
    if (!List.of("EC", "RSA").contains(key.getAlgorithm())) {
      throw new CommandException("the key must be EC or RSA, and is " + key.getAlgorithm());
    } else if (TlsKeyPairs.isKeyOf(key, identity.certificate())) {
      return;
    } else if (identity.chain().stream().anyMatch(other -> TlsKeyPairs.isKeyOf(key, other))) {
      throw new CommandException(
          "the chain is reversed or out of order: it starts with '%s'; put the key's own certificate first, and after each the one that has signed it"
              .formatted(subjectOf(identity.certificate())));
    }
    throw new CommandException(
        "the key is not that of the certificate '" + subjectOf(identity.certificate()) + "'");
  }

  private static boolean isIssuedBy(X509Certificate certificate, X509Certificate issuer) {
    try {
      certificate.verify(issuer.getPublicKey());
      return certificate.getIssuerX500Principal().equals(issuer.getSubjectX500Principal());
    } catch (GeneralSecurityException e) {
      return false;
    }
  }

  private static void checkDates(X509Certificate certificate) throws CommandException {
    try {
      certificate.checkValidity();
    } catch (CertificateException e) {
      throw new CommandException(
          "the certificate '%s' is valid only from %s to %s"
              .formatted(
                  subjectOf(certificate),
                  certificate.getNotBefore().toInstant(),
                  certificate.getNotAfter().toInstant()));
    }
  }

  private static void checkName(X509Certificate certificate, String host)
      throws CommandException, CertificateParsingException, IOException {
    if (!isFor(certificate, host)) {
      throw new CommandException(
          "the certificate is not for %s: its subject alternative names are %s"
              .formatted(
                  host,
                  namesIn(certificate).map(name -> Printable.of(name.get(1).toString())).toList()));
    }
  }

  /** RFC 9525 section 6.3. The JDK offers its own check only within a handshake. */
  static boolean isFor(X509Certificate certificate, String host)
      throws CertificateParsingException, IOException {
    boolean isAddress = IPAddress.isValid(host);
    List<String> wanted =
        isAddress
            ? List.of(InetAddress.getByName(host).getHostAddress())
            : List.of(host, host.replaceFirst("^[^.]+\\.", "*."));
    return namesIn(certificate)
        .filter(name -> name.get(0).equals(isAddress ? IP_ADDRESS : DNS_NAME))
        .anyMatch(name -> wanted.stream().anyMatch(name.get(1).toString()::equalsIgnoreCase));
  }

  private static Stream<List<?>> namesIn(X509Certificate certificate)
      throws CertificateParsingException {
    return requireNonNullElse(certificate.getSubjectAlternativeNames(), List.<List<?>>of())
        .stream();
  }
}
