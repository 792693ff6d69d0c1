package dev.propolis.extension.internal.sealed;

import dev.propolis.protocol.internal.sealed.Envelope;
import dev.propolis.protocol.internal.sealed.Leg;
import dev.propolis.protocol.internal.sealed.SealedMqtt;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.FormatException;
import java.util.function.BiConsumer;

/** How the broker keeps a stored envelope: as a payload and a mark. */
public final class StoredForm {
  private static final String IN_MARK = SealedMqtt.MARK_VERSION + ":";

  private StoredForm() {}

  /** Gives {@code store} the payload and the mark for an envelope from the relay. */
  static void write(byte[] envelope, boolean emptyPayload, BiConsumer<byte[], String> store) {
    if (emptyPayload) {
      // Only an empty payload clears a retained message, and subscribers still need the envelope.
      store.accept(new byte[0], IN_MARK + Base64Url.encode(envelope));
    } else {
      store.accept(envelope, SealedMqtt.MARK_VERSION);
    }
  }

  public static Envelope read(byte[] payload, String mark) throws FormatException {
    if (!mark.equals(SealedMqtt.MARK_VERSION) && !mark.startsWith(IN_MARK)) {
      throw new FormatException("it is stored in an unknown form");
    }
    byte[] envelope =
        mark.startsWith(IN_MARK)
            ? Base64Url.decode(mark.substring(IN_MARK.length()), "envelope")
            : payload;
    return Envelope.parse(envelope, Leg.STORED);
  }
}
