package dev.propolis.tools.internal.install;

import dev.propolis.tls.internal.pem.PemTrust;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.PrivateCa;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import org.bouncycastle.util.IPAddress;

/** Checks what the operator gives to {@code init}. */
final class Inputs {
  private Inputs() {}

  /** Returns a host name or IP address, without the brackets that a URL puts around one of IPv6. */
  static String host(String option, String text) throws CommandException {
    String host = text.replaceFirst("^\\[(.*)]$", "$1");
    if (!IPAddress.isValid(host) && !host.matches("[A-Za-z0-9][A-Za-z0-9.-]{0,252}")) {
      throw new CommandException(option + " must be a host name or an IP address, with no port");
    }
    return host;
  }

  static boolean isLoopback(String host) {
    return host.equalsIgnoreCase("localhost")
        || host.equals("::1")
        || host.matches("127(\\.\\d+){3}");
  }

  static int port(int port) throws CommandException {
    if (port < 1 || port > 65_535) {
      throw new CommandException("a port must be from 1 to 65535");
    }
    return port;
  }

  /** Returns the certificates alone, so that a private key beside them never reaches a client. */
  static String certificates(String subject, Path file)
      throws IOException, GeneralSecurityException {
    return PrivateCa.pem(PemTrust.certificates(subject, file));
  }
}
