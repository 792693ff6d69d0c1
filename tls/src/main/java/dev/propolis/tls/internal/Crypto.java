package dev.propolis.tls.internal;

import java.io.IOException;
import java.security.SecureRandom;
import java.util.List;
import org.bouncycastle.tls.AlertDescription;
import org.bouncycastle.tls.CertificateType;
import org.bouncycastle.tls.EncryptionAlgorithm;
import org.bouncycastle.tls.NamedGroup;
import org.bouncycastle.tls.TlsFatalAlert;
import org.bouncycastle.tls.crypto.TlsCertificate;
import org.bouncycastle.tls.crypto.TlsCipher;
import org.bouncycastle.tls.crypto.TlsCryptoParameters;
import org.bouncycastle.tls.crypto.impl.bc.BcTlsCrypto;

/** BouncyCastle's own code for the handshake, and the JDK's intrinsics for records. */
final class Crypto extends BcTlsCrypto {
  /** The key exchange groups, in order of preference. */
  static final List<Integer> GROUPS =
      List.of(NamedGroup.x25519, NamedGroup.secp256r1, NamedGroup.secp384r1, NamedGroup.secp521r1);

  Crypto(SecureRandom random) {
    super(random);
  }

  @Override
  public TlsCipher createCipher(TlsCryptoParameters parameters, int encryption, int mac)
      throws IOException {
    return switch (encryption) {
      case EncryptionAlgorithm.AES_128_GCM -> JcaAead.aesGcm(parameters, 16);
      case EncryptionAlgorithm.AES_256_GCM -> JcaAead.aesGcm(parameters, 32);
      case EncryptionAlgorithm.CHACHA20_POLY1305 -> JcaAead.chaCha20Poly1305(parameters);
      default -> throw new TlsFatalAlert(AlertDescription.internal_error, "Not a supported AEAD");
    };
  }

  @Override
  public TlsCertificate createCertificate(short type, byte[] encoding) throws IOException {
    return switch (type) {
      case CertificateType.X509 -> new StrictCertificate(this, encoding);
      case CertificateType.RawPublicKey -> RawKey.parse(this, encoding);
      default -> throw new TlsFatalAlert(AlertDescription.unsupported_certificate);
    };
  }
}
