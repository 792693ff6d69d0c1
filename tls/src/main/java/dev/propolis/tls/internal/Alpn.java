package dev.propolis.tls.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.List;
import javax.net.ssl.SSLEngine;
import org.bouncycastle.tls.AlertDescription;
import org.bouncycastle.tls.ProtocolName;
import org.bouncycastle.tls.TlsFatalAlert;
import org.jspecify.annotations.Nullable;

/** Application-layer protocol negotiation (RFC 7301). As in JSSE, one character is one byte. */
final class Alpn {
  /** JSSE's name for the outcome that ALPN is not in use. */
  static final String NONE = "";

  private Alpn() {}

  static ProtocolName encode(String name) {
    return ProtocolName.asRawBytes(name.getBytes(ISO_8859_1));
  }

  private static String decode(Object name) {
    return new String(((ProtocolName) name).getBytes(), ISO_8859_1);
  }

  /**
   * The server's choice: by its selector if it has one, or else by its own order.
   *
   * @param optional the name to take, if it is offered, when the engine has no ALPN settings
   */
  static String select(
      List<?> clientNames, Settings settings, @Nullable String optional, SSLEngine engine)
      throws TlsFatalAlert {
    List<String> offered = clientNames.stream().map(Alpn::decode).toList();
    String choice;
    if (settings.applicationProtocolSelector != null) {
      choice = settings.applicationProtocolSelector.apply(engine, offered);
    } else if (settings.applicationProtocols.isEmpty()) {
      choice = optional != null && offered.contains(optional) ? optional : NONE;
    } else {
      choice =
          settings.applicationProtocols.stream().filter(offered::contains).findFirst().orElse(null);
    }
    if (choice == null || !(choice.isEmpty() || offered.contains(choice))) {
      throw new TlsFatalAlert(AlertDescription.no_application_protocol);
    }
    return choice;
  }

  /** The client's check of the server's choice, which BouncyCastle takes on trust. */
  static String accept(@Nullable ProtocolName selected, Settings settings) throws TlsFatalAlert {
    if (selected == null) {
      return NONE;
    }
    String choice = decode(selected);
    if (!settings.applicationProtocols.contains(choice)) {
      throw new TlsFatalAlert(
          AlertDescription.illegal_parameter, "The server chose an ALPN name that was not offered");
    }
    return choice;
  }
}
