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

  private final int code;
  private final byte[] head;
  // Kept apart, so that a batch is copied only into the request.
  private final byte[] tail;

  private Operation(int code, byte[] head, byte[] tail) {
    this.code = code;
    this.head = head;
    this.tail = tail;
  }

  /** Returns an operation with any code and body. The caller must not change the array after. */
  public static Operation of(int code, byte[] body) {
    return new Operation(code, body, EMPTY);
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
    ByteBuffer head = ByteBuffer.allocate(Integer.BYTES + HINT_SIZE + name.length);
    return new Operation(5, put(head.putInt((int) source), hint).put(name).array(), downEnvelope);
  }

  public static Operation segment(long batch, Hint hint) {
    return of(6, put(ByteBuffer.allocate(Long.BYTES + HINT_SIZE).putLong(batch), hint).array());
  }

  public static Operation run(int node, Hint hint, long... inputs) {
    ByteBuffer body = ByteBuffer.allocate(1 + HINT_SIZE + inputs.length * Long.BYTES);
    put(body.put((byte) node), hint).asLongBuffer().put(inputs);
    return of(7, body.array());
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
    return 1 + Integer.BYTES + head.length + tail.length;
  }

  void addTo(List<byte[]> request) {
    request.add(
        ByteBuffer.allocate(size() - tail.length)
            .put((byte) code)
            .putInt(head.length + tail.length)
            .put(head)
            .array());
    if (tail.length > 0) {
      request.add(tail);
    }
  }

  private static Operation ofNumber(int code, long number) {
    return of(code, ByteBuffer.allocate(Long.BYTES).putLong(number).array());
  }

  private static ByteBuffer put(ByteBuffer body, Hint hint) {
    return body.put((byte) hint.kind()).putLong(hint.value());
  }
}
