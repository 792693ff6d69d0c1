package dev.propolis.client.internal.e2e;

import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.e2e.Peer;
import dev.propolis.protocol.internal.sealed.Content;
import dev.propolis.protocol.internal.sealed.Envelope;
import dev.propolis.protocol.internal.sealed.EnvelopeOpener;
import dev.propolis.protocol.internal.sealed.Provenance;
import dev.propolis.protocol.internal.wire.FormatException;
import org.jspecify.annotations.Nullable;

/** An authentic protected message. Only opening an envelope or a record makes one. */
public final class Opened {
  private final Content content;
  private final Provenance provenance;
  private final long firstSequence;
  private final @Nullable Peer publisher;

  Opened(Content content, Provenance provenance, long firstSequence, @Nullable Peer publisher) {
    this.content = content;
    this.provenance = provenance;
    this.firstSequence = firstSequence;
    this.publisher = publisher;
  }

  public static Opened unseal(EnvelopeOpener opener, String topic, Envelope envelope)
      throws FormatException, NotAuthenticException {
    return new Opened(opener.read(topic, envelope), envelope.provenance(), 0, null);
  }

  public Content content() {
    return content;
  }

  public Provenance provenance() {
    return provenance;
  }

  /** Returns the first of its run that the publisher meant for us, or 0 if unknown. */
  public long firstSequence() {
    return firstSequence;
  }

  /** Returns null for a sealed message, whose publisher the relay has judged. */
  public @Nullable Peer publisher() {
    return publisher;
  }
}
