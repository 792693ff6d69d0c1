package dev.propolis.it.ta;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.propolis.tee.TeeException;
import org.junit.jupiter.api.function.Executable;

/** Assertions on GlobalPlatform results. */
final class TeeAssertions {
  enum Result {
    CORRUPT_OBJECT(0xF0100001),
    STORAGE_NOT_AVAILABLE(0xF0100003),
    EXCESS_DATA(0xFFFF0004),
    BAD_FORMAT(0xFFFF0005),
    BAD_PARAMETERS(0xFFFF0006),
    BAD_STATE(0xFFFF0007),
    ITEM_NOT_FOUND(0xFFFF0008),
    NOT_SUPPORTED(0xFFFF000A),
    OUT_OF_MEMORY(0xFFFF000C),
    SECURITY(0xFFFF000F),
    SHORT_BUFFER(0xFFFF0010),
    TARGET_DEAD(0xFFFF3024),
    MAC_INVALID(0xFFFF3071),
    SIGNATURE_INVALID(0xFFFF3072);

    private final int code;

    Result(int code) {
      this.code = code;
    }
  }

  private TeeAssertions() {}

  static TeeException assertFails(Result expected, Executable call) {
    TeeException failure = assertThrows(TeeException.class, call);
    assertThat(failure.code()).as("%s, expecting %s", failure, expected).isEqualTo(expected.code);
    assertThat(failure.isTargetDead()).isEqualTo(expected == Result.TARGET_DEAD);
    return failure;
  }
}
