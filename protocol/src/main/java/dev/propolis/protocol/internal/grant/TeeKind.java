package dev.propolis.protocol.internal.grant;

import java.util.Arrays;
import java.util.Optional;

/** Where a TA runs, and whether it was built for production. */
public enum TeeKind {
  SIMULATOR(1, "simulator"),
  OPTEE_DEVELOPMENT(2, "optee-development"),
  OPTEE(3, "optee");

  final int code;
  private final String label;

  TeeKind(int code, String label) {
    this.code = code;
    this.label = label;
  }

  public String label() {
    return label;
  }

  /** Whether the host can get at this TEE's keys. */
  public boolean isDevelopment() {
    return this != OPTEE;
  }

  public static Optional<TeeKind> ofLabel(String label) {
    return Arrays.stream(values()).filter(kind -> kind.label.equals(label)).findFirst();
  }

  public static Optional<TeeKind> ofCode(int code) {
    return Arrays.stream(values()).filter(kind -> kind.code == code).findFirst();
  }
}
