package dev.propolis.client.internal.bootstrap;

import dev.propolis.client.internal.support.Failures;
import dev.propolis.protocol.internal.e2e.Certificates;
import dev.propolis.protocol.internal.e2e.Signer;
import dev.propolis.protocol.internal.wire.Causes;
import dev.propolis.storage.internal.SavedText;
import dev.propolis.tls.internal.pem.PemTrust;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Base64;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;

/** A certificate chain and its private key, from PEM files. */
public final class PemIdentity {
  private static final int MAX_KEY_FILE_SIZE = 64 * 1024;
  private static final Pattern KEY = Pattern.compile("-----BEGIN ([A-Z ]*)PRIVATE KEY-----([^-]*)");

  final List<X509Certificate> chain;
  final Signer signer;
  private final PrivateKey key;

  private PemIdentity(List<X509Certificate> chain, PrivateKey key) {
    this.chain = chain;
    this.key = key;
    signer = Failures.checked("the certificate", () -> Certificates.signer(chain, key));
  }

  public static PemIdentity read(Path certificateFile, Path keyFile) {
    List<X509Certificate> chain =
        Failures.checked(
            "the certificate", () -> PemTrust.certificates("certificate file", certificateFile));
    return new PemIdentity(chain, readKey(keyFile, chain.get(0).getPublicKey().getAlgorithm()));
  }

  /** Returns what shows the certificate to a broker that asks for one. */
  public List<KeyManager> keyManagers() {
    try {
      char[] noPassword = new char[0];
      KeyStore store = KeyStore.getInstance("JKS");
      store.load(null, null);
      store.setKeyEntry("own", key, noPassword, chain.toArray(X509Certificate[]::new));
      KeyManagerFactory factory =
          KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
      factory.init(store, noPassword);
      return List.of(factory.getKeyManagers());
    } catch (GeneralSecurityException | IOException e) {
      throw Failures.invalid("the certificate cannot be used for TLS: " + Causes.describe(e));
    }
  }

  private static PrivateKey readKey(Path file, String algorithm) {
    Matcher block = KEY.matcher(textOf(file));
    if (!block.find()) {
      throw Failures.invalid(file + " holds no PEM private key");
    }
    if (!block.group(1).isEmpty()) {
      throw Failures.invalid(
          file + " must hold an unencrypted PKCS#8 key; `openssl pkey` converts it");
    }
    try {
      return KeyFactory.getInstance(algorithm)
          .generatePrivate(new PKCS8EncodedKeySpec(Base64.getMimeDecoder().decode(block.group(2))));
    } catch (GeneralSecurityException | IllegalArgumentException e) {
      // The cause could quote a part of the key.
      throw Failures.invalid(
          file + " is damaged, or holds no " + algorithm + " key, which the certificate has");
    }
  }

  private static String textOf(Path file) {
    try (InputStream input = Files.newInputStream(file)) {
      return SavedText.decode(input.readNBytes(MAX_KEY_FILE_SIZE));
    } catch (IOException e) {
      throw Failures.invalid("the key file " + file + " is missing or cannot be read");
    }
  }
}
