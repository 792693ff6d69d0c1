package dev.propolis.tee;

import dev.propolis.tee.internal.NativeFailure;
import dev.propolis.tee.internal.ResultCode;

/** A call into the TEE failed. The message names the cause and never holds a call's data. */
public final class TeeException extends Exception {
  private static final long serialVersionUID = 1L;

  private final int code;
  private final boolean targetDead;

  TeeException(String what, ResultCode result) {
    super(what);
    this.code = result.code();
    this.targetDead = false;
  }

  TeeException(String what, NativeFailure failure) {
    super(what + ": " + failure.getMessage(), failure);
    this.code = failure.code();
    this.targetDead = code == ResultCode.TARGET_DEAD.code();
  }

  /** The GlobalPlatform result, such as {@code 0xFFFF0008} for a missing library or TA. */
  public int code() {
    return code;
  }

  /** Whether the TA instance is gone, with all its state. Close the session and open another. */
  public boolean isTargetDead() {
    return targetDead;
  }
}
