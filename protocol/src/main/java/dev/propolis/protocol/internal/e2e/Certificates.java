package dev.propolis.protocol.internal.e2e;

import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.crypto.P256;
import dev.propolis.protocol.internal.crypto.Sha256;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.Names;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.WireReader;
import dev.propolis.protocol.internal.wire.WireWriter;
import java.io.ByteArrayInputStream;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.CertificateEncodingException;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.interfaces.ECPrivateKey;
import java.security.interfaces.ECPublicKey;
import java.security.interfaces.EdECPublicKey;
import java.security.interfaces.RSAPublicKey;
import java.security.spec.MGF1ParameterSpec;
import java.security.spec.PSSParameterSpec;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.BiPredicate;
import javax.naming.InvalidNameException;
import javax.naming.ldap.LdapName;
import javax.naming.ldap.Rdn;

/**
 * X.509 chains as credentials, the holder's own certificate first. Nothing here validates a chain.
 */
public final class Certificates {
  private static final int MAX_LENGTH = 8;
  private static final int MAX_SIZE = 32 * 1024;
  private static final int MIN_RSA_BITS = 2048;
  private static final int MAX_RSA_BITS = 8192;
  private static final int MIN_CURVE_BITS = 256;
  private static final int NAME_HASH_SIZE = 18;

  private record CertifiedKey(PublicKey key) implements Peer.Key {
    @Override
    public boolean verifies(byte[] message, byte[] signature) {
      Optional<P256> quick = P256.of(key);
      if (quick.isPresent()) {
        return quick.get().verifies(message, signature);
      }
      try {
        Signature verifier = schemeFor(key);
        verifier.initVerify(key);
        verifier.update(message);
        return verifier.verify(signature);
      } catch (GeneralSecurityException | FormatException e) {
        return false;
      }
    }
  }

  private Certificates() {}

  /** Returns the signer for a chain, having checked that {@code key} is its holder's. */
  public static Signer signer(List<X509Certificate> chain, PrivateKey key) throws FormatException {
    Credential credential = credentialOf(chain);
    PublicKey publicKey = chain.get(0).getPublicKey();
    byte[] trial = new byte[1];
    try {
      byte[] signature = sign(publicKey, key, trial);
      if (new CertifiedKey(publicKey).verifies(trial, signature)) {
        return new Signer(
            credential, message -> signAgain(publicKey, key, message), signature.length);
      }
    } catch (GeneralSecurityException | IllegalArgumentException e) {
      // Reported below.
    }
    throw new FormatException("the private key is not that of the first certificate");
  }

  public static List<X509Certificate> chainOf(Credential credential)
      throws FormatException, NotAuthenticException {
    if (credential.kind() != Credential.Kind.CERTIFICATES) {
      throw new NotAuthenticException("the peer shows a grant, and needs a certificate");
    }
    WireReader reader = new WireReader(credential.encoded().toByteArray(), "certificate chain");
    List<X509Certificate> chain = new ArrayList<>();
    do {
      if (chain.size() == MAX_LENGTH) {
        throw reader.malformed("it has more than " + MAX_LENGTH + " certificates");
      }
      byte[] encoded = reader.bytes16();
      try {
        X509Certificate certificate =
            (X509Certificate)
                CertificateFactory.getInstance("X.509")
                    .generateCertificate(new ByteArrayInputStream(encoded));
        if (!Arrays.equals(certificate.getEncoded(), encoded)) {
          throw reader.malformed("a certificate is not in DER alone");
        }
        chain.add(certificate);
      } catch (CertificateException | RuntimeException e) {
        throw reader.malformed("a certificate cannot be read");
      }
    } while (reader.remaining() > 0);
    return chain;
  }

