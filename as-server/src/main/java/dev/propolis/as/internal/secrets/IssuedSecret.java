package dev.propolis.as.internal.secrets;

import dev.propolis.adminapi.internal.Secret;
import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.wire.Base64Url;

/** A new secret, token or code of 256 random bits. It is never stored in the clear. */
public final class IssuedSecret {
  private final String text;

  private IssuedSecret(String prefix) {
    text = prefix + Base64Url.encode(Entropy.bytes(32));
  }

  public static IssuedSecret generate() {
    return after("");
  }

  /** Returns a secret behind some text that is none. Its hash covers both. */
  public static IssuedSecret after(String prefix) {
    return new IssuedSecret(prefix);
  }

  public String reveal() {
    return text;
  }

  public Secret forAnswer() {
    return new Secret(text);
  }

  public SecretHash hash() {
    return SecretHash.of(text);
  }

  @Override
  public String toString() {
    return "IssuedSecret[redacted]";
  }
}
