package dev.propolis.engine.internal.ta;

/**
 * When the uArray that an operation makes will be consumed. It steers placement, and is audited.
 */
public record Hint(int kind, long value) {
  public static final Hint NONE = new Hint(0, 0);

  /** It will be consumed after the uArray with this reference. */
  public static Hint after(long reference) {
    return new Hint(1, reference);
  }

  /** It is one of {@code count} that will be consumed in no particular order. */
  public static Hint parallel(int count) {
    return new Hint(2, count);
  }
}
