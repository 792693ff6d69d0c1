package dev.propolis.tls.internal;

import java.util.Hashtable;
import org.bouncycastle.tls.AlertDescription;
import org.bouncycastle.tls.TlsFatalAlert;
import org.bouncycastle.tls.TlsUtils;
import org.jspecify.annotations.Nullable;

/** An application's own extension of the ClientHello. */
public final class ExtensionData {
  // RFC 8446 section 11 leaves types from 0xFF00 to private use, but 0xFF01 is renegotiation_info.
  private static final int FIRST_TYPE = 0xFF02;
  private static final int LAST_TYPE = 0xFFFF;
  private static final int MAX_SIZE = 16 * 1024;

  private final int type;
  private final byte[] data;

  public ExtensionData(int type, byte[] data) {
    if (data.length > MAX_SIZE) {
      throw new IllegalArgumentException(
          "A ClientHello extension has at most " + MAX_SIZE + " bytes, not " + data.length);
    }
    this.type = checkType(type);
    this.data = data.clone();
  }

  public static int checkType(int type) {
    if (type < FIRST_TYPE || type > LAST_TYPE) {
      throw new IllegalArgumentException(
          "A ClientHello extension's type must be from 0xFF02 to 0xFFFF");
    }
    return type;
  }

  /** Returns the peer's data for a type, or null if it sent none. */
  static byte @Nullable [] in(@Nullable Hashtable<?, ?> extensions, int type) throws TlsFatalAlert {
    byte[] data = TlsUtils.getExtensionData(extensions, type);
    if (data != null && data.length > MAX_SIZE) {
      throw new TlsFatalAlert(
          AlertDescription.illegal_parameter,
          "The TLS extension has more than " + MAX_SIZE + " bytes");
    }
    return data;
  }

  int type() {
    return type;
  }

  byte[] data() {
    return data.clone();
  }
}
