package dev.propolis.engine.internal.ta;

import dev.propolis.protocol.internal.sealed.Envelope;
import dev.propolis.protocol.internal.sealed.Leg;
import dev.propolis.protocol.internal.wire.FormatException;

/**
 * Keeps the bodies that no query reads out of logs, queues and calls, none of which has the room.
 */
public final class LargeBodies {
  /** The largest payload that the TA reads, with the most properties, padded, and a tag. */
  private static final int MOST_READ = 286_720 + 16;

  private LargeBodies() {}

  /**
   * Returns the envelope, without its body if that is too large. The TA learns the payload's size
   * from the sealed part alone, so it counts such a message as bad, and refuses any other that
   * lacks its body.
   */
  public static byte[] leaveOut(byte[] envelope, Leg leg) throws FormatException {
    if (envelope.length <= MOST_READ) {
      return envelope;
    }
    Envelope parsed = Envelope.parse(envelope, leg);
    return parsed.bodySize() > MOST_READ ? parsed.head() : envelope;
  }
}
