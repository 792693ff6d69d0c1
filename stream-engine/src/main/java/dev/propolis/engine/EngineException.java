package dev.propolis.engine;

/** A run of a query cannot start or go on. The message names the cause. */
public class EngineException extends Exception {
  private static final long serialVersionUID = 1;

  public EngineException(String message) {
    super(message);
  }

  public EngineException(String message, Throwable cause) {
    super(message, cause);
  }
}
