package dev.propolis.tls.internal.pem;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.http.HttpClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** Builds trust from a file of CA certificates. */
public final class PemTrust {
  private static final Pattern CERTIFICATE =
      Pattern.compile("-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----");
  private static final int MAX_FILE_SIZE = 4 << 20;

  private PemTrust() {}

  /**
   * Returns trust managers for the certificates in {@code caFile}, or the JVM's own if it is null.
   *
   * @throws IOException with a message that names the file and the cause
   */
  public static TrustManager[] trustManagers(@Nullable Path caFile) throws IOException {
    return factory(caFile).getTrustManagers();
  }

  /** Returns trust managers for the certificates in a text, which an error calls {@code named}. */
  public static TrustManager[] trustManagersIn(String named, String pem) throws IOException {
    return trusting(certificatesIn(named, pem)).getTrustManagers();
  }

  public static TrustManagerFactory factory(@Nullable Path caFile) throws IOException {
    return trusting(caFile == null ? null : certificates("CA file", caFile));
  }

  private static TrustManagerFactory trusting(@Nullable List<X509Certificate> certificates)
      throws IOException {
    try {
      TrustManagerFactory factory =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      factory.init(certificates == null ? null : anchors(certificates));
      return factory;
    } catch (GeneralSecurityException e) {
      throw new IOException("this JVM cannot validate certificates", e);
    }
  }

  /** Returns a client for the authorization server, with the trust of {@link #trustManagers}. */
  public static HttpClient httpClient(@Nullable Path caFile, Duration connectTimeout)
      throws IOException {
    return HttpClient.newBuilder()
        .version(HttpClient.Version.HTTP_1_1)
        .sslContext(context(trustManagers(caFile)))
        .connectTimeout(connectTimeout)
        .build();
  }

  /** Returns the JDK's own TLS, for HTTPS, trusting only these managers. */
  public static SSLContext context(TrustManager[] trust) throws IOException {
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, trust, null);
      return context;
    } catch (GeneralSecurityException e) {
      throw new IOException("this JVM has no TLS", e);
    }
  }

  /**
   * Returns the certificates in a file, in their order.
   *
   * @param subject what an error calls the file
   */
  public static List<X509Certificate> certificates(String subject, Path file) throws IOException {
    String named = "the " + subject + " " + file;
    if (!Files.isRegularFile(file) || !Files.isReadable(file)) {
      throw new IOException(named + " is missing or cannot be read");
    }
    if (Files.size(file) > MAX_FILE_SIZE) {
      throw new IOException(named + " is larger than 4 MiB");
    }
    return certificatesIn(named, Files.readString(file, ISO_8859_1));
  }

  private static List<X509Certificate> certificatesIn(String named, String pem) throws IOException {
    List<X509Certificate> certificates = new ArrayList<>();
    // Picking out the blocks lets a byte order mark, comments and other PEM objects pass.
    Matcher blocks = CERTIFICATE.matcher(pem);
    try {
      CertificateFactory factory = CertificateFactory.getInstance("X.509");
      while (blocks.find()) {
        certificates.add(
            (X509Certificate)
                factory.generateCertificate(
                    new ByteArrayInputStream(blocks.group().getBytes(ISO_8859_1))));
      }
    } catch (CertificateException e) {
      throw new IOException(named + " holds a damaged certificate", e);
    }
    if (certificates.isEmpty()) {
      throw new IOException(named + " holds no PEM certificate");
    }
    return certificates;
  }

  private static KeyStore anchors(List<X509Certificate> certificates)
      throws IOException, GeneralSecurityException {
    KeyStore anchors = KeyStore.getInstance(KeyStore.getDefaultType());
    anchors.load(null, null);
    for (X509Certificate certificate : certificates) {
      anchors.setCertificateEntry("ca" + anchors.size(), certificate);
    }
    return anchors;
  }
}
