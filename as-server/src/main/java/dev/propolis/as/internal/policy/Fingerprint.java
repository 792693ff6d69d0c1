package dev.propolis.as.internal.policy;

import dev.propolis.adminapi.internal.AdminJson;
import dev.propolis.protocol.internal.crypto.Sha256;
import java.util.HexFormat;

/** A short name for a value, which two different values never share. */
final class Fingerprint {
  private static final int BYTES = 16;

  private Fingerprint() {}

  static String of(Object value) {
    return HexFormat.of().formatHex(Sha256.of(AdminJson.MAPPER.writeValueAsBytes(value)), 0, BYTES);
  }
}
