package dev.propolis.protocol.internal.ace;

import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.wire.Base64Url;
import java.util.regex.Pattern;

/** A token that says nothing by itself: 256 random bits in base64url. */
public final class OpaqueToken {
  private static final Pattern SHAPE = Pattern.compile("[A-Za-z0-9_-]{43}");

  private OpaqueToken() {}

  public static String generate() {
    return Base64Url.encode(Entropy.bytes(32));
  }

  public static boolean hasShape(String token) {
    return SHAPE.matcher(token).matches();
  }
}
