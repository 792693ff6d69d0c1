package dev.propolis.protocol.internal.sealed;

import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.wire.Bytes;

/**
 * Seals envelopes under one secret. Each instance draws its own salt and counts its own nonces, so
 * no caller, restart or stored state can make a (key, nonce) pair repeat.
 */
public final class EnvelopeSealer {
  private final Bytes keyId;
  private final Secret secret;
  private final Leg leg;
  private TrafficKey key;
  private long counter;

  public EnvelopeSealer(Bytes keyId, Secret secret, Leg leg) {
    this.keyId = keyId;
    this.secret = secret;
    this.leg = leg;
    key = freshKey(secret, leg);
  }

  public synchronized byte[] seal(String topic, Provenance provenance, byte[] content) {
    if (counter == Envelope.COUNTER_LIMIT) {
      key = freshKey(secret, leg);
      counter = 0;
    }
    long nonce = counter++;
    return key.encrypt(
        nonce, Envelope.header(leg, keyId, key.salt(), nonce, provenance), topic, content);
  }

  private static TrafficKey freshKey(Secret secret, Leg leg) {
    return new TrafficKey(secret, leg, Bytes.copyOf(Entropy.bytes(Envelope.SALT_SIZE)));
  }
}
