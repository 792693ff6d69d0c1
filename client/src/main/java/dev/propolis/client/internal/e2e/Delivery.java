package dev.propolis.client.internal.e2e;

/**
 * A key delivery on its way.
 *
 * @param undo has it made again before the next message; call it under the outbox's lock
 */
@SuppressWarnings("ArrayRecordComponent") // It only carries the array to the packet.
public record Delivery(String topic, byte[] payload, Runnable undo) {}
