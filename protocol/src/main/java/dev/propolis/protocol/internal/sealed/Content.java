package dev.propolis.protocol.internal.sealed;

import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.WireReader;
import dev.propolis.protocol.internal.wire.WireWriter;

/** What an envelope hides: the application's properties and payload. */
public final class Content {
  public static final int MAX_PAYLOAD_SIZE = 256 * 1024;
  public static final int MAX_PROPERTIES_SIZE = 16 * 1024;

  static final int MIN_SIZE = 2;
  static final int MAX_SIZE = MIN_SIZE + MAX_PROPERTIES_SIZE + MAX_PAYLOAD_SIZE;

  private final MessageProperties properties;
  private final byte[] payload;

  private Content(MessageProperties properties, byte[] payload) {
    this.properties = properties;
    this.payload = payload;
  }

  /**
   * Encodes a message for sealing.
   *
   * @throws FormatException if it is beyond a size limit
   */
  public static byte[] encode(MessageProperties properties, byte[] payload) throws FormatException {
    byte[] encodedProperties = properties.encode();
    checkSizes(encodedProperties, payload);
    return new WireWriter().bytes16(encodedProperties).bytes(payload).toByteArray();
  }

  public static Content parse(byte[] encoded) throws FormatException {
    WireReader reader = new WireReader(encoded, "envelope content");
    byte[] encodedProperties = reader.bytes16();
    byte[] payload = reader.rest();
    checkSizes(encodedProperties, payload);
    return new Content(MessageProperties.parse(encodedProperties), payload);
  }

  public MessageProperties properties() {
    return properties;
  }

  /** Returns the payload itself, not a copy. */
  public byte[] payload() {
    return payload;
  }

  private static void checkSizes(byte[] properties, byte[] payload) throws FormatException {
    if (payload.length > MAX_PAYLOAD_SIZE) {
      throw new FormatException(
          "the payload has "
              + payload.length
              + " bytes; a protected topic takes at most "
              + MAX_PAYLOAD_SIZE);
    }
    if (properties.length > MAX_PROPERTIES_SIZE) {
      throw new FormatException(
          "the properties have "
              + properties.length
              + " bytes; a protected topic takes at most "
              + MAX_PROPERTIES_SIZE);
    }
  }
}
