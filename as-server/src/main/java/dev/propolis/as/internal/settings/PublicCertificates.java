package dev.propolis.as.internal.settings;

import dev.propolis.protocol.internal.discovery.ServerProof;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.core.env.Environment;
import org.springframework.stereotype.Component;

/**
 * The certificates that devices may find at the issuer's URL: this server's, and its load
 * balancer's.
 */
@Component
public final class PublicCertificates {
  private static final String FRONT = "propolis.load-balancer-certificates";

  private final ListenerCertificate own;
  private final List<String> frontFiles;

  PublicCertificates(Environment environment, ListenerCertificate own) {
    this.own = own;
    frontFiles =
        Stream.of(environment.getProperty(FRONT, "").split(",", -1))
            .map(String::strip)
            .filter(file -> !file.isEmpty())
            .toList();
    if (frontFiles.size() >= ServerProof.MAX_CERTIFICATES) {
      throw new BadSettingException(
          FRONT, "must name fewer than " + ServerProof.MAX_CERTIFICATES + " files");
    }
    frontFiles.forEach(PublicCertificates::firstIn);
  }

  /** Reads the load balancer's files anew, since it renews them while this server runs. */
  public List<X509Certificate> current() {
    return Stream.concat(
            Stream.of(own.current()), frontFiles.stream().map(PublicCertificates::firstIn))
        .toList();
  }

  /** The rest of a chain is left out: its CA may vouch for a broker's host too. */
  private static X509Certificate firstIn(String file) {
    return ListenerSettings.firstCertificate(file, FRONT);
  }
}