  /** Returns the peer that a chain stands for, if the caller trusts it. */
  public static Peer peerOf(List<X509Certificate> chain, BiPredicate<Action, String> rights)
      throws FormatException {
    X509Certificate own = chain.get(0);
    schemeFor(own.getPublicKey());
    Instant expiresAt =
        Collections.min(chain.stream().map(each -> each.getNotAfter().toInstant()).toList());
    return new Peer(nameOf(own), new CertifiedKey(own.getPublicKey()), expiresAt, rights);
  }

  /**
   * Returns the subject's one Common Name if that is a valid name, and otherwise one made from its
   * hash.
   */
  public static String nameOf(X509Certificate certificate) {
    try {
      List<Object> names =
          new LdapName(certificate.getSubjectX500Principal().getName())
              .getRdns().stream()
                  .filter(part -> part.getType().equalsIgnoreCase("CN"))
                  .map(Rdn::getValue)
                  .toList();
      if (names.size() == 1 && names.get(0) instanceof String name) {
        return Names.checkAscii(name);
      }
    } catch (InvalidNameException | FormatException | IllegalArgumentException e) {
      // Such a subject still needs a name that is safe in topics.
    }
    byte[] hash = Sha256.of(certificate.getSubjectX500Principal().getEncoded());
    return "x509-" + Base64Url.encode(Arrays.copyOf(hash, NAME_HASH_SIZE));
  }

  private static Credential credentialOf(List<X509Certificate> chain) throws FormatException {
    WireWriter writer = new WireWriter();
    int size = 0;
    try {
      for (X509Certificate certificate : chain) {
        byte[] encoded = certificate.getEncoded();
        size += encoded.length;
        if (size > MAX_SIZE || chain.size() > MAX_LENGTH) {
          throw new FormatException(
              "a chain can have "
                  + MAX_LENGTH
                  + " certificates and "
                  + MAX_SIZE
                  + " bytes at most");
        }
        writer.bytes16(encoded);
      }
    } catch (CertificateEncodingException e) {
      throw new FormatException("a certificate cannot be encoded");
    }
    return new Credential(Credential.Kind.CERTIFICATES, Bytes.copyOf(writer.toByteArray()));
  }

  private static byte[] sign(PublicKey publicKey, PrivateKey key, byte[] message)
      throws GeneralSecurityException, FormatException {
    if (key instanceof ECPrivateKey scalar && P256.of(publicKey).isPresent()) {
      return P256.sign(scalar, message);
    }
    Signature signer = schemeFor(publicKey);
    signer.initSign(key);
    signer.update(message);
    return signer.sign();
  }

  private static byte[] signAgain(PublicKey publicKey, PrivateKey key, byte[] message) {
    try {
      return sign(publicKey, key, message);
    } catch (GeneralSecurityException | FormatException e) {
      throw new IllegalStateException("a key that has signed before no longer does", e);
    }
  }

  /** The key alone chooses the scheme, so a message cannot name a weaker one. */
  private static Signature schemeFor(PublicKey key) throws FormatException {
    try {
      if (key instanceof EdECPublicKey edwards && edwards.getParams().getName().equals("Ed25519")) {
        return Signature.getInstance("Ed25519");
      } else if (key instanceof ECPublicKey curve
          && curve.getParams().getOrder().bitLength() >= MIN_CURVE_BITS) {
        return Signature.getInstance("SHA256withECDSAinP1363Format");
      } else if (key instanceof RSAPublicKey rsa
          && rsa.getModulus().bitLength() >= MIN_RSA_BITS
          && rsa.getModulus().bitLength() <= MAX_RSA_BITS) {
        Signature pss = Signature.getInstance("RSASSA-PSS");
        pss.setParameter(
            new PSSParameterSpec("SHA-256", "MGF1", MGF1ParameterSpec.SHA256, Sha256.SIZE, 1));
        return pss;
      }
    } catch (GeneralSecurityException e) {
      // Reported below.
    }
    throw new FormatException(
        "a certificate's key must be Ed25519, ECDSA from P-256 up, or RSA of 2048 to 8192 bits");
  }
}
