package dev.propolis.tls.internal;

import java.util.List;
import org.bouncycastle.tls.AlertDescription;
import org.bouncycastle.tls.SignatureAndHashAlgorithm;
import org.bouncycastle.tls.SignatureScheme;
import org.bouncycastle.tls.TlsFatalAlert;
import org.jspecify.annotations.Nullable;

/** The supported signature schemes, in order of preference. None uses SHA-1 or SHA-224. */
enum Scheme {
  ECDSA_SHA256(SignatureScheme.ecdsa_secp256r1_sha256, KeyKind.P256, "SHA256withECDSA"),
  ECDSA_SHA384(SignatureScheme.ecdsa_secp384r1_sha384, KeyKind.P384, "SHA384withECDSA"),
  ECDSA_SHA512(SignatureScheme.ecdsa_secp521r1_sha512, KeyKind.P521, "SHA512withECDSA"),
  ED25519(SignatureScheme.ed25519, KeyKind.ED25519, "Ed25519"),
  PSS_RSAE_SHA256(SignatureScheme.rsa_pss_rsae_sha256, KeyKind.RSA, "RSASSA-PSS"),
  PSS_RSAE_SHA384(SignatureScheme.rsa_pss_rsae_sha384, KeyKind.RSA, "RSASSA-PSS"),
  PSS_RSAE_SHA512(SignatureScheme.rsa_pss_rsae_sha512, KeyKind.RSA, "RSASSA-PSS"),
  PSS_PSS_SHA256(SignatureScheme.rsa_pss_pss_sha256, KeyKind.RSA_PSS, "RSASSA-PSS"),
  PSS_PSS_SHA384(SignatureScheme.rsa_pss_pss_sha384, KeyKind.RSA_PSS, "RSASSA-PSS"),
  PSS_PSS_SHA512(SignatureScheme.rsa_pss_pss_sha512, KeyKind.RSA_PSS, "RSASSA-PSS"),
  PKCS1_SHA256(SignatureScheme.rsa_pkcs1_sha256, KeyKind.RSA, "SHA256withRSA"),
  PKCS1_SHA384(SignatureScheme.rsa_pkcs1_sha384, KeyKind.RSA, "SHA384withRSA"),
  PKCS1_SHA512(SignatureScheme.rsa_pkcs1_sha512, KeyKind.RSA, "SHA512withRSA");

  static final List<Scheme> ALL = List.of(values());

  final int code;
  final KeyKind key;
  private final String jcaName;

  Scheme(int code, KeyKind key, String jcaName) {
    this.code = code;
    this.key = key;
    this.jcaName = jcaName;
  }

  /** Those of a peer's list that are supported, in our order. */
  static List<Scheme> among(@Nullable List<?> offered) {
    return offered == null
        ? List.of()
        : ALL.stream().filter(scheme -> offered.contains(scheme.algorithm())).toList();
  }

  /**
   * BouncyCastle accepts any scheme that we offered, but our list also serves TLS 1.2 and
   * certificates. RFC 8446 section 4.4.3 is narrower for CertificateVerify.
   */
  static void requireFitForTls13(int code, KeyKind signer) throws TlsFatalAlert {
    if (ALL.stream().noneMatch(s -> s.code == code && s.fits(signer, Version.TLS_1_3))) {
      throw new TlsFatalAlert(
          AlertDescription.illegal_parameter,
          "TLS 1.3 forbids " + SignatureScheme.getName(code) + " with this key");
    }
  }

  static List<SignatureAndHashAlgorithm> algorithms() {
    return ALL.stream().map(Scheme::algorithm).toList();
  }

  static String[] jcaNames(List<Scheme> schemes) {
    return schemes.stream().map(scheme -> scheme.jcaName).distinct().toArray(String[]::new);
  }

  SignatureAndHashAlgorithm algorithm() {
    return SignatureScheme.getSignatureAndHashAlgorithm(code);
  }

  /**
   * Whether such a key may sign a handshake with this scheme. TLS 1.3 ties each ECDSA scheme to one
   * curve, and keeps PKCS#1 v1.5 for certificates alone (RFC 8446 section 4.2.3).
   */
  boolean fits(KeyKind signer, Version version) {
    if (version == Version.TLS_1_2) {
      return key == signer || (key.isEcdsa() && signer.isEcdsa());
    }
    return key == signer && (key != KeyKind.RSA || SignatureScheme.isRSAPSS(code));
  }
}
