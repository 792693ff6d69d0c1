package dev.propolis.protocol.internal.wire;

/**
 * Input is not in the format that it must be in. The message names the cause and quotes no data.
 */
public final class FormatException extends Exception {
  private static final long serialVersionUID = 1;

  public FormatException(String message) {
    super(message);
  }
}
