package dev.propolis.tee.internal;

import java.util.Map;

/** The GlobalPlatform results that callers meet, with what each means. */
public enum ResultCode {
  CORRUPT_OBJECT(0xF0100001, "stored data is damaged"),
  STORAGE_NOT_AVAILABLE(0xF0100003, "storage is not available"),
  GENERIC(0xFFFF0000, "unspecified failure"),
  ACCESS_DENIED(0xFFFF0001, "access is denied"),
  EXCESS_DATA(0xFFFF0004, "too much data"),
  BAD_FORMAT(0xFFFF0005, "bad format"),
  BAD_PARAMETERS(0xFFFF0006, "bad parameters"),
  BAD_STATE(0xFFFF0007, "not allowed in this state"),
  ITEM_NOT_FOUND(0xFFFF0008, "not installed or not accessible"),
  NOT_IMPLEMENTED(0xFFFF0009, "not implemented"),
  NOT_SUPPORTED(0xFFFF000A, "not supported"),
  OUT_OF_MEMORY(0xFFFF000C, "out of memory"),
  BUSY(0xFFFF000D, "busy"),
  COMMUNICATION(0xFFFF000E, "communication with the TEE failed"),
  SECURITY(0xFFFF000F, "a security check failed"),
  SHORT_BUFFER(0xFFFF0010, "the response buffer is too short"),
  TARGET_DEAD(0xFFFF3024, "the TA panicked or crashed");

  /** The results of {@code ta/common/self_test.h}, which are Propolis's own. */
  private static final Map<Integer, String> SELF_TESTS =
      Map.of(
          0x80500001,
          "AES-GCM",
          0x80500002,
          "SHA-256 or HMAC",
          0x80500003,
          "X25519",
          0x80500004,
          "Ed25519");

  private final int code;
  private final String meaning;

  ResultCode(int code, String meaning) {
    this.code = code;
    this.meaning = meaning;
  }

  /** The number that the specification gives this result. */
  public int code() {
    return code;
  }

  static String describe(int code) {
    String faulty = SELF_TESTS.get(code);
    if (faulty != null) {
      return "its self-test failed, as this TEE's " + faulty + " gives wrong answers";
    }
    for (ResultCode known : values()) {
      if (known.code == code) {
        return String.format("%s (TEEC_ERROR_%s, 0x%08X)", known.meaning, known.name(), code);
      }
    }
    return String.format("result 0x%08X", code);
  }
}
