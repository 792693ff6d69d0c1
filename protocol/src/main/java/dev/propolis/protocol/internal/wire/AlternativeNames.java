package dev.propolis.protocol.internal.wire;

import java.util.stream.Stream;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.util.IPAddress;

/** A certificate's subject alternative names (RFC 5280 section 4.2.1.6). */
public final class AlternativeNames {
  private AlternativeNames() {}

  /** Each host is a DNS name or an IP address. */
  public static GeneralNames of(String... hosts) {
    return new GeneralNames(
        Stream.of(hosts)
            .map(
                host ->
                    new GeneralName(
                        IPAddress.isValid(host) ? GeneralName.iPAddress : GeneralName.dNSName,
                        host))
            .toArray(GeneralName[]::new));
  }
}
