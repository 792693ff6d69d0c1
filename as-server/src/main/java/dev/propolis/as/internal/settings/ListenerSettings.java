package dev.propolis.as.internal.settings;

import static java.util.Objects.requireNonNull;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.X509Certificate;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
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
  static final String CERTIFICATE = "server.ssl.certificate";
  private static final String PRIVATE_KEY = "server.ssl.certificate-private-key";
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
    check(identity(environment), clock);
    if (asksForCertificates(environment)) {
      // Without its own anchors, the server would take any certificate of a public CA.
      certificate(environment, TRUSTED);
    }
  }

  /** A chain and a key, as the files had them at one moment. */
  record Identity(List<X509Certificate> chain, PrivateKey key) {
    @Override
    public String toString() {
      return "Identity[redacted]";
    }
  }

  static Identity identity(Environment environment) {
    return new Identity(
        certificates(Settings.required(environment, CERTIFICATE), CERTIFICATE),
        privateKey(Settings.required(environment, PRIVATE_KEY)));
  }

  static void check(Identity identity, Clock clock) {
    checkValidity(identity.chain().get(0), clock);
    checkPair(identity.chain().get(0), identity.key());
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
    return certificates(location, setting).get(0);
  }

  private static List<X509Certificate> certificates(String location, String setting) {
    try {
      PemSslStore store =
          requireNonNull(PemSslStore.load(PemSslStoreDetails.forCertificate(location)));
      return requireNonNull(store.certificates());
    } catch (RuntimeException e) {
      throw new BadSettingException(setting, "does not name a readable PEM certificate");
    }
  }

  private static PrivateKey privateKey(String location) {
    try {
      PemSslStore store =
          requireNonNull(PemSslStore.load(new PemSslStoreDetails(null, null, location)));
      return requireNonNull(store.privateKey());
    } catch (RuntimeException e) {
      // The cause is left out: it quotes the location, which may be the PEM text itself.
      throw new BadSettingException(
          PRIVATE_KEY, "does not name a readable, unencrypted PEM private key");
    }
  }

  private static void checkValidity(X509Certificate certificate, Clock clock) {
    Instant notAfter = certificate.getNotAfter().toInstant();
    if (clock.instant().isAfter(notAfter)) {
      throw new BadSettingException(CERTIFICATE, "names a certificate that expired at " + notAfter);
    }
  }

  /** With the wrong key the server would start, and then fail every handshake. */
  private static void checkPair(X509Certificate certificate, PrivateKey key) {
    String algorithm =
        switch (key.getAlgorithm()) {
          case "EC" -> "SHA256withECDSA";
          case "RSA" -> "SHA256withRSA";
          default -> throw new BadSettingException(PRIVATE_KEY, "must name an EC or RSA key");
        };
    try {
      Signature signature = Signature.getInstance(algorithm);
      signature.initSign(key);
      byte[] overNothing = signature.sign();
      signature.initVerify(certificate.getPublicKey());
      if (signature.verify(overNothing)) {
        return;
      }
    } catch (GeneralSecurityException e) {
      // Reported below.
    }
    throw new BadSettingException(PRIVATE_KEY, "names a key that is not the certificate's");
  }
}
