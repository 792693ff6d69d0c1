package dev.propolis.protocol.internal.sealed;

/** The relay's answer to one operation. Its body is empty unless the status is OK. */
@SuppressWarnings("ArrayRecordComponent") // It only carries the array, and is never compared.
public record RelayAnswer(RelayStatus status, byte[] body) {}
