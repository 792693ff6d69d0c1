package dev.propolis.protocol.internal.sealed;

import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.ObjectType;
import dev.propolis.protocol.internal.wire.WireReader;
import dev.propolis.protocol.internal.wire.WireWriter;

/** A well-formed envelope. Nothing in it is authentic until an {@link EnvelopeOpener} opens it. */
public final class Envelope {
  static final int SALT_SIZE = 16;
  static final long COUNTER_LIMIT = 1L << 32;

  private final byte[] encoded;
  private final int headerSize;
  private final Leg leg;
  private final Bytes keyId;
  private final Bytes salt;
  private final long counter;
  private final Provenance provenance;

  private Envelope(byte[] encoded, Leg leg) throws FormatException {
    this.encoded = encoded;
    this.leg = leg;
    WireReader reader = WireReader.object(ObjectType.ENVELOPE, encoded);
    if (reader.u8() != leg.level) {
      throw reader.malformed("unknown protection level");
    }
    if (reader.u8() != leg.code) {
      throw reader.malformed("it is not for this leg");
    }
    keyId = Bytes.copyOf(reader.bytes(Hello.KEY_ID_SIZE));
    salt = Bytes.copyOf(reader.bytes(SALT_SIZE));
    counter = reader.u64();
    if (counter >= COUNTER_LIMIT) {
      throw reader.malformed("its counter is out of range");
    }
    provenance = Provenance.read(reader);
    headerSize = encoded.length - reader.remaining();
    int contentSize = reader.remaining() - TrafficKey.TAG_SIZE;
    if (contentSize < Content.MIN_SIZE) {
      throw reader.malformed("it is cut short");
    }
    if (provenance.empty() && contentSize > Content.MIN_SIZE + Content.MAX_PROPERTIES_SIZE) {
      throw reader.malformed("it is too large to have an empty payload");
    }
    if (contentSize > Content.MAX_SIZE) {
      throw reader.malformed("its content is larger than " + Content.MAX_SIZE + " bytes");
    }
  }

  /** Parses an envelope that must be on {@code leg}. The caller must not change the array after. */
  public static Envelope parse(byte[] encoded, Leg leg) throws FormatException {
    return new Envelope(encoded, leg);
  }

  static byte[] header(Leg leg, Bytes keyId, Bytes salt, long counter, Provenance provenance) {
    WireWriter writer =
        WireWriter.object(ObjectType.ENVELOPE)
            .u8(leg.level)
            .u8(leg.code)
            .bytes(keyId.toByteArray())
            .bytes(salt.toByteArray())
            .u64(counter);
    provenance.write(writer);
    return writer.toByteArray();
  }

  byte[] decrypt(TrafficKey key, String topic) throws NotAuthenticException {
    return key.decrypt(counter, encoded, headerSize, topic);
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
