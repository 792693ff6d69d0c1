package dev.propolis.tls.internal;

import java.io.IOException;
import java.security.KeyManagementException;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedKeyManager;
import javax.net.ssl.X509KeyManager;
import org.jspecify.annotations.Nullable;

/** Asks the caller's key manager which credential to present, and parses each only once. */
final class LocalKeys {
  /** Bounds the cache under a key manager that keeps rotating its certificates. */
  private static final int MAX_CACHED = 64;

  private final @Nullable X509KeyManager manager;
  private final Crypto crypto;

  /** By chain: an alias can outlive its certificate, and the PKIX manager never repeats one. */
  private final Map<List<X509Certificate>, Credential> parsed = new ConcurrentHashMap<>();

  private LocalKeys(@Nullable X509KeyManager manager, Crypto crypto) {
    this.manager = manager;
    this.crypto = crypto;
  }

  static LocalKeys from(KeyManager @Nullable [] managers, Crypto crypto)
      throws KeyManagementException {
    if (managers == null || managers.length == 0) {
      return new LocalKeys(null, crypto);
    }
    for (KeyManager manager : managers) {
      if (manager instanceof X509KeyManager x509) {
        return new LocalKeys(x509, crypto);
      }
    }
    throw new KeyManagementException("None of the key managers is an X509KeyManager");
  }

  /** Returns the manager's choice of one key type for the engine's role. */
  Optional<Credential> choose(String keyType, Principal @Nullable [] issuers, SSLEngine engine)
      throws IOException {
    if (manager == null) {
      return Optional.empty();
    }
    String alias = chooseAlias(manager, keyType, issuers, engine);
    X509Certificate[] certificates = alias == null ? null : manager.getCertificateChain(alias);
    if (certificates == null || certificates.length == 0) {
      return Optional.empty();
    }
    List<X509Certificate> chain = List.of(certificates);
    Credential credential = parsed.get(chain);
    if (credential == null) {
      PrivateKey key = manager.getPrivateKey(alias);
      if (key == null) {
        return Optional.empty();
      }
      credential = Credential.certified(crypto, chain, key);
      // A rotation between the two look-ups pairs the chain with another's key, for good if cached.
      if (Arrays.equals(certificates, manager.getCertificateChain(alias))) {
        remember(credential);
      }
    }
    return Optional.of(credential);
  }

  private void remember(Credential credential) {
    if (parsed.size() >= MAX_CACHED) {
      parsed.clear();
    }
    parsed.put(credential.chain(), credential);
  }

  private static @Nullable String chooseAlias(
      X509KeyManager manager, String keyType, Principal @Nullable [] issuers, SSLEngine engine) {
    String[] keyTypes = {keyType};
    if (manager instanceof X509ExtendedKeyManager extended) {
      return engine.getUseClientMode()
          ? extended.chooseEngineClientAlias(keyTypes, issuers, engine)
          : extended.chooseEngineServerAlias(keyType, issuers, engine);
    }
    return engine.getUseClientMode()
        ? manager.chooseClientAlias(keyTypes, issuers, null)
        : manager.chooseServerAlias(keyType, issuers, null);
  }
}
