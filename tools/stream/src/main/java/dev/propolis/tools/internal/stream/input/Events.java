package dev.propolis.tools.internal.stream.input;

import dev.propolis.tools.internal.common.CommandException;
import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A stream's events, one after the other. */
public interface Events extends Closeable {
  /**
   * Returns the next event's values in the order of the columns, or null at the end. Each is null,
   * or an Integer, Long, BigDecimal, Double, Boolean, Instant or String.
   */
  @Nullable Object @Nullable [] next() throws IOException, CommandException;

  @Override
  default void close() throws IOException {}
}
