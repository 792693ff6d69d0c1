package dev.propolis.protocol.internal.e2e;

import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.wire.Bytes;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * The hash trees' signatures that have verified lately, so that the other records of a tree need
 * only their paths. Not thread-safe.
 */
public final class VerifiedRoots {
  /** The records of a tree come together, but between those of other publishers. */
  private static final int REMEMBERED = 64;

  private record Signed(VerifyingKey key, Bytes root, Bytes signature) {}

  private final Set<Signed> lately = new LinkedHashSet<>(0);

  boolean verifies(VerifyingKey key, byte[] root, byte[] signature) {
    Signed signed = new Signed(key, Bytes.copyOf(root), Bytes.copyOf(signature));
    if (lately.contains(signed)) {
      return true;
    }
    if (!key.verifies(root, signature)) {
      return false;
    }
    lately.add(signed);
    if (lately.size() > REMEMBERED) {
      lately.remove(lately.iterator().next());
    }
    return true;
  }
}
