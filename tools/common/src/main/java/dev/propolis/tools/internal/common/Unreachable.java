package dev.propolis.tools.internal.common;

import dev.propolis.protocol.internal.wire.Causes;
import dev.propolis.protocol.internal.wire.HttpsUrl;
import java.io.IOException;
import java.net.ConnectException;
import java.net.http.HttpConnectTimeoutException;
import java.net.http.HttpTimeoutException;
import java.nio.channels.UnresolvedAddressException;
import java.security.cert.CertificateException;
import javax.net.ssl.SSLException;

/** Says why a call to the authorization server has had no answer, and where to look. */
public final class Unreachable {
  private Unreachable() {}

  /** {@code cas} names the file or setting with the CAs that were trusted. */
  public static CommandException because(IOException failure, HttpsUrl url, Object cas) {
    String cause = Causes.describe(failure);
    if (Causes.has(failure, CertificateException.class)) {
      return new CommandException(
          "%s answers, but is not trusted (%s); check %s, the host name and this machine's date"
              .formatted(url, cause, cas));
    } else if (failure instanceof SSLException) {
      return new CommandException(
          "TLS with %s fails (%s); is that the authorization server's port?".formatted(url, cause));
    } else if (failure instanceof HttpConnectTimeoutException) {
      return new CommandException(
          "cannot reach %s in time; check the network and its firewalls".formatted(url));
    } else if (failure instanceof HttpTimeoutException) {
      return new CommandException(
          "%s has not answered in time, and may still carry the request out".formatted(url));
    } else if (Causes.has(failure, UnresolvedAddressException.class)) {
      return new CommandException("cannot reach %s (%s)".formatted(url, cause));
    } else if (failure instanceof ConnectException) {
      return new CommandException(
          "cannot reach %s (%s); is the authorization server running?".formatted(url, cause));
    }
    return new CommandException(
        "the connection to %s has ended without an answer (%s)".formatted(url, cause));
  }
}
