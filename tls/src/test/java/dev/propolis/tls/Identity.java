package dev.propolis.tls;

import java.io.IOException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.security.spec.ECGenParameterSpec;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import javax.security.auth.x500.X500Principal;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/** A key and its certificate chain, made at test time. The chain stops short of the root. */
record Identity(PrivateKey key, List<X509Certificate> chain) {
  private static final AtomicLong SERIAL = new AtomicLong();
  private static final Map<String, KeyPair> LEAF_KEYS = new ConcurrentHashMap<>();
  private static final Map<String, Identity> LEAVES = new ConcurrentHashMap<>();

  static final Identity ROOT = authority("Root", null);
  static final Identity INTERMEDIATE = authority("Intermediate", ROOT);
  static final Identity SERVER = of("secp256r1");
  static final Identity CLIENT =
      INTERMEDIATE.issue("secp256r1", "sensor.example", Duration.ofDays(1));
  static final Identity EXPIRED = INTERMEDIATE.issue("secp256r1", "localhost", Duration.ofDays(-1));

  /** Its issuer has the trusted one's name, so that key managers offer it, but another key. */
  static final Identity UNTRUSTED =
      authority("Intermediate", authority("Root", null))
          .issue("secp256r1", "localhost", Duration.ofDays(1));

  /** A trusted identity for localhost and its addresses, with a key such as "RSA:2048". */
  static Identity of(String keySpec) {
    return LEAVES.computeIfAbsent(
        keySpec, spec -> INTERMEDIATE.issue(spec, "localhost", Duration.ofDays(1)));
  }

  private static Identity authority(String name, Identity issuer) {
    return certify(generate("secp256r1"), name, issuer, Duration.ofDays(1), true);
  }

  Identity issue(String keySpec, String host, Duration remainingLife) {
    KeyPair keys = LEAF_KEYS.computeIfAbsent(keySpec + host, unused -> generate(keySpec));
    return certify(keys, host, this, remainingLife, false);
  }

  static KeyPair generate(String keySpec) {
    try {
      int colon = keySpec.indexOf(':');
      if (colon > 0) {
        KeyPairGenerator rsa = KeyPairGenerator.getInstance(keySpec.substring(0, colon));
        rsa.initialize(Integer.parseInt(keySpec.substring(colon + 1)));
        return rsa.generateKeyPair();
      }
      if (keySpec.startsWith("secp")) {
        KeyPairGenerator ec = KeyPairGenerator.getInstance("EC");
        ec.initialize(new ECGenParameterSpec(keySpec));
        return ec.generateKeyPair();
      }
      return KeyPairGenerator.getInstance(keySpec).generateKeyPair();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  private static Identity certify(
      KeyPair keys, String name, Identity issuer, Duration remainingLife, boolean authority) {
    X500Principal subject = new X500Principal("CN=" + name);
    var builder =
        new JcaX509v3CertificateBuilder(
            issuer == null ? subject : issuer.leaf().getSubjectX500Principal(),
            BigInteger.valueOf(SERIAL.incrementAndGet()),
            Date.from(Instant.now().minus(Duration.ofDays(2))),
            Date.from(Instant.now().plus(remainingLife)),
            subject,
            keys.getPublic());
    try {
      builder.addExtension(Extension.basicConstraints, true, new BasicConstraints(authority));
      if (!authority) {
        builder.addExtension(Extension.subjectAlternativeName, false, alternativeNames(name));
      }
      var signer =
          new JcaContentSignerBuilder("SHA256withECDSA")
              .build(issuer == null ? keys.getPrivate() : issuer.key);
      List<X509Certificate> chain = new ArrayList<>();
      chain.add(new JcaX509CertificateConverter().getCertificate(builder.build(signer)));
      if (issuer != null && !authority) {
        chain.addAll(issuer.chain);
      }
      return new Identity(keys.getPrivate(), chain);
    } catch (IOException | GeneralSecurityException | OperatorCreationException e) {
      throw new IllegalStateException(e);
    }
  }

  private static GeneralNames alternativeNames(String host) {
    GeneralName dns = new GeneralName(GeneralName.dNSName, host);
    return host.equals("localhost")
        ? new GeneralNames(
            new GeneralName[] {
              dns,
              new GeneralName(GeneralName.iPAddress, "127.0.0.1"),
              new GeneralName(GeneralName.iPAddress, "::1")
            })
        : new GeneralNames(dns);
  }

  X509Certificate leaf() {
    return chain.get(0);
  }

  X509Certificate[] chainArray() {
    return chain.toArray(X509Certificate[]::new);
  }

  /** The JDK's key manager over these identities. */
  static KeyManagerFactory keyManagerFactory(String algorithm, Identity... identities)
      throws Exception {
    // JKS protects keys cheaply; PKCS12 would spend most of the suite's time on PBKDF2.
    KeyStore store = KeyStore.getInstance("JKS");
    store.load(null, null);
    for (Identity identity : identities) {
      store.setKeyEntry("key" + store.size(), identity.key, new char[0], identity.chainArray());
    }
    KeyManagerFactory factory = KeyManagerFactory.getInstance(algorithm);
    factory.init(store, new char[0]);
    return factory;
  }

  static KeyManager[] keyManagers(Identity... identities) throws Exception {
    return keyManagerFactory("SunX509", identities).getKeyManagers();
  }

  /** The JDK's trust manager over {@link #ROOT}. */
  static TrustManagerFactory trustManagerFactory() throws Exception {
    KeyStore store = KeyStore.getInstance("JKS");
    store.load(null, null);
    store.setCertificateEntry("root", ROOT.leaf());
    TrustManagerFactory factory = TrustManagerFactory.getInstance("PKIX");
    factory.init(store);
    return factory;
  }

  static X509TrustManager trustManager() throws Exception {
    return (X509TrustManager) trustManagerFactory().getTrustManagers()[0];
  }
}
