package dev.propolis.protocol.internal.sealed;

/** The relay's answer to one operation. */
public final class RelayAnswer {
  private final RelayStatus status;
  private final byte[] body;

  RelayAnswer(RelayStatus status, byte[] body) {
    this.status = status;
    this.body = body;
  }

  public RelayStatus status() {
    return status;
  }

  /** Returns the answer itself, not a copy. It is empty unless the status is OK. */
  public byte[] body() {
    return body;
  }
}
