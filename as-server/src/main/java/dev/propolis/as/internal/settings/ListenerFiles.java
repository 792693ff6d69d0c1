package dev.propolis.as.internal.settings;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.propolis.protocol.internal.crypto.TlsKeyPairs;
import java.io.IOException;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.io.ApplicationResourceLoader;
import org.springframework.boot.ssl.pem.PemContent;
import org.springframework.core.env.Environment;

/**
 * Reads the server's chain and key, and parses them only when their text has changed. Not
 * thread-safe.
 */
final class ListenerFiles {
  static final String CERTIFICATE = "server.ssl.certificate";
  static final String PRIVATE_KEY = "server.ssl.certificate-private-key";

  private static final String NO_CHAIN = "does not name a readable PEM certificate";
  private static final String NO_KEY = "does not name a readable, unencrypted PEM private key";

  /** A chain and its key, as the files had them at one moment. */
  record Identity(List<X509Certificate> chain, PrivateKey key) {
    @Override
    public String toString() {
      return "Identity[redacted]";
    }
  }

  private final Environment environment;
  private List<String> texts = List.of();
  private @Nullable Identity parsed;

  ListenerFiles(Environment environment) {
    this.environment = environment;
  }

  Identity read() {
    List<String> found = List.of(text(CERTIFICATE, NO_CHAIN), text(PRIVATE_KEY, NO_KEY));
    if (parsed == null || !found.equals(texts)) {
      List<X509Certificate> chain = chain(found.get(0));
      parsed = new Identity(chain, keyOf(chain.get(0), found.get(1)));
      texts = found;
    }
    return parsed;
  }

  /**
   * As in Spring Boot, the setting is a location or the PEM text itself. So no error has a cause,
   * which would quote it.
   */
  private String text(String setting, String problem) {
    String location = Settings.required(environment, setting);
    try {
      return PemContent.isPresentInText(location)
          ? location
          : ApplicationResourceLoader.get().getResource(location).getContentAsString(UTF_8);
    } catch (IOException | RuntimeException e) {
      throw new BadSettingException(setting, problem);
    }
  }

  private static List<X509Certificate> chain(String text) {
    try {
      return requireNonNull(PemContent.of(text)).getCertificates();
    } catch (RuntimeException e) {
      throw new BadSettingException(CERTIFICATE, NO_CHAIN);
    }
  }

  /**
   * A renewal keeps the old key and the new one in the file until it has replaced the chain. With
   * the wrong key the server would start, and then fail every handshake.
   */
  private static PrivateKey keyOf(X509Certificate certificate, String text) {
    return keys(text).stream()
        .filter(key -> isKeyOf(certificate, key))
        .findFirst()
        .orElseThrow(
            () ->
                new BadSettingException(PRIVATE_KEY, "names a key that is not the certificate's"));
  }

  private static List<PrivateKey> keys(String text) {
    try {
      List<PrivateKey> keys =
          Stream.of(text.split("(?=-----BEGIN )", -1))
              .filter(block -> block.contains("PRIVATE KEY-----"))
              .map(block -> requireNonNull(requireNonNull(PemContent.of(block)).getPrivateKey()))
              .toList();
      if (!keys.isEmpty()) {
        return keys;
      }
    } catch (RuntimeException e) {
      // Reported below.
    }
    throw new BadSettingException(PRIVATE_KEY, NO_KEY);
  }

  private static boolean isKeyOf(X509Certificate certificate, PrivateKey key) {
    if (!List.of("EC", "RSA").contains(key.getAlgorithm())) {
      throw new BadSettingException(PRIVATE_KEY, "must name an EC or RSA key");
    }
    return TlsKeyPairs.isKeyOf(key, certificate);
  }
}
