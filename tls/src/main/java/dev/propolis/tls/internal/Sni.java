package dev.propolis.tls.internal;

import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SNIMatcher;
import javax.net.ssl.SNIServerName;
import org.bouncycastle.tls.AlertDescription;
import org.bouncycastle.tls.NameType;
import org.bouncycastle.tls.ServerName;
import org.bouncycastle.tls.TlsFatalAlert;
import org.bouncycastle.util.IPAddress;
import org.jspecify.annotations.Nullable;

/** Server name indication (RFC 6066 section 3). */
final class Sni {
  private Sni() {}

  /** What a client indicates when its caller sets no names. Addresses are never indicated. */
  static List<SNIServerName> forHost(String host) {
    String name = host.endsWith(".") ? host.substring(0, host.length() - 1) : host;
    if (IPAddress.isValid(name)) {
      return List.of();
    }
    try {
      return List.of(new SNIHostName(name));
    } catch (IllegalArgumentException notADnsName) {
      return List.of();
    }
  }

  static ServerName encode(SNIServerName name) {
    return new ServerName((short) name.getType(), name.getEncoded());
  }

  /** Returns the host names that a client asked for, if the server's matchers allow them. */
  static List<SNIServerName> accept(@Nullable List<?> requested, List<SNIMatcher> matchers)
      throws TlsFatalAlert {
    if (requested == null) {
      return List.of();
    }
    List<SNIServerName> names = new ArrayList<>();
    for (Object entry : requested) {
      if (entry instanceof ServerName name && name.getNameType() == NameType.host_name) {
        SNIHostName host = decode(name);
        if (matchers.stream().anyMatch(m -> m.getType() == host.getType() && !m.matches(host))) {
          throw new TlsFatalAlert(AlertDescription.unrecognized_name);
        }
        names.add(host);
      }
    }
    return List.copyOf(names);
  }

  private static SNIHostName decode(ServerName name) throws TlsFatalAlert {
    try {
      return new SNIHostName(name.getNameData());
    } catch (IllegalArgumentException e) {
      throw new TlsFatalAlert(AlertDescription.illegal_parameter, "Malformed server name", e);
    }
  }
}
