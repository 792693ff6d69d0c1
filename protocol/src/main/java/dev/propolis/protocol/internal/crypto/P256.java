package dev.propolis.protocol.internal.crypto;

import java.io.IOException;
import java.math.BigInteger;
import java.security.PublicKey;
import java.security.interfaces.ECPrivateKey;
import java.util.Optional;
import org.bouncycastle.asn1.sec.SECObjectIdentifiers;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.asn1.x9.X9ObjectIdentifiers;
import org.bouncycastle.crypto.ec.CustomNamedCurves;
import org.bouncycastle.crypto.params.ECDomainParameters;
import org.bouncycastle.crypto.params.ECPrivateKeyParameters;
import org.bouncycastle.crypto.params.ECPublicKeyParameters;
import org.bouncycastle.crypto.signers.DSAEncoding;
import org.bouncycastle.crypto.signers.ECDSASigner;
import org.bouncycastle.crypto.signers.PlainDSAEncoding;
import org.bouncycastle.crypto.signers.StandardDSAEncoding;

/**
 * A public key for ECDSA on P-256 with SHA-256, by BouncyCastle, which is several times faster at
 * it than Java 17.
 */
public final class P256 {
  private static final AlgorithmIdentifier NAMED_CURVE =
      new AlgorithmIdentifier(X9ObjectIdentifiers.id_ecPublicKey, SECObjectIdentifiers.secp256r1);
  private static final ECDomainParameters CURVE =
      new ECDomainParameters(CustomNamedCurves.getByOID(SECObjectIdentifiers.secp256r1));

  private final ECPublicKeyParameters key;

  private P256(ECPublicKeyParameters key) {
    this.key = key;
  }

  /** Returns nothing unless the key names this curve, and is a point on it. */
  public static Optional<P256> of(PublicKey key) {
    try {
      SubjectPublicKeyInfo info = SubjectPublicKeyInfo.getInstance(key.getEncoded());
      return info == null || !info.getAlgorithm().equals(NAMED_CURVE)
          ? Optional.empty()
          : Optional.of(
              new P256(
                  new ECPublicKeyParameters(
                      CURVE.getCurve().decodePoint(info.getPublicKeyData().getOctets()), CURVE)));
    } catch (RuntimeException e) {
      return Optional.empty();
    }
  }

  /** Signs with a key on this curve. The result is r and s, of 32 bytes each (IEEE P1363). */
  public static byte[] sign(ECPrivateKey key, byte[] message) {
    ECDSASigner signer = new ECDSASigner();
    signer.init(true, new ECPrivateKeyParameters(key.getS(), CURVE));
    BigInteger[] pair = signer.generateSignature(Sha256.of(message));
    return PlainDSAEncoding.INSTANCE.encode(CURVE.getN(), pair[0], pair[1]);
  }

  /** Checks a signature in the form that {@link #sign} gives. */
  public boolean verifies(byte[] message, byte[] signature) {
    return verifies(message, signature, PlainDSAEncoding.INSTANCE);
  }

  /** Checks a signature in DER, as a certificate has it. */
  public boolean verifiesDer(byte[] message, byte[] signature) {
    return verifies(message, signature, StandardDSAEncoding.INSTANCE);
  }

  private boolean verifies(byte[] message, byte[] signature, DSAEncoding encoding) {
    BigInteger[] pair;
    try {
      pair = encoding.decode(CURVE.getN(), signature);
    } catch (IOException | RuntimeException e) {
      return false;
    }
    ECDSASigner verifier = new ECDSASigner();
    verifier.init(false, key);
    return verifier.verifySignature(Sha256.of(message), pair[0], pair[1]);
  }
}
