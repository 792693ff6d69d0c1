package dev.propolis.extension.internal.config;

/** The extension cannot start. The message tells the operator why, and holds no secret. */
public final class StartException extends Exception {
  private static final long serialVersionUID = 1;

  public StartException(String message) {
    super(message);
  }
}
