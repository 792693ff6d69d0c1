package dev.propolis.tools.internal.stream.input;

import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/** How to read what an input file leaves open. */
public record InputSettings(
    boolean decimalComma,
    @Nullable EpochUnit timeUnit,
    @Nullable String timeFormat,
    ZoneId timeZone,
    int skipLines,
    boolean skipBadRows) {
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
