package dev.propolis.extension.internal.config;

import static java.util.Objects.requireNonNullElse;

import dev.propolis.protocol.internal.wire.Causes;
import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.storage.internal.SavedXml;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.X509Certificate;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;

/**
 * Reads the certificates that HiveMQ's TLS listeners show, from the key stores that its
 * configuration names.
 */
public final class ListenerCertificates {
  /** HiveMQ's own syntax, which is wider than the extension's. */
  private static final Pattern VARIABLE = Pattern.compile("\\$\\{(?:ENV:)?([^}]*)}");

  private ListenerCertificates() {}

  /** Returns every certificate of every chain, once. A relative path starts at {@code home}. */
  public static List<X509Certificate> read(Path home, Path config, Map<String, String> environment)
      throws IOException {
    Set<X509Certificate> found = new LinkedHashSet<>();
    NodeList stores =
        SavedXml.parse(config.toString(), Files.readAllBytes(config))
            .getElementsByTagName("keystore");
    for (int i = 0; i < stores.getLength(); i++) {
      Element store = (Element) stores.item(i);
      String path = setting(store, "path", environment);
      try {
        KeyStore keys =
            KeyStore.getInstance(
                home.resolve(path).toFile(), setting(store, "password", environment).toCharArray());
        for (String alias : Collections.list(keys.aliases())) {
          for (Certificate certificate :
              requireNonNullElse(keys.getCertificateChain(alias), new Certificate[0])) {
            found.add((X509Certificate) certificate);
          }
        }
      } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
        throw new IOException(
            "the key store " + Printable.of(path) + " does not open: " + Causes.describe(e));
      }
    }
    return List.copyOf(found);
  }

  private static String setting(Element store, String name, Map<String, String> environment) {
    NodeList elements = store.getElementsByTagName(name);
    return elements.getLength() == 0
        ? ""
        : VARIABLE
            .matcher(elements.item(0).getTextContent().strip())
            .replaceAll(
                variable ->
                    Matcher.quoteReplacement(environment.getOrDefault(variable.group(1), "")));
  }
}
