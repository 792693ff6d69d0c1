package dev.propolis.client.internal.bootstrap;

import static java.util.Objects.requireNonNullElse;

import dev.propolis.client.internal.server.ServerTrust;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Refuses a hinted authorization server that the broker's host could be playing itself, to collect
 * an enrolment code or a secret and to hand out a root key of its own.
 *
 * @param sharesTrust whether the certificates that vouch for the server also vouch for the broker
 */
record NotTheBroker(
    String brokerHost, X509Certificate brokerCertificate, String serverHost, boolean sharesTrust)
    implements ServerTrust.Condition {
  private static final int DNS_NAME = 2;
  private static final int IP_ADDRESS = 7;

  @Override
  public void check(X509Certificate server) throws CertificateException {
    if (Arrays.equals(
        server.getPublicKey().getEncoded(), brokerCertificate.getPublicKey().getEncoded())) {
      throw new CertificateException(
          "it has the broker's own key, so the broker could be naming itself; set as.url if it is right");
    }
    // The host can get a second certificate for its own name. On loopback that host is this one.
    if (sharesTrust && !(isLoopback(brokerHost) && isLoopback(serverHost))) {
      for (String name : namesOf(server, serverHost)) {
        if (namesOf(brokerCertificate, brokerHost).stream()
            .anyMatch(other -> overlap(name, other))) {
          throw new CertificateException(
              "its certificate shares the name "
                  + name
                  + " with the broker, so the broker could be naming itself; set as.url, or as.ca.file to a CA that vouches for no broker");
        }
      }
    }
  }

  private static List<String> namesOf(X509Certificate certificate, String host)
      throws CertificateException {
    Collection<List<?>> alternatives =
        requireNonNullElse(certificate.getSubjectAlternativeNames(), List.of());
    return Stream.concat(
            Stream.of(host),
            alternatives.stream()
                .filter(name -> name.get(0).equals(DNS_NAME) || name.get(0).equals(IP_ADDRESS))
                .map(name -> name.get(1).toString()))
        .map(NotTheBroker::canonical)
        .toList();
  }

  private static boolean overlap(String one, String other) {
    boolean wildcard = one.contains("*") || other.contains("*");
    return wildcard ? parentOf(one).equals(parentOf(other)) : one.equals(other);
  }

  private static String parentOf(String name) {
    return name.substring(name.indexOf('.') + 1);
  }

  private static String canonical(String name) {
    return addressOf(name)
        .map(InetAddress::getHostAddress)
        .orElse(name.toLowerCase(Locale.ROOT).replaceFirst("\\.$", ""));
  }

  private static boolean isLoopback(String host) {
    return addressOf(host)
        .map(InetAddress::isLoopbackAddress)
        .orElse(host.equalsIgnoreCase("localhost"));
  }

  /** Reads a literal address. No name is looked up, since DNS vouches for nothing. */
  private static Optional<InetAddress> addressOf(String host) {
    return Optional.ofNullable(NetUtil.createInetAddressFromIpAddressString(host));
  }
}
