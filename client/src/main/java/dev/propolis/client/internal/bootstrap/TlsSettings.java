package dev.propolis.client.internal.bootstrap;

import dev.propolis.client.PropolisException;
import dev.propolis.client.internal.server.ServerClock;
import dev.propolis.client.internal.server.ServerTrust;
import dev.propolis.client.internal.support.Failures;
import dev.propolis.protocol.internal.wire.Causes;
import dev.propolis.tls.internal.pem.PemTrust;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PublicKey;
import java.security.UnrecoverableKeyException;
import java.security.cert.X509Certificate;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** Whom a client trusts, and its own certificate if it has one. */
public record TlsSettings(
    ServerTrust brokerTrust,
    ServerTrust serverTrust,
    TrustSource serverTrustSource,
    List<KeyManager> keys,
    ServerClock clock) {
  private static final int DER_SEQUENCE = 0x30;
  private static final int JKS_MAGIC = 0xFEEDFEED;

  /** What vouches for the authorization server. */
  public enum TrustSource {
    JVM_ROOTS,
    SHARED_WITH_BROKER,
    ITS_OWN_FILE
  }

  public static TlsSettings load(
      @Nullable Path caFile, @Nullable PropertiesFile file, boolean timeFromServer) {
    Optional<PropertiesFile> settings = Optional.ofNullable(file);
    Function<Setting, Optional<String>> password =
        key -> settings.flatMap(read -> read.optional(key));
    Optional<Path> serverCaFile = settings.flatMap(read -> read.file(Setting.AS_CA_FILE));
    Optional<ServerTrust> inFile =
        settings.flatMap(read -> written(read, Setting.CA_CERTIFICATES, Setting.CA_FILE));
    // A file that the builder names overrides the settings.
    ServerTrust broker =
        caFile == null && inFile.isPresent()
            ? inFile.get()
            : trust(caFile, password.apply(Setting.CA_PASSWORD));
    Optional<ServerTrust> serversOwn =
        settings
            .flatMap(read -> written(read, Setting.AS_CA_CERTIFICATES, Setting.AS_CA_FILE))
            .or(
                () ->
                    serverCaFile.map(path -> trust(path, password.apply(Setting.AS_CA_PASSWORD))));
    ServerTrust server = serversOwn.orElse(broker);
    TrustSource shared =
        caFile == null && inFile.isEmpty() ? TrustSource.JVM_ROOTS : TrustSource.SHARED_WITH_BROKER;
    ServerClock clock = new ServerClock();
    return new TlsSettings(
        timeFromServer ? broker.datedBy(clock) : broker,
        timeFromServer ? server.datedBy(clock) : server,
        serversOwn.isPresent() ? sourceOf(server, broker) : shared,
        settings
            .flatMap(read -> read.file(Setting.KEY_FILE))
            .map(path -> keys(path, password.apply(Setting.KEY_PASSWORD)))
            .orElse(List.of()),
        clock);
  }

  /** Returns the trust in the certificates that the settings hold in place of a file's name. */
  private static Optional<ServerTrust> written(PropertiesFile file, Setting inline, Setting named) {
    if (file.has(inline) && file.has(named)) {
      throw file.invalid(inline + " and " + named + " are both given");
    }
    return file.optional(inline)
        .map(
            pem ->
                ServerTrust.of(
                    Failures.checked(
                        "trust",
                        () -> PemTrust.trustManagersIn(inline + " in " + file.path(), pem))));
  }

  /** A file of its own sets the server apart only if none of its CAs vouches for brokers too. */
  private static TrustSource sourceOf(ServerTrust server, ServerTrust broker) {
    return Collections.disjoint(anchorKeys(server), anchorKeys(broker))
        ? TrustSource.ITS_OWN_FILE
        : TrustSource.SHARED_WITH_BROKER;
  }

  private static List<PublicKey> anchorKeys(ServerTrust trust) {
    return Stream.of(trust.getAcceptedIssuers()).map(X509Certificate::getPublicKey).toList();
  }

  private static ServerTrust trust(@Nullable Path path, Optional<String> password) {
    if (path == null || !Failures.checked("trust", () -> isKeyStore(path))) {
      return ServerTrust.of(Failures.checked("trust", () -> PemTrust.trustManagers(path)));
    }
    try {
      TrustManagerFactory factory =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      factory.init(open(path, password));
      ServerTrust trust = ServerTrust.of(factory.getTrustManagers());
      if (trust.getAcceptedIssuers().length == 0) {
        throw Failures.invalid(
            path
                + " holds no trusted certificate"
                + (password.isEmpty() ? ", or needs its password" : ""));
      }
      return trust;
    } catch (GeneralSecurityException e) {
      throw unreadable(path, e);
    }
  }

  private static List<KeyManager> keys(Path path, Optional<String> password) {
    try {
      KeyStore store = open(path, password);
      for (String alias : Collections.list(store.aliases())) {
        if (store.entryInstanceOf(alias, KeyStore.PrivateKeyEntry.class)) {
          KeyManagerFactory factory =
              KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
          factory.init(store, password.orElse("").toCharArray());
          return List.of(factory.getKeyManagers());
        }
      }
      throw Failures.invalid(path + " holds no private key");
    } catch (GeneralSecurityException e) {
      throw unreadable(path, e);
    }
  }

  private static KeyStore open(Path path, Optional<String> password)
      throws GeneralSecurityException {
    if (!Files.isRegularFile(path)) {
      throw Failures.invalid(path + " is missing");
    }
    try {
      return KeyStore.getInstance(path.toFile(), password.map(String::toCharArray).orElse(null));
    } catch (IOException e) {
      throw unreadable(path, e);
    }
  }

  private static boolean isKeyStore(Path path) throws IOException {
    if (!Files.isRegularFile(path) || !Files.isReadable(path)) {
      return false;
    }
    try (InputStream input = Files.newInputStream(path)) {
      byte[] start = input.readNBytes(Integer.BYTES);
      // In text, no byte with its high bit set follows the digit that is also DER's SEQUENCE.
      return start.length == Integer.BYTES
          && ((start[0] == DER_SEQUENCE && start[1] < 0)
              || ByteBuffer.wrap(start).getInt() == JKS_MAGIC);
    }
  }

  private static PropolisException unreadable(Path path, Exception e) {
    boolean locked =
        e instanceof UnrecoverableKeyException || e.getCause() instanceof UnrecoverableKeyException;
    return new PropolisException(
        PropolisException.Kind.INVALID,
        path
            + (locked
                ? " does not open with that password"
                : " cannot be read as PKCS#12 or JKS: " + Causes.describe(e)),
        e);
  }
}
