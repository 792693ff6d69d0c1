package dev.propolis.protocol.internal.grant;

import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.ObjectType;
import java.time.Instant;

/** The time, signed for one nonce. Only trusted applications read it. */
public final class TimeAnswer {
  public static final int NONCE_SIZE = 32;

  private TimeAnswer() {}

  public static byte[] sign(CertifiedSigner signer, byte[] nonce, Instant time)
      throws FormatException {
    if (nonce.length != NONCE_SIZE) {
      throw new FormatException("a time nonce must have " + NONCE_SIZE + " bytes");
    }
    return signer.finish(signer.start(ObjectType.TIME_ANSWER).bytes(nonce).time(time));
  }
}
