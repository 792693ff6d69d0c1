package dev.propolis.tls.internal;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.bouncycastle.tls.PskIdentity;
import org.bouncycastle.tls.TlsPSKIdentityManager;
import org.jspecify.annotations.Nullable;

/** One server handshake's search for the key that its client names. */
final class PskSelection implements TlsPSKIdentityManager {
  /**
   * A ClientHello has room for hundreds, and each look-up may cost the caller a signature check.
   */
  private static final int MAX_IDENTITIES = 4;

  private final Function<byte[], Optional<byte[]>> keyOfIdentity;
  private @Nullable PreSharedKey candidate;

  PskSelection(Function<byte[], Optional<byte[]>> keyOfIdentity) {
    this.keyOfIdentity = keyOfIdentity;
  }

  /** The last key found. The client has proved it only if the handshake went on to use it. */
  @Nullable PreSharedKey candidate() {
    return candidate;
  }

  /** TLS 1.3. An identity with an age is a ticket (RFC 8446 section 4.2.11), and none is ours. */
  @Nullable PreSharedKey selectAmong(List<?> offered) {
    candidate =
        offered.stream()
            .map(PskIdentity.class::cast)
            .filter(identity -> identity.getObfuscatedTicketAge() == 0)
            .limit(MAX_IDENTITIES)
            .map(identity -> find(identity.getIdentity()))
            .filter(Objects::nonNull)
            .findFirst()
            .orElse(null);
    return candidate;
  }

  /** TLS 1.2. */
  @Override
  public byte @Nullable [] getPSK(byte[] identity) {
    candidate = find(identity);
    return candidate == null ? null : candidate.forTls12().getPSK();
  }

  @Override
  public byte @Nullable [] getHint() {
    return null;
  }

  private @Nullable PreSharedKey find(byte[] identity) {
    return PreSharedKey.isIdentity(identity)
        ? keyOfIdentity
            .apply(identity.clone())
            .map(key -> new PreSharedKey(identity, key))
            .orElse(null)
        : null;
  }
}
