package dev.propolis.tools.internal.stream.input;

import java.time.ZoneId;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How to read what an input file leaves open.
 *
 * @param timeZone null for the stream's own
 * @param nulls texts that stand for NULL
 */
public record InputSettings(
    boolean decimalComma,
    @Nullable EpochUnit timeUnit,
    @Nullable String timeFormat,
    @Nullable ZoneId timeZone,
    int skipLines,
    boolean skipBadRows,
    Set<String> nulls) {
  public static final InputSettings DEFAULT =
      new InputSettings(false, null, null, null, 0, false, Set.of());

  /** What a time that is a number counts since 1970. */
  public enum EpochUnit {
    S(3),
    MS(0),
    US(-3),
    NS(-6);

    final int placesToMillis;

    EpochUnit(int placesToMillis) {
      this.placesToMillis = placesToMillis;
    }
  }
}
