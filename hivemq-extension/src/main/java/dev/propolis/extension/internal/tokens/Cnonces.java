package dev.propolis.extension.internal.tokens;

import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.FormatException;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.function.LongSupplier;

/**
 * Nonces that show a token to be recent without trusting the broker's date (RFC 9200 section
 * 5.3.1). Each holds its own age under a MAC, so a stranger's requests fill no table. The key lasts
 * as long as the monotonic clock does: until the broker stops.
 */
final class Cnonces {
  private static final int TAG_SIZE = 16;

  private final Secret key = Secret.generate();
  private final Duration lifetime;
  private final LongSupplier nanoTime;
  private final long start;

  Cnonces(Duration lifetime, LongSupplier nanoTime) {
    this.lifetime = lifetime;
    this.nanoTime = nanoTime;
    start = nanoTime.getAsLong();
  }

  String issue() {
    return Base64Url.encode(nonceAt(uptime()));
  }

  boolean isFresh(String cnonce) {
    try {
      byte[] nonce = Base64Url.decode(cnonce, "cnonce");
      if (nonce.length != Long.BYTES + TAG_SIZE) {
        return false;
      }
      long issuedAt = ByteBuffer.wrap(nonce).getLong();
      return MessageDigest.isEqual(nonce, nonceAt(issuedAt))
          && uptime() - issuedAt < lifetime.toNanos();
    } catch (FormatException e) {
      return false;
    }
  }

  private long uptime() {
    return nanoTime.getAsLong() - start;
  }

  private byte[] nonceAt(long time) {
    byte[] timestamp = ByteBuffer.allocate(Long.BYTES).putLong(time).array();
    return ByteBuffer.allocate(Long.BYTES + TAG_SIZE)
        .put(timestamp)
        .put(key.hmacSha256(timestamp), 0, TAG_SIZE)
        .array();
  }
}
