package dev.propolis.proxy.internal.login;

import java.net.InetAddress;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Who a device says that it is, and for which session it wants tokens.
 *
 * @param name null if CONNECT has no User Name
 */
public record Login(
    InetAddress from,
    @Nullable String name,
    String secret,
    String clientIdSuffix,
    Duration sessionExpiry) {

  @Override
  public String toString() {
    return "Login[redacted]";
  }
}
