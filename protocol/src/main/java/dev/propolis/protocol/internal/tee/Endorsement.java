package dev.propolis.protocol.internal.tee;

import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.grant.TeeKind;
import dev.propolis.protocol.internal.wire.Bytes;
import java.util.Optional;

/**
 * What a TEE has said of itself, in answer to a {@link Challenge}, which alone can make one. It
 * shows that the holders of the device key and of the relay's key agree on all of it. Anyone can
 * make up a pair of keys, so it is worth as much as the trust in one of those two.
 */
public final class Endorsement {
  /** The broker's routes at the authorization server. */
  public static final String CHALLENGE_PATH = "/tee/challenge";

  public static final String PATH = "/tee/endorsement";

  /** One TA, as it knows itself from its build. */
  public record Ta<K>(TeeKind kind, int version, K key) {}

  private final Bytes deviceKey;
  private final Ta<Bytes> relay;
  private final Optional<Ta<VerifyingKey>> stream;

  Endorsement(Bytes deviceKey, Ta<Bytes> relay, Optional<Ta<VerifyingKey>> stream) {
    this.deviceKey = deviceKey;
    this.relay = relay;
    this.stream = stream;
  }

  /** Returns the X25519 key that is the same under every root. */
  public Bytes deviceKey() {
    return deviceKey;
  }

  public Ta<Bytes> relay() {
    return relay;
  }

  public Optional<Ta<VerifyingKey>> stream() {
    return stream;
  }

  /** Returns the kind of the whole: both TAs see payloads, so one for development decides. */
  public TeeKind kind() {
    return relay.kind().isDevelopment() ? relay.kind() : stream.map(Ta::kind).orElse(relay.kind());
  }
}
