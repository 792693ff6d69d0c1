package dev.propolis.protocol.internal.sealed;

import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.wire.FormatException;
import org.jspecify.annotations.Nullable;

/** Opens envelopes that were sealed under one secret. */
public final class EnvelopeOpener {
  private final Secret secret;
  private @Nullable TrafficKey lastKey;

  public EnvelopeOpener(Secret secret) {
    this.secret = secret;
  }

  /** Returns the content. Once it has, the envelope's provenance is authentic too. */
  public Content read(String topic, Envelope envelope)
      throws FormatException, NotAuthenticException {
    return envelope.contentOf(open(topic, envelope));
  }

  /** Returns the plaintext, as the relay sees it: the content, or the ticket of a body. */
  public synchronized byte[] open(String topic, Envelope envelope) throws NotAuthenticException {
    TrafficKey key =
        lastKey != null && lastKey.fits(envelope)
            ? lastKey
            : new TrafficKey(secret, envelope.leg(), envelope.salt());
    byte[] content = envelope.decrypt(key, topic);
    lastKey = key;
    return content;
  }
}
