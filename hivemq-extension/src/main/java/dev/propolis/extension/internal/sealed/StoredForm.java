package dev.propolis.extension.internal.sealed;

import dev.propolis.protocol.internal.sealed.Envelope;
import dev.propolis.protocol.internal.sealed.Leg;
import dev.propolis.protocol.internal.sealed.SealedMqtt;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.FormatException;
import java.util.function.BiConsumer;

/** How the broker keeps a stored envelope: as a payload and the value of the sealed property. */
public final class StoredForm {
  private static final String IN_PROPERTY = SealedMqtt.SEALED_VERSION + ":";

  private StoredForm() {}

  /** Gives {@code store} the payload and the property's value for an envelope from the relay. */
  static void write(byte[] envelope, boolean emptyPayload, BiConsumer<byte[], String> store) {
    if (emptyPayload) {
      // Only an empty payload clears a retained message, and subscribers still need the envelope.
      store.accept(new byte[0], IN_PROPERTY + Base64Url.encode(envelope));
    } else {
      store.accept(envelope, SealedMqtt.SEALED_VERSION);
    }
  }

  public static Envelope read(byte[] payload, String sealedProperty) throws FormatException {
    if (!sealedProperty.equals(SealedMqtt.SEALED_VERSION)
        && !sealedProperty.startsWith(IN_PROPERTY)) {
      throw new FormatException("it is stored in an unknown form");
    }
    byte[] envelope =
        sealedProperty.startsWith(IN_PROPERTY)
            ? Base64Url.decode(sealedProperty.substring(IN_PROPERTY.length()), "envelope")
            : payload;
    return Envelope.parse(envelope, Leg.STORED);
  }
}
