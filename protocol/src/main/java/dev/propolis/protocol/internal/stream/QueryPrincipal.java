package dev.propolis.protocol.internal.stream;

import dev.propolis.protocol.internal.policy.Names;
import dev.propolis.protocol.internal.wire.FormatException;

/** The name under which the stream TA reads a query's sources and publishes its results. */
public final class QueryPrincipal {
  public static final String SUFFIX = "@stream";

  private QueryPrincipal() {}

  /** Returns the principal of the query with this name, if the name is valid. */
  public static String of(String query) throws FormatException {
    try {
      return Names.checkAscii(query + SUFFIX);
    } catch (FormatException e) {
      throw new FormatException(
          "a query's name must be 1 to 57 characters of A-Z a-z 0-9 . _ @ - and start with a letter or digit");
    }
  }

  /** Whether no client may have this name, since its messages would pass for a query's. */
  public static boolean isReserved(String name) {
    return name.endsWith(SUFFIX);
  }
}
