package dev.propolis.engine.kept;

import java.io.IOException;
import java.util.List;

/** Entries that a {@link BatchLog} had taken could not be written. */
public final class LostEntriesException extends IOException {
  private static final long serialVersionUID = 1;

  /** The position behind the last of them. */
  final long until;

  private final transient List<String> origins;

  LostEntriesException(List<String> origins, long until, IOException cause) {
    super(cause.getMessage(), cause);
    this.origins = List.copyOf(origins);
    this.until = until;
  }

  /** Returns the origin of each. */
  public List<String> origins() {
    return origins;
  }
}
