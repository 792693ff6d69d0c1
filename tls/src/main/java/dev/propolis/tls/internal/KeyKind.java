package dev.propolis.tls.internal;

import java.io.IOException;
import java.security.PublicKey;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers;
import org.bouncycastle.asn1.pkcs.RSAPublicKey;
import org.bouncycastle.asn1.sec.SECObjectIdentifiers;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.asn1.x9.X9ObjectIdentifiers;
import org.bouncycastle.tls.AlertDescription;
import org.bouncycastle.tls.NamedGroup;
import org.bouncycastle.tls.TlsFatalAlert;
import org.jspecify.annotations.Nullable;

/** The kinds of key that may sign a handshake, at either end. */
enum KeyKind {
  P256("EC", NamedGroup.secp256r1),
  P384("EC", NamedGroup.secp384r1),
  P521("EC", NamedGroup.secp521r1),
  ED25519("EdDSA", -1),
  RSA("RSA", -1),
  RSA_PSS("RSASSA-PSS", -1);

  static final String SUPPORTED = "RSA of 2048 bits or more, P-256, P-384, P-521 or Ed25519";

  private static final int MIN_RSA_BITS = 2048;

  /** RFC 8410 section 3. */
  private static final ASN1ObjectIdentifier ID_ED25519 = new ASN1ObjectIdentifier("1.3.101.112");

  /** The name that key managers know this kind by. */
  final String keyType;

  private final int curve;

  KeyKind(String keyType, int curve) {
    this.keyType = keyType;
    this.curve = curve;
  }

  static KeyKind require(SubjectPublicKeyInfo key) throws IOException {
    return of(key)
        .orElseThrow(
            () ->
                new TlsFatalAlert(
                    AlertDescription.unsupported_certificate,
                    "The certificate's key must be " + SUPPORTED));
  }

  /** Returns empty for a key that is weak or of another kind. */
  static Optional<KeyKind> of(PublicKey key) {
    try {
      return of(SubjectPublicKeyInfo.getInstance(key.getEncoded()));
    } catch (IOException e) {
      throw new IllegalArgumentException("The public key's encoding is unreadable", e);
    }
  }

  private static Optional<KeyKind> of(SubjectPublicKeyInfo key) throws IOException {
    ASN1ObjectIdentifier algorithm = key.getAlgorithm().getAlgorithm();
    if (algorithm.equals(ID_ED25519)) {
      return Optional.of(ED25519);
    }
    if (algorithm.equals(X9ObjectIdentifiers.id_ecPublicKey)) {
      return key.getAlgorithm().getParameters() instanceof ASN1ObjectIdentifier name
          ? onCurve(name)
          : Optional.empty();
    }
    boolean pss = algorithm.equals(PKCSObjectIdentifiers.id_RSASSA_PSS);
    if (pss || algorithm.equals(PKCSObjectIdentifiers.rsaEncryption)) {
      int bits = RSAPublicKey.getInstance(key.parsePublicKey()).getModulus().bitLength();
      return bits < MIN_RSA_BITS ? Optional.empty() : Optional.of(pss ? RSA_PSS : RSA);
    }
    return Optional.empty();
  }

  private static Optional<KeyKind> onCurve(ASN1ObjectIdentifier name) {
    return Optional.ofNullable(
        Map.of(
                SECObjectIdentifiers.secp256r1, P256,
                SECObjectIdentifiers.secp384r1, P384,
                SECObjectIdentifiers.secp521r1, P521)
            .get(name));
  }

  boolean isRsa() {
    return this == RSA || this == RSA_PSS;
  }

  boolean isEcdsa() {
    return curve >= 0;
  }

  /**
   * RFC 8422 section 5.3: on TLS 1.2 a server's ECDSA key lies on a curve that the client lists.
   */
  boolean fitsGroups(int @Nullable [] clientGroups) {
    return !isEcdsa()
        || clientGroups == null
        || IntStream.of(clientGroups).anyMatch(g -> g == curve);
  }
}
