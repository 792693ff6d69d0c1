package dev.propolis.adminapi.internal;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.propolis.adminapi.internal.Member.Name;
import java.time.Instant;
import java.util.Optional;

/** What routes of every kind take and answer. */
public interface CommonApi {
  record Named(@Name String name) {}

  /**
   * What a change means for what was issued before it.
   *
   * @param olderGrantsExpireAt when the last token or grant from before the change ends; null if
   *     none is live
   */
  record Changed(@JsonInclude Optional<Instant> olderGrantsExpireAt) {}

  record Done() {}

  /** An error in the form of RFC 6749 section 5.2. */
  record Failure(String error, String errorDescription) {}
}
