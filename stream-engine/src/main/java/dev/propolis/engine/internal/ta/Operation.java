package dev.propolis.engine.internal.ta;

import dev.propolis.protocol.internal.wire.WireWriter;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Consumer;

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

  private Operation(int code, int fieldsSize, Consumer<ByteBuffer> fields, byte[] tail) {
    head = new byte[1 + Integer.BYTES + fieldsSize];
    fields.accept(ByteBuffer.wrap(head).put((byte) code).putInt(fieldsSize + tail.length));
    this.tail = tail;
  }

  /** Returns an operation with any code and body. The caller must not change the array after. */
  public static Operation of(int code, byte[] body) {
    return new Operation(code, 0, none -> {}, body);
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
    return new Operation(
        5,
        Integer.BYTES + HINT_SIZE + name.length,
        fields -> put(fields.putInt((int) source), hint).put(name),
        downEnvelope);
  }

  public static Operation segment(long batch, Hint hint) {
    return new Operation(
        6, Long.BYTES + HINT_SIZE, fields -> put(fields.putLong(batch), hint), EMPTY);
  }

  public static Operation run(int node, Hint hint, long... inputs) {
    return new Operation(
        7,
        1 + HINT_SIZE + inputs.length * Long.BYTES,
        fields -> {
          put(fields.put((byte) node), hint);
          for (long input : inputs) {
            fields.putLong(input);
          }
        },
        EMPTY);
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

  /** Skips the rest of its call unless all before it is folded, and the arena is nearly empty. */
  public static Operation proceed() {
    return of(18, EMPTY);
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
    return new Operation(code, Long.BYTES, fields -> fields.putLong(number), EMPTY);
  }

  private static ByteBuffer put(ByteBuffer body, Hint hint) {
    return body.put((byte) hint.kind()).putLong(hint.value());
  }
}
