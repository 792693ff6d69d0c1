package dev.propolis.protocol.internal.grant;

import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.wire.ObjectType;
import dev.propolis.protocol.internal.wire.WireWriter;
import java.time.Instant;

/** A signing key with its certificate: what signs grants, time answers and manifests. */
public final class CertifiedSigner {
  private final SigningKey key;
  private final byte[] certificate;
  private final Instant notAfter;

  private CertifiedSigner(SigningKey key, byte[] certificate, Instant notAfter) {
    this.key = key;
    this.certificate = certificate;
    this.notAfter = notAfter;
  }

  public static CertifiedSigner certify(SigningKey root, SigningKey key, Instant notAfter) {
    return new CertifiedSigner(
        key, KeyCertificate.issue(root, key.verifyingKey(), notAfter), notAfter);
  }

  /** Readers refuse a grant that expires after this time, and a later time answer. */
  public Instant notAfter() {
    return notAfter;
  }

  public WireWriter start(ObjectType type) {
    return WireWriter.object(type).bytes(certificate);
  }

  public byte[] finish(WireWriter object) {
    return key.finish(object);
  }
}
