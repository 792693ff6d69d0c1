package dev.propolis.protocol.internal.sealed;

import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.WireWriter;
import java.nio.ByteBuffer;
import java.util.Optional;

/** One operation in a call to the relay. */
public final class RelayOperation {
  private static final byte[] NOTHING = new byte[0];

  /** The code, the length, and the body as far as its last field. */
  final byte[] head;

  /** That field, which may be a whole message and is not copied. */
  final byte[] tail;

  private RelayOperation(int code, byte[] body) {
    this(code, NOTHING, body);
  }

  private RelayOperation(int code, byte[] fields, byte[] tail) {
    head =
        ByteBuffer.allocate(1 + Integer.BYTES + fields.length)
            .put((byte) code)
            .putInt(fields.length + tail.length)
            .put(fields)
            .array();
    this.tail = tail;
  }

  public static RelayOperation identity() {
    return new RelayOperation(1, NOTHING);
  }

  public static RelayOperation timeNonce() {
    return new RelayOperation(2, NOTHING);
  }

  public static RelayOperation timeSet(byte[] timeAnswer) {
    return new RelayOperation(3, timeAnswer);
  }

  public static RelayOperation hello(byte[] hello) {
    return new RelayOperation(4, hello);
  }

  public static RelayOperation in(String topic, byte[] upEnvelope) {
    return new RelayOperation(5, new WireWriter().text16(topic).toByteArray(), upEnvelope);
  }

  public static RelayOperation out(Bytes subscriberKeyId, String topic, byte[] storedEnvelope) {
    return new RelayOperation(
        6,
        new WireWriter().bytes(subscriberKeyId.toByteArray()).text16(topic).toByteArray(),
        storedEnvelope);
  }

  public static RelayOperation forget(Bytes keyId) {
    return new RelayOperation(7, keyId.toByteArray());
  }

  /** Writes the hello's key to one of secure storage's slots. */
  public static RelayOperation save(int slot, byte[] hello) {
    return new RelayOperation(8, new WireWriter().u16(slot).bytes(hello).toByteArray());
  }

  public static RelayOperation load(int slot, Bytes keyId) {
    return new RelayOperation(
        9, new WireWriter().u16(slot).bytes(keyId.toByteArray()).toByteArray());
  }

  /**
   * Asks for an endorsement of the relay, and of the stream TA if one of its identities is given.
   */
  public static RelayOperation endorse(Bytes challenge, Optional<Bytes> wrappedStreamIdentity) {
    return new RelayOperation(
        10, challenge.toByteArray(), wrappedStreamIdentity.map(Bytes::toByteArray).orElse(NOTHING));
  }

  /** Returns the bytes that this takes in a request: its code, its length and its body. */
  public int size() {
    return head.length + tail.length;
  }
}
