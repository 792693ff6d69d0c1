package dev.propolis.as.internal.settings;

import static java.util.Objects.requireNonNull;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.security.cert.X509Certificate;
import java.time.Clock;
import java.time.Instant;
import java.util.Locale;
import org.springframework.boot.ssl.pem.PemSslStore;
import org.springframework.boot.ssl.pem.PemSslStoreDetails;
import org.springframework.core.env.Environment;

/** Checks the {@code server.*} settings, which Spring Boot would let default to plain HTTP. */
public final class ListenerSettings {
  public static final String MANAGEMENT_PORT = "management.server.port";

  private static final String MANAGEMENT_ADDRESS = "management.server.address";
  private static final String ADDRESS = "server.address";
  private static final String PORT = "server.port";
  private static final String TLS_ENABLED = "server.ssl.enabled";

  private static final String CLIENT_AUTH = "server.ssl.client-auth";
  private static final String TRUSTED = "server.ssl.trust-certificate";
  private static final String FORWARDING = "server.forward-headers-strategy";
  private static final String PROXIES = "server.tomcat.remoteip.internal-proxies";
  private static final int MAX_PORT = 65_535;

  private ListenerSettings() {}

  public static void check(Environment environment, Clock clock) {
    checkAddress(environment, ADDRESS);
    int port = port(environment, PORT);
    if (environment.containsProperty(MANAGEMENT_PORT)) {
      checkAddress(environment, MANAGEMENT_ADDRESS);
      if (port(environment, MANAGEMENT_PORT) == port && port != 0) {
        throw new BadSettingException(MANAGEMENT_PORT, "must differ from " + PORT);
      }
    }
    checkProxies(environment);
    if (!environment.getProperty(TLS_ENABLED, "true").equalsIgnoreCase("true")) {
      throw new BadSettingException(TLS_ENABLED, "must be true: this server speaks only HTTPS");
    }
    checkValidity(new ListenerFiles(environment).read().chain().get(0), clock);
    if (asksForCertificates(environment)) {
      // Without its own anchors, the server would take any certificate of a public CA.
      certificate(environment, TRUSTED);
    }
  }

  /** Whether callers are asked for a certificate. Brokers and the administrator show none. */
  public static boolean asksForCertificates(Environment environment) {
    return switch (environment.getProperty(CLIENT_AUTH, "none").strip().toLowerCase(Locale.ROOT)) {
      case "none" -> false;
      case "want" -> true;
      default -> throw new BadSettingException(CLIENT_AUTH, "must be none or want");
    };
  }

  /** A caller who can state its own address escapes the limits on logins, and misleads the log. */
  private static void checkProxies(Environment environment) {
    switch (Settings.required(environment, FORWARDING).strip().toLowerCase(Locale.ROOT)) {
      case "none" -> {}
      // Spring's default is every private address.
      case "native" -> Settings.required(environment, PROXIES);
      default -> throw new BadSettingException(FORWARDING, "must be none or native");
    }
  }

  private static void checkAddress(Environment environment, String setting) {
    try {
      InetAddress.getAllByName(Settings.required(environment, setting).strip());
    } catch (UnknownHostException e) {
      throw new BadSettingException(setting, "is neither an IP address nor a known host");
    }
  }

  private static int port(Environment environment, String setting) {
    String port = Settings.required(environment, setting).strip();
    if (!port.matches("[0-9]{1,5}") || Integer.parseInt(port) > MAX_PORT) {
      throw new BadSettingException(setting, "must be a number from 0 to " + MAX_PORT);
    }
    return Integer.parseInt(port);
  }

  static X509Certificate certificate(Environment environment, String setting) {
    return firstCertificate(Settings.required(environment, setting), setting);
  }

  static X509Certificate firstCertificate(String location, String setting) {

    try {
      PemSslStore store =
          requireNonNull(PemSslStore.load(PemSslStoreDetails.forCertificate(location)));
      return requireNonNull(store.certificates()).get(0);
    } catch (RuntimeException e) {
      throw new BadSettingException(setting, "does not name a readable PEM certificate");
    }
  }

  static void checkValidity(X509Certificate certificate, Clock clock) {
    Instant notAfter = certificate.getNotAfter().toInstant();
    if (clock.instant().isAfter(notAfter)) {
      throw new BadSettingException(
          ListenerFiles.CERTIFICATE, "names a certificate that expired at " + notAfter);
    }
  }
}
