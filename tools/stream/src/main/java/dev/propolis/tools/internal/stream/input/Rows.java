package dev.propolis.tools.internal.stream.input;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The rows of a file in one format. */
interface Rows {
  /** Returns null at the end, and throws if the rest of the file cannot be read. */
  @Nullable Row next() throws IOException;
}
