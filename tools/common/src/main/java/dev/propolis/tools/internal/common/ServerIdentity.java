package dev.propolis.tools.internal.common;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.Certificate;
import java.security.cert.X509Certificate;
import java.util.List;

/** A TLS server's key, and its chain with its own certificate first. */
public record ServerIdentity(PrivateKey key, List<X509Certificate> chain) {
  public X509Certificate certificate() {
    return chain.get(0);
  }

  /** Returns the key store of a broker's listener. */
  public byte[] keyStore(String password) throws GeneralSecurityException, IOException {
    return PrivateCa.jks(
        "broker", new KeyStore.PrivateKeyEntry(key, chain.toArray(Certificate[]::new)), password);
  }

  @Override
  public String toString() {
    return "ServerIdentity[" + certificate().getSubjectX500Principal() + "]";
  }
}
