package dev.propolis.protocol.internal.sealed;

import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.wire.Bytes;

/**
 * Seals envelopes under one secret. Each instance draws its own salt and counts its own nonces, so
 * no caller, restart or stored state can make a (key, nonce) pair repeat.
 */
public final class EnvelopeSealer {
  private static final int MAX_INLINE_SIZE = 1024;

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

  /** Returns the envelope, and behind it the body if the content is large. */
  public byte[] seal(String topic, Provenance provenance, Content content) {
    byte[] encoded = content.encode();
    if (encoded.length <= MAX_INLINE_SIZE) {
      return seal(topic, provenance, encoded);
    }
    int headSize = Envelope.headerSize(provenance) + Body.TICKET_SIZE + TrafficKey.TAG_SIZE;
    byte[] whole = new byte[headSize + encoded.length + TrafficKey.TAG_SIZE];
    byte[] ticket = Body.seal(encoded, content.payload().length, whole);
    System.arraycopy(seal(topic, provenance, ticket, true), 0, whole, 0, headSize);
    return whole;
  }

  /** Returns an envelope that holds these very bytes. */
  public byte[] seal(String topic, Provenance provenance, byte[] plaintext) {
    return seal(topic, provenance, plaintext, false);
  }

  private synchronized byte[] seal(
      String topic, Provenance provenance, byte[] plaintext, boolean hasBody) {
    if (counter == Envelope.COUNTER_LIMIT) {
      key = freshKey(secret, leg);
      counter = 0;
    }
    long nonce = counter++;
    return key.encrypt(
        nonce,
        Envelope.header(leg, keyId, key.salt(), nonce, provenance, hasBody),
        topic,
        plaintext);
  }

  private static TrafficKey freshKey(Secret secret, Leg leg) {
    return new TrafficKey(secret, leg, Bytes.copyOf(Entropy.bytes(Envelope.SALT_SIZE)));
  }
}
