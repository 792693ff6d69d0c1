package dev.propolis.tools.internal.install.certificates;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import dev.propolis.protocol.internal.crypto.TlsKeyPairs;
import dev.propolis.tls.internal.pem.PemTrust;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.ServerIdentity;
import dev.propolis.tools.internal.common.SmallFiles;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.UnrecoverableKeyException;
import java.security.cert.Certificate;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.x9.X9ObjectIdentifiers;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.bouncycastle.openssl.PEMEncryptedKeyPair;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.jcajce.JcaPEMKeyConverter;
import org.bouncycastle.openssl.jcajce.JceOpenSSLPKCS8DecryptorProviderBuilder;
import org.bouncycastle.openssl.jcajce.JcePEMDecryptorProviderBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.pkcs.PKCS8EncryptedPrivateKeyInfo;
import org.bouncycastle.pkcs.PKCSException;
import org.jspecify.annotations.Nullable;

/**
 * The files in which an operator brings a server's certificate and key.
 *
 * @param chain PEM, PKCS#12 or JKS
 * @param key PEM; null if the key is in {@code chain}
 * @param passwordFile null if nothing is encrypted
 */
public record IdentityFiles(Path chain, @Nullable Path key, @Nullable Path passwordFile) {
  private static final Pattern KEY_BLOCK =
      Pattern.compile("(?s)-----BEGIN ((?:[A-Z]+ )?PRIVATE KEY)-----.*?-----END \\1-----");

  /** Reads them. Whether they belong together is for {@link ChainCheck} to say. */
  public ServerIdentity read() throws IOException, CommandException {
    if (textOf(chain).contains("-----BEGIN ")) {
      return new ServerIdentity(
          pemKey(requireNonNullElse(key, chain), password()),
          PemTrust.certificates("certificate file", chain));
    }
    ServerIdentity stored = inKeyStore(chain, password());
    if (key != null) {
      throw new CommandException(chain + " is a key store, which has its own key; leave --key out");
    }
    return stored;
  }

  static ServerIdentity inKeyStore(Path file, Optional<String> password) throws CommandException {
    char[] secret = password.orElse("").toCharArray();
    try {
      KeyStore store = KeyStore.getInstance(file.toFile(), secret);
      List<ServerIdentity> found = new ArrayList<>();
      for (String alias : Collections.list(store.aliases())) {
        Certificate[] certificates = store.getCertificateChain(alias);
        if (certificates != null && store.getKey(alias, secret) instanceof PrivateKey own) {
          found.add(
              new ServerIdentity(
                  own, Stream.of(certificates).map(X509Certificate.class::cast).toList()));
        }
      }
      if (found.size() != 1) {
        throw new CommandException(
            file + " must hold one key with its certificate, and holds " + found.size());
      }
      return found.get(0);
    } catch (IOException | GeneralSecurityException e) {
      if (e instanceof UnrecoverableKeyException
          || e.getCause() instanceof UnrecoverableKeyException) {
        throw locked(file, password);
      }
      throw new CommandException(file + " cannot be read as PEM, PKCS#12 or JKS");
    }
  }

  static PrivateKey pemKey(Path file, Optional<String> password)
      throws IOException, CommandException {
    List<String> blocks = keyBlocks(file);
    if (blocks.size() != 1) {
      throw new CommandException(
          file + " must hold one PEM private key, and holds " + blocks.size());
    }
    return parseKey(blocks.get(0), file, password);
  }

  /**
   * Returns the certificate's key from a file that may hold others too, or else the file's one key.
   */
  static PrivateKey pemKeyOf(X509Certificate certificate, Path file)
      throws IOException, CommandException {
    for (String block : keyBlocks(file)) {
      PrivateKey key = parseKey(block, file, Optional.empty());
      if (TlsKeyPairs.isKeyOf(key, certificate)) {
        return key;
      }
    }
    return pemKey(file, Optional.empty());
  }

  private static List<String> keyBlocks(Path file) throws IOException, CommandException {
    return KEY_BLOCK.matcher(textOf(file)).results().map(MatchResult::group).toList();
  }

  /** No error quotes a parser, which could quote the key. */
  private static PrivateKey parseKey(String block, Path file, Optional<String> password)
      throws CommandException {
    try (PEMParser parser = new PEMParser(new StringReader(block))) {
      Object parsed = parser.readObject();
      PrivateKeyInfo info =
          parsed instanceof PEMKeyPair pair
              ? pair.getPrivateKeyInfo()
              : parsed instanceof PrivateKeyInfo plain ? plain : decrypt(parsed, file, password);
      // The converter's own name for these, ECDSA, is one that the JDK lacks.
      return new JcaPEMKeyConverter()
          .setAlgorithmMapping(X9ObjectIdentifiers.id_ecPublicKey, "EC")
          .getPrivateKey(info);
    } catch (IOException | RuntimeException e) {
      throw new CommandException(file + " holds a damaged private key, or one of an unknown kind");
    }
  }

  private static PrivateKeyInfo decrypt(Object encrypted, Path file, Optional<String> password)
      throws CommandException {
    char[] secret = password.orElseThrow(() -> locked(file, password)).toCharArray();
    BouncyCastleProvider provider = new BouncyCastleProvider();
    try {
      return encrypted instanceof PEMEncryptedKeyPair traditional
          ? traditional
              .decryptKeyPair(
                  new JcePEMDecryptorProviderBuilder().setProvider(provider).build(secret))
              .getPrivateKeyInfo()
          : ((PKCS8EncryptedPrivateKeyInfo) encrypted)
              .decryptPrivateKeyInfo(
                  new JceOpenSSLPKCS8DecryptorProviderBuilder()
                      .setProvider(provider)
                      .build(secret));
    } catch (IOException | OperatorCreationException | PKCSException e) {
      throw locked(file, password);
    }
  }

  private static CommandException locked(Path file, Optional<String> password) {
    return new CommandException(
        file
            + (password.isPresent()
                ? " does not open with that password"
                : " is encrypted; give its password in --key-password-file"));
  }

  /** The first line, as OpenSSL takes it: a password can end in a space. */
  private Optional<String> password() throws IOException, CommandException {
    return passwordFile == null
        ? Optional.empty()
        : SmallFiles.read(passwordFile, SmallFiles.MAX_SIZE).lines().findFirst();
  }

  private static String textOf(Path file) throws IOException, CommandException {
    return new String(SmallFiles.bytes(file, SmallFiles.MAX_SIZE), ISO_8859_1);
  }
}
