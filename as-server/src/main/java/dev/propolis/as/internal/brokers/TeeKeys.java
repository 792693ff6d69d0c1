package dev.propolis.as.internal.brokers;

import dev.propolis.as.internal.http.Refusal;
import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.grant.EnrolledRelay;
import dev.propolis.protocol.internal.grant.TeeKind;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import java.util.Arrays;
import java.util.stream.Collectors;
import org.bouncycastle.math.ec.rfc7748.X25519;

/** Reads the public keys of a TEE as its broker logs them. */
public final class TeeKeys {
  private TeeKeys() {}

  public static EnrolledRelay relay(String backEnd, String publicKey) {
    return new EnrolledRelay(backEnd(backEnd), relayKey(publicKey));
  }

  public static VerifyingKey streamKey(String text) {
    try {
      return VerifyingKey.of(Base64Url.decode(text, "public key"));
    } catch (FormatException e) {
      throw Refusal.invalidRequest(
          "The public key must be a valid Ed25519 key of 32 bytes, in base64url.");
    }
  }

  private static TeeKind backEnd(String label) {
    return TeeKind.ofLabel(label)
        .orElseThrow(
            () ->
                Refusal.invalidRequest(
                    "The back end must be one of "
                        + Arrays.stream(TeeKind.values())
                            .map(TeeKind::label)
                            .collect(Collectors.joining(", "))
                        + "."));
  }

  private static Bytes relayKey(String text) {
    try {
      byte[] key = Base64Url.decode(text, "public key");
      if (key.length == EnrolledRelay.KEY_SIZE && !hasSmallOrder(key)) {
        return Bytes.copyOf(key);
      }
    } catch (FormatException e) {
      // Reported below.
    }
    throw Refusal.invalidRequest(
        "The public key must be a valid X25519 key of 32 bytes, in base64url.");
  }

  /** Such a point gives every sender the all-zero shared secret (RFC 7748 section 6.1). */
  private static boolean hasSmallOrder(byte[] point) {
    return !X25519.calculateAgreement(
        Entropy.bytes(X25519.SCALAR_SIZE), 0, point, 0, new byte[X25519.POINT_SIZE], 0);
  }
}
