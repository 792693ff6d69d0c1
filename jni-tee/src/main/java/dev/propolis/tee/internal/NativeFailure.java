package dev.propolis.tee.internal;

/** A step on the native side failed. The JNI library throws it too. */
public final class NativeFailure extends Exception {
  private static final long serialVersionUID = 1L;

  private final int code;

  NativeFailure(String step, int code) {
    super(step + ": " + ResultCode.describe(code));
    this.code = code;
  }

  /** Called from JNI, whose strings cannot carry the file names in the loader's messages. */
  NativeFailure(byte[] step, int code) {
    this(new String(step, NativeLibraries.FILE_NAME_CHARSET), code);
  }

  /** The GlobalPlatform result. */
  public int code() {
    return code;
  }
}
