package dev.propolis.engine.internal.ta;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** How one operation ended. */
public enum Status {
  OK(0, "done"),
  MALFORMED(1, "it is malformed or beyond a limit"),
  OUT_OF_ORDER(2, "it is not possible in this state"),
  BAD_SIGNATURE(3, "a signature does not verify"),
  WRONG_QUERY(4, "it belongs to another query or another TA"),
  UNKNOWN_KEY(5, "the envelope is under none of the last hellos"),
  NOT_AUTHENTIC(6, "it was altered, or is from another device or root"),
  NOT_A_SOURCE(7, "it is not from that source"),
  REPEATED(8, "the batch is not newer than its source's last"),
  NOT_A_BATCH(9, "it has no place in the stream, or is larger than 256 KiB"),
  UNKNOWN_REFERENCE(10, "the reference is not live"),
  NOT_IN_MANIFEST(11, "the manifest has no such step"),
  TOO_EARLY(12, "the window may not close yet"),
  UNFINISHED(13, "earlier work is not finished"),
  NOT_LIVE(14, "it is a Will, or was retained before the query was deployed"),
  SKIPPED(15, "it depends on an earlier operation of its call"),
  NO_MEMORY(16, "secure memory is used up"),
  LOG_FULL(17, "the audit log must be sent first"),
  NO_SPACE(18, "the response is full"),
  INTERNAL(19, "a call inside the TEE failed");

  /** Their codes count from 0. */
  private static final List<Status> BY_CODE =
      Arrays.stream(values()).sorted(Comparator.comparingInt(status -> status.code)).toList();

  private final int code;
  private final String description;

  Status(int code, String description) {
    this.code = code;
    this.description = description;
  }

  public String description() {
    return description;
  }

  static Optional<Status> ofCode(int code) {
    return code < BY_CODE.size() ? Optional.of(BY_CODE.get(code)) : Optional.empty();
  }
}
