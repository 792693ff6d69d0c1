package dev.propolis.protocol.internal.sealed;

import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.WireReader;
import java.nio.ByteBuffer;

/**
 * What an envelope hides: the application's properties and payload, and any stream positions,
 * padded.
 */
public final class Content {
  /** Padded and sealed, this still fits the largest MQTT packet. */
  public static final int MAX_PAYLOAD_SIZE = 240 << 20;

  /** A query counts a message with a larger payload as bad. */
  public static final int MAX_QUERIED_PAYLOAD_SIZE = 256 * 1024;

  public static final int MAX_PROPERTIES_SIZE = 16 * 1024;

  /** The padding of the largest content that a query reads has room for this much. */
  public static final int MAX_POSITIONS_SIZE = 8000;

  /** Up to this size, all payloads look alike. */
  private static final int SMALL_PAYLOAD_SIZE = 64;

  private static final int LENGTHS_SIZE = Short.BYTES + Integer.BYTES;

  public static final Content EMPTY = new Content(MessageProperties.NONE, new byte[0], new byte[0]);

  private final MessageProperties properties;
  private final byte[] encodedProperties;
  private final byte[] payload;
  private final byte[] positions;
  private final int room;

  private Content(MessageProperties properties, byte[] encodedProperties, byte[] payload) {
    this(properties, encodedProperties, payload, new byte[0], 0);
  }

  private Content(
      MessageProperties properties,
      byte[] encodedProperties,
      byte[] payload,
      byte[] positions,
      int room) {
    this.positions = positions;
    this.room = room;
    this.properties = properties;
    this.encodedProperties = encodedProperties;
    this.payload = payload;
  }

  /**
   * Readies a message for sealing. The caller must not change the array after.
   *
   * @throws FormatException if it is beyond a size limit
   */
  public static Content of(MessageProperties properties, byte[] payload) throws FormatException {
    byte[] encodedProperties = properties.encode();
    checkSizes(encodedProperties, payload);
    return new Content(properties, encodedProperties, payload);
  }

  /** Parses the plaintext of an envelope of this version. */
  public static Content parse(int version, byte[] encoded) throws FormatException {
    WireReader reader = new WireReader(encoded, "envelope content");
    byte[] encodedProperties = reader.bytes16();
    byte[] payload = version == 1 ? reader.rest() : reader.bytes32();
    checkSizes(encodedProperties, payload);
    byte[] positions = reader.remaining() < Short.BYTES ? new byte[0] : reader.bytes16();
    return new Content(
        MessageProperties.parse(encodedProperties), encodedProperties, payload, positions, 0);
  }

  /**
   * Returns this content for a topic that queries read.
   *
   * @param room it is padded as if its {@link #size} were at least this
   */
  public Content withPositions(byte[] positions, int room) {
    if (positions.length > MAX_POSITIONS_SIZE) {
      throw new IllegalArgumentException("the stream positions are too large");
    }
    return new Content(properties, encodedProperties, payload, positions, room);
  }

  /** Returns the encoded stream positions themselves, not a copy. Most messages have none. */
  public byte[] positions() {
    return positions;
  }

  /** Returns the bytes of the properties and the payload. */
  public int size() {
    return encodedProperties.length + payload.length;
  }

  public byte[] encode() {
    int size =
        positions.length == 0
            ? paddedSize(encodedProperties.length, payload.length)
            : paddedSize(Short.BYTES + positions.length, Math.max(room, size()));
    ByteBuffer encoded =
        ByteBuffer.allocate(size)
            .putShort((short) encodedProperties.length)
            .put(encodedProperties)
            .putInt(payload.length)
            .put(payload);
    if (positions.length > 0) {
      encoded.putShort((short) positions.length).put(positions);
    }
    return encoded.array();
  }

  public MessageProperties properties() {
    return properties;
  }

  /** Returns the payload itself, not a copy. */
  public byte[] payload() {
    return payload;
  }

  /** Padmé (Nikitin and others, 2019): a size keeps no more leading bits than its exponent has. */
  static int paddedSize(int propertiesSize, int payloadSize) {
    int size = LENGTHS_SIZE + propertiesSize + Math.max(payloadSize, SMALL_PAYLOAD_SIZE);
    int exponent = floorLog2(size);
    int mask = (1 << (exponent - floorLog2(exponent) - 1)) - 1;
    return (size + mask) & ~mask;
  }

  private static int floorLog2(int value) {
    return Integer.SIZE - 1 - Integer.numberOfLeadingZeros(value);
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
