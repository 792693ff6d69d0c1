package dev.propolis.engine.internal.ta;

import dev.propolis.protocol.internal.wire.WireWriter;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * One operation in a call. Where it takes a reference, 1 to 256 stand for the reference that that
 * operation of the same call answers with.
 */
public final class Operation {
  public static final int RUN_ID_SIZE = 16;

  private static final byte[] EMPTY = {};
  private static final int HINT_SIZE = 1 + Long.BYTES;

  /** The code, the length, and the body as far as its last field. */
  private final byte[] head;

  // Kept apart, so that a batch is copied only into the request.
  private final byte[] tail;

  private Operation(ByteBuffer head, byte[] tail) {
    this.head = head.array();
    this.tail = tail;
  }

  /** Returns a head with room for {@code fieldsSize} more bytes. */
  private static ByteBuffer head(int code, int fieldsSize, byte[] tail) {
    return ByteBuffer.allocate(1 + Integer.BYTES + fieldsSize)
        .put((byte) code)
        .putInt(fieldsSize + tail.length);
  }

  /** Returns an operation with any code and body. The caller must not change the array after. */
  public static Operation of(int code, byte[] body) {
    return new Operation(head(code, 0, body), body);
  }

  public static Operation identity() {
    return of(1, EMPTY);
  }

  /** {@code run} is zeros for worker 0, and for the others what worker 0 has answered. */
  public static Operation start(
      byte[] wrappedIdentity,
      int worker,
      int workers,
      byte[] run,
      int arenaBytes,
      byte[] manifest,
      byte[] membership) {
    return of(
        2,
        new WireWriter()
            .bytes(wrappedIdentity)
            .u8(worker)
            .u8(workers)
            .bytes(run)
            .bytes(ByteBuffer.allocate(Integer.BYTES).putInt(arenaBytes).array())
            .bytes32(manifest)
            .bytes32(membership)
            .toByteArray());
  }

  public static Operation hello(byte[] grant) {
    return of(3, grant);
  }

  public static Operation membership(byte[] membership) {
    return of(4, membership);
  }

  public static Operation ingest(long source, Hint hint, String topic, byte[] downEnvelope) {
    byte[] name = new WireWriter().text16(topic).toByteArray();
    ByteBuffer head = head(5, Integer.BYTES + HINT_SIZE + name.length, downEnvelope);
    return new Operation(put(head.putInt((int) source), hint).put(name), downEnvelope);
  }

  public static Operation segment(long batch, Hint hint) {
    return new Operation(put(head(6, Long.BYTES + HINT_SIZE, EMPTY).putLong(batch), hint), EMPTY);
  }

  public static Operation run(int node, Hint hint, long... inputs) {
    ByteBuffer head =
        put(head(7, 1 + HINT_SIZE + inputs.length * Long.BYTES, EMPTY).put((byte) node), hint);
    for (long input : inputs) {
      head.putLong(input);
    }
    return new Operation(head, EMPTY);
  }

  public static Operation close(long limit) {
    return ofNumber(8, limit);
  }

  public static Operation result(long reference) {
    return ofNumber(9, reference);
  }

  public static Operation output() {
    return of(10, EMPTY);
  }

  public static Operation importPartial(byte[] partial) {
    return of(11, partial);
  }

  public static Operation abandon(long window) {
    return ofNumber(12, window);
  }

  public static Operation checkpoint() {
    return of(13, EMPTY);
  }

  public static Operation usage() {
    return of(14, EMPTY);
  }

  public static Operation save() {
    return of(15, EMPTY);
  }

  public static Operation load(byte[] chunk) {
    return of(16, chunk);
  }

  public static Operation giveUp(long limit) {
    return ofNumber(17, limit);
  }

  /** Returns the bytes that this takes in a request. */
  public int size() {
    return head.length + tail.length;
  }

  void addTo(List<byte[]> request) {
    request.add(head);
    if (tail.length > 0) {
      request.add(tail);
    }
  }

  private static Operation ofNumber(int code, long number) {
    return new Operation(head(code, Long.BYTES, EMPTY).putLong(number), EMPTY);
  }

  private static ByteBuffer put(ByteBuffer body, Hint hint) {
    return body.put((byte) hint.kind()).putLong(hint.value());
  }
}
