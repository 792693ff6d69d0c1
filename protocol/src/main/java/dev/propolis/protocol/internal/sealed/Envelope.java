package dev.propolis.protocol.internal.sealed;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.ObjectType;
import dev.propolis.protocol.internal.wire.WireReader;
import dev.propolis.protocol.internal.wire.WireWriter;
import java.util.Arrays;

/** A well-formed envelope. Nothing in it is authentic until an {@link EnvelopeOpener} opens it. */
public final class Envelope {
  static final int SALT_SIZE = 16;
  static final long COUNTER_LIMIT = 1L << 32;

  private static final int HEADER_SIZE_WITHOUT_ORIGIN = 88;
  private static final int BODY_FOLLOWS = 8;
  private static final int MIN_CONTENT_SIZE = 2;

  /**
   * What the relay has room for. Only a TA, or version 1, puts this much into the envelope itself.
   */
  private static final int MAX_CONTENT_SIZE = 278_530;

  /** The broker keeps such an envelope in a property. */
  private static final int MAX_SIZE_WHEN_EMPTY = 20_000;

  private final byte[] encoded;
  private final int version;
  private final int headerSize;
  private final int headSize;
  private final int size;
  private final boolean hasBody;
  private final Leg leg;
  private final Bytes keyId;
  private final Bytes salt;
  private final long counter;
  private final Provenance provenance;

  private Envelope(byte[] encoded, int size, Leg leg) throws FormatException {
    this.encoded = encoded;
    this.size = size;
    this.leg = leg;
    WireReader reader = WireReader.object(ObjectType.ENVELOPE, encoded);
    version = reader.version();
    if (reader.u8() != leg.level) {
      throw reader.malformed("unknown protection level");
    }
    if (reader.u8() != leg.code) {
      throw reader.malformed("it is not for this leg");
    }
    keyId = reader.id(Hello.KEY_ID_SIZE);
    salt = reader.id(SALT_SIZE);
    counter = reader.u64();
    if (counter >= COUNTER_LIMIT) {
      throw reader.malformed("its counter is out of range");
    }
    int flags = reader.u8();
    hasBody = version > 1 && (flags & BODY_FOLLOWS) != 0;
    provenance = Provenance.read(reader, hasBody ? flags - BODY_FOLLOWS : flags);
    headerSize = encoded.length - reader.remaining();
    headSize = hasBody ? headerSize + Body.TICKET_SIZE + TrafficKey.TAG_SIZE : size;
    int contentSize = headSize - headerSize - TrafficKey.TAG_SIZE;
    if (contentSize < MIN_CONTENT_SIZE || headSize > size) {
      throw reader.malformed("it is cut short");
    }
    if (provenance.empty() && size > MAX_SIZE_WHEN_EMPTY) {
      throw reader.malformed("it is too large to have an empty payload");
    }
    if (contentSize > MAX_CONTENT_SIZE) {
      throw reader.malformed("its content is larger than " + MAX_CONTENT_SIZE + " bytes");
    }
  }

  /** Parses an envelope that must be on {@code leg}. The caller must not change the array after. */
  public static Envelope parse(byte[] encoded, Leg leg) throws FormatException {
    return new Envelope(encoded, encoded.length, leg);
  }

  /** As the other, for an envelope and its body in the first {@code size} bytes. */
  public static Envelope parse(byte[] encoded, int size, Leg leg) throws FormatException {
    return new Envelope(encoded, size, leg);
  }

  /**
   * Returns the envelope without its body: all that the relay is given, and all that a signature
   * need cover.
   */
  public byte[] head() {
    return headSize == encoded.length ? encoded : Arrays.copyOf(encoded, headSize);
  }

  /** Returns this one's body, if it has one, behind the head that the relay has made of ours. */
  public byte[] withHead(byte[] head) {
    if (!hasBody) {
      return head;
    }
    byte[] whole = Arrays.copyOf(head, head.length + size - headSize);
    System.arraycopy(encoded, headSize, whole, head.length, size - headSize);
    return whole;
  }

  static byte[] header(
      Leg leg, Bytes keyId, Bytes salt, long counter, Provenance provenance, boolean hasBody) {
    WireWriter writer =
        WireWriter.object(ObjectType.ENVELOPE)
            .u8(leg.level)
            .u8(leg.code)
            .bytes(keyId.toByteArray())
            .bytes(salt.toByteArray())
            .u64(counter);
    provenance.write(writer, hasBody ? BODY_FOLLOWS : 0);
    return writer.toByteArray();
  }

  static int headerSize(Provenance provenance) {
    return HEADER_SIZE_WITHOUT_ORIGIN + provenance.origin().getBytes(UTF_8).length;
  }

  byte[] decrypt(TrafficKey key, String topic) throws NotAuthenticException {
    return key.decrypt(counter, encoded, headerSize, headSize, topic);
  }

  Content contentOf(byte[] plaintext) throws FormatException, NotAuthenticException {
    return hasBody
        ? Body.open(version, plaintext, encoded, headSize, size)
        : Content.parse(version, plaintext);
  }

  public int bodySize() {
    return size - headSize;
  }

  public int version() {
    return version;
  }

  Leg leg() {
    return leg;
  }

  public Bytes keyId() {
    return keyId;
  }

  public Bytes salt() {
    return salt;
  }

  public long counter() {
    return counter;
  }

  /** Returns what the header claims. */
  public Provenance provenance() {
    return provenance;
  }
}
